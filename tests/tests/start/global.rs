//! The `global-*` commands.

use loopx_tests::Project;

#[test]
fn every_project_is_seen_from_anywhere_and_a_broken_one_hides_no_other() {
    let project = Project::with_agents(&["a", "b"]);
    project.add("Mine --claimed-by a");
    project.add("Stuck --status blocked --claimed-by b");
    let gate = project.add("'May we?' --task-class user_gate --global-gate");
    for name in ["second", "broken", "deleted"] {
        project.shell(&format!("mkdir ../{name} && cd ../{name} && loopx bootstrap --objective {name}"));
    }
    project.shell("echo { > ../broken/.loopx/registry.json && rm -r ../deleted ../second/.loopx/goals");
    let global = |words: &str| project.shell(&format!("cd ~ && loopx --format json global-{words}"));

    let summary = global("summary");
    assert_eq!([&summary["lanes.0.state"], &summary["lanes.1.goal_id"]], ["operator_gate", "second-goal"]);
    assert_eq!((summary.list("lanes").len(), summary.list("unreadable_projects").len()), (2, 2));
    let risks = global("risks");
    assert_eq!([&risks["risks.0.kind"], &risks["risks.1.kind"]], ["blocked_todo", "health"]);
    let (first, of_a) = (global("todos --limit 1"), global("todos --agent-id a"));
    assert!(first["todos.0.text"] == "[P0] May we?" && first["todos.0.goal_id"] == "g" && first["omitted"] == 2);
    assert!(of_a.stdout.contains("Mine") && !of_a.stdout.contains("Stuck"));

    project.shell(&format!("cd ~ && {}", global("gates").text("gates.0.command")));
    assert_eq!(project.todo(&gate)["status"], "done");
}

#[test]
fn with_no_project_they_show_nothing_and_write_nothing() {
    let project = Project::empty();
    assert_eq!(project.ok("global-todos")["todos"], serde_json::json!([]));
    assert_eq!(project.home.read_dir().unwrap().count() + project.dir.read_dir().unwrap().count(), 0);
}
