//! Where a journaled turn stands in today's machine, and what asking for it again would do.

use loopx_generated::settlement::{Failure, State};
use loopx_generated::support::Recover;
use loopx_generated::{
    HostFailure, JournalStatus, Leftover, Quota, RecoveryAction, Reopened, Reopening, Settling, Stopped, Turn,
};

use crate::model::{AgentId, Journal, Result, TurnFailure, given, to_value};
use crate::rules::board::Board;

/// A place in the machine, with the facts that led there.
#[derive(Clone, Copy)]
pub struct Position {
    pub state: State,
    pub facts: Turn,
}

pub struct Recovery {
    pub verdict: Reopened,
    /// The journal as the turn would go on from it.
    pub journal: Journal,
    pub position: Option<Position>,
    /// The effect of the position's state is on record.
    pub read_back: bool,
    /// A crash left an outside effect uncertain, and this is the first call to say so.
    pub found_uncertain: bool,
}

impl Recovery {
    pub fn assess(board: &Board, mut journal: Journal, agent: &AgentId, retry_requested: bool) -> Result<Recovery> {
        let running = board.running.has_turn(&journal.key);
        let mut read_back = board.store.has_effect(&journal, &journal.state)?;
        let mut position = fit(&journal, read_back);
        let uncertain =
            position.filter(|_| journal.program_started && !read_back && !running && journal.failure.is_none());
        if let Some(position) = uncertain.filter(|_| !journal.status.closed()) {
            let reason = format!("loopx died during {}, so what it did is unknown", position.state);
            fail(&mut journal, position, position.state.failures().first().copied(), reason);
        }
        let failure = journal.host_failure();
        let facts = Reopening {
            status: journal.status,
            same_agent: journal.plan.agent == *agent,
            running,
            fits_machine: position.is_some(),
            retry_requested,
            host_failed: failure.is_some(),
            failure: failure.unwrap_or(HostFailure::Unknown),
            attempt: journal.attempts.len() as i64,
            max_attempts: failure.map_or(0, HostFailure::max_attempts),
        };
        facts.check()?;
        let verdict = facts.reopening().value;
        if let (RecoveryAction::Continue, Some(position)) = (verdict.action(), &mut position) {
            if rewind(&mut journal, position) {
                read_back = board.store.has_effect(&journal, &journal.state)?;
            }
            read_back &= position.state.recover() != Some(Recover::Repeat);
        }
        Ok(Recovery { verdict, journal, position, read_back, found_uncertain: uncertain.is_some() })
    }

    /// Whether going on would start the host.
    pub fn needs_host(&self) -> bool {
        self.verdict.action() == RecoveryAction::Continue && self.journal.answer.is_none()
    }

    pub fn reason(&self, board: &Board) -> String {
        self.verdict.reason().fill(&board.about().with_agent(&self.journal.plan.agent).turn(&self.journal.key))
    }
}

/// How the owner settles a turn that no process is working on, and the command for it.
pub fn settling(board: &Board, journal: &Journal, validator_max_bytes: usize) -> Result<(Settling, String)> {
    let agent = &journal.plan.agent;
    let recovery = Recovery::assess(board, journal.clone(), agent, true)?;
    // A turn that is not yet written back needs its validator named again.
    let validator = journal.validator.as_ref().filter(|_| !journal.written).map(|argv| to_value(argv).to_string());
    let facts = Stopped {
        reopened: recovery.verdict,
        has_result: recovery.journal.answer.is_some(),
        can_name_validator: validator
            .iter()
            .all(|json| json.len() <= validator_max_bytes && !board.site.is_private(json)),
    };
    let about_turn = board.about().with_agent(agent).turn(&journal.key);
    let about = given!(AboutSettling { about_turn, resume: [&journal.key], validator });
    let settling = facts.settling().value;
    Ok((settling, settling.command().fill(&about)))
}

pub fn is_resumed_unasked(journal: &Journal, quota: Quota, in_loop: bool) -> bool {
    let (failed, has_result) = (journal.failure.is_some(), journal.answer.is_some() || journal.program_started);
    let (written, spent, retried) = (journal.written, journal.spent, journal.retries > 0);
    Leftover { quota, in_loop, has_result, written, failed, spent, retried }.resumes().value
}

/// Replays the checkpoints through the machine. None if they are no longer a path in it.
fn fit(journal: &Journal, read_back: bool) -> Option<Position> {
    let facts: Turn = serde_json::from_value(journal.facts.clone()).ok()?;
    facts.check().ok()?;
    let mut state = State::START;
    for checkpoint in &journal.checkpoints {
        state = state.next(&facts).filter(|_| checkpoint.state == state.as_str())?;
    }
    // A new state may stand before the one that the turn had reached, unless that one has already acted.
    let untouched = !read_back && !journal.program_started;
    (state.as_str() == journal.state || untouched).then_some(Position { state, facts })
}

/// Ends the run at a failure. A state that names none leaves no outcome.
pub fn fail(journal: &mut Journal, at: Position, failure: Option<Failure>, reason: String) {
    let outcome = failure.map(|failure| failure.outcome(at.facts));
    let named = at.state.is_phase() || outcome.is_some_and(|facts| facts.step_names_itself().value);
    let next_phase = State::PHASES.get(journal.completed_phases().len()).filter(|_| !named);
    journal.failure = Some(TurnFailure {
        phase: next_phase.unwrap_or(&at.state).as_str().to_owned(),
        name: failure.and_then(|failure| failure.name).map(str::to_owned),
        reason,
    });
    (journal.status, journal.outcome) = (JournalStatus::Failed, outcome.map(|facts| facts.kind));
    journal.program_started = false;
}

/// Opens the journal again at the state that a retry enters. Says whether that is another state.
fn rewind(journal: &mut Journal, position: &mut Position) -> bool {
    if let Some(failed) = journal.failure.take() {
        let failure = position.state.failures().iter().find(|failure| failure.name == failed.name.as_deref());
        position.state = failure.map_or(position.state, |failure| failure.retry);
        (journal.status, journal.outcome) = (JournalStatus::InProgress, None);
        journal.retries += 1;
    }
    let kept = journal.checkpoints.iter().position(|done| done.state == position.state.as_str());
    if let Some(kept) = kept {
        let undone = journal.checkpoints.split_off(kept);
        if undone.iter().any(|done| Some(&done.state) == journal.host_state.as_ref()) {
            (journal.answer, journal.changes, journal.validation) = (None, None, None);
        }
    }
    let before = std::mem::replace(&mut journal.state, position.state.as_str().to_owned());
    before != journal.state
}
