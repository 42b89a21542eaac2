//! The end of a goal: what was declared, and the audit that must pass.

use loopx_generated::{Continuation, Declared, Ending};

use super::Board;
use crate::Result;
use crate::check::{self, Verdict};
use crate::process::shell;
use crate::project::Project;
use crate::state::Closeout;

impl Board<'_> {
    pub fn ending(&self) -> Ending {
        let audit = &self.goal.settings().done_when;
        let live = self.state.queues.iter().filter(|(standing, _)| standing.live());
        Ending {
            live_todos: live.flat_map(|(_, group)| group.values()).sum(),
            declared: self.state.declared.unwrap_or(Declared::Nothing),
            has_audit: audit.is_some(),
            closed_out: self
                .state
                .closeout
                .as_ref()
                .is_some_and(|closeout| audit.is_none() || closeout.audit == *audit),
        }
    }

    pub fn declare(&mut self, continuation: Option<Continuation>) {
        self.state.declared = continuation.map(Continuation::declares);
    }

    /// Records the end under the audit that passed, unless some work is left.
    pub fn close_out(&mut self, audit: Option<String>) {
        if self.ending().nothing_left() {
            self.state.closeout = Some(Closeout { at: self.now, audit });
        }
    }
}

/// Runs the goal's audit, outside any transaction, if `due` says so; records the closeout if it passes.
pub fn audit_if_due(project: &Project, goal: &str, due: fn(&Ending) -> bool) -> Result<Option<Verdict>> {
    let (entry, changes, due) =
        project.read(Some(goal), |board| Ok((board.goal.clone(), board.state.changes, due(&board.ending()))))?;
    let Some(audit) = entry.settings().done_when.as_ref().filter(|_| due) else { return Ok(None) };
    let verdict = check::run(
        &project.surroundings(&entry, "audit"),
        &shell(audit),
        "",
        entry.settings().check_timeout_seconds(),
    )?;
    if verdict.passed() {
        project.write(Some(goal), |board| {
            // Work that came and went meanwhile was not audited.
            if board.state.changes == changes {
                board.close_out(Some(audit.clone()));
            }
            Ok(())
        })?;
    }
    Ok(Some(verdict))
}
