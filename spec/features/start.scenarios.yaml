# What each host already relies on. A new agent type needs no entry here.
- facts: Hosting
  scenarios:
  - name: codex-app
    given: {agent_type: codex-app}
    expect: {agent_type.profile: codex_app_heartbeat, agent_type.guard: codex_app, agent_type.method: create_or_update_codex_app_automation}
  - name: codex-app-ssh
    given: {agent_type: codex-app-ssh}
    expect: {agent_type.profile: codex_app_ssh_goal, agent_type.guard: named, agent_type.method: set_visible_goal}
  - name: codex-cli
    given: {agent_type: codex-cli}
    expect: {agent_type.profile: codex_cli, agent_type.guard: named, agent_type.method: set_visible_goal}
  - name: codex-ide-plugin
    given: {agent_type: codex-ide-plugin}
    expect: {agent_type.profile: codex_cli, agent_type.guard: named, agent_type.method: set_visible_goal}
  - name: ark-managed-agent
    given: {agent_type: ark-managed-agent}
    expect: {agent_type.profile: ark_managed_agent_goal, agent_type.guard: named, agent_type.method: submit_goal_once}
  - name: traex-cli
    given: {agent_type: traex-cli}
    expect: {agent_type.profile: generic_cli, agent_type.guard: named, agent_type.method: set_visible_goal}
  - name: claude-code
    given: {agent_type: claude-code}
    expect: {agent_type.profile: claude_code, agent_type.guard: named, agent_type.method: arm_loopx_then_run_native_loop}
  - name: opencode
    given: {agent_type: opencode}
    expect: {agent_type.profile: generic_cli, agent_type.guard: named, agent_type.method: activate_loopx_opencode_goal_bridge}
  - name: manual
    given: {agent_type: manual}
    expect: {agent_type.profile: generic_cli, agent_type.guard: unnamed, agent_type.method: external_loop_driver}
  - name: other-agent
    given: {agent_type: other-agent}
    expect: {agent_type.profile: generic_cli, agent_type.guard: unnamed, agent_type.method: external_loop_driver}

# The gates and steps of a start.
- facts: Starting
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
  - {name: only the switch selects a route, given: {step: qualify_selected_capability}, expect: {step_offer: omitted}}

# A bare /loopx asks before it connects.
- facts: Inspection
  scenarios:
  - name: text is intent
    given: {has_goal_text: true}
    expect: {pack_advice: start_goal, pack_advice.requires_user_confirmation: false}
  - name: no text and no goal
    given: {has_goal_text: false, connected: false}
    expect: {pack_advice.requires_user_confirmation: true}
  - name: a connected project
    given: {has_goal_text: false, connected: true}
    expect: {pack_advice: show_status, pack_advice.requires_user_confirmation: false}
