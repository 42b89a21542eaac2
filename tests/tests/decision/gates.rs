use loopx_tests::Project;

use crate::*;

fn gated() -> (Project, String, String) {
    let project = Project::with_agents(&["a"]);
    let todo = project.add(&format!("Publish --required-decision-scope {PUBLISH}"));
    let gate = gate(&project, &format!("--decision-scope {PUBLISH}"));
    (project, todo, gate)
}

#[test]
fn gated_work_cannot_be_finished_by_any_verb() {
    let (project, todo, gate) = gated();
    project.refused(&format!("todo complete --agent-id a --todo-id {todo}"), "waits for the owner");
    project.refused(&format!("todo update --todo-id {todo} --status done"), "waits for the owner");
    project.refused(&format!("refresh-state --agent-id a --todo-id {todo} {PROGRESS}"), "waits for the owner");
    project.refused(&format!("quota should-run --agent-id a --todo-id {todo}"), "not eligible");
    project.refused(&format!("todo complete --todo-id {gate}"), "--decision-outcome");
    project.refused(&format!("todo update --todo-id {gate} --status done"), "--decision-outcome");
}

#[test]
fn a_refusal_blocks_and_reopening_asks_again() {
    for closing in
        ["todo complete --decision-outcome reject", "todo complete --decision-outcome cancel", "todo supersede"]
    {
        let (project, todo, gate) = gated();
        project.ok(&format!("{closing} --todo-id {gate}"));
        assert_eq!(project.todo(&todo)["status"], "blocked");
        project.refused(&format!("approve {gate}"), "already decided");
        project.ok(&format!("todo update --todo-id {todo} --status open"));
        assert_eq!(project.decide("a")[MODE], "control_plane_self_repair");
    }
}

#[test]
fn a_later_approval_releases_what_a_refusal_blocked() {
    let (project, todo, first) = gated();
    project.ok(&format!("reject {first}"));
    project.ok(&format!("approve {}", gate(&project, &format!("--decision-scope {PUBLISH}"))));
    assert_eq!(project.decide("a")[SELECTED], todo);
}

#[test]
fn a_redirected_gate_gives_new_work() {
    let (project, _, gate) = gated();
    let redirected =
        project.ok(&format!("todo supersede --todo-id {gate} --reason 'not yet' --next-agent-todo 'Write a draft'"));
    assert_eq!(project.decide("a")[SELECTED], redirected["successor_todo_ids.0"]);
}

#[test]
fn a_deferred_gate_asks_nothing_until_its_time_and_releases_nothing() {
    for flags in ["--global-gate".to_owned(), format!("--decision-scope {PUBLISH}")] {
        let mut project = Project::with_agents(&["a"]);
        project.add(&format!("Publish --required-decision-scope {PUBLISH}"));
        let gate = gate(&project, &flags);
        project.ok(&format!("todo update --todo-id {gate} --status deferred --resume-when resume_at:2099-01-01"));
        assert_eq!(channels(&project.decide("a")), "Q");
        set_clock(&mut project, "2099-01-02");
        assert_eq!(project.decide("a")[&format!("{QUESTIONS}.0.todo_id")], gate);
    }
}

#[test]
fn a_scope_covers_its_kind_and_key_at_its_granularity_or_finer() {
    for (scope, covers) in [
        ("direction:lane:publish", true),
        ("Direction:GOAL:Publish", true),
        ("direction:global:*", true),
        ("direction:action:publish", false),
        ("direction:lane:other", false),
        ("production:lane:publish", false),
    ] {
        let project = Project::with_agents(&["a"]);
        let todo = project.add("Publish --required-decision-scope direction:lane:publish");
        project.ok(&format!("approve {}", gate(&project, &format!("--decision-scope '{scope}'"))));
        assert_eq!(project.todo(&todo)["standing"] == "ready", covers, "{scope}");
    }
}

#[test]
fn only_an_approval_wider_than_one_action_holds_for_later_todos() {
    let project = Project::with_agents(&["a"]);
    let standing = |text: &str| {
        project.todo(&project.add(&format!("{text} --required-decision-scope {PUBLISH}")))["standing"].clone()
    };
    project.ok(&format!("approve {}", gate(&project, &format!("--decision-scope {PUBLISH}"))));
    assert_eq!(standing("First"), "without_gate");
    project.ok(&format!("approve {}", gate(&project, "--decision-scope direction:goal:publish")));
    assert_eq!(standing("Second"), "ready");
    project.ok(&format!("reject {}", gate(&project, "--decision-scope direction:goal:publish")));
    assert_eq!(standing("Third"), "without_gate");
}

#[test]
fn a_gate_for_one_agent_leaves_the_others_working() {
    let project = Project::with_agents(&["a", "b"]);
    let todo = project.add("Write");
    project.refused("todo add Ask --task-class user_gate", "--global-gate or --blocks-agent");
    gate(&project, "--blocks-agent a");
    assert_eq!((channels(&project.decide("a")), channels(&project.decide("b"))), ("U".into(), "MDS".into()));
    project.refused(&format!("todo complete --agent-id a --todo-id {todo}"), "waits for the owner");
}

#[test]
fn a_user_action_notifies_and_never_blocks() {
    let project = Project::with_agents(&["a"]);
    project.add("Write");
    project.add("'Read this' --task-class user_action");
    let decision = project.decide("a");
    assert_eq!(
        (channels(&decision), decision.text("interaction_contract.user_channel.notify")),
        ("MDS".into(), "NOTIFY".into())
    );
}

#[test]
fn a_gate_grants_only_the_scope_that_it_names() {
    let (project, todo, scoped) = gated();
    let unscoped = gate(&project, &format!("--unblocks-todo-id {todo}"));
    project.ok(&format!("reject {scoped}"));
    project.ok(&format!("approve {unscoped}"));
    assert_eq!(project.todo(&todo)["status"], "blocked");
}

#[test]
fn an_agent_cannot_go_on_with_what_the_owner_refused() {
    let project = Project::with_agents(&["a"]);
    let todo = project.add("Rename");
    project.ok(&format!("reject {}", gate(&project, &format!("--unblocks-todo-id {todo}"))));
    project.refused(&format!("refresh-state --agent-id a --todo-id {todo} {PROGRESS}"), "waits for the owner");
    project.refused(&format!("todo complete --agent-id a --todo-id {todo}"), "owner refused");
    let refusal = project.refused(&format!("todo update --agent-id a --todo-id {todo} --status open"), "owner refused");
    project.shell(refusal.text("error").split('`').nth(1).unwrap());
    assert_eq!(project.decide("a")[SELECTED], todo);
}

#[test]
fn a_new_id_sheds_no_gate_and_a_new_text_keeps_no_approval() {
    let (project, todo, gate) = gated();
    let heir = project
        .ok(&format!("todo supersede --agent-id a --todo-id {todo} --next-agent-todo publish"))
        .text("successor_todo_ids.0");
    assert_eq!(project.todo(&heir)["standing"], "gated");
    project.ok(&format!("approve {gate}"));
    project.ok(&format!("todo update --agent-id a --todo-id {heir} --text 'Delete the site'"));
    assert_eq!(project.todo(&heir)["standing"], "without_gate");
}
