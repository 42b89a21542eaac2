//! `history` and `logs`.

use loopx_generated::cli::{Globals, History, Logs};
use serde::Serialize;

use super::todo_list::Paging;
use crate::Result;
use crate::error::refuse;
use crate::output::{Reply, table};
use crate::project::Project;
use crate::state::Run;
use crate::text::clip;

#[derive(Serialize)]
pub struct Runs {
    goal_id: String,
    runs: Vec<Run>,
    #[serde(flatten)]
    paging: Paging,
}

pub fn history(globals: &Globals, args: History) -> Result<Runs> {
    Project::open(globals)?.read(args.of_goal.goal_id.as_deref(), |board| {
        let runs = board.tx.runs(args.page.offset, args.page.limit)?;
        Ok(Runs { goal_id: board.goal.id.clone(), paging: Paging::of(&args.page, runs.len(), board.state.runs), runs })
    })
}

impl Reply for Runs {
    fn markdown(&self) -> String {
        if self.runs.is_empty() {
            return "Nothing has been written back yet.".to_owned();
        }
        let row = |run: &Run| {
            let text = |field: &Option<String>| clip(field.as_deref().unwrap_or_default(), 80).into_owned();
            [
                run.generated_at.to_string(),
                text(&run.agent_id),
                run.classification.clone(),
                text(&run.todo_id),
                text(&run.summary),
            ]
        };
        table(["Time", "Agent", "Entry", "Todo", "Summary"], self.runs.iter().map(row)) + &self.paging.footer()
    }
}

#[derive(Serialize)]
pub struct Log {
    turn_key: String,
    attempt: usize,
    attempts: usize,
    output: String,
}

pub fn logs(globals: &Globals, args: Logs) -> Result<Log> {
    let project = Project::open(globals)?;
    project.read(args.of_goal.goal_id.as_deref(), |board| {
        let named = args.turn_key.as_deref().map(|key| board.journal(key)).transpose()?;
        let Some(journal) = named.or(board.tx.journals(0, 1)?.pop()) else {
            refuse!("no host has run for this goal yet")
        };
        let attempts = journal.attempts.len();
        let attempt = args.attempt.map_or(attempts, |attempt| attempt as usize);
        let Some(started) = attempt.checked_sub(1).and_then(|index| journal.attempts.get(index)) else {
            refuse!("this turn has had {attempts} attempts");
        };
        match crate::host::log::read(&project, &board.goal.id, started.number) {
            Some(output) => Ok(Log { turn_key: journal.key, attempt, attempts, output }),
            None => refuse!(
                "this attempt has no log here: it is still running, died with its loopx, ran elsewhere or is too old"
            ),
        }
    })
}

impl Reply for Log {
    fn markdown(&self) -> String {
        format!("Attempt {} of {} in the turn {}\n\n{}", self.attempt, self.attempts, self.turn_key, self.output)
    }
}
