//! Unruly hosts and validators.

use std::process::Stdio;

use loopx_tests::eventually;

use crate::*;

/// A child that ignores SIGTERM, and one that leaves the process group, each with its id in a file.
const STRAGGLERS: &str = "(trap '' TERM; exec sleep 300) & echo $! >> ../pids
    if command -v setsid >/dev/null; then setsid sleep 300 & echo $! >> ../pids; fi; echo $$ >> ../pids";

fn survivors(project: &Project) -> String {
    project.shell("test -s ../pids && for id in $(cat ../pids); do kill -0 $id 2>/dev/null && echo $id; done; test -s ../pids").stdout
}

#[test]
fn nothing_outlives_its_turn() {
    let hanging = format!("{STRAGGLERS}; trap '' TERM; sleep 300");
    for (host, validator, flags, expected) in [
        (STRAGGLERS, "true", "", "committed validated_progress 7 -"),
        ("", STRAGGLERS, "", "committed validated_progress 7 -"),
        (&hanging, "true", "--timeout-seconds 2", "failed host_failure 0 host_execute"),
        ("", &hanging, "--validation-timeout-seconds 2", "failed validation_failed 2 validation"),
    ] {
        let (project, _) = one_todo();
        let reply = project.attempt(&format!("{} {flags}", turn("t1", &project.host(host, json!({})), validator)));
        assert_eq!((outcome(&reply).as_str(), survivors(&project).as_str()), (expected, ""));
    }
}

#[test]
fn a_host_gets_sigterm_before_sigkill() {
    let (project, _) = one_todo();
    let host = project.host("trap 'touch ../polite; exit' TERM; sleep 300 & wait", json!({}));
    let reply = project.attempt(&format!("{} --timeout-seconds 2", turn("t1", &host, "true")));
    assert_eq!(reply["host_failure.kind"], "executor_timeout");
    assert!(project.outside("polite").exists());
}

#[test]
fn the_host_of_a_killed_loopx_is_gone_before_a_retry_starts() {
    let (project, _) = one_todo();
    let first = project.host(&format!("{STRAGGLERS}; touch ../ready; trap '' TERM; sleep 300"), json!({}));
    let mut loopx = project.command(&turn("t1", &first, "true")).stdout(Stdio::null()).spawn().unwrap();
    eventually("the host is ready", || project.outside("ready").exists());
    loopx.kill().unwrap();
    loopx.wait().unwrap();
    let second = project.host("for id in $(cat ../pids); do kill -0 $id 2>/dev/null && exit 9; done", json!({}));
    let retried = project.ok(&format!("{} --retry-failed-turn", turn("t1", &second, "true")));
    assert_eq!(retried["status"], "committed");
}

#[test]
fn floods_are_drained_within_bounds() {
    let (project, _) = one_todo();
    let noisy = project.host("head -c 20000000 /dev/zero >&2", json!({}));
    project.ok(&turn("t1", &noisy, "head -c 20000000 /dev/zero; head -c 20000000 /dev/zero >&2"));
    assert!(project.ok("logs").text("output").len() <= loopx_generated::LOG_MAX_BYTES as usize);
    let endless = project.attempt(&turn("t2", &project.host("yes", json!({})), "true"));
    assert!(endless.text("reason").contains("more than 12000 bytes"), "{endless:?}");
}

#[test]
fn a_host_need_not_read_its_request() {
    let project = Project::with_agents(&["a"]);
    project.add(&"𝄞".repeat(16_000));
    let reply = project.attempt(&turn("t1", r#"--host generic-cli --host-command-json '["true"]'"#, "true"));
    assert_eq!(outcome(&reply), "failed host_failure 0 host_execute");
}

#[test]
fn a_host_can_only_read_its_own_project() {
    let mut project = Project::empty();
    project.env.clear();
    let project = project.started(&["a"]);
    project.add("Write");
    let script = "loopx todo list >&2 || exit 1; loopx todo add Mine >&2 && exit 2; loopx stop >&2 && exit 3
        mkdir ../other && (cd ../other && loopx bootstrap --objective Test >&2) || exit 4";
    project.ok(&turn("t1", &project.host(script, json!({})), "true"));
    assert_eq!(project.ok("todo list")["total"], 1);
}
