//! The cooperative tick: a turn that the agent itself carries from decision to spend under one id.

use loopx_generated::{Subject, Tick, TickRecord};

use super::Decision;
use crate::model::{AgentId, InstanceId, OpenTick, Result, RowKind, digest};
use crate::rules::Board;

/// Where a turn id stands, and which turn is unsettled if one is.
pub(super) fn position(
    board: &Board,
    agent: Option<&AgentId>,
    instance: Option<&InstanceId>,
) -> Result<(Tick, Option<InstanceId>)> {
    let (Some(agent), Some(instance)) = (agent, instance) else { return Ok((Tick::Fresh, None)) };
    let row = |instance, kind| board.store.row_of_turn(agent, instance, kind);
    let (writeback, journal) = (row(instance, RowKind::Writeback)?, board.store.journal_of(agent, instance)?);
    let other = board.store.agent(agent)?.tick.map(|tick| tick.instance).filter(|open| open != instance);
    let facts = TickRecord {
        open_journal: journal.as_ref().is_some_and(|journal| !journal.status.closed()),
        used: writeback.is_some() || journal.is_some() || row(instance, RowKind::Abandon)?.is_some(),
        owed: writeback.is_some_and(|row| row.unspent),
        other_open: other.is_some(),
        other_written: other.as_ref().map_or(Ok(None), |other| row(other, RowKind::Writeback))?.is_some(),
    };
    let tick = facts.position().map_err(|refusal| refusal.fill(&board.about().with_agent(agent).tick(instance)))?.value;
    Ok((tick, if facts.owed { Some(instance.to_owned()) } else { other }))
}

const LENT_WORKSPACE: &str = "-in-";

/// The workspace's fingerprint that a lent id ends in.
pub fn lent_workspace(instance: &str) -> Option<String> {
    instance.split_once(LENT_WORKSPACE).map(|(_, fingerprint)| fingerprint.to_owned())
}

impl Decision<'_> {
    /// For a caller that names no turn, so that to run its commands again does nothing. Such a call stores nothing.
    pub(super) fn lent_id(&self) -> InstanceId {
        let Board { goal, state, .. } = self.board;
        let workspace = self.asking.workspace.map(|fingerprint| format!("{LENT_WORKSPACE}{fingerprint}"));
        format!("t-{}{}", &digest(&[&goal.id, &state.runs.to_string()])[..8], workspace.unwrap_or_default()).into()
    }

    /// Remembers a tick that is offered a spend, with its todo as it is now. Says whether it did.
    pub fn begin_tick(&self) -> Result<bool> {
        let workspace = self.asking.workspace.map(str::to_owned);
        let (Some(agent), Some(instance)) = (&self.asking.seeker.id(), self.asking.instance) else { return Ok(false) };
        if !self.facts.spend_after_validation().value {
            return Ok(false);
        }
        let todo = self.subject().filter(|_| self.task().subject() == Subject::SelectedTodo);
        self.board.change_agent(agent, |state| {
            let tick =
                state.tick.get_or_insert(OpenTick { instance: instance.to_owned(), todos: Vec::new(), workspace });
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
