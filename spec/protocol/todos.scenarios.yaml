# Where a todo stands, and how it may change.
- facts: Change
  defaults:
    class: advancement_task
    status: open
    resumes_on: nothing
    condition_met: false
    stops_agents: false
    covered: false
    unapproved: false
    ungranted: false
    expired: false
    refused: false
    watch_only: false
    by_owner: false
    claimed_by_other: false
    in_other_turn: false
    agent_stopped: false
    gives_condition: false
    gives_outcome: false
    repeats: false
    outdated: false
  scenarios:
  - {name: an open task is ready, expect: {standing: ready}}
  - {name: a finished todo is done, given: {status: done}, expect: {standing: done}}
  - {name: a blocked todo is blocked, given: {status: blocked}, expect: {standing: blocked}}
  - {name: a blocker is never delivered, given: {class: blocker}, expect: {standing: blocked}}
  - {name: a todo waits for its time, given: {status: deferred, resumes_on: time}, expect: {standing: timed}}
  - {name: a todo waits for another, given: {status: deferred, resumes_on: todo}, expect: {standing: following}}
  - name: a deferred todo that became ready is ordinary work
    given: {status: deferred, resumes_on: time, condition_met: true}
    expect: {standing: ready}
  - {name: a gate holds what it covers, given: {covered: true, unapproved: true}, expect: {standing: gated}}
  - {name: a decision needs a gate, given: {unapproved: true}, expect: {standing: without_gate}}
  - {name: an owner capability needs a grant, given: {ungranted: true}, expect: {standing: without_grant}}
  - {name: a user action only notifies, given: {class: user_action}, expect: {standing: notice}}
  - {name: a scoped gate asks, given: {class: user_gate}, expect: {standing: asking}}
  - {name: a gate without a scope stops, given: {class: user_gate, stops_agents: true}, expect: {standing: stopping}}
  - name: deferred, it holds without asking
    given: {class: user_gate, stops_agents: true, status: deferred, resumes_on: time}
    expect: {standing: holding}
  - {name: a monitor waits for its cadence, given: {class: continuous_monitor, due: false}, expect: {standing: early}}
  - {name: a monitor falls due, given: {class: continuous_monitor, due: true}, expect: {standing: due}}
  - name: a watch-only monitor has a queue of its own
    given: {class: continuous_monitor, due: true, watch_only: true}
    expect: {standing: due_watch}
  - {name: a monitor expires, given: {class: continuous_monitor, expired: true}, expect: {standing: expired}}

  - {name: a claim leaves it open, given: {event: claim}, expect: {todo_life: open}}
  - {name: another agent's claim holds, given: {event: claim, claimed_by_other: true}, expect: {todo_life: refused}}
  - name: the owner frees a claim
    given: {event: release, by_owner: true, claimed_by_other: true}
    expect: {todo_life: open}
  - {name: completing finishes it, given: {event: complete}, expect: {todo_life: done}}
  - name: superseding needs no release, since the successor is gated too
    given: {event: supersede, covered: true, unapproved: true, gives_successor: true}
    expect: {todo_life: done}
  - name: an agent cannot drop a todo that has a validator
    given: {event: supersede, has_validator: true, gives_successor: false}
    expect: {todo_life: refused}
  - name: nor replace one that a gate names
    given: {event: supersede, covered: true, gives_successor: true}
    expect: {todo_life: refused}
  - {name: the owner can do both, given: {event: supersede, covered: true, by_owner: true}, expect: {todo_life: done}}
  - {name: an exact repeat changes nothing, given: {status: done, event: complete, repeats: true}, expect: {todo_life: done}}
  - {name: a different completion is refused, given: {status: done, event: complete}, expect: {todo_life: refused}}
  - {name: a done todo takes a note, given: {status: done, event: annotate}, expect: {todo_life: done}}
  - {name: an old decision is not honoured, given: {event: complete, outdated: true}, expect: {todo_life: refused}}
  - {name: only a gate takes an outcome, given: {event: complete, gives_outcome: true}, expect: {todo_life: refused}}
  - {name: deferring needs a condition, given: {event: defer}, expect: {todo_life: refused}}
  - {name: with one it defers, given: {event: defer, gives_condition: true}, expect: {todo_life: deferred}}
  - {name: a blocker blocks, given: {event: block}, expect: {todo_life: blocked}}
  - {name: a blocked todo reopens, given: {status: blocked, event: reopen}, expect: {todo_life: open}}
  - {name: a polled monitor stays open, given: {class: continuous_monitor, event: poll}, expect: {todo_life: open}}
  - {name: a task is not polled, given: {event: poll}, expect: {todo_life: refused}}

  - {name: an outcome closes a gate, given: {event: complete, gives_outcome: true}, expect: {gate_life: done}}
  - {name: a gate needs one, given: {event: complete}, expect: {gate_life: refused}}
  - {name: a gate can be redirected, given: {event: supersede}, expect: {gate_life: done}}
  - name: the same answer again changes nothing
    given: {status: done, event: complete, gives_outcome: true, repeats: true}
    expect: {gate_life: done}
  - name: a decided gate takes no other answer
    given: {status: done, event: complete, gives_outcome: true}
    expect: {gate_life: refused}
  - {name: a gate can be deferred, given: {event: defer, gives_condition: true}, expect: {gate_life: deferred}}
  - {name: but not without a condition, given: {event: defer}, expect: {gate_life: refused}}
  - {name: a gate can wait for something, given: {event: block, gives_condition: true}, expect: {gate_life: blocked}}
  - {name: a deferred gate asks again, given: {status: deferred, event: reopen}, expect: {gate_life: open}}
  - {name: a gate can be reworded, given: {event: rewrite}, expect: {gate_life: open}}
  - {name: no agent claims a gate, given: {event: claim}, expect: {gate_life: refused}}
  - name: the owner reopens what was refused
    given: {status: blocked, event: reopen, refused: true, by_owner: true}
    expect: {todo_life: open}
  - name: an agent reopens it only to ask again
    given: {status: blocked, event: reopen, refused: true, unapproved: true}
    expect: {todo_life: open}
  - {name: an agent replaces no validator, given: {event: set_validator, has_validator: true}, expect: {todo_life: refused}}
  - {name: the owner does, given: {event: set_validator, by_owner: true}, expect: {todo_life: open}}

# A due monitor beats only work of strictly lower priority, and a watch-only one beats none.
- facts: Heads
  scenarios:
  - name: a more urgent monitor comes first
    given: {has_task: true, has_due: true, due_rank: 0, task_rank: 1}
    expect: {next_queue: due}
  - name: an equal one does not
    given: {has_task: true, has_due: true, due_rank: 1, task_rank: 1}
    expect: {next_queue: ready}
  - {name: with no work any due monitor runs, given: {has_task: false, has_due: true}, expect: {next_queue: due}}
  - {name: work beats watching, given: {has_task: true, has_due: false}, expect: {next_queue: ready}}
  - name: watching comes last
    given: {has_task: false, has_due: false, has_due_watch: true}
    expect: {next_queue: due_watch}

# What a finished todo or gate means to the others.
- facts: Finished
  defaults: {role: agent, superseded: false, has_outcome: false, no_followup: false}
  scenarios:
  - {name: done work releases its followers and speaks for the goal, expect: {satisfies: true, has_last_word: true}}
  - {name: superseded work releases nothing, given: {superseded: true}, expect: {satisfies: false}}
  - name: an approval releases
    given: {role: user, has_outcome: true, outcome: approve}
    expect: {satisfies: true, has_last_word: false}
  - {name: a rejection does not, given: {has_outcome: true, outcome: reject}, expect: {satisfies: false}}
  - {name: the owner may declare the end, given: {role: user, no_followup: true}, expect: {has_last_word: true}}

# What a successor takes over from the todo before it.
- facts: Heir
  defaults: {same_text: false, of_gate: false, supersedes: true, by_owner: false}
  scenarios:
  - {name: an agent's rewording keeps every guard, expect: {inherits: true}}
  - {name: the owner's is new work, given: {by_owner: true}, expect: {inherits: false}}
  - {name: unless it says the same, given: {by_owner: true, same_text: true}, expect: {inherits: true}}
  - {name: what follows finished work is new, given: {supersedes: false}, expect: {inherits: false}}
  - {name: a gate hands nothing on, given: {of_gate: true}, expect: {inherits: false}}

# What becomes of a todo that waited for one which will never be done.
- facts: Stranded
  scenarios:
  - {name: it waits for the successor, given: {has_heir: true}, expect: {fate.event: defer}}
  - {name: without one a gate asks now, given: {has_heir: false, is_gate: true}, expect: {fate.event: reopen}}
  - {name: and work is blocked, given: {has_heir: false, is_gate: false}, expect: {fate.event: block}}
