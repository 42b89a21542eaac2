//! The one way in which a goal ends, whether a turn, the loop or a command brings that about.

use loopx_generated::Ending;

use crate::model::{Argv, GoalEntry, GoalId, Result};
use crate::ports::{Project, Surroundings, Verdict, check};
use crate::rules::{Board, ending, judges};

/// The owner's checks and audits, run outside any transaction.
pub struct Audit {
    goal: GoalEntry,
    /// The goal's count of changes when they began.
    changes: i64,
    pub failure: Option<Verdict>,
}

/// None unless it is `due`. What has just `passed` is not run again. `place` is that of the turn that asks, if one does.
pub fn audit(
    project: &Project,
    goal: &GoalId,
    place: Option<&Surroundings>,
    passed: &[Argv],
    due: impl FnOnce(&Board) -> Result<bool>,
) -> Result<Option<Audit>> {
    let audited = project.read(Some(goal), |board| {
        Ok((due(board)? && judges::sound_settings(board).is_ok()).then(|| (board.goal.clone(), board.state.changes)))
    })?;
    let Some((goal, changes)) = audited else { return Ok(None) };
    let mut commands = Vec::new();
    for argv in goal.closing_commands() {
        commands.extend((!commands.contains(&argv) && !passed.contains(&argv)).then_some(argv));
    }
    let (usual, timeout) = (project.surroundings(&goal, "audit"), goal.settings().check_timeout_seconds());
    let failure = check::first_failure(place.unwrap_or(&usual), &commands, timeout)?;
    Ok(Some(Audit { goal, changes, failure }))
}

/// Makes a `last` change. The goal then ends if its audit passed, and is open if that failed.
pub fn record(audit: Option<&Audit>, board: &mut Board, last: impl FnOnce(&mut Board) -> Result<()>) -> Result<()> {
    let changes = board.state.changes;
    last(board)?;
    match audit {
        Some(Audit { failure: Some(_), .. }) => board.state.closeout = None,
        // Work that came and went meanwhile was not audited.
        Some(audit) if audit.changes == changes => ending::close_out(board, &audit.goal),
        _ => {}
    }
    Ok(())
}

/// Both steps, outside a turn. It gives the verdict that keeps the goal open.
pub fn attempt(project: &Project, goal: &GoalId, due: fn(&Ending) -> bool, passed: &[Argv]) -> Result<Option<Verdict>> {
    let Some(audit) = audit(project, goal, None, passed, |board| Ok(due(&ending::facts(board))))? else {
        return Ok(None);
    };
    project.write(Some(goal), |board| record(Some(&audit), board, |_| Ok(())))?;
    Ok(audit.failure)
}

/// Runs the audit if the goal was declared over, and says why it failed if it did.
pub fn if_declared(project: &Project, goal: &GoalId, passed: &[Argv]) -> Result<Option<String>> {
    Ok(attempt(project, goal, |ending| ending.audit_due().value, passed)?.map(|verdict| verdict.feedback()))
}
