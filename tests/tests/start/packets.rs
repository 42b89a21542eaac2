//! From a goal's text to a spent slot, by what the packets print and nothing else.

use loopx_generated::AgentType;
use loopx_tests::{Project, Reply, quote};
use serde_json::{Value, json};

const GATE: &str = "guided_transaction.identity_selection_gate";
const ACTIVATION: &str = "command_pack.host_loop_activation";

fn step_ids(packet: &Reply) -> Vec<&str> {
    packet.list("guided_transaction.ordered_steps").iter().map(|step| step["id"].as_str().unwrap()).collect()
}

fn step<'a>(packet: &'a Reply, id: &str, field: &str) -> &'a str {
    let at = step_ids(packet).iter().position(|known| *known == id).unwrap();
    packet.list("guided_transaction.ordered_steps")[at][field].as_str().unwrap()
}

/// The first command in backticks that holds `words`.
fn command_in<'a>(body: &'a str, words: &str) -> &'a str {
    body.split('`').skip(1).step_by(2).find(|span| span.contains(words)).unwrap()
}

/// Follows the packets to the first decision. Gives the last packet, the task body and the bytes printed.
fn arrive(project: &Project, host: AgentType, text: &str) -> (Reply, String, usize) {
    let mut printed = 0;
    let mut run = |line: &str| {
        let reply = project.shell(&line.replace("<new-agent-id>", "newcomer"));
        printed += reply.stdout.len();
        reply
    };
    let first =
        run(&format!("loopx --format json start-goal --host-surface {host} --slash-command-arguments={}", quote(text)));
    assert!(!project.dir.join(".loopx").exists() && !project.home.join(".loopx").exists());
    assert!(!first.stdout.contains("quota should-run") && !first.stdout.contains("heartbeat-prompt"), "{first:?}");
    assert_eq!(run(step(&first, "connect_if_needed", "command"))["objective"], text);
    assert_eq!(run(&first.text(&format!("{GATE}.fresh_agent_registration.preview_command")))["written"], false);
    assert_eq!(run(&first.text(&format!("{GATE}.fresh_agent_registration.execute_command")))["written"], true);
    let packet = run(&first.text(&format!("{GATE}.rerun_command_template")));
    assert_eq!((&packet["goal_text"], &packet["guided_transaction.blocked_by"]), (&json!(text), &Value::Null));
    run(step(&packet, "connect_if_needed", "command"));
    for title in ["Write it", "Check it"] {
        run(&step(&packet, "write_ordered_todos", "command_template")
            .replace("<title>", title)
            .replace("<kind>", "implement"));
    }
    run(step(&packet, "refresh_state", "command"));
    let body = run(step(&packet, "activate_host_loop", "command")).text("task_body");
    assert_eq!(run(step(&packet, "quota_guard", "command"))["selected_todo.text"], "[P0] Write it");
    (packet, body, printed)
}

#[test]
fn every_agent_type_gets_from_an_empty_folder_to_a_spent_slot_and_the_end() {
    for &host in AgentType::ALL {
        let project = Project::empty();
        let (packet, body, printed) = arrive(&project, host, "Fix the flaky tests");
        println!("{host}: {printed} bytes to the first decision, and a body of {} characters", body.chars().count());
        assert!(printed < 20_000, "{host}: {printed}");
        assert!(!body.contains('{'), "{host} has an unfilled placeholder: {body}");
        let pasted = project.shell(&packet.text(&format!("{ACTIVATION}.host_mutation.paste_command"))).stdout;
        assert_eq!(
            pasted.trim_end(),
            packet.text(&format!("{ACTIVATION}.host_mutation.host_command")).replace("<task_body>", &body)
        );

        for (spent, ending) in [(1, ""), (2, " --no-follow-up")] {
            let decision = project.shell(command_in(&body, "quota should-run"));
            assert_eq!(decision["heartbeat_receipt"].is_object(), host.profile().heartbeat(), "{host}");
            let todo = decision.text("selected_todo.todo_id");
            project.shell(&command_in(&body, "todo claim").replace("<id>", &todo));
            project.shell(&(command_in(&body, "todo complete").replace("<id>", &todo) + ending));
            for command in decision.list("interaction_contract.cli_channel.next_cli_actions") {
                project.shell(command.as_str().unwrap());
            }
            assert_eq!(project.decide("newcomer")["quota.spent_slots"], spent, "{host}");
        }
        assert_eq!(project.decide("newcomer")["effective_action"], "terminal_no_followup", "{host}");
    }
}

#[test]
fn goal_text_stays_text_in_every_printed_command() {
    for text in ["-rf it's \"quoted\"\n$(touch ran) `touch ran` {who} \\ é!", "--help", "--capability-routes issue-fix"]
    {
        let project = Project::empty();
        let unhosted = project.ok(&format!("start-goal --goal-text {}", quote(text)));
        assert_eq!(
            project.shell(&unhosted.text("host_surface_selection_gate.choices.0.rerun_command"))["goal_text"],
            text
        );
        arrive(&project, AgentType::ClaudeCode, text);
        assert!(!project.dir.join("ran").exists());
    }
}

#[test]
fn a_body_names_only_its_own_hosts_tools() {
    let project = Project::with_agents(&["a"]);
    let owners: [(&str, &[&str]); 5] = [
        ("automation_update", &["codex-app"]),
        ("LOOPX_TURN=", &["codex-app"]),
        ("update_goal", &["codex-app-ssh", "codex-cli", "codex-ide-plugin"]),
        ("/loop ", &["claude-code"]),
        ("bridge", &["opencode"]),
    ];
    for host in AgentType::ALL {
        let body = project.ok(&format!("heartbeat-prompt --agent-id a --agent-type {host}")).text("task_body");
        for (tool, hosts) in owners {
            assert_eq!(body.contains(tool), hosts.contains(&host.as_str()), "{host}: {tool}");
        }
    }
}

#[test]
fn a_profile_chooses_its_body_and_a_long_goal_body_is_refused() {
    let project = Project::with_agents(&["a"]);
    let prompt = |flags: &str| format!("heartbeat-prompt --agent-id a {flags}");
    assert_eq!(project.ok(&prompt("--codex-app --thin"))["agent_type"], "codex-app");
    assert_eq!(project.ok(&prompt("--runtime-profile generic_cli"))["agent_type"], "other-agent");
    let traex = project.ok(&prompt("--runtime-profile generic_cli --visible-goal-host traex-cli --agent-scope docs"));
    assert!(traex["interface_budget.max_chars"] == 4000 && traex.text("task_body").ends_with("Your scope: docs"));
    project.refused(
        &prompt("--runtime-profile codex_cli --visible-goal-host traex-cli"),
        "needs --runtime-profile generic_cli",
    );
    project.refused(&prompt("--codex-app --runtime-profile codex_cli"), "disagree");
    project.refused(&prompt(&format!("--agent-type codex-cli --permission-rule {}", "x".repeat(2500))), "takes 4000");
    project.refused("heartbeat-prompt --agent-id b --codex-app", "not registered");
}

#[test]
fn gates_come_in_order_and_keep_what_was_said() {
    let project = Project::with_agents(&["a"]);
    project.ok("bootstrap --goal-id other --objective Other");
    let hostless = project.ok("start-goal --goal-text Go --agent-id a --available-capability network");
    assert_eq!(hostless["guided_transaction.blocked_by"], "host_surface_selection");
    let goalless = project.shell(&hostless.text("host_surface_selection_gate.choices.2.rerun_command"));
    assert_eq!(goalless["guided_transaction.blocked_by"], "goal_selection");
    let stranger = project.shell(&goalless.text("goal_selection_gate.choices.1.rerun_command"));
    assert!(stranger["guided_transaction.blocked_by"] == "agent_identity_selection" && stranger["agent_id"].is_null());
    let clear = project.shell(&goalless.text("goal_selection_gate.choices.0.rerun_command"));
    for id in ["refresh_state", "activate_host_loop", "quota_guard"] {
        let command = step(&clear, id, "command");
        assert!(command.contains("--goal-id g --agent-id a") && command.contains("--available-capability network"));
    }
    project.refused("register-agent --goal-id g --agent-id '<new-agent-id>' --execute", "not an agent id");
}

#[test]
fn an_agent_with_work_compares_before_it_adds() {
    let project = Project::with_agents(&["a"]);
    project.add("Something");
    let packet = project.ok("start-goal --goal-text More --agent-id a --host-surface shell");
    assert_eq!(step_ids(&packet)[1..3], ["compare_planned_todos_with_frontier", "apply_todo_delta"]);
    assert_eq!(project.shell(step(&packet, "compare_planned_todos_with_frontier", "command")).list("todos").len(), 1);
}

#[test]
fn only_a_leading_switch_selects_a_route() {
    let project = Project::with_agents(&["a"]);
    let typed =
        |raw: &str| format!("start-goal --agent-id a --host-surface opencode --slash-command-arguments '{raw}'");
    for raw in [" --capability-route issue-fix\nmend it", "--capability-route=issue-fix mend it"] {
        let packet = project.ok(&typed(raw));
        assert!(packet["goal_text"] == "mend it" && step_ids(&packet).contains(&"qualify_selected_capability"));
    }
    assert!(
        project.ok(&typed("mend --capability-route issue-fix"))["guided_transaction.selected_capability_route"]
            .is_null()
    );
    project.refused(&typed("--capability-route deploy it"), "issue-fix");
    project.refused(&typed("--capability-route issue-fix"), "blank");
    project.refused("start-goal --goal-text ' '", "blank");
    project.refused("start-goal --goal-text Go --project missing", "does not exist");
    project.refused("start-goal --goal-text Go --goal-id ../g", "not a goal id");
}

#[test]
fn looking_assumes_no_host_and_no_agent() {
    let project = Project::with_agents(&["a"]);
    for flags in ["", "--agent-id a", "--host-surface codex-app"] {
        let pack = project.ok(&format!("bootstrap-command-pack {flags}"));
        assert!(pack["commands.quota_guard"].is_null() && pack["host_loop_activation.activation_allowed"] == false);
        project.shell(&pack.text("recommended_next_step.command"));
    }
    let unclear = project.refused("agent-onboard --agent-type Codex", "codex-app-ssh");
    assert_eq!((unclear.code, unclear.list("suggestions").len()), (Some(2), 4));
    let gated = project.ok("agent-onboard --agent-type 'Claude Code'");
    let taken_over =
        project.shell(&gated.text("identity_selection_gate.rerun_command_template").replace("<new-agent-id>", "a"));
    assert_eq!(project.shell(&taken_over.text("commands.quota_guard"))["agent_id"], "a");
}
