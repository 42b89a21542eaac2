# The entries of `enum AgentType` in start.loopx. To add a type, add an entry and run `loopxc build`.

codex-app:
  title: Codex App
  profile: codex_app_heartbeat
  guard: codex_app
  method: create_or_update_codex_app_automation
  activation: Create or update this thread's heartbeat automation with automation_update, with the task body as its prompt.
  paste_into: the prompt of a new heartbeat automation in Codex App
  body: {file: features/templates/bodies/codex-heartbeat.md}

codex-app-ssh:
  title: Codex App, attached to a workspace over SSH
  profile: codex_app_ssh_goal
  method: set_visible_goal
  activation: Set the task body as the visible Goal of this task.
  host_command: /goal {task_body}
  paste_into: this task in Codex App
  body: {file: features/templates/bodies/codex-goal.md}

codex-cli:
  aliases: [codex-cli-tui]
  title: Codex CLI
  profile: codex_cli
  method: set_visible_goal
  activation: Set the task body as the visible Goal of this session.
  host_command: /goal {task_body}
  paste_into: Codex CLI
  body: {file: features/templates/bodies/codex-goal.md}

codex-ide-plugin:
  title: The Codex IDE plugin
  profile: codex_cli
  method: set_visible_goal
  activation: Set the task body as the visible Goal of this task.
  host_command: /goal {task_body}
  paste_into: the plugin's composer
  body: {file: features/templates/bodies/codex-goal.md}

ark-managed-agent:
  title: Ark Managed Agent
  profile: ark_managed_agent_goal
  method: submit_goal_once
  activation: Submit the task body once as a native Goal. Its runtime continues it; never submit it again.
  paste_into: a new Goal of the managed agent
  body: {file: features/templates/bodies/managed-goal.md}

traex-cli:
  title: TraeX CLI
  method: set_visible_goal
  activation: Set the task body as the visible Goal of this session.
  host_command: /goal {task_body}
  paste_into: TraeX, after setting `goals = true` under `[features]` in ~/.trae/traecli.toml
  body: {file: features/templates/bodies/visible-goal.md}

claude-code:
  title: Claude Code
  profile: claude_code
  method: arm_loopx_then_run_native_loop
  activation: Start the native /loop with the task body as its prompt.
  host_command: /loop {task_body}
  paste_into: Claude Code
  body: {file: features/templates/bodies/claude-loop.md}

opencode:
  title: OpenCode
  method: activate_loopx_opencode_goal_bridge
  activation: Call the tool loopx_goal_activate with this packet's project, goal and agent. It fetches the task body itself.
  host_command: Call loopx_goal_activate for the LoopX goal {goal_id} as the agent {agent_id}.
  paste_into: OpenCode, after running `loopx slash-commands --install --surface opencode --with-goal-bridge` and restarting it
  body: {file: features/templates/bodies/opencode-bridge.md}

manual:
  aliases: [shell]
  title: A person at a shell
  guard: unnamed
  method: external_loop_driver
  activation: &driver >-
    Have your own loop or scheduler run the quota guard, give the agent the task body whenever should_run is true,
    and end when effective_action is terminal_no_followup.
  paste_into: the prompt of their own loop or scheduler
  body: {file: features/templates/bodies/external-driver.md}

other-agent:
  title: Any other agent that can run shell commands
  guard: unnamed
  method: external_loop_driver
  activation: *driver
  paste_into: the prompt of their own loop or scheduler
  body: {file: features/templates/bodies/external-driver.md}
