# Which turns of the loop are idle. The host's words are never the evidence.
facts: Aftermath
defaults: {kind: validated_progress, task: deliver, interrupted: false, changed: true}

scenarios:
  - {name: a change starts the count again, expect: {idle_streak: ends}}
  - {name: claimed progress that changed nothing is idle, given: {changed: false}, expect: {idle_streak: grows}}
  - {name: a failed turn is idle, given: {kind: validation_failed}, expect: {idle_streak: grows}}
  - {name: a signal is no failure, given: {interrupted: true, kind: host_failure}, expect: {idle_streak: stays}}
  - {name: a provider's limit is not idle, given: {kind: host_failure, setback: limited}, expect: {idle_streak: stays}}
  - {name: any other host failure is, given: {kind: host_failure, setback: idle}, expect: {idle_streak: grows}}
  - {name: a poll is not idle, given: {task: poll, changed: false}, expect: {idle_streak: stays}}
