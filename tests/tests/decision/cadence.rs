use loopx_tests::{Project, Reply, quote};

use crate::*;

struct Heartbeat(Reply);

impl Heartbeat {
    fn of(project: &Project, observed: Option<&str>) -> Heartbeat {
        let flag = observed.map(|rule| format!("--app-automation-current-rrule '{rule}'")).unwrap_or_default();
        let reply = project.ok(&format!("quota should-run --agent-id a -A {flag}"));
        Heartbeat(Reply { json: reply["scheduler_hint.app_automation"].clone(), ..reply })
    }

    fn state(&self) -> String {
        self.0.text("stateful_backoff.state")
    }

    fn minutes(&self) -> u64 {
        self.0.text("recommended_rrule").rsplit('=').next().unwrap().parse().unwrap()
    }

    fn line(&self, hint: &str) -> String {
        self.0
            .list(&format!("{hint}.cli_args"))
            .iter()
            .map(|word| quote(word.as_str().unwrap()))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[test]
fn the_backoff_steps_only_after_an_acknowledged_interval_and_resets_on_a_change() {
    let mut project = Project::with_agents(&["a", "b"]);
    project.add("Theirs --claimed-by b");
    let mut proposed = Vec::new();
    for hour in 10..14 {
        set_clock(&mut project, &format!("2030-01-01T{hour}:00:00Z"));
        let heartbeat = Heartbeat::of(&project, None);
        proposed.push(heartbeat.minutes());
        project.ok(&heartbeat.line("ack_hint"));
        assert_eq!(Heartbeat::of(&project, None).state(), "acknowledged");
    }
    assert_eq!(proposed, [10, 20, 30, 60]);
    set_clock(&mut project, "2030-01-02T00:00:00Z");
    assert_eq!(Heartbeat::of(&project, Some("RRULE:freq=hourly")).state(), "acknowledged");
    project.add("'[P4] More' --claimed-by b");
    assert_eq!(Heartbeat::of(&project, None).minutes(), 10);
}

#[test]
fn drift_outranks_an_acknowledgement_and_a_failed_update_is_not_asked_again() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    let first = Heartbeat::of(&project, Some("INTERVAL=3;FREQ=MINUTELY"));
    assert_eq!((first.state(), &first.0["recommended_rrule"]), ("read_back".into(), &serde_json::Value::Null));
    project.refused(&first.line("ack_hint").replace("INTERVAL=3", "INTERVAL=4"), "out of date");
    project.ok(&first.line("ack_hint"));
    let drifted = Heartbeat::of(&project, Some("FREQ=MINUTELY;INTERVAL=45"));
    assert_eq!(drifted.state(), "drifted");
    project.ok(&drifted.line("failure_hint"));
    assert_eq!(Heartbeat::of(&project, Some("FREQ=MINUTELY;INTERVAL=45")).state(), "failed");
    assert_eq!(Heartbeat::of(&project, Some("FREQ=MINUTELY;INTERVAL=50")).state(), "drifted");
    project.add("More");
    project.refused(&first.line("ack_hint"), "out of date");
    assert!(project.ledger().is_empty());
}

#[test]
fn a_wake_is_never_later_than_a_due_monitor() {
    let mut project = Project::with_agents(&["a"]);
    set_clock(&mut project, "2030-01-01T10:00:00Z");
    project.add(&format!("Watch {MONITOR} --watch-only --next-due-at '2030-01-01 10:07'"));
    let heartbeat = Heartbeat::of(&project, None);
    assert_eq!(heartbeat.minutes(), 7);
    set_clock(&mut project, "2030-01-01T10:01:30Z");
    project.ok(&heartbeat.line("ack_hint"));
    assert_eq!(Heartbeat::of(&project, None).state(), "acknowledged");
}

#[test]
fn a_stop_is_confirmed_by_readback_and_never_by_an_ack() {
    let project = Project::with_agents(&["a"]);
    project.ok("stop");
    let asked = Heartbeat::of(&project, Some("FREQ=MINUTELY;INTERVAL=3"));
    assert_eq!(
        (asked.state(), asked.0.text("host_action")),
        ("stop_requested".into(), "pause_current_heartbeat".into())
    );
    assert!(asked.0["ack_hint"].is_null() && asked.0["recommended_rrule"].is_null());
    assert_eq!(Heartbeat::of(&project, Some("paused")).state(), "stopped");
}

#[test]
fn a_goal_host_is_told_its_limit_of_unchanged_polls() {
    let project = Project::with_agents(&["a"]);
    gate(&project, "--global-gate");
    let decision = project.ok("quota should-run --agent-id a --runtime-profile codex_app_ssh_goal");
    assert_eq!(decision["scheduler_hint.unchanged_poll.limit"], 3);
    assert!(decision["scheduler_hint.app_automation"].is_null());
}

#[test]
fn a_governed_turn_never_reports_an_earlier_ack_as_its_own() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    project.ok(&Heartbeat::of(&project, None).line("ack_hint"));
    let host = project.host("", serde_json::json!({}));
    let turn =
        project.ok(&format!("turn run-once --agent-id a {host} --validation-command-json '[\"true\"]' --execute"));
    assert_eq!(
        (&turn["scheduler.acknowledged"], &turn["effects.scheduler_acknowledged"]),
        (&false.into(), &false.into())
    );
}
