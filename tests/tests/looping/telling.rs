//! What the next turn and the owner are told.

use crate::*;

fn feedback(project: &Project, request: usize) -> String {
    project.requests()[request]["feedback"].to_string()
}

#[test]
fn a_failed_check_is_told_once_and_stays_out_of_public_state() {
    let project = goal(&["One", "Two"]);
    let check = "--check 'test $(wc -l < work.txt) -gt 1 || { echo line $((6 * 7)) is wrong; false; }'";
    assert_stop(&project.attempt(&format!("{} {check}", with_host(&project, WORK, done()))), "terminal", 3);
    assert_eq!([0, 1, 2].map(|request| feedback(&project, request).contains("line 42 is wrong")), [false, true, false]);
    for public in ["status", "history", "todo list"] {
        assert!(!project.ok(public).stdout.contains("line 42"));
    }
}

#[test]
fn a_failed_audit_and_a_rejected_result_are_told() {
    let project = goal(&["One"]);
    project.attempt(&(with_host(&project, WORK, done()) + " --done-when 'echo $((6 * 7)) left; false' --max-turns 2"));
    assert!(feedback(&project, 1).contains("42 left"));
    project.attempt(&(with_host(&project, WORK, json!({ "mood": "good" })) + " --max-turns 2 --retry"));
    assert!(feedback(&project, 3).contains("mood is not a known field"));
}

#[test]
fn a_question_holds_its_own_todo_and_the_answer_reaches_it() {
    let project = goal(&["One", "Two"]);
    let ask = json!({ "result_kind": "user_action_required", "question": "Which theme?" });
    let asked = project.attempt(&with_host(&project, "", ask));
    assert_stop(&asked, "user_action_required", 2);
    assert_eq!(asked.list("questions").len(), 2);
    project.shell(&(asked.text("questions.0.command") + " --answer 'The dark one'"));
    assert_stop(&project.attempt(&with_host(&project, WORK, done())), "user_action_required", 1);
    assert!(feedback(&project, 2).contains("The dark one"));
}

#[test]
fn each_attempts_output_is_kept() {
    let project = goal(&["One"]);
    let stalled = project.attempt(&with_host(&project, "echo attempt $(wc -l < \"$1\") broke >&2; exit 7", done()));
    let logs = stalled.text("reason").split('`').find(|part| part.contains("logs")).unwrap().to_owned();
    assert!(project.shell(&logs).stdout.contains("attempt 3 broke"));
    let first = project.requests()[0]["turn_key"].as_str().unwrap().to_owned();
    assert!(project.ok(&format!("logs --turn-key {first}")).text("output").contains("attempt 1 broke"));
}

#[test]
fn the_summary_says_what_was_done_its_cost_why_it_stopped_and_how_to_go_on() {
    let project = goal(&["Write the index", "Write the FAQ"]);
    let paid = json!({ "result_kind": "validated_completion", "usage": { "input_tokens": 70, "cost_usd": 0.5 } });
    let shown = project.shell(&format!("loopx {} --max-attempts 1; test $? = 3", with_host(&project, WORK, paid)));
    for words in
        ["Stopped (budget)", "- Done: Write the index", "1 turn, 1 slot", "70 tokens, $0.50", "--max-attempts 2`"]
    {
        assert!(shown.stdout.contains(words), "{words}: {shown:?}");
    }
    let turn = "turn 1: Write the index ...\nturn 1: Write the index -> validated_completion, 1 slot\n";
    assert_eq!(shown.stderr, format!("generic-cli works in {}\n{turn}", project.dir.display()));
}

#[test]
fn the_demo_plans_catches_a_lie_asks_crashes_and_ends() {
    let project = Project::empty();
    let shown = project.ok("demo");
    let mut rest = shown.stderr.as_str();
    for event in ["replan_required", "validation_failed", "user_action_required", "SIGKILL", "(recovered)", "approve"] {
        rest = rest.split_once(event).unwrap_or_else(|| panic!("{event} should come next: {shown:?}")).1;
    }
    assert_eq!((&shown["stop_reason"], &shown["spends"]), (&json!("terminal"), &shown["writebacks"]));
    assert_eq!([&project.dir, &project.home].map(|folder| folder.read_dir().unwrap().count()), [0, 0]);
}
