# What `todo add` accepts.
- facts: NewTodo
  defaults:
    class: advancement_task
    names_class: true
    says_agent: false
    says_user: false
    asked: open
    names_status: false
    gives_condition: false
    guarded: false
    gives_gate_terms: false
    unblocks_owners_todo: false
    gives_monitor_terms: false
    gives_target_and_cadence: true
    gives_end: true
  scenarios:
  - {name: a todo is open, given: {says_agent: true, guarded: true}, expect: {first_status: open}}
  - name: so is a gate
    given: {class: user_gate, says_user: true, gives_gate_terms: true}
    expect: {first_status: open}
  - {name: and a monitor, given: {class: continuous_monitor, gives_monitor_terms: true}, expect: {first_status: open}}
  - {name: a condition defers it, given: {gives_condition: true}, expect: {first_status: deferred}}
  - name: it may be blocked from the start
    given: {names_status: true, asked: blocked}
    expect: {first_status: blocked}
  - name: a gate may be blocked until a condition
    given: {class: user_gate, names_status: true, asked: blocked, gives_condition: true}
    expect: {first_status: blocked}
  - name: an open todo waits for nothing
    given: {names_status: true, gives_condition: true}
    expect: {first_status: refused}
  - {name: a user's todo names its class, given: {says_user: true, names_class: false}, expect: {first_status: refused}}
  - {name: a gate is not for an agent, given: {class: user_gate, says_agent: true}, expect: {first_status: refused}}
  - {name: work is not for the user, given: {says_user: true}, expect: {first_status: refused}}
  - {name: a notice has no claim, given: {class: user_action, guarded: true}, expect: {first_status: refused}}
  - {name: only a gate has a reach, given: {gives_gate_terms: true}, expect: {first_status: refused}}
  - name: a gate acts on no other gate
    given: {class: user_gate, unblocks_owners_todo: true}
    expect: {first_status: refused}
  - {name: only a monitor has a cadence, given: {gives_monitor_terms: true}, expect: {first_status: refused}}
  - name: a monitor needs its target
    given: {class: continuous_monitor, gives_target_and_cadence: false}
    expect: {first_status: refused}
  - {name: and an end, given: {class: continuous_monitor, gives_end: false}, expect: {first_status: refused}}

# What `todo update` does to a status.
- facts: StatusRequest
  defaults: {status: open, asked: open, names_status: true, gives_condition: false, gives_answer: false}
  scenarios:
  - {name: no status leaves it, given: {status: blocked, names_status: false}, expect: {requested: keep}}
  - {name: so does opening an open todo, expect: {requested: keep}}
  - {name: a blocked one is reopened, given: {status: blocked}, expect: {requested.event: reopen}}
  - name: it may be blocked until a condition
    given: {asked: blocked, gives_condition: true}
    expect: {requested.event: block}
  - {name: deferring is left to the lifecycle, given: {asked: deferred}, expect: {requested.event: defer}}
  - {name: a condition alone defers, given: {names_status: false, gives_condition: true}, expect: {requested.event: defer}}
  - {name: an open todo waits for nothing, given: {gives_condition: true}, expect: {requested: refused}}
  - {name: an answer needs a completion, given: {gives_answer: true}, expect: {requested: refused}}
