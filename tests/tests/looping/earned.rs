//! No end, and no spend, that the work has not earned.

use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

fn run(project: &Project, first: &str, result: Value, flags: &str) -> Reply {
    project.attempt(&format!("run --agent-id a {} {flags}", project.host(first, result)))
}

fn ask_and_answer(project: &Project) {
    let asked = run(
        project,
        "",
        json!({ "result_kind": "user_action_required", "question": "pest or nom?" }),
        "--done-when true",
    );
    project.ok(&format!("approve {} --answer 'Use pest'", asked.text("questions.0.todo_id")));
}

fn last_todo() -> Value {
    json!({ "result_kind": "validated_completion", "continuation": "no_followup" })
}

#[test]
fn a_planners_question_is_no_plan_and_its_answer_outlasts_failed_turns() {
    let project = Project::with_agents(&["a"]);
    ask_and_answer(&project);
    assert_eq!(run(&project, "", json!({ "mood": "fine" }), "")["stop_reason"], "no_progress");
    assert!(project.requests().last().unwrap()["feedback"].to_string().contains("Use pest"));
}

#[test]
fn a_question_does_not_withdraw_an_active_goal() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    run(
        &project,
        "",
        json!({ "result_kind": "validated_completion", "continuation": "active_goal" }),
        "--check true --max-turns 1",
    );
    ask_and_answer(&project);
    assert_eq!(run(&project, "", json!({}), "--max-turns 0")["stop_reason"], "budget");
}

#[test]
fn a_stray_change_fails_every_turn_until_it_is_put_back_or_accepted() {
    for (mend, flags) in [("rm secret.cfg", ""), ("", "--retry")] {
        let project = Project::empty().with_git().started(&["a"]);
        project.add("Write");
        project.ok("configure-goal --write-scope docs --execute");
        run(&project, "echo x > secret.cfg; exit 1", json!({}), "--check true --max-turns 1");
        assert_eq!(run(&project, "", last_todo(), "--max-turns 1")["slots_spent"], 0);
        assert_eq!(run(&project, mend, last_todo(), flags)["stop_reason"], "terminal");
    }
}

#[test]
fn finishing_a_monitor_runs_the_check() {
    let project = Project::with_agents(&["a"]);
    project.add(
        "Watch --task-class continuous_monitor --target-key ci --cadence 1h --watch-only --next-due-at 2020-01-01",
    );
    let mut result = last_todo();
    result["observation"] = json!({ "result_hash": "green", "material_change": true });
    assert_eq!(run(&project, "", result, "--check false")["slots_spent"], 0);
}

#[test]
fn a_blocker_that_holds_nothing_and_an_observation_of_nothing_are_free() {
    let lapsed = json!({ "result_kind": "repair_required", "blocker": { "reason": "x", "resume_when": "resume_at:2020-01-01" } });
    for (result, setting, stop) in
        [(lapsed, "--check false", "no_progress"), (json!({}), "--check true --waiting-on external_evidence", "wait")]
    {
        let project = Project::with_agents(&["a"]);
        project.add("Write");
        project.ok(&format!("configure-goal {setting} --execute"));
        let stopped = run(&project, "", result, "");
        assert_eq!((stopped.text("stop_reason"), &stopped["slots_spent"]), (stop.into(), &0.into()));
    }
}

#[test]
fn a_hosts_question_says_what_its_approval_grants() {
    let project = Project::with_agents(&["a"]);
    project.add("Deploy --required-decision-scope production:goal:deploy");
    let asked = run(&project, "", json!({ "result_kind": "user_action_required", "question": "Which colour?" }), "");
    assert!(asked.text("questions.0.text").contains("production:goal:deploy"));
}

#[test]
fn status_names_a_used_up_cap_and_the_command_that_raises_it() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    run(&project, "", last_todo(), "--check true --max-attempts 0");
    assert!(project.shell("loopx status").stdout.contains("out of budget"));
    project.shell(&project.ok("status").text("attention_queue.items.0.next_command"));
}
