//! Each fault is planted, found, and mended by the command that `doctor` prints.

use std::fs;

use loopx_tests::{Project, Reply, eventually};
use serde_json::json;

use crate::goals::*;

/// The finding of a check that names a problem.
#[track_caller]
fn finding(project: &Project, check: &str, problem: &str) -> String {
    let reply = project.attempt("doctor");
    assert!(reply.code == Some(1) && reply["ok"] == false, "{problem}: {reply:?}");
    let messages = reply.list("findings").iter().filter(|found| found["check"] == check);
    let message = messages.filter_map(|found| found["message"].as_str()).find(|message| message.contains(problem));
    message.unwrap_or_else(|| panic!("{check} should find `{problem}`: {reply:?}")).to_owned()
}

/// Runs the findings' commands in their order, after which all must be well.
#[track_caller]
fn mend(project: &Project, check: &str, problem: &str) {
    finding(project, check, problem);
    for found in project.attempt("doctor").list("findings") {
        let command = found["message"].as_str().unwrap().split('`').rfind(|part| part.starts_with("loopx "));
        // A repair exits with 1 while a spend is still to be voided.
        Reply::of(project.program("sh").args(["-c", command.expect("it prints a command")]));
    }
    project.ok("doctor");
}

fn plant(project: &Project, sql: &str) {
    database(project).execute_batch(sql).unwrap();
}

#[test]
fn a_sound_project_passes_and_is_not_written_to() {
    let project = lived_in();
    let before = (tables(&project), project.registry());
    for now in ["2001-01-01T00:00:00Z", "2999-01-01T00:00:00Z"] {
        let reply = Reply::of(project.command("doctor --repair").env("LOOPX_NOW", now));
        assert!(reply.code == Some(0) && reply.list("repaired").is_empty(), "{reply:?}");
    }
    assert_eq!((tables(&project), project.registry()), before);
    project.ok("configure-goal --write-scope docs --execute");
    assert!(project.shell("loopx doctor").stdout.ends_with("Nothing is wrong.\n"));

    let nowhere = Project::empty();
    assert!(nowhere.ok("doctor").text("notes.0").contains("No project"));
    assert!(fs::read_dir(&nowhere.dir).unwrap().next().is_none());
}

#[test]
fn derived_data_is_rebuilt_exactly() {
    let counter = |path: &str| format!("UPDATE goals SET doc = json_set(doc, '$.{path}', 77)");
    let faults = [
        (counter("slots_spent"), "(slots_spent)"),
        (counter("runs"), "(runs)"),
        (counter("turns"), "(turns)"),
        (counter("todos_written"), "(todos_written)"),
        (counter("shelves.open.agent"), "(shelves)"),
        (counter("queues.gated.ghost"), "(queues)"),
        ("UPDATE runs SET spent_before = 9 WHERE kind = 'void'".into(), "running sum"),
        ("UPDATE runs SET unspent = 1 WHERE kind = 'writeback'".into(), "filed wrongly"),
        ("UPDATE turns SET unsettled = 1".into(), "filed wrongly"),
        ("UPDATE todos SET rank = 9, seq = 9".into(), "wrong queue"),
        (
            "UPDATE todos SET standing = 'ready', doc = json_set(doc, '$.standing', 'ready') WHERE standing = 'gated'"
                .into(),
            "wrong queue",
        ),
        ("DELETE FROM links WHERE link LIKE 'asks:%'".into(), "links"),
        ("INSERT INTO links VALUES ('g', 'after:todo_x', 'todo_y')".into(), "links"),
    ];
    let project = lived_in();
    let sound = tables(&project);
    for (sql, problem) in faults {
        plant(&project, &sql);
        let planted = tables(&project);
        finding(&project, "counters", problem);
        assert_eq!(tables(&project), planted, "only --repair writes");
        mend(&project, "counters", problem);
        assert_eq!(tables(&project), sound, "{sql}");
    }
}

#[test]
fn a_spend_that_nothing_earned_is_voided() {
    let other =
        |kind: &str| format!("(SELECT doc ->> 'generated_at' FROM runs WHERE kind = '{kind}' AND instance = 'tick-1')");
    let copy = |from: &str, edits: &str| {
        format!("INSERT INTO runs SELECT goal, at + {edits}) FROM runs WHERE instance = 'tick-2' AND kind = '{from}';")
    };
    let at = |seconds: i64| {
        let time = format!("2100-01-01T00:00:0{seconds}Z");
        (
            format!(
                "{} - at, kind, agent, instance, 0, 0, json_set(doc, '$.generated_at', '{time}'",
                (4_102_444_800 + seconds) * 1_000_000
            ),
            time,
        )
    };
    let ((first, first_time), (second, _)) = (at(1), at(2));
    let unguarded = "DROP INDEX runs_of_turn;";
    let faults = [
        ("DELETE FROM runs WHERE instance = 'tick-2' AND kind = 'writeback'".to_owned(), "no earlier writeback"),
        (
            format!(
                "UPDATE runs SET doc = json_set(doc, '$.settles', {}) WHERE instance = 'tick-2' AND kind = 'spend'",
                other("writeback")
            ),
            "no earlier writeback",
        ),
        (format!("{unguarded}{}", copy("spend", &first)), "already paid for"),
        (
            format!(
                "{unguarded}{}{}",
                copy("writeback", &first),
                copy("spend", &format!("{second}, '$.settles', '{first_time}'"))
            ),
            "second of its turn",
        ),
    ];
    for (sql, problem) in faults {
        let project = lived_in();
        plant(&project, &sql);
        mend(&project, "ledger", problem);
        assert_eq!(project.ledger().iter().filter(|run| run["kind"] == "void").count(), 2, "{sql}");
    }
}

#[test]
fn rows_that_disagree_with_the_ledger_are_found() {
    let faults = [
        ("DELETE FROM runs WHERE instance = 'tick-2' AND kind = 'spend'", "whether it is spent or void"),
        (
            "UPDATE runs SET unspent = 1, doc = json_set(doc, '$.unspent', json('true')) WHERE kind = 'writeback'",
            "whether it is spent or void",
        ),
        ("DELETE FROM runs WHERE kind = 'void'", "whether it is spent or void"),
        ("DELETE FROM runs WHERE instance = 'turn-1'", "journal of the turn turn-1"),
        ("UPDATE turns SET doc = json_remove(doc, '$.written')", "journal of the turn turn-1"),
        ("DELETE FROM turns; DELETE FROM effects", "has no journal"),
    ];
    for (sql, problem) in faults {
        let project = lived_in();
        plant(&project, sql);
        mend(&project, "ledger", problem);
    }
}

#[test]
fn an_interrupted_turn_is_finished_or_closed() {
    let points =
        [("before_effect:host_execute", 0), ("before_effect:validation", 1), ("after_effect:durable_writeback", 1)];
    for (point, spends) in points {
        let project = lived_in();
        crash(&project, "cut", point);
        mend(&project, "turns", "the turn cut of writer");
        let paid =
            project.ledger().into_iter().filter(|run| run["turn_instance_id"] == "cut" && run["kind"] == "spend");
        assert_eq!(paid.count(), spends, "{point}");
    }
}

#[test]
fn the_command_that_finishes_a_turn_names_its_validator() {
    let project = Project::local().started(&["writer"]);
    project.add("'Write the index'");
    crash(&project, "cut", "before_effect:validation");
    mend(&project, "turns", "--validation-command-json");
    assert_eq!(project.decide("writer")["quota.spent_slots"], 1);
}

#[test]
fn rows_that_another_spec_ranked_are_seen_through_and_then_filed_again() {
    let project = Project::local().started(&["writer"]);
    let (_, urgent) = (project.add("'[P2] Tidy up'"), project.add("'[P0] Write the index'"));
    plant(&project, "UPDATE todos SET rank = -rank; UPDATE goals SET doc = json_set(doc, '$.queued_under', 'old')");
    assert_eq!(project.decide("writer")["selected_todo.todo_id"], urgent);
    project.add("'[P3] Publish'");
    assert_eq!(project.decide("writer")["selected_todo.todo_id"], urgent);
    project.ok("doctor");
}

#[test]
fn a_running_turn_is_no_fault() {
    let project = lived_in();
    let host = project.host("touch started; until [ -f go ]; do sleep 0.01; done", json!({}));
    let line = format!("turn run-once --agent-id writer {host} {PASSES} --execute");
    let mut running = project.command(&line).stdout(std::process::Stdio::null()).spawn().unwrap();
    eventually("the host starts", || project.dir.join("started").exists());
    let reply = project.attempt("doctor");
    fs::write(project.dir.join("go"), "").unwrap();
    running.wait().unwrap();
    assert_eq!(reply.code, Some(0), "{reply:?}");
}

#[test]
fn a_goals_files_and_host_are_checked_and_no_host_is_started() {
    let mut project = lived_in();
    fs::remove_file(state_file(&project, "g")).unwrap();
    mend(&project, "goal", "state file");
    project.edit_registry(|registry| registry["goals"][0]["adapter"] = json!(null));
    mend(&project, "goal", "adapter");
    project.ok(r#"configure-goal --host generic-cli --host-command-json '["no-such-host"]' --execute"#);
    mend(&project, "host", "`no-such-host` was not found");

    project.shell(r"mkdir bin && printf '#!/bin/sh\n: > started\n' > bin/codex && chmod +x bin/codex");
    project.ok("configure-goal --host codex-cli --execute");
    project.env.push(("PATH".into(), project.dir.join("bin").to_string_lossy().into()));
    assert_eq!(project.ok("doctor")["hosts_on_path"], json!(["codex-cli"]));
    assert!(!project.dir.join("started").exists());
}

#[test]
fn installed_skills_are_kept_whole_and_current() {
    let project = Project::empty();
    let installed = project.ok("slash-commands --install --surface claude-code");
    let (first, second) = (installed.text("installed.0.path"), installed.text("installed.1.path"));
    project.ok("doctor");
    fs::write(&first, fs::read_to_string(&first).unwrap() + "An older rule.\n").unwrap();
    mend(&project, "skills", &format!("{first} is out of date"));
    fs::remove_file(&second).unwrap();
    mend(&project, "skills", &format!("{second} is missing"));
    fs::write(&first, "My own skill.").unwrap();
    assert!(project.ok("doctor").stdout.contains(&format!("{first} is your own")));
}

#[test]
fn a_damaged_registry_or_store_is_a_finding() {
    let harms = [
        ("echo '{\"goals\": [' > .loopx/registry.json", "registry", "is damaged"),
        ("rm .loopx/registry.json", "registry", "is missing"),
        ("rm .loopx/loopx.sqlite*", "store", "is missing"),
        (": > .loopx/loopx.sqlite", "store", "empty or damaged"),
        ("yes | head -c 9000 > .loopx/loopx.sqlite", "store", "is damaged"),
        ("yes | dd of=.loopx/loopx.sqlite bs=1 seek=100 count=8 conv=notrunc", "store", "is damaged"),
        ("yes | dd of=.loopx/loopx.sqlite bs=4096 seek=6 count=1 conv=notrunc", "store", "is damaged"),
    ];
    for (harm, check, problem) in harms {
        let project = lived_in();
        plant(&project, "PRAGMA wal_checkpoint(TRUNCATE)");
        project.shell(harm);
        finding(&project, check, problem);
    }
    for table in ["goals", "agents", "todos", "runs", "turns", "receipts"] {
        let project = lived_in();
        plant(&project, &format!("UPDATE {table} SET doc = 'gone'"));
        finding(&project, "store", "with a backup");
    }
}

#[test]
fn a_goal_that_left_the_registry_is_noted_with_its_way_back() {
    let project = lived_in();
    let ledger = project.ledger();
    project.edit_registry(|registry| registry["goals"] = json!([]));
    project.shell(project.ok("doctor").text("notes.0").rsplit('`').nth(1).unwrap());
    assert_eq!(project.ledger(), ledger);
}
