//! What a person sees and types: status, tables, help, the report, and files that were edited by hand.

mod help;
mod input;
mod report;
mod status;
mod terminal;

use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

/// What a command prints for a person.
#[track_caller]
fn shown(project: &Project, line: &str) -> String {
    project.shell(&format!("loopx {line}")).stdout
}

fn store(project: &Project) -> rusqlite::Connection {
    rusqlite::Connection::open(project.dir.join(".loopx/loopx.sqlite")).unwrap()
}

/// One governed turn of the agent `a`, whose host runs `script` and whose result is checked by `check`.
fn turn(project: &Project, script: &str, check: &str, fields: Value) -> Reply {
    let validator = loopx_tests::quote(&json!(["sh", "-c", check]).to_string());
    let host = project.host(script, fields);
    project.attempt(&format!("turn run-once --agent-id a {host} --validation-command-json {validator} --execute"))
}
