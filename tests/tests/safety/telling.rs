//! An agent that ticks is told what a governed one is.

use crate::*;

#[test]
fn the_decision_and_the_task_body_hold_the_boundary() {
    let project = goal(&["One"]);
    configure(&project, "--write-scope handbook");
    let boundary = project.ok("quota should-run --agent-id a --turn-envelope")["boundary"].clone();
    assert_eq!(project.decide("a")["goal_boundary"], boundary);
    for command in ["quota should-run", "heartbeat-prompt"] {
        let shown = project.shell(&format!("loopx {command} --agent-id a"));
        for words in ["handbook", "production-action", "Commit no secrets"] {
            assert_says(&shown, words);
        }
    }
}

#[test]
fn a_missing_state_file_is_reported_to_the_owner_with_its_repair() {
    let project = Project::local().started(&["a"]);
    project.add("One");
    project.shell("rm -r .loopx/goals");
    let held = project.decide("a");
    assert_eq!(held["interaction_contract.user_channel.notify"], "NOTIFY");
    project.shell(offered(&held.text("interaction_contract.agent_channel.primary_action")));
    assert_eq!(project.decide("a")["should_run"], true);
}

#[test]
fn an_envelope_that_waits_for_a_capability_has_a_guard_and_a_way_back_in() {
    let project = goal(&[]);
    let id = project.add("Fetch --required-capability network");
    let envelope = project.ok("quota should-run --agent-id a --turn-envelope");
    assert_eq!(envelope["boundary.capability_gate.missing"], json!(["network"]));
    assert_eq!(project.shell(&envelope.text("writeback.next_cli_actions.0"))["selected_todo.todo_id"], id);
}

#[test]
fn registration_works_where_the_index_cannot_be_written() {
    let project = goal(&[]);
    project.shell("rm -r ~/.loopx; touch ~/.loopx");
    let registered = project.ok("register-agent --agent-id b --execute");
    assert_eq!([&registered["registration_readback.verified"], &registered["global_sync.ok"]], [true, false]);
}
