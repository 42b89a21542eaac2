//! Projects in PostgreSQL. The ignored tests need a server, which `.ci/postgres` starts.

mod checkouts;
mod conventions;
mod fleet;
mod outages;
mod pooler;
mod proxy;
mod secrets;
mod tls;

use std::process::{Child, Command, Stdio};

use loopx_tests::{Project, Reply, eventually, quote};
use serde_json::{Value, json};
use tempfile::TempDir;

/// As `cluster.sh` sets it. Its second half is the same in every spelling.
const PASSWORD: &str = "open/sesame";

fn store() -> String {
    std::env::var("LOOPX_TEST_STORE").expect("LOOPX_TEST_STORE names a server; run .ci/postgres")
}

fn without_password(url: &str) -> String {
    url.replace(":open%2Fsesame", "")
}

fn port() -> String {
    store().rsplit(':').next().unwrap().trim_end_matches("/loopx").to_owned()
}

/// An empty folder with its own home.
fn checkout(url: &str) -> Project {
    let mut project = Project::empty();
    project.env = vec![("LOOPX_STORE".into(), url.into())];
    project.loopx = std::env::var_os("LOOPX_TEST_BINARY").map_or(project.loopx, Into::into);
    project
}

fn id_of(project: &Project) -> String {
    let registry: Value = serde_json::from_str(&read(project, ".loopx/registry.json")).unwrap();
    registry["project_id"].as_str().unwrap().to_owned()
}

fn joined(first: &Project, url: &str) -> Project {
    let project = checkout(url);
    project.ok(&format!("join {}", id_of(first)));
    project
}

fn read(project: &Project, path: &str) -> String {
    std::fs::read_to_string(project.dir.join(path)).unwrap()
}

fn spawn(project: &Project, line: &str) -> Child {
    project.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Reply {
    child.wait_with_output().unwrap().into()
}

/// A host that runs a shell line and then completes its todo.
fn completing(project: &Project, first: &str) -> String {
    project.host(first, json!({ "result_kind": "validated_completion" }))
}

fn turn(project: &Project, agent: &str, first: &str) -> String {
    let host = completing(project, first);
    format!(
        "turn run-once --agent-id {agent} --turn-instance-id t1 {host} --validation-command-json '[\"true\"]' --execute"
    )
}

const UNTIL_RELEASED: &str = "until test -e ../go; do sleep 0.02; done";

fn await_host(project: &Project) {
    eventually("the host starts", || !project.requests().is_empty());
}

fn release_host(project: &Project) {
    std::fs::write(project.outside("go"), "").unwrap();
}

/// Each entry's kind and agent, oldest first.
fn ledger(project: &Project) -> Vec<String> {
    let entry = |run: &Value| format!("{} {}", run["kind"].as_str().unwrap(), run["agent_id"].as_str().unwrap());
    project.ledger().iter().map(entry).collect()
}

/// A server of one test's own, which it may stop or set up otherwise.
struct Cluster {
    folder: TempDir,
    url: String,
}

impl Cluster {
    fn new() -> Cluster {
        let mut cluster = Cluster { folder: tempfile::tempdir().unwrap(), url: String::new() };
        cluster.url = cluster.control("create");
        cluster
    }

    fn attempt(&self, words: &str) -> Reply {
        let script = loopx_tests::repository().join("tests/tests/shared_store/cluster.sh");
        Reply::of(Command::new("sh").arg(script).arg(self.folder.path()).args(words.split(' ')))
    }

    fn control(&self, words: &str) -> String {
        let reply = self.attempt(words);
        assert_eq!(reply.code, Some(0), "{words}: {reply:?}");
        reply.stdout.trim().to_owned()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.attempt("stop --mode immediate");
    }
}
