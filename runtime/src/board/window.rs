//! The slots that are spent in a goal's trailing window.

use jiff::Timestamp;
use loopx_generated::{CLOCK_TOLERANCE, Quota};

use super::Board;
use crate::project::registry::GoalStatus;
use crate::state::Run;
use crate::{Result, clock};

impl Board<'_> {
    /// The quota as an agent sees it: its own hold is the slot that it is about to use.
    pub fn quota(&self, agent: Option<&str>) -> Result<Quota> {
        let (settings, total) = (&self.goal.quota, self.state.slots_spent);
        let stopped = self.goal.status == GoalStatus::Stopped;
        let spent_slots = match self.spends_by_clock()? {
            Some(spends) => spends.iter().filter_map(|spend| spend.slots).sum(),
            None if total == 0 => 0,
            None => total - self.tx.slots_spent_by(self.window_start())?.unwrap_or(total),
        };
        Ok(Quota {
            stopped,
            compute_percent: settings.compute_percent(),
            allowed_slots: if stopped { 0 } else { settings.slots() },
            spent_slots,
            held_slots: self.others_holds(agent).filter(|hold| hold.slot).count() as i64,
        })
    }

    /// When enough spends will have left a full window for one more.
    pub fn slot_frees_at(&self, quota: &Quota) -> Result<Option<Timestamp>> {
        if quota.allowed_slots == 0 || quota.spent_slots < quota.allowed_slots {
            return Ok(None);
        }
        let spent_at = match self.spends_by_clock()? {
            Some(spends) => {
                let mut left = quota.spent_slots;
                let frees = |spend: &&Run| {
                    left -= spend.slots.unwrap_or(0);
                    left < quota.allowed_slots
                };
                spends.iter().find(frees).map(Run::time)
            }
            None => self.tx.spend_reaching(self.window_start(), self.state.slots_spent - quota.allowed_slots + 1)?,
        };
        Ok(spent_at.map(|at| clock::after(at, self.goal.quota.window())))
    }

    /// The window's spends one by one, if a clock that was ahead has made the ledger's running sums useless for it.
    ///
    /// One that is up to a window ahead counts, so that to set the clock back a little frees nothing.
    fn spends_by_clock(&self) -> Result<Option<Vec<Run>>> {
        let start = self.window_start();
        let is_ahead = self.state.last_run_at > Some(clock::after(self.now, CLOCK_TOLERANCE));
        let spends = || self.tx.spends_between(start, clock::after(self.now, self.goal.quota.window()));
        (is_ahead || self.state.misdated_until > Some(start)).then(spends).transpose()
    }

    fn window_start(&self) -> Timestamp {
        clock::before(self.now, self.goal.quota.window())
    }
}
