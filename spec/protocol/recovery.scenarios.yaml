# A turn that has a journal is asked for again.
- facts: Reopening
  defaults:
    status: failed
    same_agent: true
    running: false
    fits_machine: true
    retry_requested: true
    host_failed: false
  scenarios:
  - name: another agent's turn is not entered
    given: {same_agent: false}
    expect: {reopening: foreign, reopening.action: blocked}
  - name: a committed turn is replayed
    given: {status: committed}
    expect: {reopening: settled, reopening.action: return_existing}
  - name: a running turn is not entered
    given: {status: in_progress, running: true}
    expect: {reopening: in_flight, reopening.action: blocked}
  - name: a failed turn is replayed unless a retry is requested
    given: {retry_requested: false}
    expect: {reopening: failed, reopening.action: return_existing}
  - name: a turn of another spec is not entered
    given: {fits_machine: false}
    expect: {reopening: outgrown, reopening.action: blocked}
  - name: an interrupted turn goes on unasked
    given: {status: in_progress, retry_requested: false}
    expect: {reopening: interrupted, reopening.action: continue}
  - name: a requested retry goes on
    expect: {reopening: retried, reopening.action: continue}
  - name: an exhausted output budget is not retried even on request
    given: {host_failed: true, failure: output_budget_exhausted}
    expect: {reopening: hopeless, reopening.action: blocked}
  - name: a timeout is retried while attempts remain
    given: {host_failed: true, failure: executor_timeout, attempt: 1, max_attempts: 2}
    expect: {reopening: retried}
  - name: a timeout is not retried past its attempts
    given: {host_failed: true, failure: executor_timeout, attempt: 2, max_attempts: 2}
    expect: {reopening: exhausted, reopening.action: blocked}
  - name: an unknown failure is retried on request without limit
    given: {host_failed: true, failure: unknown, attempts_remain: false}
    expect: {reopening: retried}

# Giving a turn up.
- facts: Abandoning
  defaults: {has_journal: true, same_agent: true, running: false, status: failed, written: false}
  scenarios:
  - {name: a failed turn is closed, expect: {abandonment: close}}
  - {name: what it wrote back is paid for, given: {written: true}, expect: {abandonment: pay_and_close}}
  - {name: a turn of another agent is refused, given: {same_agent: false}, expect: {abandonment: refused}}
  - {name: so is one that is running, given: {running: true}, expect: {abandonment: refused}}
  - {name: a committed turn stays as it is, given: {status: committed}, expect: {abandonment: nothing}}
  - {name: an open tick is closed, given: {has_journal: false, is_open_tick: true}, expect: {abandonment: close}}
  - name: a tick that was written back must be spent
    given: {has_journal: false, written: true, unspent: true}
    expect: {abandonment: refused}
  - name: a settled tick stays as it is
    given: {has_journal: false, written: true, unspent: false}
    expect: {abandonment: nothing}
  - name: abandoning can be repeated
    given: {has_journal: false, is_open_tick: false, abandoned: true}
    expect: {abandonment: nothing}
  - name: an unknown id is refused
    given: {has_journal: false, is_open_tick: false, abandoned: false}
    expect: {abandonment: refused}

# What an outside driver does next, from the last receipt and a fresh decision.
- facts: Handover
  defaults: {selected: task, has_receipt: true, selects_same: false, todo_budget_used: false}
  scenarios:
  - name: a contract error is an error
    given: {host: generic_cli, session_scope: agent}
    expect: {disposition: refused}
  - name: with no receipt a runnable todo runs
    given: {has_receipt: false}
    expect: {disposition: run_now}
  - name: with no receipt a full window waits
    given: {has_receipt: false, has_slot: false}
    expect: {disposition: wait}
  - name: with no receipt a repair route repairs
    given: {has_receipt: false, selected: nothing, lacks_gate: true}
    expect: {disposition: repair}
  - name: with no receipt a replan route replans
    given: {has_receipt: false, selected: nothing}
    expect: {disposition: replan}
  - name: with no receipt a gate asks
    given: {has_receipt: false, gate: total}
    expect: {disposition: user_action_required}
  - name: a capability's own step follows progress
    given: {last: validated_progress, todo_budget_used: true, selected: nothing, lacks_capability: true}
    expect: {disposition: capability_action_required, disposition_by_route: capability_action_required}
  - name: a completion with no follow-up is terminal once the goal has ended
    given:
      {last: validated_completion, continuation: no_followup, nothing_left: true, selected: nothing, declared: no_followup}
    expect: {disposition: terminal}
  - name: a completion with no follow-up is an error while the goal goes on
    given: {last: validated_completion, continuation: no_followup}
    expect: {disposition: refused}
  - name: a named successor runs
    given: {last: validated_completion, continuation: successor, selects_successor: true}
    expect: {disposition: run_now}
  - name: a todo that is not a named successor is an error
    given: {last: validated_completion, continuation: successor, selects_successor: false}
    expect: {disposition: refused}
  - name: the finished todo is not selected again
    given: {last: validated_completion, continuation: active_goal, selects_same: true}
    expect: {disposition: refused}
  - name: a gate outranks the last result
    given: {last: replan_required, gate: total}
    expect: {disposition: user_action_required}
  - {name: progress goes on, given: {last: validated_progress}, expect: {disposition: run_now}}
  - name: progress past the todo's budget replans
    given: {last: validated_progress, todo_budget_used: true}
    expect: {disposition: replan}
  - {name: a replan replans, given: {last: replan_required}, expect: {disposition: replan}}
  - {name: a repair repairs, given: {last: repair_required}, expect: {disposition: repair}}
  - {name: a question asks, given: {last: user_action_required}, expect: {disposition: user_action_required}}
  - {name: a wait waits, given: {last: wait}, expect: {disposition: wait}}
  - {name: a failed iteration stops, given: {last: iteration_failed}, expect: {disposition: stop}}
  - name: a host failure follows a replan route
    given: {last: host_failure, overworked: true}
    expect: {disposition: replan}
  - name: a host failure waits while attempts remain
    given: {last: host_failure, host_attempts_remain: true}
    expect: {disposition: wait}
  - name: a host failure repairs after its last attempt
    given: {last: host_failure, host_attempts_remain: false}
    expect: {disposition: repair}
  - name: a failed validation replans if it says so
    given: {last: validation_failed, recovery: replan_required}
    expect: {disposition: replan}
  - {name: any other failure repairs, given: {last: writeback_failed}, expect: {disposition: repair}}
