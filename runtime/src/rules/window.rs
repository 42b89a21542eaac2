//! The slots that are spent in a goal's trailing window.

use jiff::Timestamp;
use loopx_generated::settlement::State;
use loopx_generated::{CLOCK_TOLERANCE, Quota};

use super::Board;
use crate::model::{AgentId, GoalStatus, LedgerRow, Result, time};

/// The quota as an agent sees it: its own hold is the slot that it is about to use.
pub fn quota(board: &Board, agent: Option<&AgentId>) -> Result<Quota> {
    let (settings, total) = (&board.goal.quota, board.state.slots_spent);
    let stopped = board.goal.status == GoalStatus::Stopped;
    let spent_slots = match spends_by_clock(board)? {
        Some(spends) => spends.iter().filter_map(|spend| spend.slots).sum(),
        None if total == 0 => 0,
        None => total - board.store.slots_spent_by(window_start(board))?.unwrap_or(total),
    };
    Ok(Quota {
        stopped,
        compute_percent: settings.compute_percent(),
        allowed_slots: if stopped { 0 } else { settings.slots() },
        spent_slots,
        held_slots: board.running.others(agent).filter(|hold| hold.slot).count() as i64 + held_by_waiting_turns(board)?,
    })
}

/// Else more deliveries could wait for the owner than the window can pay for.
fn held_by_waiting_turns(board: &Board) -> Result<i64> {
    let turns = if State::CAN_WAIT { board.store.unsettled_journals()? } else { Vec::new() };
    Ok(turns.iter().filter(|turn| turn.is_waiting() && !turn.spent && !board.running.has_turn(&turn.key)).count()
        as i64)
}

/// When enough spends will have left a full window for one more.
pub fn slot_frees_at(board: &Board, quota: &Quota) -> Result<Option<Timestamp>> {
    if quota.allowed_slots == 0 || quota.spent_slots < quota.allowed_slots {
        return Ok(None);
    }
    let spent_at = match spends_by_clock(board)? {
        Some(spends) => {
            let mut left = quota.spent_slots;
            let frees = |spend: &&LedgerRow| {
                left -= spend.slots.unwrap_or(0);
                left < quota.allowed_slots
            };
            spends.iter().find(frees).map(LedgerRow::time)
        }
        None => board.store.spend_reaching(window_start(board), board.state.slots_spent - quota.allowed_slots + 1)?,
    };
    Ok(spent_at.map(|at| time::after(at, board.goal.quota.window())))
}

/// The window's spends one by one, if a clock that was ahead has made the ledger's running sums useless for it.
///
/// One that is up to a window ahead counts, so that to set the clock back a little frees nothing.
fn spends_by_clock(board: &Board) -> Result<Option<Vec<LedgerRow>>> {
    let start = window_start(board);
    let is_ahead = board.state.last_run_at > Some(time::after(board.now, CLOCK_TOLERANCE));
    let spends = || board.store.spends_between(start, time::after(board.now, board.goal.quota.window()));
    (is_ahead || board.state.misdated_until > Some(start)).then(spends).transpose()
}

fn window_start(board: &Board) -> Timestamp {
    time::before(board.now, board.goal.quota.window())
}
