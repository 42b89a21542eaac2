# What an outside driver does next, from the last receipt and a fresh decision.
facts: Handover
defaults:
  stopped: false
  has_compute: true
  has_slot: true
  nothing_left: false
  declared: nothing
  has_audit: false
  has_check: false
  closed_out: false
  healthy: true
  gate: none
  held_back: false
  waiting_on: nothing
  focus_requested: false
  below_floor: false
  selected: task
  overworked: false
  lacks_capability: false
  lacks_gate: false
  lacks_grant: false
  has_follower: false
  has_early_monitor: false
  has_expired_monitor: false
  others_have_work: false
  has_timed_todo: false
  has_gated_todo: false
  has_blocked_todo: false
  tick: fresh
  execution_mode: isolated_headless
  session_scope: todo
  has_receipt: true
  selects_same: false
  todo_budget_used: false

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
