//! `accept`: the owner's word on what changed during a turn.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use loopx_generated::cli::{AcceptChanges, AcceptRegistry, Globals};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{AtPath, refuse};
use crate::output::{Reply, to_value};
use crate::project::registry::Registry;
use crate::project::{Project, files};
use crate::text::flat;
use crate::{Error, Result};

#[derive(Serialize)]
pub struct AcceptedChanges {
    goal_id: String,
    paths: BTreeSet<String>,
}

pub fn changes(globals: &Globals, args: AcceptChanges) -> Result<AcceptedChanges> {
    let project = Project::open(globals)?;
    let (goal, idle) = project.read(args.of_goal.goal_id.as_deref(), |board| {
        let is_idle = |agent: &&String| board.running.iter().all(|(holder, _)| holder != *agent);
        Ok((board.goal.clone(), board.goal.agents().iter().filter(is_idle).cloned().collect::<Vec<_>>()))
    })?;
    let mut paths = project.write(Some(&goal.id), |board| {
        let left = goal.agents().iter().map(|agent| board.change_agent(agent, |it| std::mem::take(&mut it.strays)));
        let paths: BTreeSet<_> = left.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|it| it.into_keys()).collect();
        // It lifts a stop for no progress, as any change of the owner's does.
        board.state.outside_changes += i64::from(!paths.is_empty());
        Ok(paths)
    })?;
    for agent in &idle {
        let watch = project.watch(&goal.id, agent, project.workspace(&goal));
        if watch.opened()?.is_some() {
            paths.extend(watch.look()?.1.into_iter().filter(|path| !goal.write_scope().allows(path)));
            watch.close()?;
        }
    }
    Ok(AcceptedChanges { goal_id: goal.id, paths })
}

impl Reply for AcceptedChanges {
    fn markdown(&self) -> String {
        if self.paths.is_empty() {
            return "No turn has left a change outside the write scope.".to_owned();
        }
        self.paths.iter().fold("These stay as they are:".to_owned(), |text, path| text + "\n- " + &flat(path))
    }
}

#[derive(Serialize)]
pub struct AcceptedEdit {
    edit: PathBuf,
    differences: Vec<Difference>,
    written: bool,
    #[serde(skip)]
    accepting: String,
}

#[derive(Serialize)]
struct Difference {
    key: String,
    from: Value,
    to: Value,
}

pub fn registry(globals: &Globals, args: AcceptRegistry) -> Result<AcceptedEdit> {
    let (project, execute) = (Project::open(globals)?, args.preview.execute);
    // The turn that runs now may not have set the edit aside yet.
    project.change_registry(true, |_| Ok(()))?;
    let Some(edit) = project.unconfirmed_edit().map(|edit| edit.path) else {
        refuse!("no edit of the registry waits for you; `loopx configure-goal` changes a goal's settings");
    };
    let read = |path: &Path| Registry::parse(&files::read_text(path).cannot("read", path)?, path);
    let (edited, base) = (read(&edit)?, project.edit_base());
    let differences = project.change_registry(execute, |registry| {
        let before = leaves(registry);
        let unedited = if base.exists() { read(&base)? } else { registry.clone() };
        let mut goals = by_id(registry);
        apply_edit(&mut goals, &by_id(&unedited), &by_id(&edited));
        let goals = goals.as_object().into_iter().flat_map(Map::values).cloned().collect();
        registry.goals = serde_json::from_value(goals)
            .map_err(|why| Error::Refused(format!("the edit no longer fits ({why}); delete {}", edit.display())))?;
        let after = leaves(registry);
        let value = |all: &BTreeMap<String, Value>, key| all.get(key).cloned().unwrap_or_default();
        let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let all = keys.into_iter().map(|key| Difference {
            key: key.clone(),
            from: value(&before, key),
            to: value(&after, key),
        });
        Ok(all.filter(|it| it.from != it.to).collect())
    })?;
    if execute {
        std::fs::remove_file(&edit).cannot("remove", &edit)?;
    }
    Ok(AcceptedEdit {
        edit,
        differences,
        written: execute,
        accepting: project.phrases().fill("{loopx} accept registry --execute"),
    })
}

fn by_id(registry: &Registry) -> Value {
    Value::Object(registry.goals.iter().map(|goal| (goal.id.clone(), to_value(goal))).collect())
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
    let mut left: Vec<_> = registry.goals.iter().map(|goal| (goal.id.clone(), to_value(goal))).collect();
    let mut leaves = BTreeMap::new();
    while let Some((key, value)) = left.pop() {
        match value {
            Value::Object(fields) => left.extend(fields.into_iter().map(|(name, it)| (format!("{key}.{name}"), it))),
            leaf => drop(leaves.insert(key, leaf)),
        }
    }
    leaves
}

impl Reply for AcceptedEdit {
    fn markdown(&self) -> String {
        let line =
            |Difference { key, from, to }: &Difference| format!("- {}\n", flat(&format!("{key}: {from} -> {to}")));
        let lines: String = self.differences.iter().map(line).collect();
        if self.written {
            return format!("The edit binds now.\n{lines}");
        }
        let (edit, accepting) = (self.edit.display(), &self.accepting);
        format!("The edit would change:\n{lines}\nIf it is yours, run `{accepting}`. If not, delete {edit}")
    }
}
