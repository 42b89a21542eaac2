//! One todo as LoopX 2.1.1 keeps it: named texts, spelled as in its state file.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

#[derive(Default)]
pub struct Record(BTreeMap<String, String>);

impl Record {
    /// From the words of a comment, each `key=value` with the value percent-encoded.
    pub fn read_words(&mut self, words: &str) {
        for (key, value) in words.split_whitespace().filter_map(|word| word.split_once('=')) {
            self.set(key, percent_encoding::percent_decode_str(value).decode_utf8_lossy());
        }
    }

    pub fn read_object(&mut self, object: Map<String, Value>) {
        for (key, value) in object {
            let is_argv = key == "validation_command_argv" && value.is_array();
            self.set(&key, if is_argv { value.to_string() } else { spelled(value) });
        }
    }

    pub fn set(&mut self, key: &str, value: impl Into<String>) {
        let value = value.into();
        if !value.is_empty() {
            self.0.insert(key.to_owned(), value);
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// What is never taken is reported as left behind.
    pub fn take(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    pub fn take_flag(&mut self, key: &str) -> bool {
        self.take(key).is_some_and(|word| ["true", "1", "yes"].iter().any(|yes| word.eq_ignore_ascii_case(yes)))
    }

    pub fn take_list(&mut self, key: &str) -> Vec<String> {
        let text = self.take(key).unwrap_or_default();
        text.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    pub fn into_keys(self) -> impl Iterator<Item = String> {
        self.0.into_keys()
    }
}

fn spelled(value: Value) -> String {
    let join = |parts: Vec<Value>, between| parts.into_iter().map(spelled).collect::<Vec<_>>().join(between);
    let parts = |object: &Value, keys: [&str; 3]| keys.map(|key| object[key].clone()).into();
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => join(items, ","),
        scope if scope.get("scope_key").is_some() => join(parts(&scope, ["kind", "granularity", "scope_key"]), ":"),
        end if end.get("outcome").is_some() => join(parts(&end, ["outcome", "decision_scope", "source_todo_id"]), "|"),
        other => other.to_string(),
    }
}
