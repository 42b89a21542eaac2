//! The schema of what a model answers, derived from the spec's result.

use loopx_generated::{ADAPTER_FIELDS, HostResult, ModelVision};
use serde_json::{Map, Value, json};

/// With the spec's limits.
pub fn of_model() -> Value {
    let fields = |schema: &str| {
        let mut schema: Value = serde_json::from_str(schema).expect("generated schemas are JSON");
        schema["properties"].as_object_mut().map(std::mem::take).unwrap_or_default()
    };
    let all = [HostResult::SCHEMA, ModelVision::SCHEMA].into_iter().flat_map(fields);
    let asked: Map<_, _> = all.filter(|(name, _)| !ADAPTER_FIELDS.contains(&name.as_str())).collect();
    json!({ "type": "object", "properties": asked })
}

/// In the strict form that Codex's provider needs: every object closed, and every property required.
pub fn strict() -> Value {
    tighten(&of_model())
}

/// Limits become words, because a text that is too long is shortened, which is cheaper than asking again.
fn tighten(schema: &Value) -> Value {
    let mut strict = json!({ "type": schema["type"] });
    let limit = |key: &str, unit: &str| schema.get(key).map(|most| format!("At most {most} {unit}."));
    let notes = [
        schema["description"].as_str().map(str::to_owned),
        limit("maxLength", "characters"),
        limit("maxItems", "items"),
    ];
    if notes.iter().any(Option::is_some) {
        strict["description"] = notes.into_iter().flatten().collect::<Vec<_>>().join(" ").into();
    }
    if let Some(names) = schema.get("enum") {
        strict["enum"] = names.clone();
    }
    if let Some(item) = schema.get("items") {
        strict["items"] = tighten(item);
    }
    if let Some(fields) = schema["properties"].as_object() {
        strict["properties"] = fields.iter().map(|(name, field)| (name.clone(), tighten(field))).collect();
        strict["required"] = fields.keys().cloned().collect();
        strict["additionalProperties"] = false.into();
    }
    strict
}
