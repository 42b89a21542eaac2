//! What is kept of a host's attempt.

use loopx_generated::{CONVERSATIONS_KEPT, Measure, Usage};

use crate::model::{Attempt, Conversation, Journal, Result};
use crate::rules::backoff;
use crate::rules::board::Board;

/// What an attempt changes in the goal, beside the journal.
pub struct AttemptEnd {
    pub usage: Option<Usage>,
    pub conversation: Option<(String, Option<Usage>)>,
    /// The feedback that the host has now answered.
    pub answered: Vec<String>,
}

impl AttemptEnd {
    pub fn record(&self, board: &mut Board, journal: &mut Journal) -> Result<()> {
        if let (Some(usage), Some(attempt)) = (&self.usage, journal.attempts.last_mut()) {
            attempt.charged = board.state.usage.report(attempt.charged, usage);
            attempt.usage = Some(usage.clone());
        }
        if let Some(attempt) = journal.attempts.last() {
            note_measures(board, attempt, journal.answer.is_some());
            backoff::note_attempt(board, &journal.plan.agent, journal.plan.host, attempt)?;
        }
        remember_changes(board, journal)?;
        let plan = &journal.plan;
        board.change_agent(&plan.agent, |agent| {
            agent.feedback.retain(|told| !self.answered.contains(told));
            if plan.keeps_conversation() {
                let known = &mut agent.conversations;
                known.retain(|known| !plan.resumes(known));
                known.extend(self.conversation.clone().map(|(id, reported)| Conversation {
                    host: plan.host,
                    scope: plan.conversation_scope().cloned(),
                    id,
                    reported,
                }));
                known.drain(..known.len().saturating_sub(CONVERSATIONS_KEPT as usize));
            }
        })
    }
}

/// Notes each cap under which the attempt could not be charged.
fn note_measures(board: &mut Board, attempt: &Attempt, answered: bool) {
    let (caps, usage, charged) = (board.goal.settings(), attempt.usage.as_ref(), attempt.charged);
    let has_tokens = usage.is_some_and(|usage| usage.input_tokens.or(usage.output_tokens).is_some());
    let has_cost = usage.is_some_and(|usage| usage.cost_usd.is_some());
    let worked = answered || has_tokens && charged.tokens > 0 || has_cost && charged.microdollars > 0;
    let lost =
        |capped, reported, charge: i64| Measure { capped, reported, estimated: charge > 0, worked }.loses_count().value;
    board.state.usage.unmeasured.tokens |= lost(caps.max_tokens.is_some(), has_tokens, charged.tokens);
    board.state.usage.unmeasured.cost |= lost(caps.max_cost_usd.is_some(), has_cost, charged.microdollars);
}

pub fn remember_changes(board: &Board, journal: &Journal) -> Result<()> {
    let Some(changes) = &journal.changes else { return Ok(()) };
    board.change_agent(&journal.plan.agent, |agent| {
        (agent.strays, agent.before_plan) = (changes.strays.clone(), changes.before_plan.clone());
        if changes.any {
            agent.changed_for = journal.todo_id().cloned();
        }
    })
}
