//! The store in which LoopX 2.1.1 keeps a goal's todos. Its state file is only a rendering, and can be far behind.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::record::Record;
use crate::model::{AtPath, GoalEntry, Result, failure, sha256_hex};
use crate::ports::files::read_json;
use crate::ports::store::upkeep::read_peer_store;

pub struct Authority {
    todos: Vec<Map<String, Value>>,
    validators: PathBuf,
}

#[derive(Deserialize)]
struct Projection {
    todos: Vec<Map<String, Value>>,
}

/// Says which bootstrap made a store.
#[derive(Deserialize)]
struct Fence {
    creation_operation_id: String,
}

#[derive(Deserialize)]
struct Declaration {
    declaration_sha256: String,
    declaration: Map<String, Value>,
}

impl Authority {
    /// The goal's own store, unless the state file is ahead of it. Another project's goal may have the same id.
    pub fn find(roots: &[PathBuf], goal: &GoalEntry, rendered: Option<&(String, i64)>) -> Result<Option<Authority>> {
        let name = sha256_hex(&*goal.id);
        for root in roots {
            let path = root.join(format!("authority/sqlite-v0/authority-{name}.sqlite"));
            let fence = root.join(format!("authority-transition/file-v0/legacy-writer-fence-{}.json", &name[..16]));
            let made_by = read_json::<Fence>(&fence)?.map(|fence| Value::from(fence.creation_operation_id));
            let made_for_it = made_by.is_some() && made_by.as_ref() == goal.unknown.get("creation_operation_id");
            if !path.exists() || !made_for_it && rendered.is_none() {
                continue;
            }
            let (identity, cursor, projection) = read_copy(&path)?;
            if rendered.map_or(made_for_it, |(store, seen)| *store == identity && *seen <= cursor) {
                let validators = root.join("goals").join(&*goal.id).join("todo-validation-declarations");
                return Ok(Some(Authority { todos: projection.todos, validators }));
            }
        }
        Ok(None)
    }

    /// Its todos, and then those that only the state file has, which someone typed there.
    pub fn records(self, rendered: Vec<Record>) -> Result<Vec<Record>> {
        let by_id: HashMap<_, _> =
            rendered.iter().filter_map(|record| Some((record.get("todo_id")?, record))).collect();
        let mut records = Vec::new();
        for object in self.todos {
            let mut record = Record::default();
            record.read_object(object);
            let shown = record.get("todo_id").and_then(|id| by_id.get(id).copied());
            add_validator(&self.validators, &mut record, shown)?;
            records.push(record);
        }
        let stored: HashSet<_> = records.iter().filter_map(|record| record.get("todo_id")).map(str::to_owned).collect();
        records
            .extend(rendered.into_iter().filter(|record| record.get("todo_id").is_none_or(|id| !stored.contains(id))));
        Ok(records)
    }
}

/// The store has only a validator's digest. The command is in a file beside it, and in the state file.
fn add_validator(folder: &Path, record: &mut Record, shown: Option<&Record>) -> Result<()> {
    let Some(digest) = record.take("completion_validation_sha256") else { return Ok(()) };
    let files = [format!("blobs/{digest}.json"), format!("{}.json", record.get("todo_id").unwrap_or_default())];
    let found = files.iter().map(|file| read_json::<Declaration>(&folder.join(file))).collect::<Result<Vec<_>>>()?;
    if let Some(found) = found.into_iter().flatten().find(|found| found.declaration_sha256 == digest) {
        record.read_object(found.declaration);
    } else if let Some(shown) = shown.filter(|_| record.get("completion_validation_revision") == Some("0")) {
        for key in ["validation_command", "validation_command_argv"] {
            record.set(key, shown.get(key).unwrap_or_default());
        }
    }
    Ok(())
}

/// SQLite writes beside any database that it opens, so it is given a copy.
fn read_copy(path: &Path) -> Result<(String, i64, Projection)> {
    let scratch = tempfile::tempdir().cannot("copy", path)?;
    let (copy, log) = (scratch.path().join("copy.sqlite"), path.with_extension("sqlite-wal"));
    fs::copy(path, &copy).cannot("copy", path)?;
    if log.exists() {
        fs::copy(&log, copy.with_extension("sqlite-wal")).cannot("copy", &log)?;
    }
    read_peer_store(&copy).map_err(|why| {
        failure!(
            Fault,
            "LoopX 2.1.1's store {} cannot be read ({why}); restore it, or move it away to import the state file alone",
            path.display()
        )
    })
}
