//! The goals that are timed. Their history comes from real turns; bulk todos go in through the library.

use std::path::Path;
use std::time::Instant;

use clap::Parser;
use loopx::state::{ResumeWhen, Todo};
use loopx_generated::cli::Cli;
use loopx_generated::{Priority, TodoStatus};
use loopx_tests::{Project, quote};
use serde_json::json;

pub type Shape = fn(&mut Todo);

/// What all but one in a hundred todos of a large goal are. They rank above the rest.
pub const SHAPES: [(&str, Shape); 4] = [
    ("Large", |_| {}),
    ("Gated", |todo| todo.required_scopes = vec!["direction:action:publish".parse().unwrap()]),
    ("Deferred", |todo| {
        (todo.status, todo.resume_when) =
            (TodoStatus::Deferred, Some(ResumeWhen::At("2099-01-01T00:00:00Z".parse().unwrap())))
    }),
    ("Claimed", |todo| todo.claimed_by = Some("b".into())),
];

/// The flags of the cheapest host that completes its todo.
pub fn host() -> String {
    let result = json!({
        "schema_version": "loopx_turn_result_v0",
        "result_kind": "validated_completion",
        "completed_phases": ["host_execute", "typed_result"],
        "classification": "page_written",
        "recommended_action": "Go on",
        "next_action": "Go on",
        "delivery_batch_scale": "implementation",
        "delivery_outcome": "outcome_progress",
        "vision_unchanged_reason": "the objective stands",
    });
    let program =
        r#"match($0, /"turn_key": *"[^"]*"/) { printf "{%s,%s\n", substr($0, RSTART, RLENGTH), fields; exit }"#;
    let argv = json!(["awk", "-v", format!("fields={}", &result.to_string()[1..]), program]);
    format!("--host generic-cli --host-command-json {}", quote(&argv.to_string()))
}

pub fn empty(loopx: &Path) -> Project {
    let mut project = Project::empty().with_git();
    project.loopx = loopx.to_owned();
    project
}

fn started(loopx: &Path) -> Project {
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

fn add_todos(project: &Project, count: usize, shape: Shape) {
    let registry = project.dir.join(".loopx/registry.json");
    let globals = Cli::parse_from(["loopx", "--registry", registry.to_str().unwrap()]).globals;
    let added = loopx::project::Project::open(&globals).unwrap().write(None, |board| {
        for n in 0..count {
            let priority = if n % 100 == 0 { Priority::P1 } else { Priority::P0 };
            let mut todo = board.draft(&format!("Write page {n} of the manual"), Some(priority), None)?;
            if priority == Priority::P0 {
                shape(&mut todo);
            }
            board.add(todo)?;
        }
        Ok(())
    });
    added.unwrap();
}

/// A goal that `loopx run` has taken through `turns` turns. Prints what a turn cost in each tenth of them.
pub fn with_history(loopx: &Path, turns: usize) -> Project {
    let project = started(loopx);
    add_todos(&project, turns, |_| {});
    let line = format!("run --agent-id a {} --check true --max-turns {turns}", host());
    let mut child = project
        .command(&line)
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let progress = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    let (tenth, mut began) = ((turns / 10).max(1), Instant::now());
    print!("\n`loopx run`, ms a turn and resident MB after each {tenth} turns:");
    for (done, _) in (1..).zip(progress.map(Result::unwrap).filter(|line| line.contains("validated_completion"))) {
        if done % tenth == 0 {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let resident = status
                .lines()
                .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<f64>().ok());
            let resident = resident.map(|kilobytes| format!(" ({:.1})", kilobytes / 1024.0)).unwrap_or_default();
            print!(" {:.2}{resident}", began.elapsed().as_secs_f64() * 1e3 / tenth as f64);
            began = Instant::now();
        }
    }
    child.wait().unwrap();
    assert_eq!(project.decide("a")["quota.spent_slots"], turns);
    let argv: Vec<String> = serde_json::from_str(&shlex::split(&host()).unwrap()[3]).unwrap();
    let look = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=all"]
        .map(str::to_owned);
    let alone = |argv: &[String]| {
        crate::median((0..41).map(|_| crate::time(project.program(&argv[0]).args(&argv[1..]))).collect())
    };
    let check = ["sh", "-c", "true"].map(str::to_owned);
    println!(
        "\nOf which the host takes {:.2}, the check {:.2}, and each of two looks at the workspace {:.2}",
        alone(&argv),
        alone(&check),
        alone(&look)
    );
    project.ok("configure-goal --unset check --execute");
    project
}

pub fn large(history: &Project, shape: Shape, todos: usize) -> Project {
    let project = empty(&history.loopx);
    project.shell(&format!("cp -R {} . && loopx bootstrap", quote(history.dir.join(".loopx").to_str().unwrap())));
    add_todos(&project, todos, shape);
    if project.ok("todo list --limit 1")["todos.0.standing"] == "without_gate" {
        project.add("'May we publish?' --task-class user_gate --decision-scope direction:action:publish");
    }
    project
}
