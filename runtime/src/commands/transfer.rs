//! `export` and `import`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use loopx_generated::cli::{Export, Globals, Import};
use serde::Serialize;

use crate::output::Reply;
use crate::phrases::Phrases;
use crate::project::index::indexed;
use crate::project::{Place, Project, files, runtime_root};
use crate::text::{flat, one_line};
use crate::transfer::{self, Arrival, Counts};
use crate::{Error, Result};

#[derive(Default, Serialize)]
pub struct Exported {
    goal_id: String,
    output: Option<PathBuf>,
    #[serde(flatten)]
    counts: Counts,
}

pub fn export(globals: &Globals, args: Export) -> Result<Exported> {
    let project = Project::open(globals)?;
    let goal = args.of_goal.goal_id.as_deref();
    let Some(path) = args.output.filter(|path| path != Path::new("-")) else {
        return match transfer::export::write(&project, goal, std::io::stdout().lock(), Path::new("standard output")) {
            // A reader such as `head` has had enough.
            Ok(_) | Err(Error::Interrupted) => Ok(Exported::default()),
            Err(error) => Err(error),
        };
    };
    let write = |draft: &_| transfer::export::write(&project, goal, draft, &path);
    let (goal_id, counts) = files::replace_own(&path, ("an export", transfer::export::is_export), 0o600, write)?;
    Ok(Exported { goal_id, output: Some(path), counts })
}

impl Reply for Exported {
    fn is_printed(&self) -> bool {
        self.output.is_none()
    }

    fn markdown(&self) -> String {
        let path = self.output.as_deref().unwrap_or(Path::new("-")).display();
        format!("Exported {} to {path}: {}.", self.goal_id, self.counts)
    }
}

#[derive(Serialize)]
pub struct Imported {
    written: bool,
    goals: Vec<Arrival>,
    /// Where the files of LoopX 2.1.1 are kept as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    originals: Option<PathBuf>,
    next: String,
    #[serde(skip)]
    executed: bool,
}

pub fn import(globals: &Globals, args: Import) -> Result<Imported> {
    let (place, execute) = (Place::find(globals, None)?, args.preview.execute);
    let phrases =
        Phrases::new(&place.global_args).with("file", args.file.as_deref().map(quoted_path).unwrap_or_default());
    let originals = args.file.is_none().then(|| transfer::peer::originals(&place.registry_path));
    let (goals, project) = match &args.file {
        Some(file) => transfer::import::import(place, file, execute).map(|(goal, project)| (vec![goal], project))?,
        None => transfer::peer::take_over(place, runtime_root(globals).ok(), execute)?,
    };
    if let Some(project) = &project {
        indexed(globals, project, !args.preview.no_global_sync);
    }
    let changes = goals.iter().any(|goal| !goal.already_imported);
    let next = phrases.fill(if changes && !execute { "{loopx} import {file} --execute" } else { "{loopx} status" });
    Ok(Imported { written: changes && execute, goals, originals, next, executed: execute })
}

fn quoted_path(path: &Path) -> String {
    crate::text::quoted(&path.to_string_lossy())
}

impl Reply for Imported {
    fn markdown(&self) -> String {
        let mut text = String::new();
        for goal in &self.goals {
            let (id, objective) = (&goal.goal_id, one_line(&goal.objective));
            if goal.already_imported {
                let _ = writeln!(text, "Already imported: {id} ({objective})\n");
                continue;
            }
            let verb = if self.executed { "Imported" } else { "Would import" };
            let _ = writeln!(text, "{verb} {id} ({objective}): {}.", goal.counts);
            let _ = writeln!(text, "State file: {}", one_line(&goal.state_file.to_string_lossy()));
            if goal.commands.is_empty() {
                text.push_str("No stored command comes with it.\n");
            } else {
                text.push_str("These commands come with it, and run here when the goal does:\n");
            }
            for stored in &goal.commands {
                let _ = writeln!(text, "- {}: {}", one_line(&stored.of), stored.command.replace('\n', "\n    "));
            }
            if goal.commands_omitted > 0 {
                let _ = writeln!(text, "- and {} other validators", goal.commands_omitted);
            }
            if !goal.notes.is_empty() {
                text.push_str("Not as it was:\n");
            }
            for note in &goal.notes {
                let _ = writeln!(text, "- {}", flat(note));
            }
            text.push('\n');
        }
        if let Some(folder) = &self.originals {
            let _ = writeln!(text, "Copies of the originals are kept in {}", folder.display());
        }
        format!("{text}Next: `{}`", self.next)
    }
}
