//! Goals with a past, and a look into their SQLite stores.

use std::collections::BTreeMap;
use std::path::PathBuf;

use loopx_tests::{Project, Reply};
use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use serde_json::json;

pub const PASSES: &str = r#"--validation-command-json '["true"]'"#;

/// The goal `g` in SQLite, with something in every table.
pub fn lived_in() -> Project {
    let project = Project::local().started(&["writer", "reviewer"]);
    project.ok("configure-goal --quota-compute 0.5 --check 'test -d .' --done-when 'true' --max-attempts 3 --execute");
    let first = project.add("'[P0] Write the index é 日本' --validation-command 'test -d /'");
    project.add(&format!("'Review it' --claimed-by reviewer --resume-when todo_done:{first}"));
    project.add("'[P3] Publish' --required-decision-scope direction:action:publish");
    project.add("'May we publish?' --role user --task-class user_gate --decision-scope direction:action:publish");
    project.add("'[P4] Watch CI' --task-class continuous_monitor --target-key ci --cadence 2h --watch-only");
    for (tick, void) in [("tick-1", true), ("tick-2", false)] {
        let who = format!("--agent-id writer --todo-id {first} --turn-instance-id {tick}");
        project.ok(&format!("refresh-state {who} --classification drafted --delivery-outcome outcome_progress"));
        let at = project.ok(&format!("quota spend-slot {who} --execute")).text("generated_at");
        if void {
            project.ok(&format!(
                "quota void-slot --agent-id writer --void-generated-at {at} --reason-summary slip --execute"
            ));
        }
    }
    project.ok(&turn(&project, "turn-1"));
    let receipt = r#"INSERT INTO receipts VALUES ('g', 'issue "7"', '{"pull":12}')"#;
    database(&project).execute(receipt, []).unwrap();
    project
}

/// The command for a governed turn whose host reports a cost that a careless reading would round.
pub fn turn(project: &Project, instance: &str) -> String {
    let host = project.host("", json!({ "usage": { "input_tokens": 7, "cost_usd": 0.030575999999999996 } }));
    format!("turn run-once --agent-id writer --turn-instance-id {instance} {host} {PASSES} --execute")
}

/// Runs a turn that dies at a crash point.
pub fn crash(project: &Project, instance: &str, point: &str) {
    let died = Reply::of(project.command(&turn(project, instance)).env("LOOPX_FAULT", point));
    assert_eq!(died.code, None, "{died:?}");
}

pub fn state_file(project: &Project, goal: &str) -> PathBuf {
    project.dir.join(format!(".loopx/goals/{goal}/ACTIVE_GOAL_STATE.md"))
}

pub fn database(project: &Project) -> Connection {
    Connection::open(project.dir.join(".loopx/loopx.sqlite")).unwrap()
}

/// The sorted rows of every table.
pub fn tables(project: &Project) -> BTreeMap<String, Vec<String>> {
    let database = database(project);
    let mut names = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let rows_of = |name: String| {
        let mut select = database.prepare(&format!("SELECT * FROM {name}")).unwrap();
        let columns = select.column_count();
        let cells = |row: &rusqlite::Row| (0..columns).map(|at| row.get(at)).collect::<Result<Vec<Cell>, _>>();
        let mut rows: Vec<_> = select.query_map([], cells).unwrap().map(|row| format!("{:?}", row.unwrap())).collect();
        rows.sort();
        (name, rows)
    };
    names.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).map(rows_of).collect()
}
