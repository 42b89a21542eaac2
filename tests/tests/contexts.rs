//! Many commands in one process, each in a context of its own.

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use loopx::clap::Parser;
use loopx::model::Event;
use loopx::protocol::cli::Cli;
use loopx::{Caller, Context};
use serde_json::{Value, json};

#[derive(Default)]
struct Listener(Mutex<Vec<String>>);

impl Caller for Listener {
    fn hear(&self, event: Event) {
        if let Event::Settled(_, work) = event {
            self.0.lock().unwrap().push(work.to_owned());
        }
    }
}

fn call(folder: &Path, env: &[(&str, &str)], line: &str, cancelled: bool) -> (Value, Vec<String>) {
    let Cli { globals, command } = Cli::parse_from(shlex::split(&format!("loopx --format json {line}")).unwrap());
    let usual = [("HOME", folder.to_str().unwrap()), ("PATH", env!("PATH"))];
    let env = usual.iter().chain(env).map(|(name, value)| (name.into(), value.into()));
    let listener = Arc::new(Listener::default());
    let context = Context::new(globals, folder.join("project"), env, listener.clone()).unwrap();
    if cancelled {
        context.cancel.trigger().unwrap().write_all(b"!").unwrap();
    }
    let reply = serde_json::from_str(&loopx::execute_in(&context, command).stdout).unwrap();
    (reply, listener.0.lock().unwrap().clone())
}

fn project(objective: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("project")).unwrap();
    for line in [&format!("bootstrap --objective {objective}"), "register-agent --agent-id a --execute"] {
        assert_eq!(call(folder.path(), &[], line, false).0["ok"], true);
    }
    folder
}

#[test]
fn commands_side_by_side_keep_their_own_folder_clock_and_environment() {
    let work = |name: &str, now: &str| {
        let (folder, secret) = (project(name), format!("{name}-0123456789"));
        let env = [("LOOPX_NOW", now), ("API_TOKEN", &secret)];
        let ask = |line: &str| call(folder.path(), &env, line, false).0;
        let added = ask("todo add --agent-id a 'Use one-0123456789 and two-0123456789'");
        let done = ask(&format!("todo complete --todo-id {}", added["todo_id"]));
        assert_eq!(ask("export --output goal.jsonl")["ok"], true);
        assert!(folder.path().join("project/goal.jsonl").is_file());
        (done["todo"]["text"].clone(), done["todo"]["completed_at"].clone())
    };
    let [one, two] = std::thread::scope(|scope| {
        let calls = [("one", "2031-01-01T00:00:00Z"), ("two", "2032-01-01T00:00:00Z")];
        calls.map(|(name, now)| scope.spawn(move || work(name, now))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(one, (json!("[P1] Use *** and two-0123456789"), json!("2031-01-01T00:00:00Z")));
    assert_eq!(two, (json!("[P1] Use one-0123456789 and ***"), json!("2032-01-01T00:00:00Z")));
}

#[test]
fn a_cancelled_command_leaves_the_next_one_alone() {
    let folder = project("Docs");
    call(folder.path(), &[], "todo add 'Write the index'", false);
    let run = r#"run --agent-id a --max-turns 1 --host generic-cli --host-command-json '["sh", "-c", "touch $MARK"]'"#;
    let (stopped, heard) = call(folder.path(), &[("MARK", "first")], run, true);
    assert_eq!((&stopped["stop_reason"], heard), (&json!("interrupted"), vec![]));
    let (stopped, heard) = call(folder.path(), &[("MARK", "second")], run, false);
    assert_eq!((&stopped["stop_reason"], heard), (&json!("budget"), vec!["Write the index".to_owned()]));
    assert_eq!(["first", "second"].map(|mark| folder.path().join("project").join(mark).exists()), [false, true]);
}

#[test]
fn an_error_has_its_code_and_the_rule_that_refused() {
    let folder = project("Docs");
    let ask = |line: &str| call(folder.path(), &[], line, false).0;
    let id = ask("todo add 'Write the index'")["todo_id"].clone();
    let refused = ask(&format!("todo update --todo-id {id} --status deferred"));
    let rule = &refused["refused_by"];
    assert_eq!([&refused["error_code"], &rule["decision"], &rule["name"]], ["refused", "todo_life", "no_condition"]);
    let unread = ask("import missing.jsonl");
    assert_eq!((&unread["error_code"], &unread["refused_by"]), (&json!("fault"), &Value::Null));
}
