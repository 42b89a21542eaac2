//! The cooperative tick: a turn that the agent itself carries from decision to spend under one id.

use loopx_generated::{Subject, Tick};

use super::Decision;
use crate::Result;
use crate::board::Board;
use crate::error::refuse;
use crate::state::{OpenTick, RunKind};

/// Where a turn id stands, and which turn is unsettled if one is.
pub(super) fn position(board: &Board, agent: Option<&str>, instance: Option<&str>) -> Result<(Tick, Option<String>)> {
    let (Some(agent), Some(instance)) = (agent, instance) else { return Ok((Tick::Fresh, None)) };
    match (board.tx.run_of_turn(agent, instance, RunKind::Writeback)?, board.tx.journal_of(agent, instance)?) {
        (_, Some(journal)) if !journal.status.closed() => {
            refuse!("`{instance}` names an open governed turn; continue it with `turn run-once`, or use a new id")
        }
        (Some(run), _) if run.unspent => return Ok((Tick::Unspent, Some(instance.to_owned()))),
        (None, None) if board.tx.run_of_turn(agent, instance, RunKind::Abandon)?.is_none() => {}
        _ => return Ok((Tick::Accounted, None)),
    }
    let Some(previous) = board.tx.agent(agent)?.tick.filter(|tick| tick.instance != instance) else {
        return Ok((Tick::Fresh, None));
    };
    let written = board.tx.run_of_turn(agent, &previous.instance, RunKind::Writeback)?.is_some();
    Ok((if written { Tick::Unspent } else { Tick::Unwritten }, Some(previous.instance)))
}

impl Decision<'_> {
    /// Remembers a tick that is offered a spend, with its todo as it is now. Says whether it did.
    pub fn begin_tick(&self) -> Result<bool> {
        let (Some(agent), Some(instance)) = (self.asking.seeker.agent, self.asking.instance) else { return Ok(false) };
        if !self.facts.spend_after_validation().value {
            return Ok(false);
        }
        let todo = self.subject().filter(|_| self.task().subject() == Subject::SelectedTodo);
        self.board.change_agent(agent, |state| {
            let tick = state.tick.get_or_insert_with(|| OpenTick { instance: instance.to_owned(), todos: Vec::new() });
            match todo {
                Some(todo) => {
                    tick.todos.retain(|seen| seen.id != todo.id);
                    tick.todos.push(todo.reference());
                }
                None => tick.todos.clear(),
            }
            true
        })
    }
}
