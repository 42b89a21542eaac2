use loopx_tests::Project;

use crate::*;

#[test]
fn spends_leave_the_window_as_time_passes() {
    let mut project = Project::with_agents(&["a"]);
    project.add("Write");
    project.ok("configure-goal --quota-compute 0.03 --quota-window-hours 1 --execute");
    for (id, time) in [("t1", "2030-01-01T10:00:00Z"), ("t2", "2030-01-01T10:30:00Z")] {
        set_clock(&mut project, time);
        tick(&project, id);
    }
    let full = project.decide("a");
    assert_eq!((full.text(MODE), channels(&full)), ("quota_throttled".into(), "Q".into()));
    assert!(full.text("scheduler_hint.wake_at").starts_with("2030-01-01T11:00:00"), "{full:?}");
    set_clock(&mut project, "2030-01-01T11:00:01Z");
    assert_eq!(
        (&project.decide("a")["quota.spent_slots"], &project.decide("a")["should_run"]),
        (&1.into(), &true.into())
    );
}

#[test]
fn a_void_cancels_one_spend_once() {
    let mut project = Project::with_agents(&["a"]);
    project.add("Write");
    set_clock(&mut project, "2030-01-01T10:00:00Z");
    ["t1", "t2", "t3"].into_iter().for_each(|id| tick(&project, id));
    let times: Vec<_> = project.ledger().iter().map(|run| run["generated_at"].as_str().unwrap().to_owned()).collect();
    let void =
        |at: &str| format!("quota void-slot --agent-id a --void-generated-at {at} --reason-summary mistake --execute");
    project.refused(&void(&times[2]), "no spend");
    assert_eq!(project.ok(&void(&times[3]))["appended"], true);
    assert_eq!(project.ok(&void(&times[3]))["appended"], false);
    assert_eq!(project.decide("a")["quota.spent_slots"], 2);
    set_clock(&mut project, "2030-01-02T10:00:00.000002Z");
    assert_eq!(project.decide("a")["quota.spent_slots"], 1, "only the first spend has left the window");
}

#[test]
fn each_spend_uses_up_one_writeback_of_its_own_agent() {
    let project = Project::with_agents(&["a", "b"]);
    project.ok(&format!("refresh-state --agent-id a {PROGRESS}"));
    project.refused("quota spend-slot --agent-id b --execute", "no writeback");
    let preview = project.ok("quota spend-slot --agent-id a");
    assert_eq!((&preview["appended"], &preview["spent_slots"], project.ledger().len()), (&false.into(), &0.into(), 1));
    project.refused("quota spend-slot --agent-id a --slots 2000 --execute", "no free slot");
    assert_eq!(project.ok("quota spend-slot --agent-id a --slots 2 --execute")["spent_slots"], 2);
    project.refused("quota spend-slot --agent-id a --execute", "no writeback");
}

#[test]
fn a_quota_that_would_be_misread_is_refused() {
    let project = Project::with_agents(&["a"]);
    for flags in [
        "--quota-compute -1",
        "--quota-compute 1.5",
        "--quota-compute 0.004",
        "--quota-compute nan",
        "--quota-window-hours 0",
    ] {
        project.refused(&format!("configure-goal {flags} --execute"), "--quota-");
    }
    assert_eq!(project.ok("configure-goal --quota-compute 0.5")["written"], false);
    assert_eq!(project.decide("a")["quota.allowed_slots"], 1440);
}
