# Which turns of the loop are idle. The host's words are never the evidence.
facts: Aftermath
defaults: {kind: validated_progress, task: deliver, interrupted: false, changed: true}

scenarios:
  - {name: a change starts the count again, expect: {idleness: resets}}
  - {name: claimed progress that changed nothing is idle, given: {changed: false}, expect: {idleness: counts}}
  - {name: a failed turn is idle, given: {kind: validation_failed}, expect: {idleness: counts}}
  - {name: a signal is no failure, given: {interrupted: true, kind: host_failure}, expect: {idleness: ignored}}
  - {name: a provider's limit is not idle, given: {kind: host_failure, setback: limited}, expect: {idleness: ignored}}
  - {name: any other host failure is, given: {kind: host_failure, setback: idle}, expect: {idleness: counts}}
  - {name: a poll is not idle, given: {task: poll, changed: false}, expect: {idleness: ignored}}
