//! From what a model answered to a host's result. A slip of form must not cost a turn's work.

use std::path::Path;

use loopx_generated::support::{Breach, Record};
use loopx_generated::{
    Boilerplate, Continuation, Declared, HOST_PHASES, HostResult, MENDED_TEXT_MIN_CHARS, ModelVision, Outlook,
    RESULT_MAX_MENDS, WEIGHTY_FIELDS,
};
use regex_lite::{Regex, escape};
use serde_json::{Map, Value, json};

use super::job::Job;
use super::schema;
use crate::model::Mask;

const KIND: &str = "result_kind";
const VISION: &str = "agent_vision_json";

/// The last result in a message, which may have prose or a code fence around it.
pub fn find(message: &str) -> Option<Map<String, Value>> {
    let mut starts = message.rmatch_indices('{').map(|(at, _)| &message[at..]);
    starts.find_map(|rest| {
        let object: Map<_, _> = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
        object.contains_key(KIND).then_some(object)
    })
}

/// The result, and what the model must be told was left out. Whatever is still wrong is for the turn to reject.
pub fn complete(given: Map<String, Value>, job: &Job) -> (Map<String, Value>, Vec<String>) {
    let mut schema = schema::of_model();
    for field in WEIGHTY_FIELDS {
        schema["properties"][field]["maxItems"].take();
    }
    let tidied = tidy(given.into(), &schema, &workspace_paths(&job.surroundings.folder), &job.surroundings.context);
    let (mut result, mut left_out) = (tidied.unwrap_or_else(|| json!({})), Vec::new());
    let vision = ModelVision::FIELD_NAMES.iter().filter_map(|name| result.as_object_mut()?.remove_entry(*name));
    let vision: Map<_, _> = vision.collect();
    if !vision.is_empty() {
        result[VISION] = Value::from(vision).to_string().into();
    }
    let said = result["continuation"].as_str().and_then(|name| name.parse().ok());
    let said = said.map_or(Declared::Nothing, Continuation::declares);
    let outlook = Outlook { said, proposes: result["next_todos"].is_array() };
    result["continuation"] = outlook.stated_continuation().value.as_str().into();
    result["schema_version"] = HostResult::SCHEMA_VERSION.into();
    result["turn_key"] = job.request.turn_key.as_str().into();
    result["completed_phases"] = HOST_PHASES.into();
    for _ in 0..RESULT_MAX_MENDS {
        // One at a time, since a mend can lift another breach.
        let breaches = HostResult::from_json(result.clone(), &|_| false).err().unwrap_or_default();
        let Some(mended) = breaches.iter().find(|breach| mend(&mut result, breach)) else { break };
        if WEIGHTY_FIELDS.contains(&mended.field.as_str()) {
            left_out.push(format!("A part of the last result was left out: {mended}"));
        }
    }
    (result.as_object_mut().map(std::mem::take).unwrap_or_default(), left_out)
}

/// Matches the workspace's path and the slash after it, but not as a part of a longer path.
fn workspace_paths(folder: &Path) -> Regex {
    let spellings = [Some(folder.to_owned()), folder.canonicalize().ok()];
    let spellings: Vec<_> = spellings.iter().flatten().map(|path| escape(&path.to_string_lossy())).collect();
    let pattern = format!(r"(^|[^\w/.~-])(?:file://)?(?:{})(?:/([\w.])|/?($|\.$|\.\s|[^\w.-]))", spellings.join("|"));
    Regex::new(&pattern).expect("the paths are escaped")
}

/// Keeps what the schema knows, within its limits and with relative paths. Nothing is left of an empty value.
fn tidy(value: Value, schema: &Value, workspace: &Regex, mask: &dyn Mask) -> Option<Value> {
    let most = |key: &str| schema[key].as_u64().map_or(usize::MAX, |most| most as usize);
    Some(match value {
        Value::Null => return None,
        Value::String(text) => {
            let relative = workspace.replace_all(text.trim(), |found: &regex_lite::Captures| match found.get(2) {
                Some(name) => format!("{}{}", &found[1], name.as_str()),
                None => format!("{}.{}", &found[1], &found[3]),
            });
            // Half a secret would not be recognised.
            Some(shortened(&mask.mask(&relative), most("maxLength"))).filter(|text| !text.is_empty())?.into()
        }
        Value::Array(items) => {
            let kept = items.into_iter().filter_map(|item| tidy(item, &schema["items"], workspace, mask));
            Some(kept.take(most("maxItems")).collect::<Vec<_>>()).filter(|kept| !kept.is_empty())?.into()
        }
        Value::Object(fields) => {
            let known = |(name, value): (String, Value)| {
                let value = tidy(value, schema["properties"].get(&name)?, workspace, mask)?;
                Some((name, value))
            };
            let kept: Map<_, _> = fields.into_iter().filter_map(known).collect();
            let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.all(|name| kept.contains_key(name)).then_some(kept)?.into()
        }
        other => other,
    })
}

/// Says whether it changed the result.
fn mend(result: &mut Value, Breach { field, is_excess, .. }: &Breach) -> bool {
    match result.get_mut(field) {
        None => {
            let usual = Boilerplate::ALL.iter().find(|usual| usual.field() == field);
            usual.map(|usual| result[field] = usual.words().into()).is_some()
        }
        Some(_) if field == KIND => false,
        Some(Value::Array(texts)) if *is_excess => shorten_longest(texts),
        // It does not fit the kind, or is not of its type.
        Some(_) => result.as_object_mut().and_then(|fields| fields.remove(field)).is_some(),
    }
}

fn shorten_longest(items: &mut [Value]) -> bool {
    let texts = items.iter_mut().filter_map(|item| if let Value::String(text) = item { Some(text) } else { None });
    let Some(text) = texts
        .max_by_key(|text| text.chars().count())
        .filter(|text| text.chars().count() > MENDED_TEXT_MIN_CHARS as usize)
    else {
        return false;
    };
    *text = shortened(text, text.chars().count() * 7 / 8);
    true
}

fn shortened(text: &str, max_chars: usize) -> String {
    match text.chars().nth(max_chars) {
        Some(_) => text.chars().take(max_chars.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
