//! What proves a delivery, and what its writeback records.

use crate::*;

#[test]
fn a_writeback_records_the_delivery_its_check_and_its_commit() {
    let project = Project::empty().with_git().started(&["a"]);
    project.add("Write");
    let host =
        project.host("echo hi > index.md; git add .; git commit -qm index", json!({ "summary": "Wrote the index" }));
    project.ok(&turn("t1", &host, "test -s index.md"));
    let run = &project.ledger()[0];
    assert_eq!((&run["summary"], &run["check"]["command"]), (&"Wrote the index".into(), &"test -s index.md".into()));
    assert_eq!(run["commit"], project.shell("git rev-parse HEAD").stdout.trim());
    project.ok(&turn("t2", &project.host("", json!({})), "TOKEN=abc123 true"));
    assert!(!project.ok("history").stdout.contains("abc123"));
}

#[test]
fn a_completion_runs_the_todos_own_validator_beside_the_given_one() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("Write --validation-command 'test -e index.md'");
    let line = turn("t1", &project.host("", kind("validated_completion")), "true");
    assert_eq!(project.attempt(&line)["validation.status"], "failed");
    project.shell("touch index.md");
    project.ok(&format!("{line} --retry-failed-turn"));
    assert_eq!((&project.todo(&todo)["status"], project.requests().len()), (&"done".into(), 1));
}

#[test]
fn changes_outside_the_write_scope_fail_validation_however_they_are_made() {
    let strays = [
        "echo x > new.txt",
        "echo x >> kept.txt",
        "rm kept.txt",
        "echo x >> dirty.txt",
        "mv kept.txt docs/",
        "chmod +x kept.txt",
        "mkdir docs2; touch docs2/a",
    ];
    let committed = ["echo x >> kept.txt; git commit -qam sneak", "git checkout -q dirty.txt"];
    for (git, change) in strays
        .iter()
        .flat_map(|change| [(false, change), (true, change)])
        .chain(committed.iter().map(|change| (true, change)))
    {
        let project = if git { Project::empty().with_git() } else { Project::empty() }.started(&["a"]);
        project.shell(&format!(
            "mkdir docs; echo a | tee kept.txt > dirty.txt; {} echo b >> dirty.txt",
            if git { "git add .; git commit -qm files;" } else { "" }
        ));
        project.add("Write");
        project.ok("configure-goal --write-scope docs --write-scope '*.md' --execute");
        project.ok(&turn(
            "t1",
            &project.host("mkdir docs/sub; echo x | tee README.md > 'docs/sub/a b'; touch kept.txt", json!({})),
            "touch built",
        ));
        let reply = project.attempt(&turn("t2", &project.host(change, json!({})), "true"));
        assert!(
            reply["result_kind"] == "validation_failed" && reply.text("reason").contains("write scope"),
            "{change}: {reply:?}"
        );
    }
}

#[test]
fn a_stray_change_that_is_put_back_no_longer_counts() {
    let project = Project::empty().with_git().started(&["a"]);
    project.add("Write");
    project.ok("configure-goal --write-scope docs --execute");
    let line = format!("{} --retry-failed-turn", turn("t1", &project.host("touch stray", json!({})), "true"));
    project.refused(&line, "stray");
    project.refused(&line, "stray");
    project.ok(&turn("t2", &project.host("rm stray", json!({})), "true"));
    project.ok(&line);
}

#[test]
fn a_plan_is_proved_by_its_delta() {
    let project = Project::with_agents(&["a"]);
    let plan = |id: &str, fields: Value| {
        project.attempt(&format!(
            "turn run-once --agent-id a --turn-instance-id {id} {} --execute",
            project.host("", fields)
        ))
    };
    assert_eq!(plan("t1", kind("replan_required"))["result_kind"], "validation_failed");
    project.ok("configure-goal --done-when false --execute");
    assert_eq!(
        outcome(&plan("t2", json!({ "result_kind": "replan_required", "continuation": "no_followup" }))),
        "failed validation_failed 2 validation"
    );
    assert_eq!(
        plan("t3", json!({ "result_kind": "replan_required", "next_todos": [{ "text": "Write" }] }))["validation.check.proof"],
        "plan_delta"
    );
    assert_eq!(audit_ledger(&project), (1, 1));
}
