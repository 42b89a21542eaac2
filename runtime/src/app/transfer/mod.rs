//! Moving goals in and out: as an export of our own, and from a project that LoopX 2.1.1 saved.

pub mod arrival;
pub mod export;
pub mod format;
pub mod import;
pub mod peer;
pub mod reader;

use std::path::{Path, PathBuf};

use loopx_generated::{IMPORT_FILE, SHOW_PROJECT, cli};
use serde::Serialize;

use self::arrival::{Counts, Intake};
use crate::model::{Code, Excused, GoalId, Result, given, quoted};
use crate::ports::project::index::{indexed, runtime_root};
use crate::ports::{Context, Place, Project, files};

#[derive(Default, Serialize)]
pub struct Exported {
    pub goal_id: GoalId,
    pub output: Option<PathBuf>,
    #[serde(flatten)]
    pub counts: Counts,
}

pub fn export(context: &Context, args: cli::Export) -> Result<Exported> {
    let project = Project::find(context)?;
    let goal = args.of_goal.goal_id.as_deref();
    let Some(path) = args.output.filter(|path| path != Path::new("-")) else {
        let written = export::write(&project, goal, context.caller.output(), Path::new("standard output"));
        // A reader such as `head` may have had enough.
        return written.except(Code::Interrupted).map(|_| Exported::default());
    };
    let write = |draft: &_| export::write(&project, goal, draft, &path);
    let (goal_id, counts) = files::replace_own(&context.path(&path), ("an export", export::is_export), 0o600, write)?;
    Ok(Exported { goal_id, output: Some(path), counts })
}

#[derive(Serialize)]
pub struct Imported {
    written: bool,
    pub goals: Vec<Intake>,
    /// Where the files of LoopX 2.1.1 are kept as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub originals: Option<PathBuf>,
    pub next: String,
    #[serde(skip)]
    pub executed: bool,
}

pub fn import(context: &Context, args: cli::Import) -> Result<Imported> {
    let (place, execute) = (Place::find(context, None)?, args.preview.execute);
    let file = args.file.as_ref().map(|path| quoted(&path.to_string_lossy()));
    let about = given!(AboutFile { about_project: place.about().project(), path: file.unwrap_or_default() });
    let originals = args.file.is_none().then(|| peer::originals(&place.registry_path));
    let (goals, project) = match &args.file {
        Some(file) => import::import(place, file, execute).map(|(goal, project)| (vec![goal], project))?,
        None => peer::take_over(place, runtime_root(context).ok(), execute)?,
    };
    if let Some(project) = &project {
        indexed(project, !args.preview.no_global_sync);
    }
    let changes = goals.iter().any(|goal| !goal.already_imported);
    let next = if changes && !execute { IMPORT_FILE.fill(&about) } else { SHOW_PROJECT.fill(&about.about_project) };
    Ok(Imported { written: changes && execute, goals, originals, next, executed: execute })
}
