# One step of `loopx run`.
facts: Round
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
  in_loop: true
  has_attempt: true
  has_tokens: true
  has_money: true
  has_cost_cap: false
  cost_unmeasured: false
  tokens_unmeasured: false
  interrupted: false
  unusable: false
  ended_before: false
  checks_tried: true
  had_plan: true
  audit_failed: false
  stalled: false
  has_turn: true
  provider: available
  resting: false
  patient: false

scenarios:
  - name: nothing stands in the way of a turn
    expect: {loop_step: take_turn, stop_reason: refused}
  - name: a signal stops it
    given: {interrupted: true}
    expect: {loop_step: stop, stop_reason: interrupted, stop_reason.exit_code: 3}
  - name: a signal outranks the audit
    given: {interrupted: true, nothing_left: true, selected: nothing, has_audit: true}
    expect: {loop_step: stop}
  - {name: the owner stopped the goal, given: {stopped: true}, expect: {stop_reason: paused}}
  - {name: a bad key blocks, given: {unusable: true}, expect: {stop_reason: blocked}}
  - name: an earned end is the one stop that succeeds
    given: {nothing_left: true, selected: nothing, declared: no_followup}
    expect: {loop_step: stop, stop_reason: terminal, stop_reason.exit_code: 0}
  - name: with nothing left the audit runs
    given: {nothing_left: true, selected: nothing, has_audit: true}
    expect: {loop_step: audit}
  - name: a declared end waits for the check
    given: {nothing_left: true, selected: nothing, has_check: true, declared: no_followup}
    expect: {loop_step: audit}
  - name: a goal that ended earlier is audited again
    given: {nothing_left: true, selected: nothing, has_audit: true, closed_out: true, ended_before: true}
    expect: {loop_step: audit}
  - {name: the check runs once before any host, given: {checks_tried: false}, expect: {loop_step: try_checks}}
  - name: a completion that declares an active goal plans before any audit
    given: {nothing_left: true, selected: nothing, has_audit: true, declared: active_goal}
    expect: {loop_step: take_turn}
  - name: a gate stops it
    given: {gate: total}
    expect: {loop_step: stop, stop_reason: user_action_required}
  - {name: with --wait it sleeps through a gate, given: {gate: total, patient: true}, expect: {loop_step: sleep}}
  - {name: a full window is a wait, given: {has_slot: false}, expect: {loop_step: stop, stop_reason: wait}}
  - {name: idle turns stop it, given: {stalled: true}, expect: {stop_reason: no_progress}}
  - {name: the last turn of the call stops it, given: {turns_left: 0}, expect: {stop_reason: budget}}
  - {name: a cap stops it, given: {tokens_left: 0}, expect: {stop_reason: budget}}
  - {name: it backs off from a limiting provider, given: {provider: limiting}, expect: {loop_step: back_off}}
  - name: it gives up on a provider that limits for too long
    given: {provider: outlasts_patience}
    expect: {loop_step: stop, stop_reason: wait}
  - name: with --wait it outlasts any limit
    given: {provider: outlasts_patience, patient: true}
    expect: {loop_step: back_off}
  - {name: a stop is named before the quota, given: {stopped: true}, expect: {stop_cause: stopped}}
  - {name: no compute is a pause, given: {has_compute: false}, expect: {stop_cause: no_compute, stop_reason: paused}}
  - {name: bad health blocks, given: {healthy: false}, expect: {stop_cause: unhealthy, stop_reason: blocked}}
  - name: a missing capability blocks
    given: {selected: nothing, lacks_capability: true}
    expect: {stop_cause: no_capability, stop_reason: blocked}
  - {name: a focus wait is a wait, given: {focus_requested: true}, expect: {stop_cause: focus, stop_reason: wait}}
  - name: a turn that cannot be admitted blocks
    given: {execution_mode: interactive_visible, host: generic_cli, stalled: true}
    expect: {stop_cause: inadmissible, stop_reason: blocked}
  - {name: the goal knows when a window opens, given: {has_slot: false}, expect: {stop_cause.wakes: by_goal}}
  - {name: a provider knows its reset, given: {provider: outlasts_patience}, expect: {stop_cause.wakes: by_backoff}}
  - {name: a host that had to wait is left alone, given: {resting: true}, expect: {loop_step: stop, stop_reason: wait}}
  - {name: a cap that cannot be kept stops it, given: {cost_unmeasured: true}, expect: {stop_reason: budget}}
