//! `issue-fix feasibility`, and the todos that it authorizes.

use loopx_tests::{Project, quote};
use serde_json::{Value, json};

use crate::{URL, evidence, plan};

const TARGET: &str = "issue-fix:acme/widgets:issues_7";
const ACTION: &str = "issue_fix_branch_validation";

fn observe(reproduction: &str, flags: &str) -> String {
    format!("issue-fix feasibility --url {URL} --reproduction-status {reproduction} --scope-class bounded {flags}")
}

fn admitted() -> Project {
    let project = Project::with_agents(&["a"]);
    project.ok(&plan(&evidence(&[], &[], &[]), "--goal-id g --validation-label 'make test'"));
    project
}

#[test]
fn the_printed_commands_lead_to_a_bound_todo_that_lasts_while_the_issue_is_admitted() {
    let project = admitted();
    let template = project.ok(&plan(&evidence(&[], &[], &[]), "--goal-id g")).text("feasibility_command_template");
    let line = template
        .replace("<confirmed|planned|missing|blocked>", "confirmed")
        .replace("<bounded|uncertain|oversized>", "bounded");
    let result = project.shell(&line);
    let todo = project.shell(&result.text("transition.todo_command")).text("todo_id");
    let again = project.shell(&line);
    assert_eq!(again["capability_execution_binding"], result["capability_execution_binding"]);
    assert!(again["transition.existing_todo_id"] == *todo && again["transition.todo_command"].is_null());
    let binding = format!("issue-fix binding --todo-id {todo}");
    project.shell(&format!("{line} --reproduction-label 'a test fails'"));
    assert_eq!(project.ok(&binding)["matched_by"], "binding_ref");

    project.ok(&plan(&evidence(&[["acme/widgets", "#8", "MERGED"]], &[], &[]), "--goal-id g"));
    project.refused(&binding, "no longer admitted");
    project.refused(&observe("confirmed", "--goal-id g"), "already_fixed");
}

#[test]
fn a_binding_ref_cannot_be_invented_borrowed_or_outlived() {
    let project = admitted();
    let add = |binding: &str, action: &str, target: &str| {
        format!("todo add Fix --capability-binding-ref {binding} --action-kind {action} --target-key {target}")
    };
    let binding = |flags| project.ok(&observe("confirmed", flags)).text("capability_execution_binding.binding_ref");
    project.refused(&add(&binding("--validation-label preview"), ACTION, TARGET), "no such binding ref");
    let real = binding("--goal-id g");
    project.refused(&add("Issue-Fix:made-up", ACTION, TARGET), "no such binding ref");
    project.refused(&add(&real, "deploy", TARGET), "another action or target");
    project.refused(&add(&real, ACTION, &format!("{TARGET}0")), "another action or target");
    project.ok(&observe("blocked", "--goal-id g"));
    project.refused(&add(&real, ACTION, TARGET), "projects no todo");
    project.refused(&observe("confirmed", "--goal-id other"), "no goal `other`");
}

#[test]
fn a_todo_without_a_ref_is_matched_exactly_and_never_by_prefix() {
    let project = admitted();
    let add = |text: &str, action: &str, target: &str| {
        project.add(&format!("{text} --action-kind {action} --target-key {target}"))
    };
    let near = [
        add("A", ACTION, &format!("{TARGET}0")),
        add("B", "issue_fix_branch", TARGET),
        add("C", &format!("{ACTION}_2"), TARGET),
    ];
    let exact = add("D", ACTION, TARGET);
    assert_eq!(project.ok(&observe("confirmed", "--goal-id g"))["transition.existing_todo_id"], *exact);
    assert_eq!(project.ok(&format!("issue-fix binding --todo-id {exact}"))["matched_by"], "exact_action_and_target");
    for todo in near {
        project.refused(&format!("issue-fix binding --todo-id {todo}"), "exactly this action and target");
    }
}

#[test]
fn context_is_checked_and_reported_and_never_changes_the_route() {
    let project = Project::empty();
    let with = |path: &str, value: Value| {
        let mut context = json!({
            "schema_version": "issue_fix_repository_context_input_v0",
            "repository_revision": "abc",
            "sources": [{"source_id": "tests", "source_kind": "test_surface", "reference": "tests/parse.rs",
                         "trust": "verified", "freshness": "current", "supports": ["change_scope", "reproduction", "validation"]}],
        });
        *context.pointer_mut(path).unwrap() = value;
        observe(
            "confirmed",
            &format!("--validation-label check --repository-context-json {}", quote(&context.to_string())),
        )
    };
    let accepted = [
        ("/sources/0/reference", json!("https://example.com/guide"), "grounded"),
        ("/sources/0/supports", json!(["validation"]), "partial"),
        ("/sources/0/trust", json!("advisory"), "ungrounded"),
    ];
    for (path, value, status) in accepted {
        let reply = project.ok(&with(path, value));
        assert_eq!([&reply["repository_context_effect.context_status"], &reply["decision.route"]], [status, "fix_pr"]);
    }
    project.refused(&with("/sources/0/reference", json!("src/../../x")), "inside the repository");
    project.refused(&with("/sources/0/source_kind", json!("external_expert")), "only advisory");
    project.refused(&with("/repository_revision", Value::Null), "repository_revision");
}
