//! The end of a goal: what was declared, and the audit that must pass.

use loopx_generated::{Continuation, Declared, Ending};

use super::Board;
use crate::Result;
use crate::check::{self, Verdict};
use crate::process::{Surroundings, shell};
use crate::project::Project;
use crate::project::registry::GoalEntry;
use crate::state::Closeout;

impl Board<'_> {
    pub fn ending(&self) -> Ending {
        let audit = self.goal.audits();
        let live = self.state.queues.iter().filter(|(standing, _)| standing.live());
        Ending {
            live_todos: live.flat_map(|(_, group)| group.values()).sum(),
            declared: self.state.declared.unwrap_or(Declared::Nothing),
            has_audit: !audit.is_empty(),
            has_check: !self.goal.checks().is_empty(),
            closed_out: self
                .state
                .closeout
                .as_ref()
                .is_some_and(|closeout| audit.is_empty() || closeout.audit == audit),
        }
    }

    pub fn declare(&mut self, continuation: Option<Continuation>) {
        self.state.declared = continuation.map(Continuation::declares);
    }

    /// Records the end under the audit that has passed, unless some work is left.
    pub fn close_out(&mut self, audited: &GoalEntry) {
        if self.ending().nothing_left() {
            self.state.closeout = Some(Closeout { at: self.now, audit: audited.audits().to_vec() });
        }
    }
}

/// Runs the checks and audits that have not just `passed`, and gives the verdict of the first that fails.
pub fn audit(goal: &GoalEntry, surroundings: &Surroundings, passed: &[Vec<String>]) -> Result<Option<Verdict>> {
    let mut judges = Vec::new();
    for argv in goal.checks().iter().chain(goal.audits()).map(|line| shell(line)) {
        if !judges.contains(&argv) && !passed.contains(&argv) {
            judges.push(argv);
        }
    }
    check::first_failure(surroundings, &judges, goal.settings().check_timeout_seconds())
}

/// Audits the goal, outside any transaction, if `due` says so. It ends if that passes, and is open if that fails.
pub fn audit_if_due(
    project: &Project,
    goal: &str,
    due: fn(&Ending) -> bool,
    passed: &[Vec<String>],
) -> Result<Option<Verdict>> {
    let (entry, changes, due) = project.read(Some(goal), |board| {
        Ok((board.goal.clone(), board.state.changes, due(&board.ending()) && board.sound_settings().is_ok()))
    })?;
    if !due {
        return Ok(None);
    }
    let failure = audit(&entry, &project.surroundings(&entry, "audit"), passed)?;
    project.write(Some(goal), |board| {
        match failure {
            Some(_) => board.state.closeout = None,
            // Work that came and went meanwhile was not audited.
            None if board.state.changes == changes && !board.ending().closed_out => board.close_out(&entry),
            None => {}
        }
        Ok(())
    })?;
    Ok(failure)
}
