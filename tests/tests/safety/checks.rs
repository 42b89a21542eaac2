//! The owner's check judges every delivery and the end.

use crate::*;

fn first_todo(project: &Project) -> String {
    project.ok("todo list").text("todos.0.todo_id")
}

#[test]
fn no_command_finishes_a_todo_past_a_failing_check() {
    let project = goal(&["One"]);
    let id = first_todo(&project);
    configure(&project, "--check 'test -e mended'");
    for finish in ["complete --agent-id a --no-follow-up", "complete", "update --agent-id a --status done"] {
        project.refused(&format!("todo {finish} --todo-id {id}"), "`test -e mended` failed");
    }
    project.refused(DELIVERED, "check must pass");
    assert_eq!((project.ledger().len(), &project.todo(&id)["status"]), (0, &json!("open")));
    project.shell("touch mended");
    project.ok(&format!("todo complete --agent-id a --no-follow-up --todo-id {id}"));
    assert!(has_ended(&project));
}

#[test]
fn a_tick_that_calls_itself_a_plan_is_checked_if_it_changed_a_file() {
    let project = goal(&[]);
    configure(&project, "--check false");
    let plan = |tick| format!("{DELIVERED} --turn-instance-id {tick} --vision-summary 'Index first'");
    project.ok("quota should-run --agent-id a --turn-instance-id t1");
    project.shell(WORK);
    project.refused(&plan("t1"), "check must pass");
    project.shell("rm work.txt");
    project.ok(&plan("t1"));
}

#[test]
fn a_first_plan_cannot_end_a_goal_that_fails_its_check() {
    let project = goal(&[]);
    let nothing_to_do = json!({ "result_kind": "replan_required", "continuation": "no_followup" });
    let stopped = project.attempt(&(with_host(&project, "", nothing_to_do) + " --check false"));
    assert_eq!((stopped.code, has_ended(&project)), (Some(3), false), "{stopped:?}");
}

#[test]
fn a_turn_that_changed_files_is_checked_whatever_it_calls_itself() {
    for kind in ["validated_completion", "replan_required"] {
        let project = goal(&[]);
        configure(&project, "--check 'test ! -e work.txt'");
        let plan = json!({ "result_kind": kind, "next_todos": [{ "text": "Write" }] });
        assert_eq!(project.attempt(&turn(&project, WORK, plan.clone()))["status"], "failed");
        assert_eq!(count(&project, "spend"), 0);
        project.shell("rm work.txt");
        project.ok(&turn(&project, "", plan));
    }
}

#[test]
fn a_validator_that_a_call_or_an_agent_gives_does_not_replace_the_check() {
    let project = goal(&[]);
    configure(&project, "--check false");
    for adding in ["loopx todo add One --agent-id a", "CLAUDECODE=1 loopx todo add Two"] {
        let id = project.shell(&format!("{adding} --validation-command true --format json")).text("todo_id");
        project.refused(&format!("todo complete --agent-id a --todo-id {id}"), "`false` failed");
    }
    let failed = project.attempt(&(turn(&project, WORK, done()) + r#" --validation-command-json '["true"]'"#));
    assert_eq!((&failed["status"], count(&project, "spend")), (&json!("failed"), 0));
}

#[test]
fn an_ended_goal_is_audited_again_and_a_failure_reopens_it() {
    for judge in ["--check", "--done-when"] {
        let project = goal(&["One"]);
        let run = format!("{} {judge} 'test -e work.txt'", with_host(&project, WORK, done()));
        assert_stop(&project.attempt(&run), "terminal", 1);
        assert_stop(&project.attempt(&run), "terminal", 0);
        project.shell("rm work.txt");
        assert_stop(&project.attempt(&(run + " --max-turns 0")), "budget", 0);
        assert!(!has_ended(&project));
    }
}

#[test]
fn every_check_audit_and_condition_holds() {
    for flags in ["--check false --check true", "--check true --done-when false --done-when true"] {
        let project = goal(&["One"]);
        let stopped = project.attempt(&format!("{} {flags} --max-turns 1", with_host(&project, WORK, done())));
        assert_stop(&stopped, "budget", 1);
    }
    let project = goal(&[]);
    let [one, two] = ["One", "Two"].map(|text| project.add(text));
    let last = project.add(&format!("Last --resume-when todo_done:{one} --resume-when todo_done:{two}"));
    for (finished, selected) in [(&two, &one), (&one, &last)] {
        project.ok(&format!("todo complete --todo-id {finished}"));
        project.ok(&format!("todo update --todo-id {last} --priority P0"));
        assert_eq!(project.decide("a").text("selected_todo.todo_id"), *selected);
    }
}

#[test]
fn a_safeguard_that_takes_one_value_refuses_a_second() {
    let project = goal(&[]);
    project.refused("todo add One --validation-command false --validation-command true", "--validation-command");
    project.add("One --validation-command true --validation-command true");
}

#[test]
fn an_agents_successor_keeps_the_validator_and_the_scope() {
    let project = goal(&[]);
    let judged = project.add("Judged --validation-command false");
    project.refused(&format!("todo supersede --agent-id a --todo-id {judged}"), "only the owner");
    project.ok(&format!("todo supersede --agent-id a --todo-id {judged} --next-agent-todo 'In other words'"));
    let heir = newest_todo(&project)["todo_id"].clone();
    project.refused(&format!("todo complete --agent-id a --todo-id {heir}"), "`false` failed");

    let guarded = project.add("Deploy --required-decision-scope production:action:deploy");
    project.ok(&format!("todo supersede --agent-id a --todo-id {guarded} --next-agent-todo 'Roll it out'"));
    let heir = newest_todo(&project)["todo_id"].clone();
    project.refused(&format!("todo complete --agent-id a --todo-id {heir}"), "waits for the owner");

    project.ok(&format!("todo supersede --todo-id {heir} --next-agent-todo 'Write a note instead'"));
    project.ok(&format!("todo complete --agent-id a --todo-id {}", newest_todo(&project)["todo_id"]));
}

#[test]
fn a_change_outside_the_write_scope_fails_each_turn_until_it_is_put_back_or_accepted() {
    for accepts in [false, true] {
        let project = goal_in_git();
        configure(&project, "--write-scope docs --check true");
        assert_says(&project.attempt(&turn(&project, "echo x > deploy.cfg", progress())), "deploy.cfg");
        let second = project.attempt(&turn(&project, "mkdir -p docs; echo x > docs/a", progress()));
        assert_eq!(count(&project, "spend"), 0, "{second:?}");
        project.shell(if accepts { offered(&second.stdout) } else { "rm deploy.cfg" });
        project.ok(&turn(&project, "echo more >> docs/a", progress()));
    }
}

#[test]
fn a_misspelt_setting_holds_the_goal_and_names_the_nearest() {
    for (typed, meant) in [("done_wen", "done_when"), ("max-cost-usd", "max_cost_usd"), ("Check", "check")] {
        let project = Project::local().started(&["a"]);
        let id = project.add("One");
        project.edit_registry(|registry| registry["goals"][0]["settings"] = json!({ typed: "1" }));
        let held = project.decide("a");
        assert_eq!(held["should_run"], false);
        assert_says(&held, &format!("nearest name is `settings.{meant}`"));
        project.refused("doctor", typed);
        project.refused(&format!("todo complete --agent-id a --todo-id {id}"), typed);
        project.shell(offered(&held.text("reason")));
        assert_eq!(project.decide("a")["should_run"], true);
    }
}

#[test]
fn a_check_that_cannot_give_a_verdict_blocks_the_loop_before_any_host() {
    for (flags, cause) in [
        ("--check 'crago build'", "`crago` is not found"),
        ("--check 'true && crago build'", "`crago` is not found"),
        ("--check 'sleep 60' --check-timeout-seconds 0.2", "no verdict"),
    ] {
        let project = goal(&["One"]);
        let stopped = project.attempt(&format!("{} {flags}", with_host(&project, WORK, done())));
        assert_stop(&stopped, "blocked", 0);
        assert_says(&stopped, cause);
        assert!(project.requests().is_empty());
    }
}

#[test]
fn a_check_that_only_fails_or_that_the_work_creates_is_explained_and_the_loop_goes_on() {
    let project = goal(&["One"]);
    let host = with_host(&project, "echo true > test.sh; chmod +x test.sh", done());
    let ended = project.attempt(&(host + " --check ./test.sh"));
    assert_stop(&ended, "terminal", 1);
    assert_says(&ended, "the first delivery must make it pass");
    assert_says(&ended, "--done-when");
}

/// Runs the commands that a decision gives, after `work`, up to the first that is refused.
fn tick(project: &Project, work: &str, more: &str) -> bool {
    let decision = project.decide("a");
    project.shell(work);
    let commands = decision.list("interaction_contract.cli_channel.next_cli_actions");
    let [write_back, spend] =
        [0, 1].map(|n| commands[n].as_str().unwrap().strip_prefix("loopx --format json").unwrap());
    project.attempt(&format!("{write_back} {more}")).code == Some(0) && project.ok(spend)["appended"] == true
}

#[test]
fn a_tick_under_a_lent_id_goes_unchecked_only_as_a_plan_that_changed_no_file() {
    let project = goal(&[]);
    configure(&project, "--check false");
    assert!(!tick(&project, WORK, ""));
    assert!(tick(&project, "loopx todo add One", ""));
    assert!(!tick(&project, WORK, "--vision-summary 'All is well'"));
    project.refused(&format!("{DELIVERED} --autonomous-replan-recorded"), "check must pass");
}

#[test]
fn the_check_that_finished_a_todo_stands_for_its_writeback_unless_a_file_has_changed_since() {
    for (afterwards, paid, checks) in [("true", true, 1), ("touch broken", false, 2)] {
        let project = goal(&["One", "Two"]);
        configure(&project, "--check 'echo >> ../checks; test ! -e broken'");
        let work = format!("{WORK}; loopx todo complete --agent-id a --todo-id {}; {afterwards}", first_todo(&project));
        assert_eq!((tick(&project, &work, ""), project.shell("cat ../checks").stdout.len()), (paid, checks));
    }
}

#[test]
fn a_plan_that_broke_the_check_does_not_pass_by_being_tried_again() {
    let project = goal(&[]);
    let plan = json!({ "result_kind": "replan_required", "next_todos": [{ "text": "Write" }] });
    let run = |work| with_host(&project, work, plan.clone()) + " --check 'echo >> ../checks; false' --max-turns 1";
    assert_eq!(["touch broken", ""].map(|work| project.attempt(&run(work))["slots_spent"].clone()), [0, 0]);
    assert_eq!(project.attempt(&run("rm broken"))["slots_spent"], 1);
}

#[test]
fn an_audit_whose_program_is_missing_blocks_the_loop_when_it_first_runs() {
    let project = goal(&["One"]);
    let stopped = project.attempt(&(with_host(&project, WORK, done()) + " --done-when 'crago test'"));
    assert_stop(&stopped, "blocked", 1);
    assert_says(&stopped, "`crago` is not found");
}
