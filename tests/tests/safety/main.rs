//! What holds under the defaults, on every route: a loop, one turn, an agent's own tick, and the owner's commands.

mod caps;
mod checks;
mod powers;
mod privacy;
mod records;
mod state;
mod telling;
mod troubles;
mod workspace;

use loopx_tests::looping::*;
use loopx_tests::{Project, Reply, eventually, quote};
use serde_json::{Value, json};

const DELIVERED: &str = "refresh-state --agent-id a --classification written --delivery-outcome outcome_progress";

fn configure(project: &Project, flags: &str) {
    project.ok(&format!("configure-goal {flags} --execute"));
}

/// A goal in a git repository, with the agent `a` and one todo.
fn goal_in_git() -> Project {
    let project = Project::empty().with_git().started(&["a"]);
    project.add("Write");
    project
}

/// The command for one turn of a scripted host.
fn turn(project: &Project, first: &str, fields: Value) -> String {
    format!("turn run-once --agent-id a {} --execute", project.host(first, fields))
}

fn progress() -> Value {
    json!({})
}

fn at(project: &Project, time: &str, line: &str) -> Reply {
    Reply::of(project.command(line).env("LOOPX_NOW", time))
}

fn has_ended(project: &Project) -> bool {
    project.decide("a")["interaction_contract.mode"] == "terminal_no_followup"
}

fn newest_todo(project: &Project) -> Value {
    project.ok("todo list --status open").list("todos").last().unwrap().clone()
}

#[track_caller]
fn assert_says(reply: &Reply, words: &str) {
    assert!(reply.stdout.contains(words) || reply.stderr.contains(words), "`{words}` is not in {reply:?}");
}

/// The first command in backticks that a text offers.
fn offered(text: &str) -> &str {
    text.split('`').skip(1).step_by(2).find(|it| it.starts_with("loopx ")).expect(text)
}
