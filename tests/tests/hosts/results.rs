//! How a model's answer becomes a result.

use serde_json::{Value, json};

use crate::stand_in::*;

fn last_writeback(agent: &StandIn) -> Value {
    agent.project.ledger().into_iter().rfind(|run| run["kind"] == "writeback").unwrap()
}

fn open_todos(agent: &StandIn) -> Vec<Value> {
    agent.project.ok("todo list --status open --limit 100").list("todos").to_vec()
}

#[test]
fn long_texts_are_shortened_and_workspace_paths_made_relative() {
    let agent = StandIn::new("codex-cli");
    let root = agent.project.dir.display();
    agent.settle(json!({
        "result_kind": "validated_progress",
        "summary": format!("Wrote {root}/docs/a.md and `{root}/.gitignore` in {root}. {}", "é".repeat(900)),
        "work_evidence": vec!["x".repeat(500); 12],
    }));
    let run = last_writeback(&agent);
    let summary = run["summary"].as_str().unwrap();
    assert!(summary.starts_with("Wrote docs/a.md and `.gitignore` in .. é") && summary.ends_with('…'), "{summary}");
    assert_eq!((summary.chars().count(), run["work_evidence"].as_array().unwrap().len()), (400, 8));
}

#[test]
fn the_largest_plan_is_shortened_and_loses_no_todo() {
    let agent = StandIn::new("codex-cli");
    let todos: Vec<_> = (0..50).map(|n| json!({ "text": format!("Page {n} {}", "word ".repeat(300)) })).collect();
    agent.settle(json!({ "result_kind": "validated_completion", "next_todos": todos }));
    assert_eq!(open_todos(&agent).len(), 50);
}

#[test]
fn a_secret_is_masked_and_costs_no_turn() {
    let agent = StandIn::new("codex-cli");
    agent.settle(json!({ "result_kind": "validated_progress", "summary": "Set password=hunter2" }));
    assert_eq!(agent.project.ledger()[0]["summary"], "Set password=***");
}

#[test]
fn fields_that_do_not_fit_the_kind_are_dropped() {
    let everything = |kind: &str| {
        json!({
            "result_kind": kind, "summary": "", "classification": null, "work_evidence": ["Read it"],
            "validation_evidence": [], "continuation": "no_followup", "next_todos": [{ "text": " ", "priority": null }],
            "blocker": { "reason": "", "resume_when": null }, "question": "Which theme?", "wait_until": "soon",
            "observation": { "result_hash": "", "material_change": false }, "vision_summary": null,
            "turn_key": "mine", "usage": { "cost_usd": 99 }, "mood": "good",
        })
    };
    for kind in loopx_generated::ResultKind::ALL.iter().filter(|kind| kind.class().from_host()) {
        let agent = StandIn::new("codex-cli");
        assert_eq!(agent.settle(everything(kind.as_str()))["result_kind"], kind.as_str());
        let gates = open_todos(&agent).iter().filter(|todo| todo["role"] == "user").count();
        assert_eq!(gates, usize::from(kind.as_str() == "user_action_required"));
        assert_eq!(agent.usage()["cost_usd"], 0.0);
    }
}

#[test]
fn a_completion_always_declares_a_continuation_that_fits() {
    let more = json!([{ "text": "Write the FAQ" }]);
    for (said, todos, declared) in [
        (Value::Null, &Value::Null, "active_goal"),
        (json!("successor"), &Value::Null, "active_goal"),
        (json!("no_followup"), &more, "successor"),
        (json!("no_followup"), &Value::Null, "no_followup"),
    ] {
        let result = json!({ "result_kind": "validated_completion", "continuation": said, "next_todos": todos });
        assert_eq!(StandIn::new("claude-code").settle(result)["todo_completion.continuation"], declared);
    }
}

#[test]
fn a_new_approach_answers_a_demand_to_replan() {
    let agent = StandIn::new("codex-cli");
    (0..loopx_generated::REPLAN_AFTER_TURNS).for_each(|_| drop(agent.settle(progress())));
    let replanned = agent.settle(json!({ "result_kind": "replan_required", "vision_summary": "Generate it" }));
    assert_eq!(replanned["route.kind"], "replan_required");
    assert_eq!(agent.settle(progress())["route.kind"], "ready_for_host");
}

#[test]
fn a_result_is_found_in_prose_and_prose_alone_is_a_failure() {
    let agent = StandIn::new("dsh");
    let said = |text: &str| dsh(&[dsh_message(text)], json!({ "kind": "completed" }));
    let fenced = "Done {at last}:\n```json\n{\"result_kind\": \"validated_progress\", \"blocker\": {}}\n```\nBye.";
    assert_eq!(agent.then(said(fenced)).turn("")["status"], "committed");
    assert_eq!(agent.then(said("AUTH status 401, it said")).turn("")["host_failure.kind"], "contract_rejected");
    assert_eq!(agent.usage()["tokens"], 240);
}
