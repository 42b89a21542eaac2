# What an adapter declares for a model.
facts: Outlook
scenarios:
  - {name: new todos are successors, given: {proposes: true}, expect: {stated_continuation: successor}}
  - {name: its last word stands, given: {proposes: false, said: no_followup}, expect: {stated_continuation: no_followup}}
  - {name: silence ends no goal, given: {proposes: false, said: nothing}, expect: {stated_continuation: active_goal}}
