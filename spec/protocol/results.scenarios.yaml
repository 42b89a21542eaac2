# Which stop results become a gate.
- facts: Stop
  defaults:
    kind: user_action_required
    has_question: false
    in_loop: false
    task: deliver
    names_time: false
    outdated: false
  scenarios:
  - {name: a question always does, given: {has_question: true}, expect: {asked: question}}
  - {name: a single turn without one records nothing, expect: {asked: nothing}}
  - {name: the loop falls back on the summary, given: {in_loop: true}, expect: {asked: summary}}
  - {name: a wait asks nothing, given: {kind: wait, in_loop: true}, expect: {asked: nothing}}
  - {name: a question about a todo that has changed is refused, given: {outdated: true, has_question: true}, expect: {asked: refused}}
  - {name: so is the loop's fallback, given: {outdated: true, in_loop: true}, expect: {asked: refused}}
  - {name: and a wait that would defer it, given: {outdated: true, kind: wait, names_time: true}, expect: {asked: refused}}
  - {name: a stop that records nothing may be outdated, given: {outdated: true}, expect: {asked: nothing}}
  - {name: a named time defers the todo, given: {kind: wait, names_time: true}, expect: {waiter: todo}}
  - {name: the loop backs off where none is named, given: {kind: wait, in_loop: true}, expect: {waiter: todo}}
  - {name: a single turn leaves that to its caller, given: {kind: wait}, expect: {waiter: nobody}}
  - {name: with no todo the agent waits, given: {kind: wait, in_loop: true, task: plan}, expect: {waiter: agent}}
  - name: and so it does for outside evidence that has not changed
    given: {kind: validated_progress, in_loop: true, task: observe}
    expect: {waiter: agent}
