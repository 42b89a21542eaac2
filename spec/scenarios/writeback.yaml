# What `refresh-state`, and a turn's writeback, accept.
facts: Writeback
defaults:
  written: false
  abandoned: false
  names_turn: true
  progress: true
  names_todo: true
  todo_standing: ready
  outdated: false
  taken: false
  other_todo: false
  agent_stopped: false

scenarios:
  - {name: progress is written back, expect: {writeback: append}}
  - {name: an abandoned turn is not, given: {abandoned: true}, expect: {writeback: refused}}
  - {name: a tick keeps to one todo, given: {other_todo: true}, expect: {writeback: refused}}
  - {name: a turn needs a progress outcome, given: {progress: false}, expect: {writeback: refused}}
  - name: or a blocker
    given: {progress: false, todo_standing: blocked, outdated: true}
    expect: {writeback: append}
  - {name: a note outside any turn needs neither, given: {names_turn: false, progress: false}, expect: {writeback: append}}
  - {name: a gate over the agent holds its progress, given: {agent_stopped: true}, expect: {writeback: refused}}
  - {name: a todo is written back after it is completed, given: {todo_standing: done}, expect: {writeback: append}}
