# The entries of `enum SlashCommand` in skills.loopx. An entry with a skill is installed under its name.

loopx:
  command: /loopx
  intent: Inspect this project's LoopX connection, or start a goal from the text after it.
  cli_reference: "{loopx} bootstrap-command-pack"
  mutation_policy: Reads; asks before it connects.
  argument_hint: "[--capability-route issue-fix] [goal text]"
  skill: {file: features/templates/skills/loopx.md}

loopx-goal:
  command: /loopx <goal text>
  intent: Start a goal, plan ranked todos and activate the host's loop.
  cli_reference: "{loopx} start-goal --goal-text '<goal text>'"
  mutation_policy: May write this project's goal, agent and todos.
  skill: ""

loopx-global-summary:
  command: /loopx-global-summary
  intent: Show where each LoopX goal of every project stands.
  cli_reference: "{loopx} global-summary"

loopx-global-gates:
  command: /loopx-global-gates
  intent: List the LoopX questions that wait for the user, in every project.
  cli_reference: "{loopx} global-gates"

loopx-global-todos:
  command: /loopx-global-todos
  intent: List the unfinished LoopX todos of every project.
  cli_reference: "{loopx} global-todos"

loopx-global-risks:
  command: /loopx-global-risks
  intent: List what is broken, blocked or unsettled in every LoopX project.
  cli_reference: "{loopx} global-risks"
