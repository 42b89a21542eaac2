# One step of `loopx run`.
- facts: Round
  defaults:
    selected: task
    in_loop: true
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

# Which of its agent's unsettled turns the loop finishes before it decides.
- facts: Leftover
  defaults: {in_loop: true, has_slot: true, has_result: true, failed: true, spent: false, errand: nothing}
  scenarios:
  - {name: a host that never started left nothing, given: {has_result: false}, expect: {resumes: false}}
  - {name: a turn waits for its answer, given: {errand: question, failed: false}, expect: {resumes: false}}
  - {name: any caller carries an answered turn on, given: {errand: answer, failed: false, in_loop: false}, expect: {resumes: true}}
  - {name: an interrupted turn goes on, given: {failed: false, has_slot: false}, expect: {resumes: true}}
  - {name: a refused spend is made up, given: {retried: true}, expect: {resumes: true}}
  - {name: but not without a slot, given: {has_slot: false}, expect: {resumes: false}}
  - {name: nor while the goal is stopped, given: {stopped: true}, expect: {resumes: false}}
  - {name: a failed closeout is tried again, given: {spent: true, retried: false}, expect: {resumes: true}}
  - {name: but only once, given: {spent: true, retried: true}, expect: {resumes: false}}

# Which turns of the loop are idle. The host's words are never the evidence.
- facts: Aftermath
  defaults: {kind: validated_progress, task: deliver, interrupted: false, changed: true}
  scenarios:
  - {name: a change starts the count again, expect: {idle_streak: ends}}
  - {name: claimed progress that changed nothing is idle, given: {changed: false}, expect: {idle_streak: grows}}
  - {name: a failed turn is idle, given: {kind: validation_failed}, expect: {idle_streak: grows}}
  - {name: a signal is no failure, given: {interrupted: true, kind: host_failure}, expect: {idle_streak: stays}}
  - {name: a provider's limit is not idle, given: {kind: host_failure, setback: limited}, expect: {idle_streak: stays}}
  - {name: any other host failure is, given: {kind: host_failure, setback: idle}, expect: {idle_streak: grows}}
  - {name: a poll is not idle, given: {task: poll, changed: false}, expect: {idle_streak: stays}}
