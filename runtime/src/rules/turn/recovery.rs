//! Where a journaled turn stands in today's machine, and what asking for it again would do.

use loopx_generated::settlement::State;
use loopx_generated::{
    Errand, HostFailure, Leftover, Quota, RecoveryAction, Reopened, Reopening, Settling, Stopped, Turn,
};

use super::journals::{self, Position};
use super::{failing, waiting};
use crate::model::{AgentId, Journal, Result, given, to_value};
use crate::rules::board::Board;

pub struct Recovery {
    pub verdict: Reopened,
    /// The journal as the turn would go on from it.
    pub journal: Journal,
    pub position: Option<Position>,
    /// A crash left an outside effect uncertain, and this is the first call to say so.
    pub found_uncertain: bool,
}

impl Recovery {
    pub fn assess(board: &Board, mut journal: Journal, agent: &AgentId, retry_requested: bool) -> Result<Recovery> {
        let running = board.running.has_turn(&journal.key);
        let mut position = fit(board, &journal)?;
        let mut found_uncertain = false;
        if let Some(position) = &mut position
            && let Some(&failure) = position.state.failures().first()
            && journal.program_started
            && !(running || journal.failure.is_some() || journal.status.closed())
        {
            let reason = format!("loopx died during {}, so what it did is unknown", position.state);
            failing::forbid_unasked_retries(&mut journal, failure);
            failing::begin(&mut journal, position, failure, reason);
            found_uncertain = true;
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
            failing::rewind(&mut journal, position);
        }
        Ok(Recovery { verdict, journal, position, found_uncertain })
    }

    /// Whether going on would start the host.
    pub fn needs_host(&self) -> bool {
        self.verdict.action() == RecoveryAction::Continue && self.journal.needs_host()
    }

    pub fn reason(&self, board: &Board) -> String {
        self.verdict.reason().fill(&board.about().with_agent(&self.journal.plan.agent).turn(&self.journal.key))
    }
}

/// Whether an unsettled turn is neither running nor waiting for the owner.
pub fn is_broken_off(board: &Board, journal: &Journal) -> bool {
    !board.running.has_turn(&journal.key) && !journal.is_waiting()
}

/// How the owner settles a turn that no process is working on, and the command for it.
pub fn settling(board: &Board, journal: &Journal, validator_max_bytes: usize) -> Result<(Settling, String)> {
    let agent = &journal.plan.agent;
    let recovery = Recovery::assess(board, journal.clone(), agent, true)?;
    // A turn that is not yet written back needs its validator named again.
    let validator = journal.validator.as_ref().filter(|_| !journal.written).map(|argv| to_value(argv).to_string());
    let facts = Stopped {
        reopened: recovery.verdict,
        has_result: !recovery.journal.needs_host(),
        can_name_validator: validator
            .iter()
            .all(|json| json.len() <= validator_max_bytes && !board.site.is_private(json)),
    };
    let about_turn = board.about().with_agent(agent).turn(&journal.key);
    let about = given!(AboutSettling { about_turn, resume: [&journal.key], validator });
    let settling = facts.settling().value;
    Ok((settling, settling.command().fill(&about)))
}

pub fn is_resumed_unasked(board: &Board, journal: &Journal, quota: Quota, in_loop: bool) -> Result<bool> {
    let (failed, has_result) = (journal.failure.is_some(), journal.answer.is_some() || journal.program_started);
    let (written, spent, retried) = (journal.written, journal.spent, journal.retries > 0);
    let errand = match waiting::gate(board, journal)?.map(|gate| waiting::answer(&gate)) {
        _ if journal.cleaning_up.is_some() => Errand::Cleanup,
        Some(Some(_)) => Errand::Answer,
        Some(None) => Errand::Question,
        None => Errand::Nothing,
    };
    Ok(Leftover { quota, in_loop, has_result, written, failed, spent, retried, errand }.resumes().value)
}

/// None if the journal is no longer a path in the machine.
fn fit(board: &Board, journal: &Journal) -> Result<Option<Position>> {
    // A fact that the machine has gained since is taken as it is now.
    let mut facts = to_value(&journals::start(board, &journal.plan)?);
    journal.facts.as_object().into_iter().flatten().for_each(|(name, value)| facts[name] = value.clone());
    let position = serde_json::from_value(facts).ok().and_then(|facts| replay(journal, facts));
    // A new state may stand before the one that the turn had reached, unless that one has already acted.
    let has_acted = journal.program_started || journal.is_waiting() || journals::has_effect(board, journal)?;
    Ok(position.filter(|position| position.state.as_str() == journal.state || !has_acted))
}

fn replay(journal: &Journal, facts: Turn) -> Option<Position> {
    facts.check().ok()?;
    let mut state = State::START;
    for checkpoint in &journal.checkpoints {
        let gave_all = state.gives().iter().all(|fact| journal.facts.get(fact).is_some());
        state = state.next(&facts).filter(|_| checkpoint.state == state.as_str() && gave_all)?;
    }
    let Some(recorded) = &journal.cleaning_up else { return Some(Position { state, facts, cleans_up_after: None }) };
    let failure = failing::named(state, recorded)?;
    Some(Position { state: failure.cleanup?, facts, cleans_up_after: Some(failure) })
}
