//! Edits that would make the project's own settlement unsound are refused, with a counterexample.

use std::process::Command;

use loopx_tests::{Reply, bin, repository};

#[track_caller]
fn assert_refused(file: &str, old: &str, new: &str, code: &str, shown: &[&str]) {
    let scratch = tempfile::tempdir().unwrap();
    assert!(
        Command::new("cp").arg("-R").arg(repository().join("spec")).arg(scratch.path()).status().unwrap().success()
    );
    let path = scratch.path().join("spec/protocol").join(file);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(old), "{file} should hold `{old}`");
    std::fs::write(&path, text.replace(old, new)).unwrap();
    let checked = Reply::of(Command::new(bin("loopxc")).args(["check", "--format", "json"]).current_dir(&scratch));
    let shows = |message: &str| shown.iter().all(|words| message.contains(words));
    let found =
        checked.list("diagnostics").iter().any(|it| it["code"] == code && shows(it["message"].as_str().unwrap()));
    assert!(checked.code == Some(1) && found, "{checked:?}");
}

#[test]
fn an_arrow_from_validation_to_the_spend() {
    let arrows = "-> quota_spend when delivers and closes_goal\n    -> durable_writeback when delivers";
    assert_refused(
        "settlement.loopx",
        "-> durable_writeback when delivers",
        arrows,
        "phase-skip",
        &["validation", "quota_spend"],
    );
}

#[test]
fn a_wait_that_reaches_the_spend() {
    let (old, new) = ("-> durable_writeback when delivers", "-> durable_writeback when delivers or kind == wait");
    assert_refused("settlement.loopx", old, new, "proof-failed", &["kind.no_spend", "kind = wait"]);
}

#[test]
fn a_failed_closeout_marked_as_unspent() {
    let (old, new) =
        ("terminal_closeout_failed(failure, no_spend: false)", "terminal_closeout_failed(failure, no_spend: true)");
    assert_refused("results.loopx", old, new, "proof-failed", &["kind.no_spend", "terminal_closeout"]);
}

#[test]
fn a_spend_that_is_recovered_by_repeating_it() {
    let (old, new) = ("run spend recover readback", "run spend recover repeat");
    assert_refused("settlement.loopx", old, new, "proof-failed", &["take place twice", "crash"]);
}
