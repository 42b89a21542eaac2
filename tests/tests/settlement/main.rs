//! Governed turns through the binary: one writeback and one spend, in that order, whatever dies when.

mod crashes;
mod processes;
mod races;
mod results;
mod store_faults;
mod stress;
mod validation;

use std::collections::HashMap;

use loopx_tests::{Project, Reply, quote};
use serde_json::{Value, json};

/// A project with the agent `a` and one todo.
fn one_todo() -> (Project, String) {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("Write");
    (project, todo)
}

/// The command line of a turn of the agent `a`, with a shell line as its validator.
fn turn(id: &str, host: &str, validator: &str) -> String {
    let validator = quote(&json!(["sh", "-c", validator]).to_string());
    format!("turn run-once --agent-id a --turn-instance-id {id} {host} --validation-command-json {validator} --execute")
}

fn kind(kind: &str) -> Value {
    json!({ "result_kind": kind })
}

/// Status, result kind, number of completed phases and failed phase.
fn outcome(turn: &Reply) -> String {
    let failed = turn["receipt.failed_phase"].as_str().unwrap_or("-");
    assert_eq!(turn["ok"], turn.code == Some(0));
    format!(
        "{} {} {} {failed}",
        turn.text("status"),
        turn.text("result_kind"),
        turn.list("receipt.completed_phases").len()
    )
}

/// Checks that each turn has at most one writeback, and after it at most one spend. Returns how many of each.
#[track_caller]
fn audit_ledger(project: &Project) -> (usize, usize) {
    let mut turns: HashMap<String, Vec<String>> = HashMap::new();
    for run in project.ledger().iter().filter(|run| run["kind"] == "writeback" || run["kind"] == "spend") {
        turns
            .entry(format!("{} {}", run["agent_id"], run["turn_instance_id"]))
            .or_default()
            .push(run["kind"].as_str().unwrap().to_owned());
    }
    for (turn, entries) in &turns {
        assert!(*entries == ["writeback"] || *entries == ["writeback", "spend"], "{turn} has {entries:?}");
    }
    (turns.len(), turns.values().filter(|entries| entries.len() == 2).count())
}

/// Starts a turn whose host waits until the returned function is called, which then gives the turn's reply.
fn held_turn<'a>(project: &'a Project, id: &str, fields: Value) -> impl FnOnce() -> Reply + use<'a> {
    let host = project.host("until test -e ../go; do sleep 0.01; done", fields);
    let child = project.command(&turn(id, &host, "true")).stdout(std::process::Stdio::piped()).spawn().unwrap();
    loopx_tests::eventually("the host starts", || !project.requests().is_empty());
    move || {
        std::fs::write(project.outside("go"), "").unwrap();
        child.wait_with_output().unwrap().into()
    }
}
