# What `status` says, and the command that it offers.
- facts: Glance
  defaults:
    state: eligible
    mode: bounded_delivery
    party: agent
    route: ready_for_host
    within_caps: true
    turn_running: false
    has_live_agent: false
    has_idle_agent: false
    backs_off: false
    has_host: true
    has_agents: true
  scenarios:
  - {name: a stopped goal is resumed, given: {stopped: true, state: paused}, expect: {headline: stopped, nudge: resume}}
  - {name: a goal that waits for its provider is not ready, given: {backs_off: true}, expect: {headline: waiting}}
  - name: one without compute is given some
    given: {has_compute: false, state: paused}
    expect: {headline: paused, nudge: give_compute}
  - name: a repair comes before a question
    given: {state: blocked_health, party: user_or_controller}
    expect: {headline: needs_repair}
  - name: a question shows beside running work
    given: {party: user_or_controller, turn_running: true}
    expect: {headline: needs_you}
  - name: a live loop needs no start
    given: {has_live_agent: true, turn_running: true}
    expect: {headline: running, nudge: nothing}
  - name: an ended goal is done
    given: {party: nobody, mode: terminal_no_followup}
    expect: {headline: done, nudge: nothing}
  - name: a stall has its own command
    given: {has_idle_agent: true, within_caps: false}
    expect: {headline: stalled, nudge: nothing}
  - {name: a used-up cap is raised, given: {within_caps: false}, expect: {headline: out_of_budget, nudge: run_again}}
  - name: a full window is waited out
    given: {state: throttled, mode: quota_throttled, route: wait}
    expect: {headline: out_of_slots}
  - name: without work neither a cap nor a stall matters
    given: {mode: agent_scope_wait, route: wait, within_caps: false, has_idle_agent: true}
    expect: {headline: waiting, nudge: nothing}
  - {name: a stored host is used again, expect: {headline: ready, nudge: run_again}}
  - {name: agents with their own loop are left to it, given: {has_host: false}, expect: {nudge: nothing}}
  - {name: a new goal needs a host, given: {has_host: false, has_agents: false}, expect: {nudge: first_run}}
