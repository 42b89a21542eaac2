//! Bringing an export in. The file is read twice: first to judge all of it, and then to store it.
//!
//! The registry entry is written last, and the goal does not exist without it. A repeat adds whichever of the rows,
//! the state file and the entry is missing, and refuses if the rows or the entry are there and differ.

use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;

use super::arrival::Intake;
use super::format::{Fingerprint, GoalLine, Line, each_row};
use super::reader::Reader;
use crate::model::{AtPath, GoalEntry, Registry, Result, Tally, failure, refuse};
use crate::ports::project::goals::default_state_file;
use crate::ports::{Context, GoalTx, Place, Project, STATE_FOLDER, Workload, files};
use crate::rules::Storing;

const BATCH_ROWS: usize = 64;
const BATCHES_AHEAD: usize = 4;

/// An export that has been read to its end.
struct Judged<'a> {
    file: &'a File,
    name: &'a Path,
    head: GoalLine,
    has_rows: bool,
    arrival: Intake,
}

/// What the project lacks of the goal.
struct Missing {
    entry: bool,
    rows: bool,
    state_file: Option<PathBuf>,
}

/// Returns the project too, if it was written to.
pub fn import(place: Place, path: &Path, execute: bool) -> Result<(Intake, Option<Project>)> {
    let (file, name) = open(&place.context, path)?;
    let mut export = judge(&file, name)?;
    let root = place.holder().unwrap_or(&place.start).to_owned();
    if !execute {
        let registry = place.saved_registry()?;
        // A project that has lost its store has only its registry to compare.
        let has_store = registry.as_ref().is_some_and(|registry| registry.shared.is_some() || place.has_local_store());
        match has_store.then(|| place.open()).transpose()? {
            Some(project) => {
                let tx = project.store.begin(false)?;
                export.fit(&root, &*project.registry()?, Some(&tx.of_goal(&export.head.goal.id)))?
            }
            None => export.fit(&root, &registry.unwrap_or_default(), None)?,
        };
        return Ok((export.arrival, None));
    }
    let project = place.create()?;
    project.store.tune_for(Workload::WholeGoal)?;
    let tx = project.store.begin(true)?;
    let rows = tx.of_goal(&export.head.goal.id);
    let missing = export.fit(&root, &*project.registry()?, Some(&rows))?;
    if missing.rows {
        store(&rows, &file, name)?;
    }
    if let Some((path, text)) = missing.state_file.zip(export.head.state_file) {
        files::replace(&path, &text)?;
    }
    tx.commit()?;
    let goal = export.head.goal;
    project.change_registry(true, |registry| {
        if missing.entry && registry.goals.iter().all(|known| known.id != goal.id) {
            registry.goals.push(goal);
        }
        Ok(())
    })?;
    Ok((export.arrival, Some(project)))
}

/// A pipe can be read only once, so it is copied to a file without a name.
fn open<'p>(context: &Context, path: &'p Path) -> Result<(File, &'p Path)> {
    let spool = |mut input: Box<dyn std::io::Read>| {
        let mut copy = tempfile::tempfile()?;
        std::io::copy(&mut input, &mut copy).map(|_| copy)
    };
    if path == Path::new("-") {
        let name = Path::new("standard input");
        return Ok((spool(context.caller.input()).cannot("read", name)?, name));
    }
    let mut file = File::open(context.path(path)).cannot("read", path)?;
    if std::io::Seek::rewind(&mut file).is_err() {
        file = spool(Box::new(file)).cannot("read", path)?;
    }
    Ok((file, path))
}

fn judge<'a>(file: &'a File, name: &'a Path) -> Result<Judged<'a>> {
    let (mut reader, head) = Reader::start(file, name)?;
    let (mut arrival, mut has_rows) = (Intake::of(&head.goal), false);
    while let Some(row) = reader.row()? {
        arrival.row(&row);
        has_rows = true;
    }
    Ok(Judged { file, name, head, has_rows, arrival })
}

/// Reading a row takes about as long as storing it, so another thread reads ahead.
fn store(tx: &GoalTx, file: &File, name: &Path) -> Result<()> {
    let (mut reader, head) = Reader::start(file, name)?;
    let (ahead, batches) = mpsc::sync_channel(BATCHES_AHEAD);
    let tally = std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut rows = std::iter::from_fn(|| reader.row().transpose()).fuse();
            while let batch = Vec::from_iter(rows.by_ref().take(BATCH_ROWS))
                && !batch.is_empty()
                && ahead.send(batch).is_ok()
            {}
        });
        store_rows(tx, batches.into_iter().flatten())
    })?;
    tx.put_goal_state(&tally.over(head.counters))
}

fn store_rows(tx: &GoalTx, rows: impl Iterator<Item = Result<Line>>) -> Result<Tally> {
    let mut tally = Tally::default();
    for row in rows {
        match row? {
            Line::Agent { id, state } => tx.put_agent(&id, &state)?,
            Line::Todo(todo) => {
                tally.todo(&todo);
                tx.put_todo(None, &todo)?;
            }
            Line::Run(run) => tx.append_row(&run, tally.row(&run))?,
            Line::Turn { journal, effects } => {
                tally.turn(&journal);
                tx.put_journal(&journal)?;
                effects.iter().try_for_each(|state| tx.put_effect(&journal, state))?;
            }
            Line::Receipt { name, doc } => tx.put_receipt(&name, &doc)?,
            Line::End(_) => {}
        }
    }
    Ok(tally)
}

impl Judged<'_> {
    fn fingerprint(&self) -> Result<Fingerprint> {
        let (mut reader, mut rows) = (Reader::start(self.file, self.name)?.0, Fingerprint::default());
        while let Some(row) = reader.row()? {
            rows.add(&row);
        }
        Ok(rows)
    }

    /// Gives the goal its paths in this project, or refuses if another has its id.
    fn fit(&mut self, root: &Path, registry: &Registry, tx: Option<&GoalTx>) -> Result<Missing> {
        let mut stored = Fingerprint::default();
        if let Some(tx) = tx {
            each_row(tx, |row| {
                stored.add(&row);
                Ok(())
            })?;
        }
        let no_rows = stored == Fingerprint::default();
        let same_rows = if no_rows { !self.has_rows } else { stored == self.fingerprint()? };
        let (goal, text) = (&mut self.head.goal, self.head.state_file.as_deref());
        let known = registry.goals.iter().find(|known| known.id == goal.id);
        let asked = goal.state_file.clone();
        (goal.repo, goal.state_file) = match known {
            Some(known) => (known.repo.clone(), known.state_file.clone()),
            None => (root.to_owned(), PathBuf::new()),
        };
        if known.is_some_and(|known| known != goal) || !no_rows && !same_rows {
            refuse!(
                "this project already has a goal `{}` that differs from the export, and an import never overwrites \
                 one; import it in an empty folder",
                goal.id
            );
        }
        if known.is_none() {
            goal.state_file = free_state_file(root, registry, goal, &asked, text)?;
            if goal.state_file != asked {
                let (from, to) = (asked.display(), goal.state_file.display());
                self.arrival
                    .notes
                    .push(format!("The state file is {to}, because {from} is taken or is no safe place."));
            }
        }
        let path = root.join(&goal.state_file);
        let writable = text.is_some() && stays_inside(root, &goal.state_file) && path.symlink_metadata().is_err();
        let missing = Missing { entry: known.is_none(), rows: no_rows, state_file: writable.then_some(path) };
        self.arrival.state_file.clone_from(&goal.state_file);
        self.arrival.already_imported = !missing.entry && same_rows && !writable;
        Ok(missing)
    }
}

/// An export may be anyone's, so it can place only a Markdown file, in plain sight, where there is no other.
fn free_state_file(
    root: &Path,
    registry: &Registry,
    goal: &GoalEntry,
    asked: &Path,
    text: Option<&str>,
) -> Result<PathBuf> {
    let shown = asked.strip_prefix(Path::new(STATE_FOLDER).join("goals").join(&*goal.id)).unwrap_or(asked);
    let plain = shown.iter().all(|part| !part.to_string_lossy().starts_with('.'))
        && asked.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    let free = |path: &Path| {
        let real = root.join(path);
        stays_inside(root, path)
            && registry.goals.iter().all(|other| root.join(&other.state_file) != real)
            && (real.symlink_metadata().is_err() || text.is_some() && fs::read_to_string(&real).ok().as_deref() == text)
    };
    let usual = default_state_file(&goal.id);
    let found = [plain.then_some(asked), Some(&usual)].into_iter().flatten().find(|path| free(path));
    found.map(Path::to_owned).ok_or_else(|| {
        failure!(Refused, "{} is in the way of the goal's state file; move it", root.join(&usual).display())
    })
}

/// Whether a relative path stays under `root`, even through the links that exist on its way.
pub(super) fn stays_inside(root: &Path, path: &Path) -> bool {
    let real = root.join(path);
    let existing = real.ancestors().find(|part| part.symlink_metadata().is_ok());
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        && existing.is_some_and(|part| part.canonicalize().is_ok_and(|part| part.starts_with(root)))
}
