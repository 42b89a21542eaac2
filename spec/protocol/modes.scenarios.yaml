# What `quota should-run` and `turn plan` answer, one situation at a time.
- facts: Launch
  defaults: {selected: nothing, grant_outranks: false, has_notice: false, in_loop: false, host: generic_cli}
  scenarios:
  - name: a runnable todo is delivered
    given: {selected: task}
    expect:
      quota_state: eligible
      mode: bounded_delivery
      effective_action: normal_run
      task: deliver
      task.subject: selected_todo
      spend_after_validation: true
      notifies: false
      route: ready_for_host
      admission: ready_for_host
      pause_cause: refused

  - name: a notice is passed on and blocks nothing
    given: {selected: task, has_notice: true}
    expect: {mode: bounded_delivery, notifies: true, action_required: false}

  - name: a gate over all of the agent's work asks the user
    given: {gate: total, selected: task}
    expect:
      quota_state: operator_gate
      mode: user_gate
      effective_action: operator_gate_notify
      mode.wake: backoff_waiting_for_user
      task: await_user
      task.subject: nothing
      route: user_action_required
      admission: refused

  - name: independent work goes on beside a scoped gate
    given: {gate: scoped, selected: task}
    expect:
      quota_state: operator_gate
      mode: scoped_user_gate_fallback
      effective_action: operator_gate_notify
      action_required: true
      route: ready_for_host

  - name: a scoped gate with no independent work asks the user
    given: {gate: scoped}
    expect: {mode: user_gate}

  - name: a deferred gate stops asking, and its work stays held
    given: {held_back: true, selected: task}
    expect: {mode: agent_scope_wait, action_required: false, route: wait}

  - name: a todo that needs a decision which no gate asks for is a repair
    given: {lacks_gate: true}
    expect:
      mode: control_plane_self_repair
      effective_action: todo_decision_scope_projection_repair
      task: open_gate
      task.subject: todo_without_gate
      route: repair_required

  - name: work that others have claimed is waited for
    given: {others_have_work: true}
    expect:
      quota_state: eligible
      mode: agent_scope_wait
      effective_action: agent_scope_wait
      mode.wake: backoff_until_reassigned
      task: rest
      task.subject: nothing
      route: wait

  - name: an early monitor stays quiet
    given: {has_early_monitor: true}
    expect:
      mode: monitor_quiet_skip
      effective_action: monitor_quiet_skip
      mode.wake: backoff_until_material_transition
      route: wait

  - name: an expired monitor stays quiet under a heartbeat
    given: {has_expired_monitor: true}
    expect: {mode: monitor_quiet_skip}

  - name: the loop does not wait for an expired monitor
    given: {has_expired_monitor: true, in_loop: true}
    expect: {mode: autonomous_replan}

  - name: a due monitor is polled at no cost
    given: {selected: monitor}
    expect:
      mode: external_evidence_observation
      effective_action: monitor_due
      spend_after_validation: false
      task: poll
      task.subject: selected_todo
      route: ready_for_host

  - name: outside evidence is observed
    given: {waiting_on: external_evidence}
    expect:
      quota_state: waiting
      mode: external_evidence_observation
      effective_action: external_evidence_observe
      spend_after_validation: true
      task: observe
      task.subject: nothing
      route: ready_for_host

  - name: a focus wait holds delivery
    given: {focus_requested: true, selected: task}
    expect:
      quota_state: focus_wait
      mode: blocked_wait
      effective_action: blocked_wait
      mode.wake: backoff_until_state_change
      route: wait

  - name: writebacks without an outcome must recover one
    given: {below_floor: true, selected: task}
    expect:
      quota_state: focus_wait
      mode: outcome_floor_recovery
      effective_action: outcome_floor_recovery
      route: ready_for_host

  - name: with no todo the agent plans
    given: {nothing_left: true}
    expect:
      mode: autonomous_replan
      effective_action: autonomous_replan_required
      task: plan
      task.subject: nothing
      route: replan_required

  - name: many turns on one todo force a replan
    given: {selected: task, overworked: true}
    expect: {mode: autonomous_replan, task: replan, task.subject: selected_todo, route: replan_required}

  - name: with only blocked todos a heartbeat plans
    given: {has_blocked_todo: true}
    expect: {mode: autonomous_replan}

  - name: with only blocked todos the loop asks the owner
    given: {has_blocked_todo: true, in_loop: true}
    expect: {mode: user_action_required}

  - name: no follow-up on the last todo ends the goal
    given: {nothing_left: true, declared: no_followup}
    expect:
      quota_state: waiting
      mode: terminal_no_followup
      effective_action: terminal_no_followup
      mode.wake: stop_until_explicit_resume
      route: wait

  - name: a goal with an audit does not end on a word
    given: {nothing_left: true, declared: no_followup, has_audit: true}
    expect: {mode: autonomous_replan}

  - name: a missing runtime capability is tried first
    given: {lacks_capability: true}
    expect:
      mode: capability_bridge_repair
      effective_action: capability_bridge_repair
      task: try_capability
      task.subject: nothing
      route: capability_action_required

  - name: a missing owner capability asks the owner
    given: {lacks_grant: true}
    expect:
      mode: user_action_required
      effective_action: quota_skip
      mode.wake: backoff_waiting_for_user
      route: user_action_required

  - name: a missing owner capability above a runnable todo is only a notice
    given: {lacks_grant: true, grant_outranks: true, selected: task}
    expect:
      mode: bounded_delivery_with_user_notice
      effective_action: normal_run
      action_required: true
      route: ready_for_host

  - name: a full window throttles
    given: {selected: task, spent_slots: 1, held_slots: 1, allowed_slots: 2}
    expect:
      quota_state: throttled
      mode: quota_throttled
      effective_action: throttled_skip
      mode.wake: backoff_until_state_change
      route: wait

  - name: a stop is the cause of a pause, whatever the compute
    given: {stopped: true, compute_percent: 0, selected: task}
    expect:
      quota_state: paused
      pause_cause: goal_stopped
      mode: skip
      effective_action: quota_skip
      mode.wake: stop_until_explicit_resume
      route: wait

  - name: no compute pauses
    given: {compute_percent: 0}
    expect: {quota_state: paused, pause_cause: compute_quota_zero}

  - name: a missing state file blocks
    given: {healthy: false, selected: task}
    expect:
      quota_state: blocked_health
      mode: blocked_health
      effective_action: quota_skip
      mode.wake: backoff_until_state_change
      route: wait

  - name: a settled turn id does nothing more
    given: {tick: accounted, selected: task}
    expect:
      mode: heartbeat_settled_skip
      effective_action: heartbeat_settled_skip
      mode.wake: preserve_current_schedule
      route: blocked

  - name: a turn that was never written back is settled first
    given: {tick: unwritten, selected: task}
    expect:
      mode: unsettled_host_turn_recovery
      effective_action: unsettled_host_turn_recovery
      task: close_previous
      task.subject: nothing
      route: blocked

  - name: a turn that was never spent is spent first
    given: {tick: unspent, selected: task}
    expect: {mode: unsettled_host_turn_recovery, task: spend_previous, task.subject: nothing}

  - name: a host that cannot be seen is not planned as visible
    given: {selected: task, execution_mode: interactive_visible}
    expect: {route: contract_error}

  - name: a visible host can be planned, but not run
    given: {selected: task, host: claude_code, execution_mode: interactive_visible}
    expect: {route: ready_for_host, admission: refused}

  - name: a session for the agent needs a host that has them
    given: {selected: task, session_scope: agent}
    expect: {route: contract_error}

  - name: a cost cap is refused for a host that reports no cost
    given: {selected: task, host: codex_cli, has_cost_cap: true}
    expect: {admission: refused}

  - name: a generic host takes a cost cap
    given: {selected: task, has_cost_cap: true}
    expect: {admission: ready_for_host}

  - name: so does Claude Code, which reports its cost
    given: {selected: task, host: claude_code, has_cost_cap: true}
    expect: {admission: ready_for_host}

  - name: when every monitor has expired, the quiet decision says how to end the goal
    given: {has_expired_monitor: true}
    expect: {mode: monitor_quiet_skip, task: watched_out}

  - name: an expired monitor does not hide a blocked todo
    given: {has_expired_monitor: true, has_blocked_todo: true}
    expect: {mode: autonomous_replan}

  - name: a todo that waits for an expired monitor is put to the owner once no follow-up is declared
    given: {has_expired_monitor: true, has_follower: true, declared: no_followup}
    expect: {mode: user_action_required}
