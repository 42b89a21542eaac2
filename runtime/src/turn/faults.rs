//! Crash points for the tests, at every state of the machine. A release build has none.
//!
//! `LOOPX_FAULT=POINT:STATE` names one.

use loopx_generated::settlement::State;

#[derive(Clone, Copy)]
pub enum Point {
    BeforeEffect,
    /// This is also just before the checkpoint.
    AfterEffect,
    AfterCheckpoint,
    /// The effect fails in place of taking place.
    Fail,
}

#[cfg(debug_assertions)]
pub fn is_set(point: Point, state: State) -> bool {
    let point = match point {
        Point::BeforeEffect => "before_effect",
        Point::AfterEffect => "after_effect",
        Point::AfterCheckpoint => "after_checkpoint",
        Point::Fail => "fail",
    };
    std::env::var("LOOPX_FAULT").is_ok_and(|fault| fault == format!("{point}:{state}"))
}

#[cfg(not(debug_assertions))]
pub fn is_set(_: Point, _: State) -> bool {
    false
}

pub fn crash_at(point: Point, state: State) {
    if is_set(point, state) {
        crate::process::kill_self();
    }
}
