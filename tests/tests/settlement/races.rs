//! Eight processes at once, and one winner.

use std::process::Stdio;

use loopx_tests::eventually;

use crate::*;

const AGENTS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// Starts the line once for each agent. Hosts wait until every other process has been turned away.
fn race(project: &Project, line: impl Fn(&str) -> String) -> Vec<Reply> {
    let mut children = AGENTS.map(|agent| project.command(&line(agent)).stdout(Stdio::piped()).spawn().unwrap());
    eventually("each process has ended or is in its host", || {
        children.iter_mut().filter_map(|child| child.try_wait().unwrap()).count() + project.requests().len()
            >= AGENTS.len()
    });
    std::fs::write(project.outside("go"), "").unwrap();
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

fn winners(replies: &[Reply], field: &str) -> usize {
    assert!(replies.iter().all(|reply| reply["ok"].is_boolean() && !reply.stdout.contains("locked")), "{replies:?}");
    replies.iter().filter(|reply| reply[field] == true).count()
}

fn race_turns(project: &Project, agent: impl Fn(&str) -> &str) {
    let line = turn("t1", &project.host("until test -e ../go; do sleep 0.01; done", json!({})), "true");
    let replies = race(project, |name| format!("{line} --agent-id {}", agent(name)));
    assert_eq!((winners(&replies, "effects.host_invoked"), project.requests().len()), (1, 1));
    assert_eq!(audit_ledger(project), (1, 1));
}

#[test]
fn for_one_turn_id() {
    race_turns(&one_todo().0, |_| "a");
}

#[test]
fn for_one_todo() {
    let project = Project::with_agents(&AGENTS);
    project.add("Write");
    race_turns(&project, |agent| agent);
}

#[test]
fn for_the_last_slot() {
    let project = Project::with_agents(&AGENTS);
    AGENTS.iter().for_each(|agent| drop(project.add(&format!("'For {agent}'"))));
    project.ok("configure-goal --quota-compute 0.02 --quota-window-hours 1 --execute");
    race_turns(&project, |agent| agent);
}

#[test]
fn for_one_claim() {
    let project = Project::with_agents(&AGENTS);
    let todo = project.add("Write");
    assert_eq!(winners(&race(&project, |agent| format!("todo claim --agent-id {agent} --todo-id {todo}")), "ok"), 1);
}

#[test]
fn for_one_spend() {
    for turn in ["", "--turn-instance-id t1"] {
        let (project, _) = one_todo();
        project.ok(&format!("refresh-state --agent-id a --delivery-outcome outcome_progress {turn}"));
        assert_eq!(
            winners(&race(&project, |_| format!("quota spend-slot --agent-id a {turn} --execute")), "appended"),
            1
        );
    }
}

#[test]
fn for_one_new_project_and_one_agent_id() {
    let project = Project::empty();
    assert_eq!(winners(&race(&project, |_| "bootstrap --objective Ship".into()), "created"), 1);
    assert_eq!(winners(&race(&project, |_| "register-agent --agent-id a --require-new --execute".into()), "ok"), 1);
}

#[test]
fn a_running_turn_holds_its_todo_and_slot_but_no_lock() {
    let project = Project::with_agents(&["a", "b"]);
    let todo = project.add("Write");
    project.ok("configure-goal --quota-compute 0.02 --quota-window-hours 1 --execute");
    project.ok("refresh-state --agent-id b --delivery-outcome outcome_progress");
    let finish = held_turn(&project, "t1", json!({}));
    project.add("'The owner can still write'");
    project.refused(&format!("todo claim --agent-id b --todo-id {todo}"), "another agent");
    project.refused("quota spend-slot --agent-id b --execute", "no free slot");
    let key = project.requests()[0]["turn_key"].clone();
    let journal = project.ok(&format!("turn inspect-journal --agent-id a --turn-key {key}"));
    assert_eq!(
        (journal.text("journal_status"), journal.text("recovery_decision.action")),
        ("in_progress".into(), "blocked".into())
    );
    project.refused(&format!("turn abandon --agent-id a --turn-key {key} --execute"), "running");
    assert_eq!(finish()["status"], "committed");
}

#[test]
fn a_todo_that_changes_under_a_turn_is_not_written_back() {
    for change in ["todo supersede", "todo complete", "todo update --status blocked", "todo update --text Other"] {
        let (project, todo) = one_todo();
        let finish = held_turn(&project, "t1", kind("validated_completion"));
        project.ok(&format!("{change} --todo-id {todo}"));
        assert_eq!(outcome(&finish()), "failed writeback_failed 3 durable_writeback", "{change}");
        assert_eq!(audit_ledger(&project), (0, 0));
    }
}

#[test]
fn a_dead_turn_holds_nothing_and_cannot_write_over_its_successor() {
    let project = Project::with_agents(&["a", "b"]);
    project.add("Write");
    let line = turn("t1", &project.host("", kind("validated_completion")), "true");
    Reply::of(project.command(&line).env("LOOPX_FAULT", "before_effect:durable_writeback"));
    eventually("the hold is free", || project.decide("b")["should_run"] == true);
    project.ok(&format!("{line} --agent-id b"));
    assert_eq!(project.attempt(&line)["result_kind"], "writeback_failed");
    assert_eq!(audit_ledger(&project), (1, 1));
}
