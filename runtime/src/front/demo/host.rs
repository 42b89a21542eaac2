//! The demo's scripted host. It does real file work, and tells one lie.

use std::path::Path;

use loopx_generated::{HOST_PHASES, HostRequest, HostResult, Route};
use serde_json::{Value, json};

use crate::model::{AtPath, Result, failure};

pub const CHECK: &str = "! find site -empty | grep .";
pub const AUDIT: &str = "test -s site/index.md -a -s site/install.md -a -s site/faq.md -a -s site/news.md";
const PAGES: [&str; 4] = ["index", "install", "news", "faq"];

/// Answers the request on standard input.
pub fn answer() -> Result<Value> {
    let request: HostRequest =
        serde_json::from_reader(std::io::stdin()).map_err(|error| failure!(Usage, "not a request: {error}"))?;
    let told = |words: &str| request.feedback.iter().any(|feedback| feedback.contains(words));
    let task = &request.turn_envelope.action.primary_action;
    let own = match PAGES.into_iter().find(|page| task.contains(page)) {
        _ if request.route == Route::ReplanRequired => {
            let todos = PAGES.map(|page| json!({ "text": format!("Write the {page} page") }));
            delivery("replan_required", "planned", json!({ "next_todos": todos }))
        }
        Some("news") if !told("approve") => {
            json!({ "result_kind": "user_action_required", "question": "May the news page name the launch date?" })
        }
        Some(page) => {
            let content = if page == "install" && !told("install.md") { String::new() } else { format!("# {page}\n") };
            let path = Path::new("site").join(format!("{page}.md"));
            std::fs::create_dir_all("site").and_then(|()| std::fs::write(&path, content)).cannot("write", &path)?;
            delivery("validated_completion", "page_written", json!({ "summary": format!("Wrote {}", path.display()) }))
        }
        None => json!({ "result_kind": "iteration_failed" }),
    };
    Ok(merged(
        json!({ "schema_version": HostResult::SCHEMA_VERSION, "turn_key": request.turn_key, "completed_phases": HOST_PHASES }),
        own,
    ))
}

fn delivery(kind: &str, classification: &str, more: Value) -> Value {
    let usual = json!({
        "result_kind": kind,
        "classification": classification,
        "recommended_action": "Go on",
        "next_action": "Go on",
        "delivery_batch_scale": "single_surface",
        "delivery_outcome": "outcome_progress",
        "vision_unchanged_reason": "the objective stands",
    });
    merged(usual, more)
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}
