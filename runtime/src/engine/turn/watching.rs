//! Looking at the workspace before and after a host, and what is kept of the difference.

use std::collections::BTreeMap;

use loopx_generated::{AboutStrays, CUT_OFF_STRAYS, Task};

use super::recorder::Recorder;
use super::{Call, Terms};
use crate::model::{About, GoalEntry, Journal, Result, TurnPlan, WorkspaceChanges, clip, given};
use crate::ports::workspace::snapshot::content_digest;
use crate::ports::{Snapshot, Watch};
use crate::rules::Board;
use crate::rules::turn::attempt::remember_changes;

const PATHS_SHOWN_BYTES: usize = 400;

/// The workspace before a host starts.
pub struct Before {
    pub snapshot: Snapshot,
    /// What has changed since a turn began that was cut off.
    unexplained: Vec<String>,
}

impl<'a> Call<'a> {
    pub(super) fn watch(&self, goal: &GoalEntry) -> Watch<'a> {
        self.project.watch(self.goal, Some(self.agent), self.folder.as_deref().unwrap_or(self.project.workspace(goal)))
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
        (!strays.is_empty()).then(|| CUT_OFF_STRAYS.fill(&about_strays(&board.about(), &strays)))
    }
}

pub fn about_strays(about: &About, paths: &[String]) -> AboutStrays {
    given!(AboutStrays { about_goal: about.goal(), paths: clip(&paths.join(", "), PATHS_SHOWN_BYTES) })
}

pub fn changes_since(terms: &Terms, plan: &TurnPlan, before: &Snapshot) -> Result<WorkspaceChanges> {
    let (after, scope) = (terms.watch.since(before)?, terms.goal.write_scope());
    let remembered = || terms.call.read(|board| board.stored().agent(&plan.agent));
    let changed = before.changed_in(&after);
    let mut strays = BTreeMap::new();
    if !scope.0.is_empty() {
        // What an earlier turn left outside the scope counts against this one too.
        strays = remembered()?.strays;
        for &name in &changed {
            strays.entry(name.to_owned()).or_insert_with(|| before.digest_of(name).map(str::to_owned));
        }
        strays.retain(|name, original| !scope.allows(name) && after.digest_of(name) != original.as_deref());
    }
    let any = changed.iter().any(|name| scope.allows(name) || strays.contains_key(*name));
    if plan.task != Task::Plan {
        return Ok(WorkspaceChanges { any, strays, before_plan: None });
    }
    // A plan is checked only if it edits, so one that failed for that must not pass by being tried again.
    let before_plan = remembered()?.before_plan.or_else(|| any.then(|| before.fingerprint()));
    let before_plan = before_plan.filter(|it| *it != after.fingerprint());
    Ok(WorkspaceChanges { any: before_plan.is_some(), strays, before_plan })
}

/// For a turn whose look after its host failed or was interrupted. Its result is kept, and waits for this.
pub fn catch_up(terms: &Terms, recorder: &mut Recorder) -> Result<()> {
    if recorder.journal.changes.is_none()
        && let Some(before) = terms.watch.opened()?
    {
        recorder.journal.changes = Some(changes_since(terms, &recorder.journal.plan, &before)?);
        recorder.write(|board, journal| remember_changes(board, journal))?;
        terms.watch.close()?;
    }
    Ok(())
}

/// The paths that are still changed outside the write scope. They may have been put back, accepted or allowed.
pub fn strays(terms: &Terms, journal: &Journal) -> Result<Vec<String>> {
    let mut left = Vec::new();
    if journal.changes.as_ref().is_some_and(|changes| !changes.strays.is_empty()) {
        for (name, original) in terms.call.read(|board| board.stored().agent(&journal.plan.agent))?.strays {
            let path = terms.surroundings.folder.join(&name);
            left.extend(
                (!terms.goal.write_scope().allows(&name) && content_digest(&path)? != original).then_some(name),
            );
        }
    }
    Ok(left)
}
