//! Beginning, finding and storing a turn's journal.

use loopx_generated::settlement::{Failure, Start, State};
use loopx_generated::{JournalStatus, Turn, TurnReadings};

use crate::model::{Hold, Journal, Result, TurnKey, TurnPlan, refuse, to_value};
use crate::rules::board::Board;
use crate::rules::readings::GoalReader;
use crate::rules::{ending, window};

/// A place in the machine, with the facts that led there.
#[derive(Clone, Copy)]
pub struct Position {
    pub state: State,
    pub facts: Turn,
    /// Set if the state is a cleanup.
    pub cleans_up_after: Option<Failure>,
}

/// The facts with which a turn begins.
pub fn start(board: &Board, plan: &TurnPlan) -> Result<Turn> {
    let todo = plan.todo.as_ref().map(|todo| board.store.todo(&todo.id)).transpose()?.flatten();
    let turn_readings = TurnReadings::read(&GoalReader::new(board), &todo.unwrap_or_default(), board.goal.settings())?;
    Ok(Start { task: plan.task, turn_readings, has_audit: ending::facts(board).has_audit }.into_facts())
}

pub fn begin(board: &mut Board, key: TurnKey, plan: &TurnPlan) -> Result<(Journal, Position)> {
    board.change_agent(&plan.agent, |agent| agent.turns += 1)?;
    board.state.turns += 1;
    let facts = start(board, plan)?;
    let journal = Journal {
        key,
        seq: board.state.turns,
        spec: String::new(),
        plan: plan.clone(),
        status: JournalStatus::InProgress,
        started_at: board.now,
        updated_at: board.now,
        checkpoints: Vec::new(),
        state: State::START.as_str().to_owned(),
        facts: to_value(&facts),
        program_started: false,
        host_state: None,
        outcome: None,
        failure: None,
        retries: 0,
        unasked_retries: Default::default(),
        cleaning_up: None,
        gate: None,
        claimed: false,
        attempts: Vec::new(),
        answer: None,
        changes: None,
        validator: None,
        validation: None,
        completion: None,
        schedule: None,
        written: false,
        spent: false,
        changed_todos: false,
    };
    Ok((journal, Position { state: State::START, facts, cleans_up_after: None }))
}

/// A resumed turn takes back only what nobody else took while it held nothing.
pub fn hold(board: &mut Board, journal: &Journal) -> Result<()> {
    let agent = Some(&journal.plan.agent);
    let hold = Hold {
        turn_key: journal.key.clone(),
        todo_id: journal.todo_id().filter(|id| !board.running.another_has(id, agent)).cloned(),
        slot: !journal.spent && (journal.is_waiting() || window::quota(board, agent)?.has_slot()),
    };
    board.state.holds.retain(|holder, _| board.running.has_agent(holder));
    board.state.holds.insert(journal.plan.agent.clone(), hold);
    Ok(())
}

pub fn find(board: &Board, key: &str) -> Result<Journal> {
    match board.store.journal(&key.into())? {
        Some(journal) => Ok(journal),
        None => refuse!("no turn of this goal has the key `{key}`; a turn's reply gives it as resume_turn_key"),
    }
}

pub fn store(board: &Board, journal: &Journal) -> Result<()> {
    board.store.put_journal(journal)
}

/// The receipt by which the effect of the journal's present state is read back.
pub fn note_effect(board: &Board, journal: &Journal) -> Result<()> {
    board.store.put_effect(journal, &journal.state)
}

pub fn has_effect(board: &Board, journal: &Journal) -> Result<bool> {
    board.store.has_effect(journal, &journal.state)
}
