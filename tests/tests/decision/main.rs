//! The decision and the commands of a cooperative tick, through the binary.

mod boundary;
mod cadence;
mod gates;
mod modes;
mod no_traps;
mod quota;
mod selection;
mod todos;

use loopx_tests::{Project, Reply};

const MODE: &str = "interaction_contract.mode";
const SELECTED: &str = "selected_todo.todo_id";
const NEXT: &str = "interaction_contract.cli_channel.next_cli_actions";
const QUESTIONS: &str = "interaction_contract.user_channel.questions";
const PROGRESS: &str = "--classification page_written --delivery-outcome outcome_progress";
const PUBLISH: &str = "direction:action:publish";
const MONITOR: &str = "--task-class continuous_monitor --target-key ci --cadence 30m";

fn gate(project: &Project, flags: &str) -> String {
    project.add(&format!("'May we?' --role user --task-class user_gate {flags}"))
}

fn set_clock(project: &mut Project, time: &str) {
    project.env.push(("LOOPX_NOW".into(), time.into()));
}

/// The true booleans of the three channels: User, Must attempt, Delivery, Quiet, Spend.
fn channels(decision: &Reply) -> String {
    let flags = [
        ('U', "user_channel.action_required"),
        ('M', "agent_channel.must_attempt"),
        ('D', "agent_channel.delivery_allowed"),
        ('Q', "agent_channel.quiet_noop_allowed"),
        ('S', "cli_channel.spend_after_validation"),
    ];
    flags
        .iter()
        .filter(|(_, path)| decision[&format!("interaction_contract.{path}")] == true)
        .map(|(letter, _)| letter)
        .collect()
}

fn follow(project: &Project, decision: &Reply) {
    decision.list(NEXT).iter().for_each(|command| drop(project.shell(command.as_str().unwrap())));
}

/// One cooperative tick that makes progress on the next todo.
fn tick(project: &Project, id: &str) {
    let decision = project.ok(&format!("quota should-run --agent-id a --turn-instance-id {id}"));
    assert!(channels(&decision).contains('S'), "{decision:?}");
    follow(project, &decision);
}
