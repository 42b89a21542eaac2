//! Looking at the workspace before and after a host, and what is kept of the difference.

use std::collections::BTreeMap;

use loopx_generated::{CUT_OFF_STRAYS, Task};

use super::Call;
use super::engine::Engine;
use crate::Result;
use crate::board::Board;
use crate::phrases::Phrases;
use crate::project::registry::GoalEntry;
use crate::state::{Journal, TurnPlan, WorkspaceChanges};
use crate::text::clip;
use crate::workspace::{Snapshot, Watch, content_digest};

const PATHS_SHOWN_BYTES: usize = 400;

/// The workspace before a host starts.
pub struct Before {
    pub snapshot: Snapshot,
    /// What has changed since a turn began that was cut off.
    unexplained: Vec<String>,
}

impl Call<'_> {
    pub(super) fn watch(&self, goal: &GoalEntry) -> Watch {
        self.project.watch(self.goal, self.agent, self.folder.as_deref().unwrap_or(self.project.workspace(goal)))
    }

    /// It can take long, so it is never done inside a transaction.
    pub(super) fn look(&self) -> Result<Before> {
        let (snapshot, unexplained) = self.watch(self.project.registry()?.goal(Some(self.goal))?).look()?;
        Ok(Before { snapshot, unexplained })
    }

    /// Whether the turn's outcome can depend on what it changes. One that its call's validator alone judges cannot.
    pub(super) fn watches(&self, goal: &GoalEntry, plan: &TurnPlan) -> bool {
        let judged_by_call = self.validator.is_some() && goal.checks().is_empty();
        !judged_by_call || !goal.coordination.write_scope.is_empty() || matches!(plan.task, Task::Poll | Task::Observe)
    }
}

impl Before {
    /// The changes may as well be the owner's, so it is the owner and not an agent who is asked to put them back.
    pub fn objection(&self, board: &Board) -> Option<String> {
        let strays: Vec<_> =
            self.unexplained.iter().filter(|path| !board.goal.write_scope().allows(path)).cloned().collect();
        (!strays.is_empty()).then(|| with_paths(board.phrases(), &strays).fill(CUT_OFF_STRAYS))
    }
}

pub fn with_paths(phrases: Phrases, paths: &[String]) -> Phrases {
    phrases.with("paths", clip(&paths.join(", "), PATHS_SHOWN_BYTES))
}

impl Engine<'_> {
    pub fn changes_since(&self, before: &Snapshot) -> Result<WorkspaceChanges> {
        let (after, scope) = (before.again(&self.surroundings.folder)?, self.goal.write_scope());
        let changed = before.changed_in(&after);
        let mut strays = BTreeMap::new();
        if !scope.0.is_empty() {
            // What an earlier turn left outside the scope counts against this one too.
            strays = self.read(|board| board.tx.agent(self.call.agent))?.strays;
            for &name in &changed {
                strays.entry(name.to_owned()).or_insert_with(|| before.digest_of(name).map(str::to_owned));
            }
            strays.retain(|name, original| !scope.allows(name) && after.digest_of(name) != original.as_deref());
        }
        let any = changed.iter().any(|name| scope.allows(name) || strays.contains_key(*name));
        if self.journal.plan.task != Task::Plan {
            return Ok(WorkspaceChanges { any, strays, before_plan: None });
        }
        // A plan is checked only if it edits, so one that failed for that must not pass by being tried again.
        let earlier = self.read(|board| board.tx.agent(self.call.agent))?.before_plan;
        let before_plan = earlier.or_else(|| any.then(|| before.fingerprint())).filter(|it| *it != after.fingerprint());
        Ok(WorkspaceChanges { any: before_plan.is_some(), strays, before_plan })
    }

    /// For a turn whose look after its host failed or was interrupted. Its result is kept, and waits for this.
    pub fn see_changes_late(&mut self) -> Result<()> {
        let watch = self.call.watch(&self.goal);
        if self.journal.changes.is_none()
            && let Some(before) = watch.opened()?
        {
            self.journal.changes = Some(self.changes_since(&before)?);
            self.write(|board, journal| remember_changes(board, journal))?;
            watch.close()?;
        }
        Ok(())
    }

    /// The paths that are still changed outside the write scope. They may have been put back, accepted or allowed.
    pub fn strays(&self) -> Result<Vec<String>> {
        if self.journal.changes.as_ref().is_none_or(|changes| changes.strays.is_empty()) {
            return Ok(Vec::new());
        }
        let mut left = Vec::new();
        for (name, original) in self.read(|board| board.tx.agent(self.call.agent))?.strays {
            if !self.goal.write_scope().allows(&name)
                && content_digest(&self.surroundings.folder.join(&name))? != original
            {
                left.push(name);
            }
        }
        Ok(left)
    }
}

pub fn remember_changes(board: &Board, journal: &Journal) -> Result<()> {
    let Some(changes) = &journal.changes else { return Ok(()) };
    board.change_agent(&journal.plan.agent, |agent| {
        (agent.strays, agent.before_plan) = (changes.strays.clone(), changes.before_plan.clone());
        if changes.any {
            agent.changed_for = journal.todo_id().map(str::to_owned);
        }
    })
}
