//! Going on after the connection to a shared store was lost, and the agent's lane with it.
//!
//! The process then stands where it would after a crash, except that it still knows what its host answered.

use std::time::Instant;

use loopx_generated::support::duration_text;
use loopx_generated::{CUT_OFF_TIMEOUT, LOOP_OUTAGE_PATIENCE, PING_INTERVAL, RECONNECT_PAUSE, TURN_OUTAGE_PATIENCE};

use super::recorder::Recorder;
use super::{Call, EffectsDone, Taken, Which};
use crate::model::{Code, Error, Excused, Journal, Result, failure, refuse};

impl<'a> Call<'a> {
    /// Waits a bounded time for the server and the lane. `why` is the error that came of losing them.
    pub fn regain_lane(&self, why: &Error) -> Result<()> {
        let patience = if self.in_loop { LOOP_OUTAGE_PATIENCE } else { TURN_OUTAGE_PATIENCE };
        self.project.context.warn(format!("lost the store; trying to get it back for {}", duration_text(patience)));
        let (began, mut reached) = (Instant::now(), None);
        loop {
            let forget_hold = || self.project.forget_hold(self.goal, self.agent);
            let regained = self.project.store.reconnect().and_then(|has_lane| has_lane.then(forget_hold).transpose());
            match regained.except(Code::Unreachable)? {
                Ok(Some(())) => return Ok(()),
                // The server keeps the lane for the old connection until it has found that one silent.
                Ok(None) if reached.get_or_insert_with(Instant::now).elapsed() <= CUT_OFF_TIMEOUT + PING_INTERVAL => {}
                Ok(None) => refuse!("while the store was out of reach, another process began to run as {}", self.agent),
                Err(_) if began.elapsed() < patience => reached = None,
                Err(_) => return Err(failure!(Fault, "{why}")),
            }
            if self.project.context.cancel.sleep(RECONNECT_PAUSE) {
                return Err(Error::interrupted());
            }
        }
    }

    /// Saves what the host answered. The call that it gives goes on by the ordinary recovery, which reads effects back, and refuses a
    /// writeback whose todo has gone to another.
    pub(super) fn after_outage(&self, mut why: Error, recorder: &mut Recorder) -> Result<Call<'a>> {
        loop {
            self.regain_lane(&why)?;
            match recorder.save_unless_moved_on().except(Code::Unreachable)? {
                Ok(()) => {
                    return Ok(Call { which: Which::Key(recorder.journal.key.clone()), retry: false, ..self.clone() });
                }
                Err(again) => why = again,
            }
        }
    }
}

impl Taken {
    /// As the caller is told it, with what the same call had done `before`, which left the journal as it `was`.
    pub(super) fn following(self, before: EffectsDone, was: &Journal) -> Taken {
        let Taken::Journaled { journal, effects, .. } = self else { return self };
        let effects = EffectsDone {
            host_invoked: effects.host_invoked || before.host_invoked,
            state_written: effects.state_written || before.state_written || journal.written && !was.written,
            quota_spent: before.quota_spent || journal.spent && !was.spent,
            scheduler_acknowledged: effects.scheduler_acknowledged || before.scheduler_acknowledged,
        };
        Taken::Journaled { journal, effects, replayed: false }
    }
}
