//! The owner's caps, and what an attempt is charged.

use crate::*;

fn costly() -> Value {
    json!({ "usage": { "input_tokens": 900, "output_tokens": 100, "cost_usd": 0.5 } })
}

#[test]
fn each_cap_binds_every_command_and_the_printed_one_raises_it() {
    for cap in ["--max-attempts 2", "--max-tokens 2000", "--max-cost-usd 1"] {
        let project = goal(&["One"]);
        let capped = project.attempt(&format!("{} {cap}", with_host(&project, WORK, costly())));
        assert_stop(&capped, "budget", 2);
        assert_stop(&project.attempt("run --retry --wait"), "budget", 0);
        project.refused("turn run-once --agent-id a --execute", cap.split(' ').next().unwrap());
        assert_eq!(project.requests().len(), 2);
        assert_stop(&carry_on(&project, &capped), "budget", 2);
    }
}

#[test]
fn a_cap_of_zero_starts_nothing() {
    for cap in ["--max-attempts", "--max-tokens", "--max-cost-usd"] {
        let project = goal(&["One"]);
        project.ok(&format!("configure-goal {cap} 0 --execute"));
        assert_stop(&project.attempt(&with_host(&project, WORK, costly())), "budget", 0);
    }
}

#[test]
fn a_retry_is_held_to_the_cap_too() {
    let project = goal(&["One"]);
    project.ok("configure-goal --max-attempts 1 --execute");
    let turn = format!("turn run-once --agent-id a --turn-instance-id t {} --execute", project.host("exit 1", done()));
    project.attempt(&turn);
    project.refused(&(turn + " --retry-failed-turn"), "--max-attempts");
}

#[test]
fn an_unreported_attempt_is_charged_like_the_dearest_and_a_wait_for_what_it_reports() {
    let project = goal(&["One"]);
    project.attempt(&(with_host(&project, WORK, costly()) + " --max-turns 1"));
    let cheap = json!({ "result_kind": "wait", "usage": { "output_tokens": 10, "cost_usd": 0.25 } });
    project.ok(&format!("turn run-once --agent-id a {} --execute", project.host("", cheap)));
    let capped = project.attempt(&(with_host(&project, "exit 1", done()) + " --max-cost-usd 1"));
    assert_stop(&capped, "budget", 1);
    assert_eq!(capped["usage"], json!({ "attempts": 3, "unreported": 1, "tokens": 2_010, "cost_usd": 1.25 }));
}
