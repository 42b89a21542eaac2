# When `refresh-state` runs the owner's check.
facts: TickDelivery
defaults:
  written: false
  abandoned: false
  names_turn: true
  progress: true
  names_todo: false
  other_todo: false
  agent_stopped: false
  quiet_monitor: false
  says_plan: false
  observes: false
  just_finished: false
  edited: false

scenarios:
  - {name: progress is checked, expect: {checks_tick: true}}
  - {name: a note is not, given: {names_turn: false, progress: false}, expect: {checks_tick: false}}
  - {name: nor a replay, given: {written: true}, expect: {checks_tick: false}}
  - {name: nor work that was just judged, given: {just_finished: true}, expect: {checks_tick: false}}
  - {name: nor a plan, given: {says_plan: true}, expect: {checks_tick: false}}
  - {name: unless it changed files, given: {says_plan: true, edited: true}, expect: {checks_tick: true}}
