//! The owner in another terminal, other loops, and a host that oversteps.

use crate::*;

#[test]
fn the_next_turn_takes_a_todo_that_the_owner_added() {
    let project = goal(&["One", "Two"]);
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), done()));
    await_pause(&project);
    let urgent = project.add("--text Urgent --priority P0");
    end_pause(&project);
    let ended = running.finish();
    assert_stop(&ended, "terminal", 3);
    assert_eq!(ended["completed_todo_ids.1"], urgent);
}

#[test]
fn a_goal_stopped_during_a_turn_loses_no_work() {
    let project = goal(&["One", "Two"]);
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), done()));
    await_pause(&project);
    project.ok("stop");
    end_pause(&project);
    assert_stop(&running.finish(), "paused", 1);
    project.ok("resume");
    assert_stop(&project.attempt("run"), "terminal", 1);
    assert_eq!((count(&project, "writeback"), count(&project, "spend")), (2, 2));
}

#[test]
fn a_patient_loop_wakes_when_a_gate_is_answered() {
    let project = goal(&["One"]);
    let gate = project.add("--role user --task-class user_gate --global-gate --text 'May I?'");
    let running = Running::start(&project, &(with_host(&project, WORK, done()) + " --wait --done-when true"));
    running.await_line("May I?");
    assert!(project.requests().is_empty());
    project.ok(&format!("approve {gate} --answer 'Go ahead'"));
    assert_stop(&running.finish(), "terminal", 1);
    assert!(project.requests()[0]["feedback"].to_string().contains("Go ahead"));
}

#[test]
fn a_patient_loop_wakes_for_new_work_and_obeys_a_stop() {
    let project = goal(&[]);
    project.add("--text Later --status deferred --resume-when resume_at:2999-01-01T00:00:00Z");
    let running = Running::start(&project, &(with_host(&project, WORK, done()) + " --wait"));
    running.await_line("until 2999");
    project.add("--text Now");
    running.await_line("Now -> validated_completion");
    project.ok("stop");
    assert_stop(&running.finish(), "paused", 1);
}

#[test]
fn a_second_loop_for_one_agent_is_refused_and_changes_nothing() {
    let project = goal(&["One"]);
    let running = Running::start(&project, &with_host(&project, &format!("{}; {WORK}", pause(&project)), done()));
    await_pause(&project);
    project.refused("run --check false", "has a turn or a loop running");
    end_pause(&project);
    assert_stop(&running.finish(), "terminal", 1);
    assert_eq!(project.ok("configure-goal")["settings.check"], Value::Null);
}

#[test]
fn loops_in_linked_worktrees_share_the_todos() {
    let project = Project::empty().with_git().started(&[]);
    (0..6).for_each(|n| drop(project.add(&format!("--text 'Page {n}'"))));
    project.shell("git worktree add -q ../linked");
    let host = project.host(&format!("{}; {WORK}", pause(&project)), done());
    let folders = [project.dir.clone(), project.outside("linked")];
    let loops = folders.each_ref().map(|folder| Running::start_in(&project, folder, &format!("run {host}")));
    eventually("both hosts", || project.requests().len() == 2);
    end_pause(&project);
    let [first, second] = loops.map(Running::finish);
    assert_ne!(first["agent_id"], second["agent_id"]);
    let taken = project.requests();
    let todos: std::collections::BTreeSet<_> =
        taken.iter().map(|request| request["turn_envelope"]["action"]["primary_action"].to_string()).collect();
    assert_eq!((taken.len(), todos.len(), count(&project, "spend")), (6, 6, 6));
    assert!(folders.iter().all(|folder| folder.join("work.txt").exists()));
    assert_stop(&project.attempt("run"), "terminal", 0);
}

#[test]
fn a_host_can_read_the_goal_and_not_change_it() {
    let project = goal(&["One"]);
    let tries =
        "loopx todo list > seen.txt; loopx todo add --text Mine >&2; loopx configure-goal --check true --execute >&2";
    let stalled = project.attempt(&(with_host(&project, tries, done()) + " --check false"));
    assert_stop(&stalled, "no_progress", 3);
    assert_eq!(project.ok("todo list").list("todos").len(), 1);
    project.shell("grep One seen.txt");
}
