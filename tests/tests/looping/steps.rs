//! What the loop does in each situation, and when it ends a goal.

use crate::*;

#[test]
fn goal_text_connects_a_project_and_the_same_text_resumes_it() {
    let project = Project::empty();
    project.refused("run 'Write the docs'", "name the host with --host");
    assert!(!project.dir.join(".loopx").exists());
    let plan = project.host("", json!({ "result_kind": "replan_required", "next_todos": [{ "text": "Write it" }] }));
    let planned = project.attempt(&format!("run 'Write the docs' {plan} --check false --max-turns 1"));
    assert_stop(&planned, "budget", 1);
    assert_eq!((&project.requests()[0]["route"], &planned["slots_spent"]), (&json!("replan_required"), &json!(1)));

    let ended = project.attempt(&format!("run 'Write the docs' {} --check true", project.host(WORK, done())));
    assert_stop(&ended, "terminal", 1);
    assert_eq!((&ended["goal_id"], &ended["agent_id"]), (&planned["goal_id"], &planned["agent_id"]));
    assert_stop(&project.attempt("run"), "terminal", 0);
    assert_ne!(project.attempt(&format!("run 'Another goal' {plan} --max-turns 0"))["goal_id"], ended["goal_id"]);
}

#[test]
fn a_stopped_goal_is_paused() {
    let project = goal(&["One"]);
    project.ok("stop");
    assert_stop(&project.attempt(&(with_host(&project, WORK, done()) + " --wait")), "paused", 0);
}

#[test]
fn bad_health_a_missing_program_or_a_missing_capability_blocks() {
    let project = goal(&[]);
    project.add("--text Fetch --required-capability network");
    let blocked = project.attempt(&with_host(&project, WORK, done()));
    assert_stop(&blocked, "blocked", 0);
    assert!(blocked.text("reason").contains("--available-capability network"));

    let missing = project.attempt(r#"run --available-capability network --host-command-json '["./gone"]'"#);
    assert_stop(&missing, "blocked", 0);
    assert!(missing.text("reason").contains("./gone"));

    project.shell("find .loopx -name '*.md' -exec rm {} +");
    let unhealthy = project.attempt(&(with_host(&project, WORK, done()) + " --available-capability network"));
    assert_stop(&unhealthy, "blocked", 0);
    assert!(unhealthy.text("reason").contains("bootstrap"));
}

#[test]
fn a_completion_that_declares_an_active_goal_is_followed_by_a_plan() {
    let project = goal(&["One"]);
    let goes_on = json!({ "result_kind": "validated_completion", "continuation": "active_goal" });
    assert_stop(
        &project.attempt(&(with_host(&project, WORK, goes_on) + " --done-when true --max-turns 1")),
        "budget",
        1,
    );
    let over = json!({ "result_kind": "replan_required", "continuation": "no_followup" });
    assert_stop(&project.attempt(&with_host(&project, "", over)), "terminal", 1);
}

#[test]
fn while_the_audit_fails_no_follow_up_is_no_plan() {
    let project = goal(&[]);
    let over = json!({ "result_kind": "replan_required", "continuation": "no_followup" });
    let stalled = project.attempt(&(with_host(&project, "", over) + " --done-when 'test -e ready'"));
    assert_stop(&stalled, "no_progress", 3);
    assert_eq!(count(&project, "spend"), 0);
    project.shell("touch ready");
    assert_stop(&carry_on(&project, &stalled), "terminal", 1);
}

#[test]
fn no_command_ends_a_goal_while_its_audit_fails() {
    let last = json!({ "result_kind": "validated_completion", "continuation": "no_followup" });
    for way in 0..3 {
        for (audit, ends) in [("false", false), ("true", true)] {
            let project = goal(&[]);
            project.ok(&format!("configure-goal --check true --done-when {audit} --execute"));
            let todo = || project.add("--text One");
            project.attempt(&match way {
                0 => format!(
                    "turn run-once --agent-id a --todo-id {} {} --execute",
                    todo(),
                    project.host("", last.clone())
                ),
                1 => format!("todo complete --agent-id a --todo-id {} --no-follow-up --evidence seen", todo()),
                _ => "refresh-state --agent-id a --no-follow-up".to_owned(),
            });
            let decided = project.decide("a");
            assert_eq!(decided.stdout.contains("terminal_no_followup"), ends, "way {way}: {decided:?}");
        }
    }
}

#[test]
fn only_rejected_or_blocked_work_needs_the_owner() {
    let project = goal(&["One"]);
    let stuck = json!({ "result_kind": "repair_required", "blocker": { "reason": "No disk" } });
    let asked = project.attempt(&with_host(&project, "", stuck));
    assert_stop(&asked, "user_action_required", 1);
    assert!(asked.text("questions.0.text").contains("No disk"));
    project.shell(&asked.text("questions.0.command"));

    let asked = project.attempt(&with_host(&project, "", json!({ "result_kind": "user_action_required" })));
    project.ok(&format!("reject {}", asked.text("questions.0.todo_id")));
    assert_stop(&project.attempt("run"), "user_action_required", 0);
}

#[test]
fn a_timed_wait_and_a_full_window_say_when_to_wake() {
    let mut project = goal(&["One"]);
    project.env.push(("LOOPX_NOW".into(), "2030-01-01T00:00:00Z".into()));
    let later = json!({ "result_kind": "wait", "wait_until": "2030-01-02T00:00:00Z" });
    let waiting = project.attempt(&with_host(&project, "", later));
    assert_stop(&waiting, "wait", 1);
    assert_eq!((&waiting["wake_at"], count(&project, "spend")), (&json!("2030-01-02T00:00:00Z"), 0));

    project.add("--text Two");
    project.ok("configure-goal --quota-compute 0.02 --quota-window-hours 1 --execute");
    let throttled = project.attempt(&with_host(&project, WORK, json!({})));
    assert_stop(&throttled, "wait", 1);
    assert!(throttled.text("wake_at").starts_with("2030-01-01T01:00:00"), "{throttled:?}");
}

#[test]
fn the_breaker_holds_until_a_retry_or_a_change_by_the_owner() {
    let project = goal(&["One"]);
    let stalled = project.attempt(&(with_host(&project, "", json!({ "summary": "Great progress" })) + " --check true"));
    assert_stop(&stalled, "no_progress", 3);
    assert!(stalled.text("reason").contains("as they were"));
    assert_stop(&project.attempt("run"), "no_progress", 0);
    assert_stop(&carry_on(&project, &stalled), "no_progress", 3);
    project.add("--text Two");
    assert_stop(&project.attempt("run"), "no_progress", 3);
}

#[test]
fn a_change_to_the_workspace_starts_the_count_again() {
    let project = goal(&["One"]);
    let every_third = format!("test $(($(wc -l < \"$1\") % 3)) != 0 || {WORK}");
    let line = with_host(&project, &every_third, json!({})) + " --check true --max-turns 6";
    assert_stop(&project.attempt(&line), "budget", 6);
}

#[test]
fn with_no_check_a_delivery_must_change_the_workspace_or_give_findings() {
    let project = goal(&["One"]);
    assert_stop(&project.attempt(&with_host(&project, "", done())), "no_progress", 3);
    assert_eq!(count(&project, "spend"), 0);

    let project = goal(&[]);
    project.add("--text 'Look it over' --action-kind review");
    let mut findings = done();
    findings["work_evidence"] = json!(["Two typos"]);
    assert_stop(&project.attempt(&with_host(&project, "", findings)), "terminal", 1);
    assert!(project.ledger()[0].to_string().contains("no more was checked"));
}

#[test]
fn work_that_a_failed_turn_left_behind_counts_once() {
    let project = goal(&["One", "Two"]);
    let fails_after_work = format!("test -e work.txt || {{ {WORK}; exit 1; }}");
    let stalled = project.attempt(&with_host(&project, &fails_after_work, done()));
    assert_stop(&stalled, "no_progress", 5);
    assert_eq!(stalled.list("completed_todo_ids").len(), 1);
}
