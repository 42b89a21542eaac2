//! Walks the generated settlement table. It knows no state by name.
//!
//! The checkpoint of an effect that is safe to repeat, or that left a receipt to read back, is committed together
//! with the next write, and always before an outside program starts. Any other is committed at once.

use std::time::Instant;

use loopx_generated::JournalStatus;
use loopx_generated::settlement::State;
use loopx_generated::support::Outcome;

use super::Observer;
use super::effects::Performer;
use super::recorder::Recorder;
use crate::model::{Result, failure};
use crate::ports::Context;
use crate::ports::process::kill_self;
use crate::rules::Position;
use crate::rules::turn::recovery;

/// To a final state or a failure. With `read_back`, the effect of the first state is already on record.
pub fn to_end(performer: &mut Performer, mut read_back: bool, observer: Observer) -> Result<()> {
    let (terms, context) = (performer.terms, &performer.terms.call.project.context);
    while let Position { state, mut facts } = performer.recorder.position
        && !state.is_final()
    {
        let began = Instant::now();
        observer(state, &performer.recorder.journal);
        Point::BeforeEffect.crash_if_set(context, state);
        let outcome = if std::mem::take(&mut read_back) {
            Outcome::Done(())
        } else if Point::Fail.is_set(context, state) && state.runs_effect(&facts) {
            Outcome::Failed(state.failures().last().copied(), "the failure was injected".to_owned())
        } else {
            state.perform(performer, &terms.settings, &mut facts)?
        };
        let recorder = &mut performer.recorder;
        match outcome {
            Outcome::Done(()) => Point::AfterEffect.crash_if_set(context, state),
            Outcome::Failed(None, why) => {
                return Err(failure!(Fault, "{state} failed, and the turn stays open: {why}"));
            }
            Outcome::Failed(failure, why) => {
                recovery::fail(&mut recorder.journal, recorder.position, failure, why);
                return Ok(());
            }
        }
        let unrepeatable = recorder.journal.program_started;
        recorder.checkpoint(facts, began.elapsed())?;
        if unrepeatable || Point::AfterCheckpoint.is_set(context, state) {
            recorder.save()?;
            Point::AfterCheckpoint.crash_if_set(context, state);
        }
    }
    let Recorder { journal, position, .. } = &mut performer.recorder;
    // A final state has the name of the status that it ends in; any other final is a stop.
    journal.status = position.state.as_str().parse().unwrap_or(JournalStatus::Stopped);
    journal.outcome = Some(position.facts.kind);
    Ok(())
}

/// A crash point for the tests, which `LOOPX_FAULT=POINT:STATE` names. A release build has none.
#[derive(Clone, Copy)]
enum Point {
    BeforeEffect,
    /// This is also just before the checkpoint.
    AfterEffect,
    AfterCheckpoint,
    /// The effect fails in place of taking place.
    Fail,
}

impl Point {
    pub fn is_set(self, context: &Context, state: State) -> bool {
        let point = match self {
            Point::BeforeEffect => "before_effect",
            Point::AfterEffect => "after_effect",
            Point::AfterCheckpoint => "after_checkpoint",
            Point::Fail => "fail",
        };
        cfg!(debug_assertions) && context.text_in("LOOPX_FAULT") == Some(format!("{point}:{state}"))
    }

    pub fn crash_if_set(self, context: &Context, state: State) {
        if self.is_set(context, state) {
            kill_self();
        }
    }
}
