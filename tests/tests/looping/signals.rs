//! Signals and crashes, each followed by a bare `loopx run`.

use loopx_generated::settlement::State;

use crate::*;

fn await_end_of_paused(project: &Project) {
    let id = std::fs::read_to_string(project.outside("began")).unwrap();
    let is_alive = || Reply::of(project.program("sh").args(["-c", &format!("kill -0 {id}")])).code == Some(0);
    eventually("the end of the paused program", || !is_alive());
}

#[test]
fn a_signal_ends_the_hosts_tree_and_is_no_failure() {
    let project = goal(&["One"]);
    let line = with_host(&project, &format!("sh -c '{}' & wait; {WORK}", pause(&project)), done());
    for signal in ["INT", "TERM", "INT", "TERM"] {
        let running = Running::start(&project, &line);
        await_pause(&project);
        running.signal(signal);
        assert_stop(&running.finish(), "interrupted", 1);
        await_end_of_paused(&project);
        std::fs::remove_file(project.outside("began")).unwrap();
    }
    end_pause(&project);
    assert_stop(&project.attempt("run"), "terminal", 1);
}

#[test]
fn a_signal_during_the_check_keeps_the_result() {
    let project = goal(&["One"]);
    let check = format!("test -e work.txt || exit 0; {}", pause(&project));
    let running = Running::start(&project, &format!("{} --check '{check}'", with_host(&project, WORK, done())));
    await_pause(&project);
    running.signal("INT");
    assert_stop(&running.finish(), "interrupted", 1);
    end_pause(&project);
    assert_stop(&project.attempt("run"), "terminal", 0);
    assert_eq!(count(&project, "spend"), 1);
}

#[test]
fn a_signal_ends_a_wait() {
    let project = goal(&["One"]);
    project.add("--role user --task-class user_gate --global-gate --text 'May I?'");
    let running = Running::start(&project, &(with_host(&project, WORK, done()) + " --wait"));
    running.await_line("waiting");
    running.signal("TERM");
    assert_stop(&running.finish(), "interrupted", 0);
}

#[test]
fn a_loop_killed_in_its_host_leaves_no_host_and_a_new_turn_takes_its_place() {
    let project = goal(&["One"]);
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), done()));
    await_pause(&project);
    running.signal("KILL");
    assert_eq!(running.finish().code, None);
    await_end_of_paused(&project);
    end_pause(&project);
    let ended = project.attempt("run");
    assert_stop(&ended, "terminal", 1);
    assert_eq!((&ended["usage.attempts"], count(&project, "spend")), (&json!(2), 1));
    assert_ne!(project.requests()[0]["turn_key"], project.requests()[1]["turn_key"]);
}

#[test]
fn a_loop_killed_after_any_phase_settles_once_without_the_host() {
    for phase in State::PHASES {
        let project = goal(&["One"]);
        let mut doomed = project.command(&with_host(&project, WORK, done()));
        assert_eq!(Reply::of(doomed.env("LOOPX_FAULT", format!("after_checkpoint:{phase}"))).code, None, "{phase}");
        assert_stop(&project.attempt("run"), "terminal", 0);
        assert_eq!((count(&project, "writeback"), count(&project, "spend")), (1, 1), "{phase}");
    }
}

#[test]
fn a_host_that_runs_too_long_is_ended() {
    let project = goal(&["One"]);
    let stalled = project.attempt(&(with_host(&project, "sleep 600", done()) + " --timeout-seconds 0.05"));
    assert_stop(&stalled, "no_progress", 3);
    assert!(stalled.text("reason").contains("--timeout-seconds"));
}
