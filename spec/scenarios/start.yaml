# The gates and steps of a start.
facts: Starting
defaults: {host_named: true, goal_unclear: false, agent_named: true, route_switch: false, agent_has_work: false}

scenarios:
  - name: the host comes first
    given: {host_named: false, goal_unclear: true, agent_named: false}
    expect: {start_gate: host_surface_selection, step_offer: omitted}
  - {name: then the goal, given: {goal_unclear: true, agent_named: false}, expect: {start_gate: goal_selection}}
  - name: then the agent
    given: {agent_named: false, step: select_agent_identity}
    expect: {start_gate: agent_identity_selection, step_offer: runnable}
  - {name: a named agent is kept, given: {step: select_agent_identity}, expect: {step_offer: omitted}}
  - name: connecting needs no agent
    given: {agent_named: false, step: connect_if_needed}
    expect: {step_offer: runnable}
  - name: the switch adds its step
    given: {route_switch: true, step: qualify_selected_capability}
    expect: {step_offer: template}
  - {name: a new agent plans, given: {step: write_ordered_todos}, expect: {step_offer: template}}
  - {name: and has nothing to compare, given: {step: apply_todo_delta}, expect: {step_offer: omitted}}
  - name: a busy agent writes no second plan
    given: {agent_has_work: true, step: write_ordered_todos}
    expect: {step_offer: omitted}
  - name: it adds what is missing
    given: {agent_has_work: true, step: apply_todo_delta}
    expect: {step_offer: template}
  - name: a writeback needs its agent
    given: {agent_named: false, step: refresh_state}
    expect: {step_offer: template}
  - {name: and then runs, given: {step: refresh_state}, expect: {step_offer: runnable}}
  - {name: a gated guard is only named, given: {agent_named: false, step: quota_guard}, expect: {step_offer: withheld}}
  - {name: a clear guard runs, given: {step: quota_guard}, expect: {step_offer: runnable}}
