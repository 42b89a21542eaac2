//! A passing trouble does not end the night.

use crate::*;

const NOON: &str = "2030-01-01T12:00:00Z";

#[test]
fn a_host_that_gives_its_result_and_never_exits_is_settled() {
    let project = goal(&["One"]);
    let result = loopx_tests::host_result(done()).to_string();
    let script = format!(r#"{WORK}; printf '{{"turn_key":"%s",%s\n' "$LOOPX_TURN_KEY" "$0"; sleep 600"#);
    let argv = quote(&json!(["sh", "-c", script, result[1..]]).to_string());
    let running = Running::start(&project, &format!("run --host generic-cli --host-command-json {argv}"));
    assert_stop(&running.finish(), "terminal", 1);
}

#[test]
fn a_wait_that_names_no_time_backs_off_for_longer_each_time() {
    for todos in [&["One"][..], &[]] {
        let project = goal(todos);
        let run = with_host(&project, "", json!({ "result_kind": "wait" }));
        let first = at(&project, NOON, &run);
        assert_stop(&first, "wait", 1);
        assert_eq!(first["wake_at"], "2030-01-01T12:01:00Z");
        assert_stop(&at(&project, "2030-01-01T12:00:59Z", &run), "wait", 0);
        assert_eq!(at(&project, "2030-01-01T12:01:00Z", &run)["wake_at"], "2030-01-01T12:06:00Z");
    }
}

#[test]
fn a_no_in_words_answers_a_question_and_the_work_goes_on() {
    let project = goal(&["One"]);
    let asks = json!({ "result_kind": "user_action_required", "question": "Keep the cents?" });
    let hint = project.attempt(&with_host(&project, "", asks)).text("questions.0.answer_command");
    assert_says(&project.shell("loopx status"), "loopx answer");
    project.shell(&hint.replace("<your answer>", "No, round them"));
    assert_stop(&project.attempt(&with_host(&project, WORK, done())), "terminal", 1);
    assert!(project.requests()[1].to_string().contains("No, round them"));
}

#[test]
fn words_alone_never_give_leave() {
    let project = goal(&[]);
    let gate = project.add("'May we publish?' --task-class user_gate --decision-scope direction:action:publish");
    project.refused(&format!("answer {gate} No"), "asks for your leave");
    assert_eq!(project.todo(&gate)["status"], "open");
}
