//! What each released loopx stored opens whole, and its interrupted turns are carried to the end.
//!
//! Every folder here is named by a release's commit, and was written by that release through `write.sh`.

use std::fs;
use std::path::PathBuf;

use loopx_tests::{Project, quote};
use serde_json::{Value, json};

fn here() -> PathBuf {
    loopx_tests::repository().join("tests/tests/released")
}

/// The folder of each release, as a word for a shell.
fn releases() -> Vec<String> {
    let entries = fs::read_dir(here()).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.is_dir()).map(|path| quote(&path.to_string_lossy())).collect();
    assert!(!releases.is_empty());
    releases
}

fn carry_to_the_end(project: &Project) {
    fs::copy(here().join("host.sh"), project.dir.join("host.sh")).unwrap();
    fs::write(project.dir.join("pages"), "page\n").unwrap();
    let pages = || fs::read_to_string(project.dir.join("pages")).unwrap().lines().count();
    let spends =
        |agent| project.ledger().iter().filter(|run| run["kind"] == "spend" && run["agent_id"] == agent).count();
    assert_eq!(project.ok("todo list").list("todos").len(), 7);
    assert_eq!(["settled", "hosting", "checking", "owing"].map(spends), [1, 0, 0, 0]);

    // Only the turn that died in its host needs the host again.
    for (agent, hosts) in [("settled", 0), ("checking", 0), ("owing", 0), ("hosting", 1)] {
        let before = pages();
        let turn = format!("turn run-once --agent-id {agent} --turn-instance-id t1 --execute");
        let settled = project.ok(&format!("{turn} --retry-failed-turn"));
        assert_eq!((&settled["status"], pages() - before, spends(agent)), (&json!("committed"), hosts, 1), "{agent}");
        assert_eq!(project.ok(&turn)["replayed"], true);
    }

    let asked = project.attempt("run --agent-id settled");
    assert_eq!(asked["stop_reason"], "user_action_required", "{asked:?}");
    project.shell(&asked.text("questions.0.command"));
    let ended = project.ok("run --agent-id settled");
    assert_eq!((&ended["stop_reason"], &ended["usage.attempts"]), (&json!("terminal"), &json!(7)));
    assert!(project.ok("todo list").list("todos").iter().all(|todo| todo["status"] == "done"));
    assert_eq!(project.ok("doctor").list("findings"), &[] as &[Value]);
}

#[test]
fn a_sqlite_store() {
    for release in releases() {
        let project = Project::local().with_git();
        project.shell(&format!("cp -R {release}/sqlite .loopx && loopx status && git clean -fdxq"));
        carry_to_the_end(&project);
    }
}

#[test]
fn an_export() {
    for release in releases() {
        let project = Project::empty();
        project.ok(&format!("import {release}/export.jsonl --execute"));
        carry_to_the_end(&project);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgresql_store() {
    for release in releases() {
        let project = Project::empty();
        project.shell(&format!("cp -R {release}/checkout .loopx"));
        let id = project.registry()["project_id"].as_str().unwrap().to_owned();
        let psql = r#"psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "${LOOPX_STORE:?run .ci/postgres}""#;
        project.shell(&format!("{psql} -c 'DROP SCHEMA IF EXISTS loopx_{id} CASCADE' -f {release}/postgres.sql"));
        // The server has another port than the release's had.
        project.ok(&format!("join {id}"));
        carry_to_the_end(&project);
    }
}
