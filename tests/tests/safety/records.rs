//! The ledger and the todos say what happened, and nothing is dropped in silence.

use crate::*;

#[test]
fn a_replay_changes_nothing() {
    let project = goal(&[]);
    let tick = format!("{DELIVERED} --turn-instance-id t1");
    project.ok(&tick);
    project.ok(&(tick + " --no-follow-up"));
    assert_eq!((has_ended(&project), project.ledger().len()), (false, 1));
}

#[test]
fn a_settled_id_is_refused_for_another_todo_or_host() {
    let project = goal(&[]);
    let [one, two] = ["One", "Two"].map(|text| project.add(text));
    configure(&project, "--check true");
    let first = turn(&project, WORK, progress()) + " --turn-instance-id t1";
    project.ok(&first);
    assert_eq!(project.ok(&format!("{first} --todo-id {one}"))["replayed"], true);
    project.refused(&format!("{first} --todo-id {two}"), "t1");
    project
        .refused("turn run-once --agent-id a --turn-instance-id t1 --host dsh --host-executable false --execute", "t1");

    for command in [DELIVERED, "quota spend-slot --agent-id a --execute"] {
        project.ok(&format!("{command} --turn-instance-id t2 --todo-id {one}"));
        project.refused(&format!("{command} --turn-instance-id t2 --todo-id {two}"), "another todo");
    }
}

#[test]
fn doctor_grants_no_spend_that_was_refused() {
    let project = goal(&[]);
    let id = project.add("Watch --task-class continuous_monitor --target-key ci --cadence 1h --watch-only");
    project.ok(&format!("{DELIVERED} --todo-id {id}"));
    project.ok("doctor --repair");
    project.refused("quota spend-slot --agent-id a --execute", "");
    assert_eq!(count(&project, "spend"), 0);
}

#[test]
fn the_window_recovers_from_a_write_under_a_clock_that_was_years_ahead() {
    let project = goal(&["One"]);
    configure(&project, "--quota-compute 0.02 --quota-window-hours 1");
    let spend = |time| [DELIVERED, "quota spend-slot --agent-id a --execute"].map(|line| at(&project, time, line).code);
    let runs = |time| at(&project, time, "quota should-run --agent-id a")["should_run"] == true;
    assert_eq!(spend("2099-01-01T00:00:00Z"), [Some(0); 2]);
    assert_eq!(spend("2030-01-01T00:00:00Z"), [Some(0); 2]);
    assert_eq!((runs("2030-01-01T00:59:00Z"), runs("2030-01-01T01:01:00Z")), (false, true));
}

#[test]
fn a_long_plan_is_kept_whole_or_refused() {
    let plan = |length| json!({ "next_todos": (0..length).map(|n| json!({ "text": format!("Page {n}") })).collect::<Value>() });
    let project = goal(&[]);
    assert_says(&project.attempt(&turn(&project, "", plan(201))), "next_todos");
    project.ok(&turn(&project, "", plan(137)));
    assert_eq!(project.ok("todo list --limit 500").list("todos").len(), 137);
}

#[test]
fn the_global_list_is_in_priority_order() {
    let project = goal(&["[P4] Tidy"]);
    project.add("'[P0] Mend the build' --required-capability network");
    assert_eq!(project.ok("global-todos --limit 1")["todos.0.text"], "[P0] Mend the build");
}
