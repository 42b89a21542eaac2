//! The effect that starts the host, and what is kept of its attempt.

use std::collections::BTreeMap;
use std::path::Path;

use loopx_generated::support::Outcome;
use loopx_generated::*;

use super::answer;
use super::engine::Engine;
use crate::board::Board;
use crate::host::{self, Job};
use crate::state::{Conversation, HostAnswer, Journal, WorkspaceChanges};
use crate::workspace::Snapshot;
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
        let folder = self.surroundings.folder.clone();
        let watched = self.call.in_loop || !self.goal.coordination.write_scope.is_empty();
        let before = watched.then(|| Snapshot::take(&folder));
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
            now,
        });
        if let Some(attempt) = self.journal.attempts.last_mut() {
            let mishap = report.answer.as_ref().err();
            (attempt.failure, attempt.retry_at) = (mishap.map(|it| it.kind), mishap.and_then(|it| it.retry_at));
            if let Err(error) = host::log::write(self.call.project, self.call.goal, attempt.number, &report.log) {
                crate::output::note(&format!("warning: the host's output could not be kept: {error}"));
            }
        }
        self.journal.changes = before.map(|before| self.changes_since(&before, &folder)).transpose()?;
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

    fn changes_since(&mut self, before: &Snapshot, folder: &Path) -> Result<WorkspaceChanges> {
        let after = Snapshot::take(folder);
        self.commit_seen = after.commit().map(str::to_owned);
        let changed = before.changed_in(&after, folder);
        let scope = self.goal.write_scope();
        let (inside, outside): (Vec<_>, Vec<_>) =
            changed.iter().partition(|path| scope.allows(&path.to_string_lossy()));
        let commit = before.commit().map(str::to_owned);
        let mut changes = WorkspaceChanges { any: !inside.is_empty(), strays: BTreeMap::new(), commit };
        if scope.0.is_empty() {
            return Ok(changes);
        }
        let left = self.read(|board| board.tx.agent(self.call.agent))?.strays;
        let is_back = |name: &str, original: &Option<String>| after.entry(Path::new(name)) == *original;
        // Nobody looks between a loop's turns, so what one left outside the scope still counts against the next.
        if self.call.in_loop {
            changes.strays = left.clone();
            changes.strays.retain(|name, original| !is_back(name, original) && !scope.allows(name));
        }
        for path in outside {
            let name = path.to_string_lossy().into_owned();
            let original = left.get(&name).cloned().unwrap_or_else(|| before.entry(path));
            if !(left.contains_key(&name) && is_back(&name, &original) && after.commit() == before.commit()) {
                changes.strays.insert(name, original);
            }
        }
        Ok(changes)
    }
}

impl Heard {
    pub fn record(&self, board: &mut Board, journal: &mut Journal) -> Result<()> {
        if let (Some(usage), Some(attempt)) = (&self.usage, journal.attempts.last_mut()) {
            attempt.charged = board.state.usage.report(attempt.charged, usage);
            attempt.usage = Some(usage.clone());
        }
        let plan = &journal.plan;
        board.change_agent(&plan.agent, |agent| {
            agent.feedback.retain(|told| !self.answered.contains(told));
            if let Some(changes) = journal.changes.as_ref().filter(|it| plan.in_loop || !it.strays.is_empty()) {
                agent.strays = changes.strays.clone();
            }
            if journal.changes.as_ref().is_some_and(|changes| changes.any) {
                agent.changed_for = journal.todo_id().map(str::to_owned);
            }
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
