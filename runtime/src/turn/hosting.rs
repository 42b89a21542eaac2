//! The effect that starts the host, and what is kept of its attempt.

use loopx_generated::support::Outcome;
use loopx_generated::*;

use super::answer;
use super::engine::Engine;
use super::watching::remember_changes;
use crate::board::Board;
use crate::host::{self, Job};
use crate::state::{Attempt, Conversation, HostAnswer, Journal};
use crate::{Error, Result};

/// What an attempt changes in the goal, beside the journal.
pub struct Heard {
    usage: Option<Usage>,
    conversation: Option<(String, Option<Usage>)>,
    /// The feedback that the host has now answered.
    answered: Vec<String>,
}

impl Engine<'_> {
    pub fn start_host(&mut self) -> Result<Outcome> {
        let admitted = self.admitted.take().ok_or_else(|| Error::Fault("the host has no admission to start".into()))?;
        let watch = self.call.watch(&self.goal);
        match &admitted.before {
            Some(before) => watch.open(before)?,
            None => drop(watch.close()?),
        }
        self.before_program()?;
        let now = self.call.project.store.now()?;
        self.effects.host_invoked = true;
        let report = host::invoke(&Job {
            request: &admitted.request,
            settings: &self.settings,
            surroundings: &self.surroundings,
            timeout: self.settings.timeout_seconds.or(self.call.in_loop.then(|| self.settings.timeout_seconds())),
            launch: &admitted.launch,
            checks: &admitted.checks,
            conversation: admitted.conversation.as_ref(),
            state_folder: self.call.project.folder(),
            registry: &self.call.project.registry_path,
            now,
        });
        if let Some(attempt) = self.journal.attempts.last_mut() {
            let mishap = report.answer.as_ref().err();
            (attempt.failure, attempt.retry_at) = (mishap.map(|it| it.kind), mishap.and_then(|it| it.retry_at));
            if let Err(error) = host::log::write(self.call.project, self.call.goal, attempt.number, &report.log) {
                crate::output::note(&format!("warning: the host's output could not be kept: {error}"));
            }
        }
        self.call.project.shelter();
        // If this look fails, the watch stays open, and whoever looks next says why.
        self.journal.changes = admitted.before.and_then(|before| self.changes_since(&before).ok());
        for told in report.left_out {
            crate::output::note(&format!("warning: {told}"));
            self.feedback.push(told);
        }
        let answered = if report.answer.is_ok() { admitted.request.feedback } else { Vec::new() };
        self.heard = Some(Heard { usage: report.usage, conversation: report.conversation, answered });
        Ok(match report.answer {
            Ok(object) => {
                self.journal.answer = Some(
                    answer::screen(object, &self.journal.key).map_or_else(HostAnswer::Rejected, HostAnswer::Accepted),
                );
                self.journal.host_state = Some(self.journal.state.clone());
                Outcome::Done(())
            }
            Err(mishap) => self.failed((), mishap.reason),
        })
    }
}

impl Heard {
    pub fn record(&self, board: &mut Board, journal: &mut Journal) -> Result<()> {
        if let (Some(usage), Some(attempt)) = (&self.usage, journal.attempts.last_mut()) {
            attempt.charged = board.state.usage.report(attempt.charged, usage);
            attempt.usage = Some(usage.clone());
        }
        if let Some(attempt) = journal.attempts.last() {
            note_measures(board, attempt, journal.answer.is_some());
            board.note_limit(&journal.plan.agent, journal.plan.host, attempt)?;
        }
        remember_changes(board, journal)?;
        let plan = &journal.plan;
        board.change_agent(&plan.agent, |agent| {
            agent.feedback.retain(|told| !self.answered.contains(told));
            if let Some(scope) = plan.conversation_scope() {
                let known = &mut agent.conversations;
                known.retain(|known| known.host != plan.host || known.scope != scope);
                known.extend(self.conversation.clone().map(|(id, reported)| Conversation {
                    host: plan.host,
                    scope: scope.to_owned(),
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
