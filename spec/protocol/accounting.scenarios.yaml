# What `refresh-state`, and a turn's writeback, accept.
- facts: Writeback
  defaults: {names_todo: true, todo_standing: ready, outdated: false, taken: false}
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

# Each spend uses up one writeback and fits in the window.
- facts: Spend
  defaults: {spent: false, earned: true, other_todo: false, allowed_slots: 3, spent_slots: 1, held_slots: 1}
  scenarios:
  - {name: the last free slot is spent, given: {slots: 1}, expect: {spend: append}}
  - {name: more than is free is refused, given: {slots: 2}, expect: {spend: refused}}
  - {name: a repeated spend adds nothing, given: {spent: true, earned: false}, expect: {spend: repeat}}
  - {name: a spend before the writeback is refused, given: {earned: false}, expect: {spend: refused}}
  - {name: a repeat for another todo is refused, given: {spent: true, other_todo: true}, expect: {spend: refused}}
  - {name: a stopped goal is not charged, given: {stopped: true}, expect: {spend: refused}}

# What clears a forced replan.
- facts: Replan
  defaults: {gives_vision: false, says_replanned: false}
  scenarios:
  - {name: a vision does, given: {gives_vision: true}, expect: {replanned: true}}
  - {name: new todos do when a replan is due, given: {was_asked: true, todos_added: true}, expect: {replanned: true}}
  - {name: new todos before that do not, given: {was_asked: false}, expect: {replanned: false}}
  - {name: more progress does not, given: {todos_added: false}, expect: {replanned: false}}
