//! `history` and `logs`.

use loopx_generated::cli::{Globals, History, Logs};
use serde::Serialize;

use super::paging::Paging;
use crate::Result;
use crate::error::refuse;
use crate::output::Reply;
use crate::privacy::mask;
use crate::project::Project;
use crate::screen::*;
use crate::state::{Run, RunKind};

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
    fn on_screen(&self, screen: Screen) -> String {
        if self.runs.is_empty() {
            return self.paging.nothing("Nothing has been written back yet.");
        }
        let row = |run: &Run| {
            let text = |field: &Option<String>| field.clone().unwrap_or_default();
            let (style, what) = match run.kind {
                RunKind::Spend if run.voided => (DIM, "spend (void)".to_owned()),
                RunKind::Spend => (DIM, format!("spent {}", counted(run.slots.unwrap_or(1), "slot"))),
                RunKind::Writeback => (GOOD, run.classification.clone()),
                _ => (PLAIN, run.classification.clone()),
            };
            [
                (DIM, local(run.time(), "%F %T")),
                (PLAIN, text(&run.agent_id)),
                (style, what),
                (COMMAND, short_id(&text(&run.todo_id)).to_owned()),
                (PLAIN, text(&run.summary)),
            ]
        };
        screen.table(["Time", "Agent", "Entry", "Todo", "Summary"], self.runs.iter().map(row)) + &self.paging.footer()
    }
}

/// Enough of a todo's id to name it in a command.
fn short_id(id: &str) -> &str {
    id.strip_prefix("todo_").and_then(|digits| digits.get(..8)).unwrap_or(id)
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
        let Some(journal) = named.or(board.tx.journals_before(i64::MAX, 1)?.pop()) else {
            refuse!("no host has run for this goal yet")
        };
        let attempts = journal.attempts.len();
        let attempt = args.attempt.map_or(attempts, |attempt| attempt as usize);
        let Some(started) = attempt.checked_sub(1).and_then(|index| journal.attempts.get(index)) else {
            refuse!("this turn has had {attempts} attempts");
        };
        match crate::host::log::read(&project, &board.goal.id, started.number) {
            Some(output) => Ok(Log { turn_key: journal.key, attempt, attempts, output: mask(&output).into_owned() }),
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
