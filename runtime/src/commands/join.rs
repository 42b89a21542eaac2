//! `join`.

use loopx_generated::cli::{Globals, Join};
use serde::Serialize;

use crate::Result;
use crate::output::Reply;
use crate::project::Place;
use crate::project::index::{Synced, indexed};

#[derive(Serialize)]
pub struct Joined {
    project_id: String,
    goal_ids: Vec<String>,
    global_sync: Synced,
    next: String,
}

pub fn join(globals: &Globals, args: Join) -> Result<Joined> {
    let project_id = args.project_id.trim().to_ascii_lowercase();
    let project = Place::to_connect(globals, args.project.as_deref())?.join(&project_id)?;
    Ok(Joined {
        project_id,
        goal_ids: project.registry()?.goals.iter().map(|goal| goal.id.clone()).collect(),
        global_sync: indexed(globals, &project, true),
        next: project.phrases().fill("{loopx} status"),
    })
}

impl Reply for Joined {
    fn markdown(&self) -> String {
        format!(
            "Joined the project {}. Its goals: {}\nNext: `{}`",
            self.project_id,
            self.goal_ids.join(", "),
            self.next
        )
    }
}
