//! The goals that are timed. Their history comes from real turns; bulk todos go in through the library.

use std::path::Path;

use clap::Parser;
use loopx::model::{ResumeWhen, Todo};
use loopx::rules::todos;
use loopx_generated::cli::Cli;
use loopx_generated::{Priority, TodoStatus};
use loopx_tests::{Project, host_result, quote};
use serde_json::json;

pub type Shape = fn(&mut Todo);

/// What all but one in a hundred todos of a large goal are. They rank above the rest.
pub const SHAPES: [(&str, Shape); 4] = [
    ("Large", |_| {}),
    ("Gated", |todo| todo.required_scopes = vec!["direction:action:publish".parse().unwrap()]),
    ("Deferred", |todo| {
        (todo.status, todo.resume_when) =
            (TodoStatus::Deferred, vec![ResumeWhen::At("2099-01-01T00:00:00Z".parse().unwrap())])
    }),
    ("Claimed", |todo| todo.claimed_by = Some("b".into())),
];

/// The cheapest host that completes its todo.
pub fn host_argv() -> [String; 4] {
    let result = host_result(json!({ "result_kind": "validated_completion" }));
    let program =
        r#"match($0, /"turn_key": *"[^"]*"/) { printf "{%s,%s\n", substr($0, RSTART, RLENGTH), fields; exit }"#;
    ["awk", "-v", &format!("fields={}", &result.to_string()[1..]), program].map(str::to_owned)
}

pub fn host() -> String {
    format!("--host generic-cli --host-command-json {}", quote(&json!(host_argv()).to_string()))
}

pub fn empty(loopx: &Path) -> Project {
    let mut project = Project::empty().with_git();
    project.loopx = loopx.to_owned();
    project
}

pub fn started(loopx: &Path) -> Project {
    let project = empty(loopx);
    project.ok("bootstrap --project . --goal-id g --objective 'Ship the docs site'");
    for agent in ["a", "b"] {
        project.ok(&format!("register-agent --goal-id g --agent-id {agent} --execute"));
    }
    project.ok("configure-goal --goal-id g --quota-window-hours 8000 --execute");
    project
}

/// Ten todos. The timed `todo add`s come before the timed turns, and keep those supplied.
pub fn small(loopx: &Path, is_peer: bool) -> Project {
    let project = started(loopx);
    if is_peer {
        project.ok("handoff-mode set --goal-id g --mode soft_claim");
    }
    for n in 0..10 {
        project.add(&format!("--goal-id g --role agent --text '[P{}] Write page {n} of the manual'", n % 3));
    }
    project
}

pub fn add_todos(project: &Project, count: usize, shape: Shape) {
    let mut globals = Cli::parse_from(["loopx"]).globals;
    (globals.registry, globals.store) = (Some(project.registry_path()), std::env::var("LOOPX_TEST_STORE").ok());
    let added = loopx::project::Project::open(&globals).unwrap().write(None, |board| {
        for n in 0..count {
            let priority = if n % 100 == 0 { Priority::P1 } else { Priority::P0 };
            let mut todo = todos::draft(board, &format!("Write page {n} of the manual"), Some(priority), None)?;
            if priority == Priority::P0 {
                shape(&mut todo);
            }
            todos::add(board, todo)?;
        }
        Ok(())
    });
    added.unwrap();
}

/// `history` is an export.
pub fn large(loopx: &Path, history: &Path, shape: Shape, todos: usize) -> Project {
    let project = empty(loopx);
    project.ok(&format!("import {} --execute", quote(history.to_str().unwrap())));
    add_todos(&project, todos, shape);
    if project.ok("todo list --limit 1")["todos.0.standing"] == "without_gate" {
        project.add("'May we publish?' --task-class user_gate --decision-scope direction:action:publish");
    }
    project
}
