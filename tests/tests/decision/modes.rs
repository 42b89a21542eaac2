//! Every mode, reached as a user would reach it.

use loopx_tests::Project;

use crate::*;

/// `expected` is: state, effective action, mode, channels, scheduler action, route.
#[track_caller]
fn assert_decides(project: &Project, expected: &str) {
    let decision = project.decide("a");
    let plan = project.attempt("turn plan --agent-id a --host generic-cli");
    let fields = ["state", "effective_action", MODE].map(|path| decision.text(path)).join(" ");
    assert_eq!(
        format!(
            "{fields} {} {} {}",
            channels(&decision),
            decision.text("scheduler_hint.action"),
            plan.text("route.kind")
        ),
        expected
    );
    assert_eq!(decision["should_run"], channels(&decision).contains('M'));
    assert!(decision["selected_todo"].is_null() || decision["should_run"] == true);
}

const DELIVERY: &str = "eligible normal_run bounded_delivery MDS run_now ready_for_host";
const REPLAN: &str = "eligible autonomous_replan_required autonomous_replan MDS run_now replan_required";
const ELSEWHERE: &str = "eligible agent_scope_wait agent_scope_wait Q backoff_until_reassigned wait";

#[test]
fn a_goal_is_planned_delivered_ended_and_reopened() {
    let project = Project::with_agents(&["a"]);
    assert_decides(&project, REPLAN);
    let todo = project.add("Write");
    assert_decides(&project, DELIVERY);
    project.ok(&format!("todo complete --agent-id a --todo-id {todo} --no-follow-up"));
    assert_decides(&project, "waiting terminal_no_followup terminal_no_followup Q stop_until_explicit_resume wait");
    let more = project.add("More");
    assert_decides(&project, DELIVERY);
    project.ok(&format!("todo complete --agent-id a --todo-id {more}"));
    assert_decides(&project, REPLAN);
}

#[test]
fn a_missing_gate_is_repaired_then_asked_beside_independent_work() {
    let project = Project::with_agents(&["a"]);
    project.add(&format!("'[P0] Publish' --required-decision-scope {PUBLISH}"));
    assert_decides(
        &project,
        "eligible todo_decision_scope_projection_repair control_plane_self_repair MDS run_now repair_required",
    );
    follow(&project, &project.decide("a"));
    assert_decides(
        &project,
        "operator_gate operator_gate_notify user_gate U backoff_waiting_for_user user_action_required",
    );
    project.add("Links");
    assert_decides(
        &project,
        "operator_gate operator_gate_notify scoped_user_gate_fallback UMDS run_now ready_for_host",
    );
    project.shell(&project.decide("a").text(&format!("{QUESTIONS}.0.command")));
    assert_decides(&project, DELIVERY);
    assert_eq!(project.decide("a")["selected_todo.text"], "[P0] Publish");
}

#[test]
fn claimed_and_deferred_work_is_waited_for() {
    let mut project = Project::with_agents(&["a", "b"]);
    project.add("Theirs --claimed-by b");
    assert_decides(&project, ELSEWHERE);
    let later = project.add("Later --resume-when resume_at:2099-01-01");
    assert_decides(&project, ELSEWHERE);
    assert_eq!(project.decide("a")["scheduler_hint.wake_at"], "2099-01-01T00:00:00Z");
    set_clock(&mut project, "2099-01-01T00:00:00Z");
    assert_decides(&project, DELIVERY);
    assert_eq!(project.decide("a")[SELECTED], later);
}

#[test]
fn a_monitor_is_quiet_until_due_and_its_polls_are_free() {
    let mut project = Project::with_agents(&["a"]);
    set_clock(&mut project, "2030-01-01T00:00:00Z");
    project.add(&format!("Watch {MONITOR} --expires-at 2030-01-02 --observation-handle 'gh run list'"));
    for hour in 1..8 {
        assert_decides(
            &project,
            "eligible monitor_quiet_skip monitor_quiet_skip Q backoff_until_material_transition wait",
        );
        set_clock(&mut project, &format!("2030-01-01T0{hour}:00:00Z"));
        assert_decides(&project, "eligible monitor_due external_evidence_observation M run_now ready_for_host");
        assert_eq!(project.decide("a")["selected_todo.observation_handle"], "gh run list");
        follow(&project, &project.decide("a"));
    }
    let monitor = project.ok("todo list").text("todos.0.todo_id");
    let write_back = format!("refresh-state --agent-id a --todo-id {monitor} {PROGRESS}");
    project.ok(&write_back);
    project.refused("quota spend-slot --agent-id a --execute", "no writeback");
    project.ok(&format!(
        "quota monitor-poll --agent-id a --todo-id {monitor} --result-hash red --material-change --execute"
    ));
    project.ok(&write_back);
    project.ok("quota spend-slot --agent-id a --execute");
    set_clock(&mut project, "2030-01-03T00:00:00Z");
    assert_eq!(project.decide("a")[MODE], "monitor_quiet_skip");
}

#[test]
fn the_owner_can_make_a_goal_wait() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    project.ok("configure-goal --waiting-on external_evidence --execute");
    assert_decides(
        &project,
        "waiting external_evidence_observe external_evidence_observation MS run_now ready_for_host",
    );
    project.ok("configure-goal --waiting-on user_or_controller --execute");
    assert_decides(
        &project,
        "operator_gate operator_gate_notify user_gate U backoff_waiting_for_user user_action_required",
    );
    project.shell(&project.decide("a").text(&format!("{QUESTIONS}.0.command")));
    assert_decides(&project, DELIVERY);
}

#[test]
fn focus_and_the_outcome_floor_follow_the_writebacks() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    project.ok("refresh-state --agent-id a --classification focus_wait");
    assert_decides(&project, "focus_wait blocked_wait blocked_wait Q backoff_until_state_change wait");
    for outcome in ["surface_only", "outcome_gap", "surface_only"] {
        project.ok(&format!("refresh-state --agent-id a --classification tidied --delivery-outcome {outcome}"));
    }
    project.ok("refresh-state --agent-id a --classification noted");
    assert_decides(&project, "focus_wait outcome_floor_recovery outcome_floor_recovery MDS run_now ready_for_host");
    tick(&project, "t1");
    assert_decides(&project, DELIVERY);
}

#[test]
fn many_turns_on_one_todo_ask_for_one_replan() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    for turn in 0..loopx_generated::REPLAN_AFTER_TURNS {
        assert_decides(&project, DELIVERY);
        tick(&project, &format!("t{turn}"));
    }
    assert_decides(&project, REPLAN);
    tick(&project, "replan");
    assert_decides(&project, DELIVERY);
}

#[test]
fn capabilities_are_observed_by_the_agent_or_granted_by_the_owner() {
    let project = Project::with_agents(&["a"]);
    let fetch = project.add("'[P1] Fetch' --required-capability Network --required-capability shell");
    assert_decides(
        &project,
        "eligible capability_bridge_repair capability_bridge_repair M run_now capability_action_required",
    );
    let again = project.shell(
        &project.decide("a").text("interaction_contract.cli_channel.runtime_capability_reentry.candidates.0.command"),
    );
    assert_eq!(again[SELECTED], fetch);
    project.ok(&format!("todo complete --todo-id {fetch}"));

    let deploy = project.add("'[P0] Deploy' --required-capability credentials");
    assert_decides(
        &project,
        "eligible quota_skip user_action_required U backoff_waiting_for_user user_action_required",
    );
    assert_eq!(project.ok("quota should-run --agent-id a --available-capability credentials")["should_run"], false);
    project.add("Links");
    assert_decides(&project, "eligible normal_run bounded_delivery_with_user_notice UMDS run_now ready_for_host");
    for _opening_then_approving in 0..2 {
        project.shell(&project.decide("a").text(&format!("{QUESTIONS}.0.command")));
    }
    assert_eq!(project.decide("a")[SELECTED], deploy);
}

#[test]
fn a_pause_silences_a_gate_and_bad_health() {
    let project = Project::with_agents(&["a"]);
    gate(&project, "--global-gate");
    std::fs::remove_file(project.dir.join(".loopx/goals/g/ACTIVE_GOAL_STATE.md")).unwrap();
    assert_decides(&project, "blocked_health quota_skip blocked_health Q backoff_until_state_change wait");
    assert_eq!(project.decide("a").code, Some(1));
    project.ok("configure-goal --quota-compute 0 --execute");
    assert_eq!(project.decide("a")["quota.pause_cause"], "compute_quota_zero");
    project.ok("stop");
    assert_decides(&project, "paused quota_skip skip Q stop_until_explicit_resume wait");
    assert_eq!(project.decide("a")["quota.pause_cause"], "goal_stopped");
}

#[test]
fn a_tick_must_be_settled_before_the_next() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    let ask = |id: &str| project.ok(&format!("quota should-run --agent-id a --turn-instance-id {id}"));
    assert_eq!(ask("t1")["heartbeat_receipt.turn_instance_id"], "t1");
    let unwritten = ask("t2");
    assert_eq!((unwritten.text(MODE), channels(&unwritten)), ("unsettled_host_turn_recovery".into(), "M".into()));
    follow(&project, &unwritten);
    project.refused(&format!("refresh-state --agent-id a --turn-instance-id t1 {PROGRESS}"), "abandoned");

    assert_eq!(ask("t2")[MODE], "bounded_delivery");
    project.ok(&format!("refresh-state --agent-id a --turn-instance-id t2 {PROGRESS}"));
    follow(&project, &ask("t3"));
    let settled = ask("t2");
    assert_eq!((settled.text(MODE), channels(&settled)), ("heartbeat_settled_skip".into(), String::new()));
    assert_eq!(settled["quota.spent_slots"], 1);
}

#[test]
fn no_decision_is_given_to_strangers() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    assert_eq!(project.ok("quota should-run")["should_run"], false);
    assert_eq!(project.refused("quota should-run --agent-id b", "register-agent")["should_run"], false);
    assert_eq!(project.refused("quota should-run --agent-id a --goal-id h", "no goal `h`")["should_run"], false);
}

#[test]
fn explain_names_each_rule_and_its_line_in_the_spec() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    for command in ["quota should-run", "turn plan"] {
        let reply = project.ok(&format!("{command} --agent-id a --explain"));
        assert_eq!(reply["explain.facts.has_slot"], true);
        let mode = reply.list("explain.decisions").iter().find(|it| it["decision"] == "mode").unwrap();
        assert_eq!(mode["passed_over"][0]["because"], "quota_state == paused");
        let spec = std::fs::read_to_string(
            loopx_tests::repository().join("spec").join(mode["rule"]["file"].as_str().unwrap()),
        )
        .unwrap();
        let line = spec.lines().nth(mode["rule"]["line"].as_u64().unwrap() as usize - 1).unwrap();
        assert!(line.trim_start().starts_with("deliver:"), "{line}");
    }
}

#[test]
fn replies_stay_small_with_long_texts_and_many_gates() {
    let project = Project::with_agents(&["a"]);
    let long = "\"é\\\u{1}".repeat(1_500);
    for n in 0..8 {
        project.add(&loopx_tests::quote(&format!("{n} {long}")));
        project
            .add(&format!("{} --task-class user_gate --decision-scope other:action:k{n}", loopx_tests::quote(&long)));
    }
    for (command, limit) in [
        ("quota should-run --agent-id a -A --turn-instance-id t1", 2_560),
        ("quota should-run --agent-id a --turn-envelope", 8_192),
        ("status", 4_096),
    ] {
        let reply = project.ok(command);
        let unshortened = [&reply["goal_boundary"], &reply["required_reads"]].map(|part| part.to_string().len());
        let size = reply.stdout.len() - unshortened.iter().sum::<usize>();
        assert!(size <= limit, "{command}: {size}");
    }
    let decision = project.decide("a");
    assert_eq!(decision["selected_todo.text_truncated"], true);
    assert_eq!(decision["interaction_contract.user_channel.omitted"], 8 - decision.list(QUESTIONS).len());
    assert_eq!(project.todo(&decision.text(SELECTED))["text"], format!("[P1] 0 {long}"));
}

#[test]
fn the_three_formats_come_from_one_reply() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("'Write: \"it\"'");
    let yaml: serde_json::Value =
        serde_yaml::from_str(&project.attempt("--format yaml quota should-run --agent-id a").stdout).unwrap();
    assert_eq!(yaml, project.decide("a").json);
    let words = project.shell("loopx quota should-run --agent-id a").stdout;
    assert!(words.contains(&todo) && words.contains("bounded_delivery") && !words.contains('{'), "{words}");
}
