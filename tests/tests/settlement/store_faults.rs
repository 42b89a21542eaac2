//! A local store or registry that cannot be used gives a clear error, and nothing changes.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use rusqlite::Connection;

use crate::*;

const STORE: &str = ".loopx/loopx.sqlite";

fn local() -> Project {
    let project = Project::local().started(&["a"]);
    project.add("Write");
    project
}

fn checksums(project: &Project) -> String {
    project.shell("find .loopx -type f -size +0 ! -name '*-shm' -exec cksum {} + | sort").stdout
}

#[test]
fn damage_is_named_and_left_as_it_is() {
    for (damage, cause) in [
        ("echo rubbish > .loopx/loopx.sqlite", "damaged"),
        (": > .loopx/loopx.sqlite", "damaged"),
        ("dd if=/dev/zero of=.loopx/loopx.sqlite bs=4096 seek=1 count=30 conv=notrunc", "damaged"),
        ("rm .loopx/loopx.sqlite", "missing"),
        ("echo '{\"goals\": [' > .loopx/registry.json", "registry"),
        // The schema's version is the big-endian number at byte 60.
        ("printf '\\177' | dd of=.loopx/loopx.sqlite bs=1 seek=63 conv=notrunc", "newer loopx"),
    ] {
        let project = local();
        // Pages that are still in the log would hide the damage.
        Connection::open(project.dir.join(STORE)).unwrap().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
        project.shell(damage);
        let before = checksums(&project);
        for line in [
            "todo list",
            "todo add More",
            "quota should-run --agent-id a",
            &turn("t1", &project.host("", json!({})), "true"),
        ] {
            project.refused(line, cause);
        }
        assert_eq!((checksums(&project), project.requests().len()), (before, 0), "{damage}");
    }
}

#[test]
fn the_log_that_commands_leave_stays_small_and_loses_nothing() {
    let project = local();
    for number in 0..60 {
        project.add(&format!("'Page {number}'"));
    }
    // Each of them logged some 30 kB.
    let log_bytes = project.dir.join(format!("{STORE}-wal")).metadata().unwrap().len();
    assert!((1..400_000).contains(&log_bytes), "{log_bytes}");
    assert_eq!(project.ok("todo list")["total"], 61);
}

#[test]
fn any_copy_of_the_folder_can_be_copied_back_over_it() {
    let project = local();
    for number in 0..30 {
        project.shell(&format!("cp -R .loopx ../copy-{number} && loopx todo add 'Page {number}'"));
    }
    for number in 0..30 {
        project.shell(&format!("loopx todo add Later && cp -R ../copy-{number}/. .loopx"));
        assert_eq!(project.ok("todo list")["total"], 1 + number);
    }
}

#[test]
fn a_store_that_cannot_grow_keeps_what_it_had() {
    let project = local();
    let before = checksums(&project);
    let line = format!("trap '' XFSZ; ulimit -f 70; loopx todo add {}", "x".repeat(15_000));
    let reply = Reply::of(project.program("sh").args(["-c", &line]));
    assert!(reply.code == Some(1) && reply.stderr.contains("disk is full"), "{reply:?}");
    assert_eq!(project.ok("todo list")["total"], 1);
    assert_eq!(checksums(&project), before);
}

#[test]
fn a_read_only_folder_is_named() {
    let project = local();
    std::fs::copy(&project.loopx, project.outside("loopx")).unwrap();
    project.shell("chmod a+rx .. && chmod -R a+rX,a-w .loopx");
    let before = checksums(&project);
    for (line, cause) in [("todo add More", "read-only"), ("stop", "Permission denied")] {
        let mut command = project.program("sh");
        command.args(["-c", &format!("../loopx {line}")]);
        // Permissions do not bind root.
        if std::fs::metadata(&project.dir).unwrap().uid() == 0 {
            command.uid(65_534);
        }
        let reply = Reply::of(&mut command);
        assert!(reply.code == Some(1) && reply.stderr.contains(cause), "{reply:?}");
    }
    assert_eq!(checksums(&project), before);
    project.shell("chmod -R u+w .loopx");
}

#[test]
fn a_held_lock_gives_writers_an_error_and_readers_an_answer() {
    let project = local();
    let holder = Connection::open(project.dir.join(STORE)).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    project.refused("todo add More", "locked by another process");
    assert_eq!(project.decide("a")["should_run"], true);
}

#[test]
fn a_turn_of_another_spec_finishes_only_if_its_checkpoints_still_fit() {
    for (old, new, fits) in
        [("\"spec\":\"", "\"spec\":\"older", true), ("\"typed_result\",\"is_phase\"", "\"triage\",\"is_phase\"", false)]
    {
        let project = local();
        let line = turn("t1", &project.host("", json!({})), "true");
        Reply::of(project.command(&line).env("LOOPX_FAULT", "after_effect:durable_writeback"));
        let store = Connection::open(project.dir.join(STORE)).unwrap();
        assert_eq!(
            store.execute("UPDATE turns SET doc = replace(doc, ?1, ?2) WHERE instr(doc, ?1)", [old, new]),
            Ok(1)
        );
        let reply = project.attempt(&line);
        assert_eq!(reply["ok"], fits);
        if !fits {
            project.shell(reply.text("error").split('`').nth(1).unwrap());
        }
        assert_eq!((audit_ledger(&project), project.requests().len()), ((1, 1), 1));
    }
}

#[test]
fn an_effect_whose_receipt_is_lost_stops_the_turn() {
    let project = local();
    let line = turn("t1", &project.host("", json!({})), "true");
    let killed = loopx_tests::Reply::of(project.command(&line).env("LOOPX_FAULT", "after_effect:durable_writeback"));
    assert_eq!(killed.code, None);
    Connection::open(project.dir.join(STORE)).unwrap().execute_batch("DELETE FROM effects").unwrap();
    project.refused(&line, "the store has no receipt");
    assert_eq!(project.ledger().len(), 1);
}

#[test]
fn a_journal_from_before_a_fact_was_added_goes_on() {
    let project = local();
    let line = turn("t1", &project.host("", json!({})), "true");
    let killed = loopx_tests::Reply::of(project.command(&line).env("LOOPX_FAULT", "after_checkpoint:validation"));
    assert_eq!(killed.code, None);
    let forget = "UPDATE turns SET doc = json_remove(doc, '$.facts.has_audit') WHERE doc ->> '$.facts.has_audit' = 0";
    assert_eq!(Connection::open(project.dir.join(STORE)).unwrap().execute(forget, []), Ok(1));
    assert_eq!((project.ok(&line).text("status"), project.requests().len()), ("committed".into(), 1));
}
