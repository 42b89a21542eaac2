//! `loopx report`: a goal's story as one HTML file that needs nothing else, and holds nothing private.

mod charts;
mod html;
mod page;
mod story;
mod timeline;

use std::io::Write;
use std::path::PathBuf;

use loopx_generated::cli::{Globals, Report};
use serde::Serialize;

use crate::Result;
use crate::error::AtPath;
use crate::output::Reply;
use crate::project::goals::check_goal_id;
use crate::project::{Project, files};
use crate::text::flat;

#[derive(Serialize)]
pub struct Written {
    goal_id: String,
    path: PathBuf,
    turns: i64,
}

pub fn report(globals: &Globals, args: Report) -> Result<Written> {
    let project = Project::open(globals)?;
    let story = project.read(args.of_goal.goal_id.as_deref(), story::Story::of)?;
    let goal_id = story.status.goal_id.clone();
    let path = match args.output {
        Some(path) => path,
        // In the workspace it would count as some turn's change.
        None => check_goal_id(&goal_id).map(|()| project.folder().join(format!("reports/{goal_id}.html")))?,
    };
    path.parent().map_or(Ok(()), std::fs::create_dir_all).cannot("write", &path)?;
    let write = |mut draft: &std::fs::File| draft.write_all(page::page(&story).as_bytes()).cannot("write", &path);
    files::replace_own(&path, ("a report", page::is_report), 0o666, write)?;
    Ok(Written { goal_id, path, turns: story.status.turns })
}

impl Reply for Written {
    fn markdown(&self) -> String {
        flat(&format!("Wrote the report on {} to {}", self.goal_id, self.path.display()))
    }
}
