use loopx_tests::Project;

use crate::*;

#[test]
fn the_same_open_text_is_one_todo_but_never_loses_a_safeguard() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("'[p0] Write'");
    let again = project.ok("todo add --text Write --priority P0");
    assert_eq!((again.text("todo_id"), &again["already_exists"]), (todo.clone(), &true.into()));
    project.refused(&format!("todo add '[P0] Write' --required-decision-scope {PUBLISH}"), "not the same requirements");
    project.refused("todo add '[P0] Write' --priority P2", "keep one");
    project.refused("todo add '[P7] Write'", "P4");
    project.ok(&format!("todo complete --todo-id {todo}"));
    assert_ne!(project.add("'[P0] Write'"), todo);
}

#[test]
fn every_verb_that_completes_runs_the_todos_own_validator() {
    for verb in ["todo complete", "todo update --status done"] {
        let project = Project::with_agents(&["a"]);
        let todo = project.add("Write --validation-command 'cat index.md'");
        project.refused(&format!("{verb} --agent-id a --todo-id {todo}"), "No such file");
        project
            .refused(&format!("todo update --agent-id a --todo-id {todo} --validation-command true"), "only the owner");
        assert_eq!(project.todo(&todo)["status"], "open");
        project.shell("touch index.md");
        assert_eq!(project.ok(&format!("{verb} --agent-id a --todo-id {todo}"))["status"], "done");
    }
}

#[test]
fn only_an_exact_repeat_of_a_completion_is_accepted() {
    let project = Project::with_agents(&["a"]);
    let line =
        format!("todo complete --agent-id a --todo-id {} --next-agent-todo Next --evidence", project.add("Write"));
    let (first, second) = (project.ok(&format!("{line} seen")), project.ok(&format!("{line} seen")));
    assert_eq!((&second["changed"], &second["successor_todo_ids"]), (&false.into(), &first["successor_todo_ids"]));
    project.refused(&format!("{line} other"), "already done");
    assert_eq!(project.ok("todo list")["total"], 2);
}

#[test]
fn a_dependency_must_be_able_to_come_true() {
    let project = Project::with_agents(&["a"]);
    let (first, second) = (project.add("First"), project.add("Second"));
    let wait =
        |todo: &str, on: &str| format!("todo update --todo-id {todo} --status deferred --resume-when todo_done:{on}");
    project.refused(&wait(&first, "todo_000000000000"), "no todo");
    project.refused(&wait(&first, &first), "cycle");
    project.refused(&format!("todo update --todo-id {first} --status deferred"), "--resume-when");
    project.ok(&wait(&second, &first));
    project.refused(&wait(&first, &second), "cycle");

    let heir =
        project.ok(&format!("todo supersede --todo-id {first} --next-agent-todo Instead")).text("successor_todo_ids.0");
    assert_eq!(project.todo(&second)["resume_when"], format!("todo_done:{heir}"));
    project.ok(&format!("todo complete --todo-id {heir}"));
    assert_eq!(project.decide("a")[SELECTED], second);
}

#[test]
fn the_owner_frees_a_claim_with_the_command_that_a_refusal_prints() {
    let project = Project::with_agents(&["a", "b"]);
    let todo = project.add("Write --claimed-by b");
    project.refused(&format!("todo update --agent-id a --todo-id {todo} --clear-claim"), "another agent");
    let refusal = project.refused(&format!("todo claim --agent-id a --todo-id {todo}"), "another agent").text("error");
    project.shell(refusal.split('`').nth(1).unwrap());
    assert_eq!(project.ok(&format!("todo claim --agent-id a --todo-id {todo}"))["todo.claimed_by"], "a");
}

#[test]
fn a_decision_for_an_older_state_of_its_todo_is_not_honoured() {
    for change in ["--text 'Something else'", "--status blocked --reason no", "--clear-claim", "--status done"] {
        let project = Project::with_agents(&["a"]);
        let todo = project.add("Write --claimed-by a");
        project.ok("quota should-run --agent-id a --turn-instance-id t1");
        project.ok(&format!("todo update --todo-id {todo} {change}"));
        project.refused(&format!("refresh-state --agent-id a --turn-instance-id t1 {PROGRESS}"), "changed after");
        project.refused(&format!("todo complete --agent-id a --todo-id {todo} --turn-instance-id t1"), &todo);
        assert!(project.ledger().is_empty());
    }
}

#[test]
fn a_tick_may_end_in_a_blocker_at_no_cost() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("Write");
    project.ok("quota should-run --agent-id a --turn-instance-id t1");
    let gap = "refresh-state --agent-id a --turn-instance-id t1 --delivery-outcome outcome_gap";
    project.refused(gap, "blocked todo");
    project.ok(&format!("todo update --agent-id a --todo-id {todo} --status blocked --reason 'no access'"));
    project.ok(gap);
    project.refused("quota spend-slot --agent-id a --turn-instance-id t1 --execute", "no writeback");
    assert_eq!(project.ok("quota should-run --agent-id a --turn-instance-id t2")[MODE], "autonomous_replan");
}

#[test]
fn no_command_ends_a_goal_while_its_audit_fails() {
    let project = Project::with_agents(&["a"]);
    project.ok("configure-goal --done-when 'test -f shipped' --execute");
    let done = project.ok(&format!("todo complete --todo-id {} --no-follow-up", project.add("Write")));
    assert!(done.text("audit_failed").contains("test -f shipped"));
    project.shell("touch shipped");
    assert_eq!(project.decide("a")[MODE], "autonomous_replan", "a command that reads runs no audit");
    project.ok("refresh-state --agent-id a --no-follow-up");
    assert_eq!(project.decide("a")[MODE], "terminal_no_followup");
    project.ok("configure-goal --done-when false --execute");
    assert_eq!(project.decide("a")[MODE], "autonomous_replan");
}

#[test]
fn lists_page_and_say_what_they_left_out() {
    let project = Project::with_agents(&["a"]);
    let ids = ["'[P2] c'", "'[P0] a'", "'[P1] b'", "'[P1] b2'", "'[P0] done'"].map(|text| project.add(text));
    project.ok(&format!("todo complete --todo-id {}", ids[4]));
    let page = project.ok("todo list --limit 3 --offset 1");
    let listed: Vec<_> = page.list("todos").iter().map(|todo| todo["todo_id"].as_str().unwrap()).collect();
    assert_eq!(listed, [&ids[2], &ids[3], &ids[0]]);
    assert_eq!((&page["total"], &page["omitted"], &page["next_offset"]), (&5.into(), &2.into(), &4.into()));
}

#[test]
fn only_the_marked_section_of_the_state_file_is_rewritten() {
    for after_the_list in ["", "My own notes\n"] {
        let project = Project::with_agents(&["a"]);
        let path = project.dir.join(".loopx/goals/g/ACTIVE_GOAL_STATE.md");
        let owners =
            format!("\u{feff}{}{after_the_list}", std::fs::read_to_string(&path).unwrap()).replace('\n', "\r\n");
        std::fs::write(&path, &owners).unwrap();
        let todo = project.add("'Sneaky é\n<!-- loopx:open-todos end -->'");
        assert!(std::fs::read_to_string(&path).unwrap().contains(&todo));
        project.ok(&format!("todo complete --todo-id {todo}"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), owners);
    }
}
