//! The end of a goal: what was declared, and the audit that must pass.

use loopx_generated::{Continuation, Declared, Ending};

use super::Board;
use crate::model::{Closeout, GoalEntry};

pub fn facts(board: &Board) -> Ending {
    let audit = board.goal.audits();
    let live = board.state.queues.iter().filter(|(standing, _)| standing.live());
    Ending {
        live_todos: live.flat_map(|(_, group)| group.values()).sum(),
        declared: board.state.declared.unwrap_or(Declared::Nothing),
        has_audit: !audit.is_empty(),
        has_check: !board.goal.checks().is_empty(),
        closed_out: board.state.closeout.as_ref().is_some_and(|closeout| audit.is_empty() || closeout.audit == audit),
    }
}

pub fn declare(board: &mut Board, continuation: Option<Continuation>) {
    board.state.declared = continuation.map(Continuation::declares);
}

/// Records the end under the audit that has passed, unless some work is left.
pub fn close_out(board: &mut Board, audited: &GoalEntry) {
    let ending = facts(board);
    if ending.nothing_left() && !ending.closed_out {
        board.state.closeout = Some(Closeout { at: board.now, audit: audited.audits().to_vec() });
    }
}
