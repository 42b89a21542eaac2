//! Walks the generated settlement table. It knows no state by name.
//!
//! The checkpoint of an effect that is safe to repeat, or that left a receipt to read back, is committed together
//! with the next write, and always before an outside program starts. Any other is committed at once.

use std::task::Poll;
use std::time::Instant;

use loopx_generated::settlement::{Failure, State};
use loopx_generated::support::{Found, Outcome};
use loopx_generated::{Closed, Turn};

use super::Observer;
use super::effects::Performer;
use super::recorder::Recorder;
use crate::model::{Result, failure};
use crate::ports::Context;
use crate::ports::process::kill_self;
use crate::rules::Position;
use crate::rules::turn::failing;

#[derive(PartialEq)]
pub enum Walked {
    /// To a final, a failure or a question.
    AsFarAsItGoes,
    /// To a failure whose unasked retry starts the host, which must be admitted first.
    BackToHost,
}

/// `resumed` says that an earlier call has been in this turn.
pub fn to_end(performer: &mut Performer, resumed: bool, observer: Observer) -> Result<Walked> {
    let context = &performer.terms.call.project.context;
    loop {
        let Position { state, mut facts, cleans_up_after } = performer.recorder.position;
        if let Some(closure) = state.result() {
            let closed = Closed { closure, kind: facts.kind, delivers: facts.delivers() };
            let journal = &mut performer.recorder.journal;
            (journal.status, journal.outcome) = (closure.status(), Some(closed.closing_kind().value));
            return Ok(Walked::AsFarAsItGoes);
        }
        let began = Instant::now();
        observer(state, &performer.recorder.journal);
        Point::BeforeEffect.crash_if_set(context, state);
        let outcome = act(performer, state, &mut facts, resumed)?;
        if !matches!(outcome, Poll::Ready(Outcome::Failed(..))) {
            Point::AfterEffect.crash_if_set(context, state);
        }
        let recorder = &mut performer.recorder;
        let mut must_save = recorder.journal.program_started || Point::AfterCheckpoint.is_set(context, state);
        let failed = match (outcome, cleans_up_after) {
            (Poll::Pending, _) => return Ok(Walked::AsFarAsItGoes),
            (Poll::Ready(Outcome::Done(())), None) => recorder.checkpoint(facts, began.elapsed()).map(|()| None)?,
            (Poll::Ready(Outcome::Done(())), Some(failure)) => {
                failing::stand(&mut recorder.journal, &mut recorder.position, failure);
                Some(failure)
            }
            (Poll::Ready(Outcome::Failed(Some(failure), why)), _) => {
                failing::begin(&mut recorder.journal, &mut recorder.position, failure, why);
                Some(failure)
            }
            (Poll::Ready(Outcome::Failed(None, why)), _) => {
                return Err(failure!(Fault, "{state} failed, and the turn stays open: {why}"));
            }
        };
        if let Some(failure) = failed {
            if let Some(walked) = after_failure(performer, failure) {
                return Ok(walked);
            }
            // Else a crash could undo the failure after its cleanup began, or give a retry back to its bound.
            must_save = true;
        }
        if must_save {
            performer.recorder.save()?;
            Point::AfterCheckpoint.crash_if_set(context, state);
        }
    }
}

fn act(
    performer: &mut Performer,
    state: State,
    facts: &mut Turn,
    resumed: bool,
) -> Result<Poll<Outcome<(), Option<Failure>>>> {
    let terms = performer.terms;
    // On a turn's first way through, nothing can have taken place, and asking would cost a transaction.
    if resumed || performer.recorder.journal.retries > 0 {
        match state.read_back(performer, &terms.settings, facts)? {
            Found::Done(()) => return Ok(Poll::Ready(Outcome::Done(()))),
            Found::Unknown(why) => return Err(failure!(Fault, "the turn stays open at {state}: {why}")),
            Found::Absent => {}
        }
    }
    if Point::Fail.is_set(&terms.call.project.context, state) && state.runs_effect(facts) {
        return Ok(Poll::Ready(Outcome::Failed(
            state.failures().last().copied(),
            "the failure was injected".to_owned(),
        )));
    }
    state.perform(performer, &terms.settings, facts)
}

/// None if the walk goes on, in a cleanup or an unasked retry.
fn after_failure(performer: &mut Performer, failure: Failure) -> Option<Walked> {
    // A cleanup may change what these were run on.
    performer.passed.clear();
    let Recorder { journal, position, .. } = &mut performer.recorder;
    if position.cleans_up_after.is_some() {
        return None;
    } else if !failing::take_unasked_retry(journal, failure) {
        return Some(Walked::AsFarAsItGoes);
    }
    let (mut rewound, mut back) = (journal.clone(), *position);
    failing::rewind(&mut rewound, &mut back);
    if rewound.needs_host() && performer.admitted.is_none() {
        return Some(Walked::BackToHost);
    }
    (*journal, *position) = (rewound, back);
    None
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
