# What a new gate holds.
- facts: GateRequest
  defaults: {asked_about_todo: false, global: false, names_agent: false, has_scope: false, several_agents: true}
  scenarios:
  - {name: a global gate stops the goal, given: {global: true}, expect: {reach: goal}}
  - {name: a gate for one agent stops that agent, given: {names_agent: true}, expect: {reach: agent}}
  - {name: with several agents it must say whom it stops, expect: {reach: refused}}
  - {name: with one agent it need not, given: {several_agents: false}, expect: {reach: goal}}
  - {name: a scope narrows it to the todos that require it, given: {has_scope: true, global: true}, expect: {reach: scope}}
  - {name: a host's question holds its todo alone, given: {asked_about_todo: true, names_agent: true}, expect: {reach: todo}}

# What a closed gate does to a todo that it covered.
- facts: Ruling
  defaults: {approved: true, status: blocked, refused: false, lacks_scope: false, named: false, of_turn: false}
  scenarios:
  - {name: a refusal blocks it, given: {approved: false, status: open}, expect: {ruling: block}}
  - {name: an approval lifts an earlier refusal, given: {refused: true}, expect: {ruling: reopen}}
  - name: unless another scope is still missing
    given: {refused: true, lacks_scope: true, named: true}
    expect: {ruling: keep}
  - {name: it unblocks a todo that the gate names, given: {named: true}, expect: {ruling: reopen}}
  - {name: but none that is blocked for another reason, expect: {ruling: keep}}
  - {name: a deferred todo stays deferred, given: {status: deferred, named: true}, expect: {ruling: keep}}
  - {name: to reject one turn's result leaves its todo open, given: {approved: false, status: open, of_turn: true}, expect: {ruling: keep}}
