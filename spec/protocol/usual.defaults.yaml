# What every scenario starts from: a healthy goal with nothing in its way, and a writeback of progress.
Quota: {stopped: false, has_compute: true}

Goal:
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
  overworked: false
  lacks_capability: false
  lacks_gate: false
  lacks_grant: false
  others_have_work: false
  has_timed_todo: false
  has_gated_todo: false
  has_follower: false
  has_early_monitor: false
  has_expired_monitor: false
  has_blocked_todo: false
  tick: fresh

Launch:
  execution_mode: isolated_headless
  session_scope: todo
  has_attempt: true
  has_tokens: true
  has_money: true
  has_cost_cap: false
  cost_unmeasured: false
  tokens_unmeasured: false

Writeback: {written: false, abandoned: false, names_turn: true, progress: true, other_todo: false, agent_stopped: false}
