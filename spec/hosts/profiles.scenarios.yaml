# What a decision's scheduler hint holds.
- facts: Waking
  defaults: {has_cadence: true}
  scenarios:
  - {name: work is not waited for, given: {mode: bounded_delivery}, expect: {names_wake: false, limits_polls: false}}
  - {name: nor is a paused goal, given: {mode: skip}, expect: {names_wake: false, limits_polls: false}}
  - name: a waiting Goal host does not ask for ever
    given: {mode: user_gate, profile: codex_cli}
    expect: {names_wake: true, limits_polls: true, proposes_rule: false}
  - name: a waiting heartbeat is given a rule
    given: {mode: user_gate, profile: codex_app_heartbeat}
    expect: {proposes_rule: true, limits_polls: false}
  - name: a paused one is asked to stop
    given: {mode: skip, profile: codex_app_heartbeat, has_cadence: false}
    expect: {proposes_rule: true}
  - name: a settled turn id leaves the schedule alone
    given: {mode: heartbeat_settled_skip, has_cadence: false}
    expect: {proposes_rule: false}
