# What each host already relies on. A new agent type needs no entry here.
facts: Hosting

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
