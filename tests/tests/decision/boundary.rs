//! The owner's boundary, the registry's health, and finding the project.

use loopx_tests::{Project, Reply};
use serde_json::{Value, json};

use crate::*;

/// These edit the registry by hand, which only a local store reads.
fn local() -> Project {
    Project::local().started(&["a"])
}

#[test]
fn the_boundary_reaches_the_envelope_and_holds_back_a_todo_outside_it() {
    let project = Project::with_agents(&["a"]);
    let outside = project.add("'[P0] Refactor' --required-write-scope src/lib.rs");
    let inside = project.add("Write --required-write-scope docs/guide/**");
    project.ok(
        "configure-goal --write-scope ./docs/ --clear-guards --guard 'Ask first' --authority-source PLAN.md --execute",
    );
    project.refused("configure-goal --write-scope ../elsewhere --execute", "leaves the project");
    let envelope = project.ok("quota should-run --agent-id a --turn-envelope");
    assert_eq!(
        (&envelope["boundary.write_scope"], &envelope["boundary.guards"]),
        (&json!(["docs"]), &json!(["Ask first"]))
    );
    assert_eq!(
        (envelope.text("required_reads.1.path"), envelope.text("action.selected_todo.todo_id")),
        ("PLAN.md".into(), inside)
    );
    project.shell(&envelope.text("user.questions.0.command"));
    assert_eq!(project.decide("a")[SELECTED], outside);
}

#[test]
fn each_fault_of_a_registry_entry_is_named() {
    for (fault, field, value) in [
        ("state_file_shared", "state_file", json!(".loopx/goals/h/../h/ACTIVE_GOAL_STATE.md")),
        ("state_file_missing", "state_file", json!("gone.md")),
        ("state_file_escapes", "state_file", json!("../outside.md")),
        ("state_file_escapes", "state_file", json!("link.md")),
        ("adapter_missing", "adapter", Value::Null),
        ("unsafe_id", "id", json!("../g")),
    ] {
        let project = local();
        project.ok("bootstrap --goal-id h --objective Other");
        project.shell(
            "cp .loopx/goals/g/*.md ../outside.md && cp ../outside.md ../copy.md && ln -s ../outside.md link.md",
        );
        let registry = project.edit_registry(|registry| registry["goals"][0][field] = value);
        let goal = format!("--goal-id {}", registry["goals"][0]["id"]);
        project.add(&format!("Write {goal}"));
        let decision = project.refused(&format!("quota should-run {goal} --agent-id a"), fault);
        assert_eq!(decision["state"], "blocked_health");
        project.shell("cmp ../outside.md ../copy.md");
        if let Some(mend) = decision.text("error").split('`').find(|part| part.starts_with("loopx ")) {
            project.shell(mend);
            project.ok(&format!("quota should-run {goal} --agent-id a"));
        }
    }
    Project::empty().refused("bootstrap --goal-id ../g --objective Escape", "not a goal id");
}

#[test]
fn unknown_keys_of_the_registry_are_kept() {
    let project = local();
    let places = ["", "/goals/0", "/goals/0/quota", "/goals/0/settings", "/goals/0/coordination"];
    project.edit_registry(|registry| {
        places.iter().for_each(|place| registry.pointer_mut(place).unwrap()["mine"] = json!([1]))
    });
    project.ok("configure-goal --quota-compute 0.5 --check true --write-scope docs --execute");
    let registry = project.edit_registry(|_| {});
    assert!(places.iter().all(|place| registry.pointer(place).unwrap()["mine"] == json!([1])), "{registry}");
}

#[test]
fn a_write_scope_edited_by_hand_counts_at_once() {
    let project = local();
    project.add("Refactor --required-write-scope src");
    project.edit_registry(|registry| registry["goals"][0]["coordination"]["write_scope"] = json!(["docs"]));
    assert_eq!(project.decide("a")[MODE], "user_action_required");
}

#[test]
fn a_project_is_found_from_subfolders_and_worktrees_and_after_a_move() {
    let project = Project::empty().with_git().started(&["a"]);
    let todo = project.add("Write");
    assert_eq!(project.shell("git status --porcelain").stdout, "", "the state folder ignores itself");
    project.shell("mkdir -p deep/er && git worktree add -q ../linked && mkdir ../linked/sub");
    let decide_in = |folder| Reply::of(project.command("quota should-run --agent-id a").current_dir(folder));
    assert_eq!(decide_in(project.dir.join("deep/er"))[SELECTED], todo);
    assert_eq!(decide_in(project.outside("linked/sub"))[SELECTED], todo);
    std::fs::rename(&project.dir, project.outside("moved")).unwrap();
    assert_eq!(decide_in(project.outside("moved"))[SELECTED], todo);
}

#[test]
fn commands_that_read_and_previews_write_nothing() {
    let project = local();
    project.add("Write");
    project.ok(&format!("refresh-state --agent-id a {PROGRESS}"));
    let files = || project.shell("find . ../home -type f ! -name '*-shm' -exec cksum {} + | sort").stdout;
    let (before, host) = (files(), project.host("", json!({})));
    for line in [
        "status",
        "todo list",
        "history",
        "quota should-run --agent-id a -A",
        "turn plan --agent-id a",
        "quota spend-slot --agent-id a",
        "register-agent --agent-id b",
        "goal-lifecycle --operation stop",
    ] {
        project.ok(line);
    }
    project.ok(&format!("turn run-once --agent-id a {host}"));
    assert_eq!(files(), before);
}
