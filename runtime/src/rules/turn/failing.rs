//! What a failure does to a journal: its cleanup, the end of the run, and a retry.

use loopx_generated::JournalStatus;
use loopx_generated::settlement::{Failure, State};

use super::journals::Position;
use crate::model::{Journal, TurnFailure};

/// Moves on to the failure's cleanup, or ends the run if it has none.
pub fn begin(journal: &mut Journal, at: &mut Position, failure: Failure, reason: String) {
    let named = at.state.is_phase() || failure.outcome(at.facts).step_names_itself().value;
    let next_phase = State::PHASES.get(journal.completed_phases().len()).filter(|_| !named);
    let phase = next_phase.unwrap_or(&at.state).as_str().to_owned();
    journal.cleaning_up = Some(TurnFailure { phase, name: failure.name.map(str::to_owned), reason });
    journal.program_started = false;
    match failure.cleanup {
        Some(cleanup) => (at.state, at.cleans_up_after, journal.state) = (cleanup, Some(failure), cleanup.to_string()),
        None => stand(journal, at, failure),
    }
}

/// Ends the run in the state that failed.
pub fn stand(journal: &mut Journal, at: &mut Position, failure: Failure) {
    (at.state, at.cleans_up_after, journal.state) = (failure.state, None, failure.state.to_string());
    (journal.status, journal.outcome) = (JournalStatus::Failed, Some(failure.outcome(at.facts).kind));
    journal.failure = journal.cleaning_up.take();
}

/// The failure of a state that the journal recorded, if the machine still has it.
pub fn named(state: State, recorded: &TurnFailure) -> Option<Failure> {
    state.failures().iter().copied().find(|failure| failure.name == recorded.name.as_deref())
}

fn retries_used(journal: &mut Journal, failure: Failure) -> &mut i64 {
    let key = failure.name.map_or(failure.state.to_string(), |name| format!("{}.{name}", failure.state));
    journal.unasked_retries.entry(key).or_default()
}

/// Counts a retry against the failure's bound. False if there is none left.
pub fn take_unasked_retry(journal: &mut Journal, failure: Failure) -> bool {
    let allowed = failure.unasked_retries > 0 && *retries_used(journal, failure) < failure.unasked_retries;
    if allowed {
        *retries_used(journal, failure) += 1;
    }
    allowed
}

/// Only a request may repeat what nobody can account for.
pub fn forbid_unasked_retries(journal: &mut Journal, failure: Failure) {
    if failure.unasked_retries > 0 {
        *retries_used(journal, failure) = failure.unasked_retries;
    }
}

/// Opens the journal again at its position, or at the state that a retry of its failure enters.
pub fn rewind(journal: &mut Journal, position: &mut Position) {
    if let Some(failed) = journal.failure.take() {
        position.state = named(position.state, &failed).map_or(position.state, |failure| failure.retry);
        (journal.status, journal.outcome) = (JournalStatus::InProgress, None);
        journal.retries += 1;
    }
    journal.state = position.state.to_string();
    if let Some(kept) = journal.checkpoints.iter().position(|done| done.state == journal.state) {
        let undone = journal.checkpoints.split_off(kept);
        if undone.iter().any(|done| Some(&done.state) == journal.host_state.as_ref()) {
            (journal.answer, journal.changes, journal.validation) = (None, None, None);
        }
        // The owner answered about what is now done anew.
        journal.gate.take_if(|gate| undone.iter().any(|done| done.state == gate.state));
    }
}
