//! What an edit of the registry changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Registry, to_value};

#[derive(Serialize)]
pub struct Difference {
    pub key: String,
    pub from: Value,
    pub to: Value,
}

impl Registry {
    pub fn differences(&self, other: &Registry) -> Vec<Difference> {
        let (before, after) = (leaves(self), leaves(other));
        let value = |all: &BTreeMap<String, Value>, key| all.get(key).cloned().unwrap_or_default();
        let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let of = |key| Difference { key: String::clone(key), from: value(&before, key), to: value(&after, key) };
        keys.into_iter().map(of).filter(|it| it.from != it.to).collect()
    }

    pub fn take_edit(&mut self, unedited: &Registry, edited: &Registry) -> serde_json::Result<()> {
        let mut goals = by_id(self);
        apply_edit(&mut goals, &by_id(unedited), &by_id(edited));
        self.goals = serde_json::from_value(goals.as_object().into_iter().flat_map(Map::values).cloned().collect())?;
        Ok(())
    }
}

fn by_id(registry: &Registry) -> Value {
    Value::Object(registry.goals.iter().map(|goal| (goal.id.to_string(), to_value(goal))).collect())
}

/// Makes only the edit's own changes, so that what the owner or a loop has changed since stays.
fn apply_edit(now: &mut Value, unedited: &Value, edited: &Value) {
    match (now, unedited, edited) {
        _ if unedited == edited => {}
        (Value::Object(now), Value::Object(unedited), Value::Object(edited)) => {
            now.retain(|key, _| edited.contains_key(key) || !unedited.contains_key(key));
            for (key, value) in edited.iter().filter(|(key, value)| unedited.get(*key) != Some(value)) {
                let was = unedited.get(key).cloned().unwrap_or_else(|| Map::new().into());
                apply_edit(now.entry(key).or_insert(Value::Null), &was, value);
            }
        }
        (now, ..) => *now = edited.clone(),
    }
}

/// Every value of every goal, under a name such as `docs.settings.check`.
fn leaves(registry: &Registry) -> BTreeMap<String, Value> {
    let mut left: Vec<_> = registry.goals.iter().map(|goal| (goal.id.to_string(), to_value(goal))).collect();
    let mut leaves = BTreeMap::new();
    while let Some((key, value)) = left.pop() {
        match value {
            Value::Object(fields) => left.extend(fields.into_iter().map(|(name, it)| (format!("{key}.{name}"), it))),
            leaf => drop(leaves.insert(key, leaf)),
        }
    }
    leaves
}
