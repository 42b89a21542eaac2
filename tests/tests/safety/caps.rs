//! Caps and timeouts hold, however the host or the terminal behaves.

use crate::*;

#[test]
fn a_cap_that_the_host_does_not_report_against_stops_the_loop_after_one_attempt() {
    for (cap, usage) in
        [("--max-cost-usd 0.01", json!({ "output_tokens": 9 })), ("--max-tokens 9", json!({ "cost_usd": 1 }))]
    {
        let project = goal(&["One"]);
        let stopped = project.attempt(&format!("{} {cap}", with_host(&project, WORK, json!({ "usage": usage }))));
        assert_stop(&stopped, "budget", 1);
        assert_says(&stopped, "did not report");
        assert_stop(&project.attempt("run"), "budget", 0);
        project.shell(offered(&stopped.text("reason")));
        assert_stop(&project.attempt("run --max-turns 2"), "budget", 2);
    }
}

#[test]
fn the_commands_that_a_tick_is_given_spend_once_however_often_they_run() {
    let project = goal(&["One"]);
    for ticks in [1, 2] {
        let decision = project.decide("a");
        for _ in 0..3 {
            for command in decision.list("interaction_contract.cli_channel.next_cli_actions") {
                project.shell(command.as_str().unwrap());
            }
        }
        assert_eq!(count(&project, "spend"), ticks);
    }
}

fn state_of_paused(project: &Project) -> String {
    project.shell("ps -o state= -p $(cat ../began) || true").stdout.trim().chars().take(1).collect()
}

#[test]
fn the_host_stops_and_continues_with_loopx() {
    let project = goal(&["One"]);
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), done()));
    await_pause(&project);
    running.signal("TSTP");
    eventually("the host stops", || state_of_paused(&project) == "T");
    end_pause(&project);
    running.signal("CONT");
    assert_stop(&running.finish(), "terminal", 1);
}

#[test]
fn a_hangup_is_an_orderly_stop() {
    let project = goal(&["One"]);
    let running = Running::start(&project, &with_host(&project, &pause(&project), done()));
    await_pause(&project);
    running.signal("HUP");
    assert_stop(&running.finish(), "interrupted", 1);
    eventually("the host ends", || state_of_paused(&project).is_empty());
}
