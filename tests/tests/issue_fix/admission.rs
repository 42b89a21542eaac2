//! `issue-fix workflow-plan` on evidence that it is given.

use loopx_tests::{Project, quote};
use serde_json::{Value, json};

use crate::{URL, evidence, plan, verdict};

const OURS: &str = "acme/widgets";

/// The flag for resolutions, each a kind, a ref, a revision and an outcome.
fn resolved(rows: &[[&str; 4]]) -> String {
    let row = |[kind, name, revision, outcome]: &[&str; 4]| json!({"kind": kind, "ref": name, "revision": revision, "outcome": outcome});
    let input = json!({"schema_version": "issue_fix_candidate_resolution_v0", "repo": OURS, "issue_ref": "#7",
                       "raw_content_captured": false, "rows": rows.iter().map(row).collect::<Vec<_>>()});
    format!("--candidate-resolution-json {}", quote(&input.to_string()))
}

#[test]
fn a_closed_mention_is_resolved_in_two_steps_each_at_its_revision() {
    let (project, closed) = (Project::empty(), evidence(&[], &[[OURS, "#9", "CLOSED"]], &[]));
    let with = |rows: &[[&str; 4]]| plan(&closed, &resolved(rows));
    let implements = ["pr_revision", "#9", "abc", "implementation"];
    let pending = project.ok(&with(&[implements]));
    assert_eq!(pending["candidate_preflight.admission.successors.0.action_kind"], "issue_fix_resolve_closed_candidate");
    for (outcome, route) in
        [("retry_new_implementation", "proceed"), ("comment_only", "comment_only"), ("skip", "skip")]
    {
        assert_eq!(verdict(&project.ok(&with(&[implements, ["closed_pr", "pull_9", "abc", outcome]]))), route);
    }
    project.refused(&with(&[["pr_revision", "#9", "old", "implementation"]]), "is now at abc");
    project.refused(&with(&[["pr_revision", "#10", "abc", "implementation"]]), "has no #10");
    project.refused(&with(&[["pr_revision", "#9", "abc", "skip"]]), "a pr_revision is");
    project.refused(&with(&[implements, ["pr_revision", "#9", "abc", "not_implementation"]]), "two different");
    assert_eq!(project.dir.read_dir().unwrap().count(), 0);
}

#[test]
fn another_repositorys_pull_request_is_not_the_local_one_of_that_number() {
    let both = evidence(&[], &[[OURS, "#9", "OPEN"], ["fork/widgets", "#9", "OPEN"]], &[]);
    let reply = Project::empty().ok(&plan(&both, &resolved(&[["pr_revision", "#9", "abc", "not_implementation"]])));
    assert_eq!(
        (verdict(&reply), reply.text("resolution_template.rows.0.ref")),
        ("verification_required".into(), "fork/widgets#9".into())
    );
}

#[test]
fn a_maintainers_comment_is_read_only_with_the_owners_leave() {
    let project = Project::with_agents(&["a", "b"]);
    let commented = evidence(&[], &[], &[&format!("{URL}#issuecomment-1")]);
    let pending = project.ok(&plan(&commented, "--goal-id g"));
    let gate = project.shell(&pending.text("candidate_preflight.admission.successors.0.user_gate.todo_command"));
    let todo = project.shell(&pending.text("candidate_preflight.admission.successors.0.todo_command"));
    assert_eq!(project.decide("a")["should_run"], false);
    project.ok(&format!("approve {}", gate.text("todo_id")));
    assert_eq!(project.decide("a")["selected_todo.todo_id"], todo["todo_id"]);
    let filled = pending["resolution_template"].to_string().replace("<outcome>", "non_blocking");
    assert_eq!(
        verdict(&project.ok(&plan(&commented, &format!("--candidate-resolution-json {}", quote(&filled))))),
        "proceed"
    );
}

#[test]
fn evidence_that_proves_nothing_is_refused() {
    let project = Project::empty();
    let cases = [
        ("/numeric_pr_evidence/complete", json!(false), "complete and not truncated"),
        ("/maintainer_comment_evidence/truncated", json!(true), "complete and not truncated"),
        ("/semantic_pr_evidence/query_scope", json!("recent_pull_requests"), "query_scope"),
        ("/semantic_pr_evidence/issue_ref", json!("#70"), "another issue"),
        ("/numeric_pr_evidence/repo", json!("acme/gadgets"), "another issue"),
        ("/numeric_pr_evidence/rows/0/closing_issue_refs", json!(["seven"]), "#NUMBER"),
        ("/numeric_pr_evidence", Value::Null, "numeric_pr_evidence"),
    ];
    for (path, value, cause) in cases {
        let mut input = evidence(&[[OURS, "#8", "OPEN"]], &[], &[]);
        *input.pointer_mut(path).unwrap() = value;
        project.refused(&plan(&input, ""), cause);
    }
    project.refused("issue-fix workflow-plan --url https://example.com/acme/widgets/issues/7", "not a GitHub issue");
    project.refused(&format!("issue-fix workflow-plan --url {URL} {}", resolved(&[])), "--fetch-candidate-evidence");
}

#[test]
fn files_and_addresses_are_read_as_people_give_them() {
    let project = Project::empty();
    let mut input = evidence(&[], &[], &[]);
    input["domain_state"] = json!({"issue_ref": "#7", "status": "CLOSED"});
    std::fs::write(project.dir.join("e.json"), format!("\u{feff}{input:#}").replace('\n', "\r\n")).unwrap();
    for source in ["e.json", "- < e.json"] {
        let url = "https://www.GitHub.com/Acme/Widgets/issues/7/#issuecomment-3";
        let line =
            format!("loopx --format json issue-fix workflow-plan --url '{url}' --candidate-preflight-json {source}");
        assert_eq!(verdict(&project.shell(&line)), "skip");
    }
}

#[test]
fn the_plan_previews_the_branch_the_validation_and_what_blocks_review() {
    let project = Project::empty().with_git();
    project.shell("git checkout -q -b trunk");
    let bare = project.ok(&format!("issue-fix workflow-plan --url {URL}"));
    assert_eq!(bare.list("review_packet_preview.readiness_blockers").len(), 5);
    let full = project.ok(&plan(&evidence(&[], &[], &[]), "--repo-path . --validation-label 'make test'"));
    assert_eq!(full["branch_plan"], json!({"base_branch": "trunk", "issue_branch": "loopx/issue-7"}));
    assert_eq!(full["validation_plan.0.command_label"], "make test");
    assert_eq!(
        full["review_packet_preview.readiness_blockers"],
        json!(["validation_not_run", "external_pr_creation_not_approved"])
    );
    project.refused(&format!("issue-fix workflow-plan --url {URL} --repo-path missing"), "git cannot read");
    let label = format!("'TOKEN={} make'", loopx_tests::made_up_key());
    project.refused(&format!("issue-fix workflow-plan --url {URL} --validation-label {label}"), "secret");
}

#[test]
fn a_pull_request_is_continued_with_and_gets_no_todo_that_would_be_refused() {
    let project = Project::empty();
    for flags in ["", "--fetch-candidate-evidence"] {
        let plan = project.ok(&format!("issue-fix workflow-plan --url {} {flags}", URL.replace("issues", "pull")));
        assert_eq!(verdict(&plan), "reuse_existing_pr");
        assert!(plan.list("candidate_preflight.admission.successors").is_empty());
    }
}
