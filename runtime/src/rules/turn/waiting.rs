//! A turn that waits for the owner: its gate, and its todo meanwhile.

use loopx_generated::{GateOutcome, JournalStatus};

use crate::model::{AgentId, Journal, Result, Todo, TurnGate};
use crate::rules::board::Board;
use crate::rules::finish::{self, Finish};
use crate::rules::lifecycle::Actor;
use crate::rules::{gates, todos};

/// Opens the gate of the present state. It is stored with the journal, so no crash opens a second one.
pub fn begin(board: &mut Board, journal: &mut Journal, question: &str) -> Result<()> {
    let mut todo = journal.todo_id().map(|id| todos::get(board, id)).transpose()?;
    // The gate lets go of the todo as soon as it is answered. The claim keeps other agents off until the turn goes on.
    if let Some(todo) = todo.as_mut().filter(|todo| todo.claimed_by.is_none()) {
        (todo.claimed_by, journal.claimed) = (Some(journal.plan.agent.clone()), true);
        todos::save(board, todo)?;
    }
    let work = todo.as_ref().map_or(journal.plan.task.as_str(), |todo| &todo.title);
    let question = format!("{question} (turn {}: {work})", journal.seq);
    let id = gates::ask(board, &question, &journal.plan.agent, todo.as_ref(), Some(journal.key.clone()))?;
    (journal.gate, journal.status) = (Some(TurnGate { state: journal.state.clone(), id }), JournalStatus::Waiting);
    Ok(())
}

/// The last gate at which the turn waited.
pub fn gate(board: &Board, journal: &Journal) -> Result<Option<Todo>> {
    journal.gate.as_ref().map(|gate| todos::get(board, &gate.id)).transpose()
}

/// Whether the owner has approved. None until there is an answer.
pub fn answer(gate: &Todo) -> Option<bool> {
    gate.completion.is_some().then(|| gate.satisfies_followers())
}

pub fn turns_of(board: &Board, agent: &AgentId) -> Result<Vec<Journal>> {
    let mut journals = board.stored().unsettled_journals()?;
    journals.retain(|journal| journal.is_waiting() && journal.plan.agent == *agent);
    Ok(journals)
}

/// Withdraws the question and the claim of a turn that waits no longer.
pub fn end(board: &mut Board, journal: &mut Journal) -> Result<()> {
    if let Some(mut gate) = gate(board, journal)?.filter(|gate| answer(gate).is_none()) {
        let cancel = Finish { outcome: Some(GateOutcome::Cancel), ..Finish::default() };
        finish::apply(board, &mut gate, Actor::default(), cancel, &[])?;
    }
    if std::mem::take(&mut journal.claimed)
        && let Some(mut todo) = journal.todo_id().map(|id| todos::get(board, id)).transpose()?
        && todo.claimed_by.take_if(|claimant| *claimant == journal.plan.agent).is_some()
    {
        todos::save(board, &mut todo)?;
    }
    Ok(())
}
