//! The issue-fix route: admission, feasibility, bindings, and the collector that asks `gh`.

mod admission;
mod collector;
mod feasibility;

use loopx_tests::{Reply, quote};
use serde_json::{Value, json};

const URL: &str = "https://github.com/acme/widgets/issues/7";

/// Complete evidence for issue 7. A pull request is its repository, its ref and its state.
fn evidence(closing: &[[&str; 3]], mentions: &[[&str; 3]], comments: &[&str]) -> Value {
    let receipt = |scope: &str, rows: Vec<Value>| {
        json!({"repo": "acme/widgets", "issue_ref": "issues_7", "query_scope": scope,
               "complete": true, "truncated": false, "rows": rows})
    };
    let pull = |[repo, name, state]: &[&str; 3]| {
        json!({"repo": repo, "pr_ref": name, "state": state, "revision": "abc", "relation": "fix_candidate",
               "closing_issue_refs": ["#7"], "related_issue_refs": [URL]})
    };
    let comment = |address: &&str| json!({"ref": address, "revision": "abc"});
    json!({
        "schema_version": "issue_fix_candidate_preflight_input_v0",
        "numeric_pr_evidence": receipt("issue_specific_all_states", closing.iter().map(pull).collect()),
        "semantic_pr_evidence": receipt("issue_specific_current_revision", mentions.iter().map(pull).collect()),
        "maintainer_comment_evidence": receipt("issue_specific_comment_metadata", comments.iter().map(comment).collect()),
    })
}

fn plan(evidence: &Value, flags: &str) -> String {
    format!("issue-fix workflow-plan --url {URL} --candidate-preflight-json {} {flags}", quote(&evidence.to_string()))
}

/// The route, or the state while there is none.
fn verdict(plan: &Reply) -> String {
    let route = plan["candidate_preflight.decision.route"].as_str();
    route.map_or_else(|| plan.text("candidate_preflight.admission.state"), str::to_owned)
}
