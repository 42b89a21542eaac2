//! A settlement that waits, cleans up and retries, in one rebuilt binary.

use std::fs;
use std::path::Path;

use loopx_tests::looping::{
    Running, WORK, assert_stop, await_pause, carry_on, count, done, end_pause, pause, with_host,
};
use loopx_tests::{Project, Reply, quote};
use serde_json::{Value, json};

use crate::{Copy, turn};

const POINTS: [&str; 3] = ["before_effect", "after_effect", "after_checkpoint"];

#[test]
#[ignore = "builds loopx twice; .ci/run runs it"]
fn the_binary_waits_cleans_up_and_retries_as_the_spec_says() {
    let copy = Copy::new();
    [6, 7].into_iter().for_each(|section| copy.apply(section, "spec/"));
    let replace = |file: &str, old: &str, new: &str| copy.replace(&format!("protocol/{file}"), old, new);
    replace("settlement.loopx", "delivers and priority == p0", "delivers and (priority == p0 or task == plan)");
    replace("settlement.loopx", "prove host_execute at most once", "");
    replace("settlement.loopx", "= host_failure", "= host_failure then tidy_up retry up to 1 times");
    replace("settlement.loopx", "retry host_execute", "retry host_execute up to 1 times");
    replace("settlement.scenarios.yaml", "completed: [], ", "completed: [tidy_up], ");
    // Every test below that expects `committed` shows that a final's name does not matter.
    replace("settlement.scenarios.yaml", "committed", "landed");
    replace("settlement.loopx", " committed", " landed");
    let loopx = copy.project().loopx;

    an_approval_carries_the_same_turn_on(&loopx);
    a_rejection_is_told_to_the_agent(&loopx);
    a_loop_stops_for_the_answer_and_goes_on(&loopx);
    a_running_loop_hears_the_answer(&loopx);
    a_plan_waits_too(&loopx);
    a_waiting_turn_keeps_its_slot(&loopx);
    a_retry_reads_its_todo_anew(&loopx);
    an_abandoned_wait_frees_its_todo(&loopx);
    no_crash_opens_a_second_gate(&loopx);
    a_failure_cleans_up_and_is_retried_within_its_bound(&loopx);
    no_crash_skips_a_cleanup_or_passes_the_bound(&loopx);
    a_retry_starts_the_host_again_only_if_it_is_admitted(&loopx);
    a_crash_in_the_host_cleans_up_and_waits_for_a_request(&loopx);

    let unrun = "machine Review(Closed) { phase look { run inspect recover repeat -> seen } final seen }";
    fs::write(copy.tree.join("spec/review.loopx"), unrun).unwrap();
    let built = copy.build();
    assert!(built.code != Some(0) && built.stderr.contains("missing: `ReviewEffects`"), "{built:?}");
}

/// A goal with the agents `a` and `b`, whose cleanup notes each of its runs.
fn goal(loopx: &Path, todo: &str) -> (Project, String) {
    let mut project = Project::empty();
    project.loopx = loopx.to_owned();
    let project = project.started(&["a", "b"]);
    project.ok("configure-goal --tidy 'echo tidy >> ../log' --execute");
    let todo = project.add(&quote(todo));
    (project, todo)
}

fn log(project: &Project) -> String {
    fs::read_to_string(project.outside("log")).unwrap_or_default().trim().replace('\n', " ")
}

fn gates(project: &Project) -> Vec<Value> {
    project.ok("todo list").list("todos").iter().filter(|it| it["task_class"] == "user_gate").cloned().collect()
}

#[track_caller]
fn kill_at(project: &Project, line: &str, fault: &str) {
    let killed = Reply::of(project.command(line).env("LOOPX_FAULT", fault));
    assert_eq!(killed.code, None, "{fault}: {killed:?}");
}

/// A turn whose validator notes each of its runs, and passes from the `passes_at`th on.
fn flaky_turn(project: &Project, passes_at: usize) -> String {
    let check = format!("echo check >> ../log; test $(grep -c check ../log) -ge {passes_at}");
    turn(project, "t1", json!({})).replace(r#"'["true"]'"#, &quote(&json!(["sh", "-c", check]).to_string()))
}

fn an_approval_carries_the_same_turn_on(loopx: &Path) {
    let (project, todo) = goal(loopx, "[P0] Ship");
    let line = turn(&project, "t1", json!({}));
    let waiting = project.ok(&line);
    let (gate, command) = (waiting.text("questions.0.todo_id"), waiting.text("questions.0.command"));
    assert_eq!((waiting.text("status"), project.ledger().len()), ("waiting".into(), 0));
    assert_eq!(project.ok(&line)["questions"], waiting["questions"]);
    let status = project.shell("loopx status").stdout;
    assert!(status.contains(&command) && status.contains("a waits at approval"), "{status}");
    project.ok("doctor");
    let plain = project.shell(&format!("loopx {line}")).stdout;
    assert!(plain.starts_with("The turn is waiting") && plain.contains(&command), "{plain}");

    let unnamed = line.replace("--turn-instance-id t1", "");
    let by_another = unnamed.replace("--agent-id a", "--agent-id b");
    assert_eq!(project.attempt(&unnamed).text("questions.0.command"), command);
    assert_eq!(project.attempt(&by_another)["status"], "refused");
    project.refused(&format!("answer {gate} no"), "asks for your leave");
    project.shell(&command);
    project.refused(&format!("{by_another} --todo-id {todo}"), "another agent holds it");

    let settled = project.ok(&unnamed);
    assert_eq!(
        (settled.text("status"), &settled["resume_turn_key"]),
        ("committed".into(), &waiting["resume_turn_key"])
    );
    assert_eq!((project.requests().len(), project.ledger().len(), gates(&project).len()), (1, 2, 1));
    assert_eq!(project.todo(&todo)["claimed_by"], Value::Null);

    let (project, _) = goal(loopx, "[P1] Ship");
    assert_eq!(project.ok(&turn(&project, "t1", json!({})))["status"], "committed");
}

fn a_rejection_is_told_to_the_agent(loopx: &Path) {
    let (project, todo) = goal(loopx, "[P0] Ship");
    let line = turn(&project, "t1", done());
    let gate = project.ok(&line).text("questions.0.todo_id");
    project.ok(&format!("reject {gate} --answer 'Too risky'"));
    let ended = project.ok(&line);
    assert_eq!((ended.text("status"), ended.text("result_kind")), ("stopped".into(), "iteration_failed".into()));
    assert_eq!((project.ledger().len(), &project.todo(&todo)["status"]), (0, &json!("open")));
    assert_ne!(project.ok(&turn(&project, "t2", done())).text("questions.0.todo_id"), gate);
    assert!(project.requests()[1]["feedback"].to_string().contains("reject. Too risky"));
}

fn a_loop_stops_for_the_answer_and_goes_on(loopx: &Path) {
    let (project, _) = goal(loopx, "[P0] Ship");
    project.add("Tell");
    let stopped = project.attempt(&format!("{} --check true", with_host(&project, WORK, done())));
    assert_stop(&stopped, "user_action_required", 2);
    assert_stop(&carry_on(&project, &stopped), "user_action_required", 0);
    project.shell(&stopped.text("questions.0.command"));
    assert_stop(&carry_on(&project, &stopped), "terminal", 0);
    assert_eq!((project.requests().len(), count(&project, "spend")), (2, 2));
}

fn a_running_loop_hears_the_answer(loopx: &Path) {
    let (project, _) = goal(loopx, "[P0] Ship");
    let patient = Running::start(&project, &format!("{} --check true --wait", with_host(&project, WORK, done())));
    patient.await_line("May this delivery");
    project.ok(&format!("approve {}", gates(&project)[0]["todo_id"]));
    assert_stop(&patient.finish(), "terminal", 1);

    // Here the answer comes while the loop works on another todo, so it never sleeps.
    let (project, _) = goal(loopx, "[P0] Ship");
    let approve = project.ok(&turn(&project, "t1", done())).text("questions.0.command");
    project.add("Tell");
    let host = with_host(&project, &format!("{WORK}; {}", pause(&project)), done());
    let busy = Running::start(&project, &format!("{host} --check true"));
    await_pause(&project);
    project.shell(&approve);
    end_pause(&project);
    assert_stop(&busy.finish(), "terminal", 1);
    assert_eq!((project.requests().len(), count(&project, "spend")), (2, 2));
}

fn a_waiting_turn_keeps_its_slot(loopx: &Path) {
    let (project, _) = goal(loopx, "[P0] Ship");
    project.add("'[P0] Tell'");
    project.ok("configure-goal --quota-compute 0.02 --quota-window-hours 1 --execute");
    let stopped = project.attempt(&format!("{} --check true", with_host(&project, WORK, done())));
    assert_stop(&stopped, "user_action_required", 1);
    project.shell(&stopped.text("questions.0.command"));
    assert_stop(&carry_on(&project, &stopped), "wait", 0);
    assert_eq!((project.requests().len(), count(&project, "spend")), (1, 1));
}

fn a_retry_reads_its_todo_anew(loopx: &Path) {
    let (project, todo) = goal(loopx, "[P1] Ship");
    let line = turn(&project, "t1", json!({}));
    kill_at(&project, &line, "after_effect:host_execute");
    assert_eq!(project.attempt(&line)["result_kind"], "host_failure");
    project.ok(&format!("todo update --todo-id {todo} --priority P0"));
    assert_eq!(project.ok(&format!("{line} --retry-failed-turn"))["status"], "waiting");
}

fn a_plan_waits_too(loopx: &Path) {
    let (project, todo) = goal(loopx, "Begin");
    project.ok(&format!("todo complete --todo-id {todo}"));
    let plan = json!({ "result_kind": "replan_required", "next_todos": [{ "text": "Next" }] });
    let line = turn(&project, "t1", plan).replace("--turn-instance-id t1", "");
    let command = project.ok(&line).text("questions.0.command");
    assert_eq!(project.attempt(&line)["status"], "refused");
    project.shell(&command);
    assert_eq!((project.ok(&line).text("status"), project.requests().len()), ("committed".into(), 1));
    assert!(project.ok("todo list").stdout.contains("Next"));
}

fn an_abandoned_wait_frees_its_todo(loopx: &Path) {
    let (project, todo) = goal(loopx, "[P0] Ship");
    project.ok(&turn(&project, "t1", json!({})));
    project.ok("turn abandon --agent-id a --turn-instance-id t1 --execute");
    assert_eq!(gates(&project)[0]["status"], "done");
    assert_eq!(project.decide("b").text("selected_todo.todo_id"), todo);
}

fn no_crash_opens_a_second_gate(loopx: &Path) {
    for point in POINTS {
        let (project, _) = goal(loopx, "[P0] Ship");
        let (line, fault) = (turn(&project, "t1", json!({})), format!("{point}:approval"));
        // Until there is an answer, the state has no checkpoint of its own.
        kill_at(&project, &line, &fault.replace("checkpoint:approval", "checkpoint:validation"));
        project.shell(&project.ok(&line).text("questions.0.command"));
        kill_at(&project, &line, &fault);
        assert_eq!(project.ok(&line.replace("--turn-instance-id t1", ""))["status"], "committed", "{point}");
        assert_eq!((project.requests().len(), project.ledger().len(), gates(&project).len()), (1, 2, 1), "{point}");
    }
}

fn a_failure_cleans_up_and_is_retried_within_its_bound(loopx: &Path) {
    let (project, _) = goal(loopx, "Ship");
    assert_eq!(project.ok(&flaky_turn(&project, 3))["status"], "committed");
    assert_eq!((log(&project), project.requests().len()), ("check tidy check tidy check".into(), 1));

    let (project, _) = goal(loopx, "Ship");
    let line = flaky_turn(&project, 5);
    let failed = project.attempt(&line);
    assert_eq!(failed["receipt.failed_phase"], "validation");
    assert_eq!(
        (failed.text("result_kind"), failed.text("validation.status")),
        ("validation_failed".into(), "failed".into())
    );
    assert_eq!((log(&project), project.ledger().len()), (["check tidy"; 3].join(" "), 0));
    assert_eq!(project.attempt(&format!("{line} --retry-failed-turn"))["status"], "failed");
    assert_eq!(log(&project), ["check tidy"; 4].join(" "));

    let (project, _) = goal(loopx, "Ship");
    project.ok("configure-goal --tidy 'test -e mended' --execute");
    let line = flaky_turn(&project, 2);
    project.refused(&line, "tidy_up failed, and the turn stays open");
    project.shell("touch mended");
    assert_eq!((project.ok(&line).text("status"), log(&project)), ("committed".into(), "check check".into()));
}

fn no_crash_skips_a_cleanup_or_passes_the_bound(loopx: &Path) {
    let whole = ["check tidy"; 3].join(" ");
    let faults = POINTS.map(|point| format!("{point}:tidy_up"));
    for fault in faults.iter().map(String::as_str).chain(["after_checkpoint:validation"]) {
        let (project, _) = goal(loopx, "Ship");
        let line = flaky_turn(&project, 9);
        kill_at(&project, &line, fault);
        kill_at(&project, &line, fault);
        assert_eq!(project.attempt(&line)["status"], "failed", "{fault}");
        let repeats = if fault == "after_effect:tidy_up" { "tidy tidy tidy" } else { "tidy" };
        assert_eq!((log(&project), project.requests().len()), (whole.replacen("tidy", repeats, 1), 1), "{fault}");
    }
}

fn a_retry_starts_the_host_again_only_if_it_is_admitted(loopx: &Path) {
    let malformed = json!({ "result_kind": "nonsense" });
    let (project, _) = goal(loopx, "Ship");
    assert_eq!(project.attempt(&turn(&project, "t1", malformed.clone()))["validation_stage"], "host_result_contract");
    let requests = project.requests();
    assert!(requests.len() == 2 && requests[1]["feedback"].to_string().contains("rejected"), "{requests:?}");

    let (project, _) = goal(loopx, "Ship");
    let host = with_host(&project, &format!("{WORK}; test -e ../log || exit 1"), done());
    assert_stop(&project.attempt(&format!("{host} --check true")), "terminal", 2);
    assert_eq!((log(&project), count(&project, "spend")), ("tidy".into(), 1));

    for limit in ["--max-turns 1", "--max-attempts 1"] {
        let (project, _) = goal(loopx, "Ship");
        let host = with_host(&project, WORK, malformed.clone());
        assert_stop(&project.attempt(&format!("{host} --check true {limit}")), "budget", 1);
    }
}

fn a_crash_in_the_host_cleans_up_and_waits_for_a_request(loopx: &Path) {
    let (project, _) = goal(loopx, "Ship");
    let line = turn(&project, "t1", json!({}));
    kill_at(&project, &line, "after_effect:host_execute");
    assert_eq!(project.attempt(&line)["result_kind"], "host_failure");
    assert_eq!((log(&project), project.requests().len()), ("tidy".into(), 1));
    assert_eq!(project.ok(&format!("{line} --retry-failed-turn"))["status"], "committed");
}
