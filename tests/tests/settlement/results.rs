//! What a host may answer, and what follows a failure.

use crate::*;

#[test]
fn a_result_that_breaks_the_contract_is_rejected_by_name_and_the_host_is_told() {
    let (project, _) = one_todo();
    let vision = |outcome: &str| json!({ "path_delta": { "outcome": outcome } }).to_string();
    let replan = |vision: String| json!({ "result_kind": "replan_required", "path_delta_mode": "material_replan", "agent_vision_json": vision, "vision_unchanged_reason": null });
    for (n, (fields, cause)) in [
        (json!({ "mood": "fine" }), "mood"),
        (json!({ "turn_key": "sha256:0" }), "turn_key"),
        (json!({ "completed_phases": ["host_execute"] }), "completed_phases"),
        (json!({ "next_action": "  " }), "next_action"),
        (json!({ "delivery_outcome": "surface_only" }), "delivery_outcome"),
        (json!({ "summary": "é".repeat(401) }), "summary"),
        (json!({ "work_evidence": vec!["x".repeat(240); 6] }), "work_evidence"),
        (json!({ "result_kind": "wait", "work_evidence": ["x"] }), "work_evidence"),
        (json!({ "question": "Why?" }), "question"),
        (json!({ "usage": { "cost_usd": -1 } }), "cost_usd"),
        (json!({ "result_kind": "validated_completion", "continuation": "successor" }), "successor"),
        (json!({ "next_todos": [{ "text": "[P0] x", "priority": "P2" }] }), "next_todos"),
        (json!({ "result_kind": "repair_required", "blocker": { "reason": "x", "resume_when": "todo_done:todo_0000000000" } }), "resume_when"),
        (json!({ "agent_vision_json": "{" }), "must hold JSON"),
        (replan(vision("continue")), "agent_vision_json"),
    ].into_iter().enumerate() {
        let reply = project.attempt(&turn(&format!("t{n}"), &project.host("", fields), "true"));
        assert_eq!(outcome(&reply), "failed validation_failed 2 validation", "{cause}");
        assert!(reply.text("reason").contains(cause) && reply["validation_stage"] == "host_result_contract", "{reply:?}");
    }
    let retried =
        project.ok(&format!("{} --retry-failed-turn", turn("t0", &project.host("", replan(vision("replan"))), "true")));
    assert_eq!(retried["effects.host_invoked"], true);
    assert!(project.requests().last().unwrap()["feedback"].to_string().contains("agent_vision_json"));
}

#[test]
fn a_result_as_windows_prints_it_is_read() {
    let (project, _) = one_todo();
    let host =
        project.host("printf '\\357\\273\\277\\r\\n'", json!({ "next_todos": [{ "text": "Next", "priority": "p0" }] }));
    project.ok(&turn("t1", &host, "true"));
    assert_eq!(project.decide("a")["selected_todo.text"], "[P0] Next");
}

#[test]
fn a_blank_text_is_an_absent_one() {
    let (project, _) = one_todo();
    let blanks =
        json!({ "result_kind": "wait", "delivery_outcome": "", "path_delta_mode": "", "agent_vision_json": "" });
    project.ok(&turn("t1", &project.host("", blanks), "true"));
    project.refused(&turn("t2", &project.host("", json!({ "next_action": "" })), "true"), "next_action");
}

#[test]
fn a_retryable_failure_backs_off_and_runs_out() {
    let (project, _) = one_todo();
    let line = format!(
        "{} --timeout-seconds 0.05 --retry-failed-turn",
        turn("t1", &project.host("sleep 60", json!({})), "true")
    );
    let step = |turn: &Reply| {
        project
            .ok(&format!("turn managed-step --agent-id a --turn-key {}", turn["resume_turn_key"]))
            .text("disposition")
    };
    let first = project.attempt(&line);
    assert_eq!((&first["host_failure.retry.backoff_seconds"], step(&first)), (&5.into(), "wait".into()));
    let second = project.attempt(&line);
    assert_eq!((&second["host_failure.retry.backoff_seconds"], step(&second)), (&10.into(), "repair".into()));
    project.refused(&line, "all of its attempts");
}

#[test]
fn a_driver_is_told_what_follows_each_result() {
    for (fields, disposition) in [
        (kind("validated_progress"), "run_now"),
        (kind("validated_completion"), "replan"),
        (json!({ "result_kind": "validated_completion", "next_todos": [{ "text": "Next" }] }), "run_now"),
        (json!({ "result_kind": "validated_completion", "continuation": "no_followup" }), "terminal"),
        (kind("repair_required"), "repair"),
        (kind("user_action_required"), "user_action_required"),
        (kind("wait"), "wait"),
        (kind("iteration_failed"), "stop"),
    ] {
        let (project, _) = one_todo();
        let key = project.ok(&turn("t1", &project.host("", fields), "true")).text("resume_turn_key");
        assert_eq!(project.ok(&format!("turn managed-step --agent-id a --turn-key {key}"))["disposition"], disposition);
    }
}

#[test]
fn a_monitors_turn_spends_only_on_a_material_change() {
    for (material_change, expected) in [(false, (0, 0)), (true, (1, 1))] {
        let project = Project::with_agents(&["a"]);
        let monitor = project.add(
            "Watch --task-class continuous_monitor --target-key ci --cadence 1h --watch-only --next-due-at 2020-01-01",
        );
        let observation = json!({ "observation": { "result_hash": "red", "material_change": material_change } });
        project.ok(&turn("t1", &project.host("", observation), "true"));
        assert_eq!(audit_ledger(&project), expected);
        assert_eq!(
            (&project.todo(&monitor)["standing"], &project.todo(&monitor)["result_hash"]),
            (&"early".into(), &"red".into())
        );
    }
}

#[test]
fn each_call_without_an_id_is_a_new_turn_and_its_preview_names_it() {
    let (project, _) = one_todo();
    let line = format!("turn run-once --agent-id a {}", project.host("", kind("wait")));
    let keys = [0, 1].map(|_| {
        let planned = project.ok("turn plan --agent-id a --include-transaction-detail").text("transaction.turn_key");
        assert_eq!(project.ok(&line)["resume_turn_key"], planned);
        assert_eq!(project.ok(&format!("{line} --execute"))["resume_turn_key"], planned);
        planned
    });
    assert_ne!(keys[0], keys[1]);
}

#[test]
fn no_plan_falls_back_to_a_mode_or_scope_that_was_not_asked_for() {
    let (project, _) = one_todo();
    let plan = |flags: &str| project.attempt(&format!("turn plan --agent-id a {flags}")).text("route.kind");
    assert_eq!(plan("--host generic-cli --execution-mode interactive-visible"), "contract_error");
    assert_eq!(plan("--host claude-code --session-scope agent"), "contract_error");
    assert_eq!(plan("--host codex-cli --session-scope agent --execution-mode interactive-visible"), "ready_for_host");
    project.refused(
        &format!("{} --execution-mode interactive-visible", turn("t1", &project.host("", json!({})), "true")),
        "headless",
    );
    assert!(project.requests().is_empty());
}

#[test]
fn a_turn_is_its_own_agents_and_no_tick_can_settle_it() {
    let project = Project::with_agents(&["a", "b"]);
    project.add("Write");
    let host = project.host("", json!({}));
    let key = project.attempt(&turn("t1", &host, "false")).text("resume_turn_key");
    project.refused(
        &format!("turn run-once --agent-id b {host} --resume-turn-key {key} --retry-failed-turn --execute"),
        "another agent",
    );
    assert_eq!(project.ok(&format!("turn inspect-journal --agent-id b --turn-key {key}"))["journal_consistent"], false);
    project.refused(
        "refresh-state --agent-id a --turn-instance-id t1 --delivery-outcome outcome_progress",
        "governed turn",
    );
}
