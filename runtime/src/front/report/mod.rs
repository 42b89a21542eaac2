//! `loopx report`: a goal's story as one HTML file that needs nothing else, and holds nothing private.

mod charts;
mod html;
mod page;
mod timeline;

use std::io::Write;
use std::path::PathBuf;

use loopx_generated::cli;
use serde::Serialize;

use self::html::Sheet;
use super::output::Reply;
use crate::app::story::Story;
use crate::model::{AtPath, GoalId, Result, flat};
use crate::ports::{Context, Project, files};

#[derive(Serialize)]
pub struct Written {
    goal_id: GoalId,
    path: PathBuf,
    turns: i64,
}

pub fn report(context: &Context, args: cli::Report) -> Result<Written> {
    let project = Project::find(context)?;
    let story = project.read(args.of_goal.goal_id.as_deref(), |board| Story::of(&project, board))?;
    let goal_id = story.status.goal_id.clone();
    let path = match args.output {
        Some(path) => path,
        // In the workspace it would count as some turn's change.
        None => GoalId::checked(&goal_id).map(|_| project.folder().join(format!("reports/{goal_id}.html")))?,
    };
    context.path(&path).parent().map_or(Ok(()), std::fs::create_dir_all).cannot("write", &path)?;
    let write = |mut draft: &std::fs::File| {
        draft.write_all(page::page(&Sheet { story: &story, mask: context }).0.as_bytes()).cannot("write", &path)
    };
    files::replace_own(&context.path(&path), ("a report", page::is_report), 0o666, write)?;
    Ok(Written { goal_id, path, turns: story.status.turns })
}

impl Reply for Written {
    fn markdown(&self) -> String {
        flat(&format!("Wrote the report on {} to {}", self.goal_id, self.path.display()))
    }
}
