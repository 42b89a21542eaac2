//! Taking over a project that LoopX 2.1.1 saved.
//!
//! Replacing the registry is the one step that commits. Before it the originals are untouched and every other command
//! refuses the project. What follows it only tidies up, and a repeat finishes that.

mod authority;
mod document;
mod entry;
mod record;
pub mod todos;

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use loopx_generated::Declared;
use serde_json::{Map, Value};

use self::authority::Authority;
use self::document::Document;
use super::arrival::Intake;
use super::import::stays_inside;
use crate::model::{AtPath, GoalEntry, GoalId, GoalState, Registry, Result, Tally, Todo, failure, refuse, unused};
use crate::ports::{GoalTx, Place, Project, Workload, files};
use crate::rules::{Stored, Storing};

/// Beside the registry.
const ORIGINALS: &str = "before-import";

struct Goal {
    entry: GoalEntry,
    state_text: String,
    todos: Vec<Todo>,
    declared: Option<Declared>,
    arrival: Intake,
}

/// Where the originals are kept.
pub fn originals(registry: &Path) -> PathBuf {
    registry.with_file_name(ORIGINALS)
}

/// `runtime_root` is where this user's LoopX 2.1.1 would keep its own files. Returns the project if it was written to.
pub fn take_over(place: Place, runtime_root: Option<PathBuf>, execute: bool) -> Result<(Vec<Intake>, Option<Project>)> {
    let path = place.registry_path.clone();
    if !place.is_connected() {
        refuse!(
            "no project of LoopX 2.1.1 is here ({} does not exist); to bring in an export, name its file",
            path.display()
        );
    }
    let lock = execute.then(|| files::lock(&path.with_file_name("locks/import"))).transpose()?;
    let text = files::read_text(&path).cannot("read the registry", &path)?;
    let Some(mut saved) = Registry::saved_by_peer(&text) else { return repeat(place, execute) };
    place.forbid_shared_takeover()?;
    let now = place.context.clock.now();
    let roots = [runtime_root, saved.get("common_runtime_root").and_then(Value::as_str).map(PathBuf::from)];
    let roots: Vec<_> = roots.into_iter().flatten().collect();
    let Some(Value::Array(entries)) = saved.shift_remove("goals") else {
        refuse!("the registry {} has no list of goals; mend it or restore it", path.display());
    };
    let mut goals: Vec<Goal> = Vec::new();
    for entry in entries {
        let goal = read_goal(&place, entry, &roots, now)?;
        let (id, file) = (&goal.entry.id, &goal.entry.state_file);
        if goals.iter().any(|other| other.entry.id == *id || other.entry.state_file == *file) {
            refuse!("the goal `{id}` shares its id or state file with another; give it its own in {}", path.display());
        }
        goals.push(goal);
    }
    if !execute {
        return Ok((goals.into_iter().map(|goal| goal.arrival).collect(), None));
    }

    let registry = registry_of(saved, &goals);
    let store = place.store_for_takeover()?;
    store.tune_for(Workload::WholeGoal)?;
    keep(&originals(&path).join("registry.json"), &text)?;
    for goal in &mut goals {
        keep(&kept_state_file(&path, &goal.entry.id), &goal.state_text)?;
        let tx = store.begin(true)?;
        goal.store(&tx.of_goal(&goal.entry.id))?;
        tx.commit()?;
    }
    drop(store);
    files::replace(&path, &registry.to_text(now)?)?;
    let project = place.open()?;
    tidy(&project, &registry)?;
    drop(lock);
    Ok((goals.into_iter().map(|goal| goal.arrival).collect(), Some(project)))
}

fn repeat(place: Place, execute: bool) -> Result<(Vec<Intake>, Option<Project>)> {
    let project = place.open()?;
    if !originals(&project.registry_path).exists() {
        refuse!("this project was not saved by LoopX 2.1.1; to bring in an export, name its file");
    }
    let registry = project.registry()?;
    if execute {
        project.forbid_writes_in_turn()?;
        tidy(&project, &registry)?;
    }
    let arrivals = taken_over(&project, &registry).map(Intake::already).collect();
    Ok((arrivals, execute.then_some(project)))
}

fn read_goal(place: &Place, saved: Value, roots: &[PathBuf], now: Timestamp) -> Result<Goal> {
    let mut notes = Vec::new();
    let (id, registry) = (saved["id"].to_string(), place.registry_path.display());
    let damaged = |why| failure!(Refused, "the goal {id} in {registry} is damaged: {why}; mend it");
    let mut entry = entry::convert(saved, &mut notes).map_err(damaged)?;
    GoalId::checked(&entry.id)?;
    // The folder may have moved since `repo` was written.
    entry.state_file = entry.state_file.strip_prefix(&entry.repo).unwrap_or(&entry.state_file).to_owned();
    entry.repo = place.holder().unwrap_or(&entry.repo).to_owned();
    let path = entry.repo.join(&entry.state_file);
    if !stays_inside(&entry.repo, &entry.state_file) {
        refuse!(
            "the state file {} of the goal `{}` is outside the project; move it in, and name it in {}",
            path.display(),
            entry.id,
            place.registry_path.display()
        );
    }
    if !path.is_file() {
        refuse!(
            "the state file {} of the goal `{}` is missing; restore it, or make an empty one",
            path.display(),
            entry.id
        );
    }
    let state_text = files::read_text(&path).cannot("read", &path)?;
    let document = Document::parse(&state_text);
    if let Some(line) = document.stray {
        refuse!(
            "{}, line {line}: these facts of a todo are not where they can be read; put the comment on one line of \
             its own, under its `- [ ]` line in a section of todos",
            path.display()
        );
    }
    if let Some(objective) = document.objective.clone() {
        entry.display_name = objective;
    }
    let records = match Authority::find(roots, &entry, document.revision.as_ref())? {
        Some(authority) => authority.records(document.records)?,
        None => {
            if entry.coordination.unknown.contains_key("storage_target") {
                notes.push(
                    "The todos come from the state file alone, which LoopX 2.1.1 sometimes fails to update. If its \
                     own folder (usually ~/.loopx) is at hand, name it with --runtime-root."
                        .to_owned(),
                );
            }
            document.records
        }
    };
    let todos = todos::convert(records, &entry, &place.about().with_goal(&entry.id), now, &mut notes);
    notes.push("Its history of runs and spends stays behind, so its quota window starts empty.".to_owned());
    let mut arrival = Intake::of(&entry);
    (arrival.counts.todos, arrival.notes) = (todos.len(), notes);
    todos.iter().for_each(|todo| arrival.validator_of(todo));
    Ok(Goal { declared: todos::declared(&todos), entry, state_text, todos, arrival })
}

fn registry_of(mut saved: Map<String, Value>, goals: &[Goal]) -> Registry {
    saved.retain(|key, _| !["schema_version", "project_id", "updated_at", "shared"].contains(&key.as_str()));
    Registry { goals: goals.iter().map(|goal| goal.entry.clone()).collect(), unknown: saved, ..Registry::new() }
}

impl Goal {
    /// The standings are left to the first board, which derives them all since no spec is on record for them.
    fn store(&mut self, tx: &GoalTx) -> Result<()> {
        let stored = tx.goal_state()?;
        if stored.changes > 0 || stored.runs > 0 || stored.turns > 0 {
            self.arrival.notes = vec!["This loopx has worked on it before, and keeps its own todos.".to_owned()];
            return Ok(());
        }
        // An import that was killed may have left an older reading.
        tx.remove_todos()?;
        let mut tally = Tally::default();
        for todo in &self.todos {
            tally.todo(todo);
            tx.put_todo(None, todo)?;
        }
        tx.put_goal_state(&tally.over(GoalState { declared: self.declared, ..GoalState::default() }))
    }
}

fn kept_state_file(registry: &Path, goal: &GoalId) -> PathBuf {
    originals(registry).join("goals").join(format!("{goal}.md"))
}

/// A different copy from an earlier try moves aside.
fn keep(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|kept| kept != text.as_bytes()) {
        let aside = unused(&path.to_string_lossy(), |name| Path::new(name).exists());
        fs::rename(path, aside).cannot("move", path)?;
    }
    if let Some(folder) = path.parent() {
        // The originals may have been private.
        std::os::unix::fs::DirBuilderExt::mode(&mut fs::DirBuilder::new(), 0o700)
            .recursive(true)
            .create(folder)
            .cannot("create", folder)?;
    }
    files::replace(path, text)
}

fn taken_over<'r>(project: &'r Project, registry: &'r Registry) -> impl Iterator<Item = &'r GoalEntry> {
    registry.goals.iter().filter(|goal| kept_state_file(&project.registry_path, &goal.id).exists())
}

/// Stores the standings, and puts our list of todos in place of the old ones in each state file that is as it was.
fn tidy(project: &Project, registry: &Registry) -> Result<()> {
    for goal in taken_over(project, registry).filter(|goal| project.owns_state_file(registry, goal)) {
        let (path, kept) = (project.state_file(goal), kept_state_file(&project.registry_path, &goal.id));
        let original = files::read_text(&kept).cannot("read", &kept)?;
        if fs::read(&path).is_ok_and(|now| now == original.as_bytes()) {
            files::replace(&path, &Document::parse(&original).prose)?;
        }
        project.write(Some(&goal.id), |_| Ok(()))?;
        project.list_todos_in_state_file(&goal.id)?;
    }
    Ok(())
}
