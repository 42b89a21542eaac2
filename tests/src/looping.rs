//! Drives `loopx run` with a scripted `generic-cli` host.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::{Project, Reply, eventually};

/// A shell line that changes the workspace each time.
pub const WORK: &str = "echo more >> work.txt";

pub fn done() -> Value {
    json!({ "result_kind": "validated_completion", "continuation": "no_followup" })
}

/// A goal with the agent `a` and these todos.
pub fn goal(todos: &[&str]) -> Project {
    let project = Project::with_agents(&["a"]);
    todos.iter().for_each(|text| drop(project.add(&format!("--text '{text}'"))));
    project
}

/// The flags that run the loop as `a` with a scripted host.
pub fn with_host(project: &Project, first: &str, fields: Value) -> String {
    format!("run --agent-id a {}", project.host(first, fields))
}

#[track_caller]
pub fn assert_stop(reply: &Reply, reason: &str, turns: i64) {
    assert_eq!((&reply["stop_reason"], &reply["turns"]), (&json!(reason), &json!(turns)), "{reply:?}");
    assert_eq!(reply.code, Some(if reason == "terminal" { 0 } else { 3 }));
}

/// Runs the command that a stopped loop printed.
pub fn carry_on(project: &Project, stopped: &Reply) -> Reply {
    project.attempt(stopped.text("continue_command").strip_prefix("loopx ").unwrap())
}

pub fn count(project: &Project, kind: &str) -> usize {
    project.ledger().iter().filter(|run| run["kind"] == kind).count()
}

/// A shell line that marks that it has begun, and then waits until the test lets it go on.
pub fn pause(project: &Project) -> String {
    let [began, go] = ["began", "go"].map(|name| project.outside(name).display().to_string());
    format!("echo $$ > {began}.$$; mv {began}.$$ {began}; while ! test -e {go}; do sleep 0.02; done")
}

pub fn await_pause(project: &Project) {
    eventually("the pause", || project.outside("began").exists());
}

pub fn end_pause(project: &Project) {
    File::create(project.outside("go")).unwrap();
}

/// A loop in another terminal. It is killed if the test ends first.
pub struct Running {
    child: Option<Child>,
    progress: PathBuf,
}

impl Running {
    pub fn start(project: &Project, line: &str) -> Running {
        Running::start_in(project, &project.dir, line)
    }

    pub fn start_in(project: &Project, folder: &Path, line: &str) -> Running {
        let progress = project.outside(&format!("progress-{}", fastrand::u64(..)));
        let mut command = project.command(line);
        command.current_dir(folder).stdout(Stdio::piped()).stderr(File::create(&progress).unwrap());
        Running { child: Some(command.spawn().unwrap()), progress }
    }

    pub fn await_line(&self, words: &str) {
        eventually(words, || std::fs::read_to_string(&self.progress).unwrap().contains(words));
    }

    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.child.as_ref().unwrap().id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    pub fn finish(mut self) -> Reply {
        eventually("the loop's end", || self.child.as_mut().unwrap().try_wait().unwrap().is_some());
        self.child.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            _ = (child.kill(), child.wait());
        }
    }
}
