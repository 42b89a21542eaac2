//! `history` and `logs`, and the paging of long lists.

use loopx_generated::cli;
use serde::Serialize;

use crate::model::{GoalId, LedgerRow, Mask, Result, TurnKey, refuse};
use crate::ports::{Context, Project, host};
use crate::rules::turn::journals;

#[derive(Serialize)]
pub struct Runs {
    goal_id: GoalId,
    pub runs: Vec<LedgerRow>,
    #[serde(flatten)]
    pub paging: Paging,
}

pub fn history(context: &Context, args: cli::History) -> Result<Runs> {
    Project::find(context)?.read(args.of_goal.goal_id.as_deref(), |board| {
        let runs = board.stored().ledger(args.page.offset, args.page.limit)?;
        Ok(Runs { goal_id: board.goal.id.clone(), paging: Paging::of(&args.page, runs.len(), board.state.runs), runs })
    })
}

#[derive(Serialize)]
pub struct Log {
    pub turn_key: TurnKey,
    pub attempt: usize,
    pub attempts: usize,
    pub output: String,
}

pub fn logs(context: &Context, args: cli::Logs) -> Result<Log> {
    let project = Project::find(context)?;
    project.read(args.of_goal.goal_id.as_deref(), |board| {
        let named = args.turn_key.as_deref().map(|key| journals::find(board, key)).transpose()?;
        let Some(journal) = named.or(board.stored().journals_before(i64::MAX, 1)?.pop()) else {
            refuse!("no host has run for this goal yet")
        };
        let attempts = journal.attempts.len();
        let attempt = args.attempt.map_or(attempts, |attempt| attempt as usize);
        let Some(started) = attempt.checked_sub(1).and_then(|index| journal.attempts.get(index)) else {
            refuse!("this turn has had {attempts} attempts");
        };
        match host::log::read(project.folder(), &board.goal.id, started.number)? {
            Some(output) => {
                Ok(Log { turn_key: journal.key, attempt, attempts, output: context.mask(&output).into_owned() })
            }
            None => refuse!(
                "this attempt has no log here: it is still running, died with its loopx, ran elsewhere or is too old"
            ),
        }
    })
}

/// How a page of a list stands to the whole.
#[derive(Serialize)]
pub struct Paging {
    pub total: i64,
    /// Rows that are not on this page.
    omitted: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<i64>,
}

impl Paging {
    pub fn of(page: &cli::Page, shown: usize, total: i64) -> Paging {
        let end = page.offset.saturating_add(shown as i64);
        Paging { total, omitted: total - shown as i64, next_offset: (end < total).then_some(end) }
    }
}
