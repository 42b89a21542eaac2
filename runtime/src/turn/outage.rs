//! Going on after the connection to a shared store was lost, and the agent's lane with it.
//!
//! The process then stands where it would after a crash, except that it still knows what its host answered.

use std::time::Instant;

use loopx_generated::*;

use super::engine::Engine;
use super::receipt::Effects;
use super::{Call, Observer, Taken, Which};
use crate::error::refuse;
use crate::process::interrupt;
use crate::state::Journal;
use crate::store::Lane;
use crate::{Error, Result};

impl Call<'_> {
    /// Waits a bounded time for the server and the lane. `why` is the error that came of losing them.
    pub fn regain_lane(&self, why: &str) -> Result<()> {
        let patience = if self.in_loop { LOOP_OUTAGE_PATIENCE } else { TURN_OUTAGE_PATIENCE };
        crate::output::note(&format!(
            "warning: lost the store; trying to get it back for {}",
            support::duration_text(patience)
        ));
        let (began, mut reached) = (Instant::now(), None);
        loop {
            // As for any process that takes the lane, what was held in it before is free.
            let forget_hold = || self.project.write(Some(self.goal), |board| Ok(board.state.holds.remove(self.agent)));
            match self.project.store.reconnect().and_then(|has_lane| has_lane.then(forget_hold).transpose()) {
                Ok(Some(_)) => return Ok(()),
                // The server keeps the lane for the old connection until it has found that one silent.
                Ok(None) if reached.get_or_insert_with(Instant::now).elapsed() <= CUT_OFF_TIMEOUT + PING_INTERVAL => {}
                Ok(None) => refuse!("while the store was out of reach, another process began to run as {}", self.agent),
                Err(Error::Unreachable(_)) if began.elapsed() < patience => reached = None,
                Err(Error::Unreachable(_)) => return Err(Error::Fault(why.to_owned())),
                Err(other) => return Err(other),
            }
            if interrupt::sleep(RECONNECT_PAUSE) {
                return Err(Error::Interrupted);
            }
        }
    }
}

/// A turn that an outage cut short, as far as this call had brought it.
pub(super) struct Cut {
    journal: Journal,
    effects: Effects,
}

impl Engine<'_> {
    pub(super) fn after_outage(mut self, mut why: String) -> Result<Cut> {
        loop {
            self.call.regain_lane(&why)?;
            match self.save_unless_moved_on() {
                Err(Error::Unreachable(again)) => why = again,
                saved => return saved.map(|()| Cut { journal: self.journal, effects: self.effects }),
            }
        }
    }

    /// The stored journal moves on by a commit whose answer was lost, or by someone who abandons the turn.
    fn save_unless_moved_on(&mut self) -> Result<()> {
        let (stored, mut moved_on) = (self.stored.clone(), false);
        let saved = self.write(|board, _| {
            moved_on = board.journal(&stored.key)? != stored;
            if moved_on { refuse!("the journal has moved on") } else { Ok(()) }
        });
        if moved_on { Ok(()) } else { saved }
    }
}

impl Cut {
    /// The ordinary recovery: it reads effects back, and refuses a writeback whose todo has gone to another.
    pub(super) fn settle(self, call: &Call, lane: &Lane, observer: Observer) -> Result<Taken> {
        let again = Call { which: Which::Key(&self.journal.key), retry: false, ..call.clone() };
        Ok(match again.take(lane, observer)? {
            Taken::Journaled { journal, effects, .. } => {
                let (before, was) = (self.effects, &self.journal);
                let effects = Effects {
                    host_invoked: effects.host_invoked || before.host_invoked,
                    state_written: effects.state_written || before.state_written || journal.written && !was.written,
                    quota_spent: before.quota_spent || journal.spent && !was.spent,
                    scheduler_acknowledged: effects.scheduler_acknowledged || before.scheduler_acknowledged,
                };
                Taken::Journaled { journal, effects, replayed: false }
            }
            other => other,
        })
    }
}
