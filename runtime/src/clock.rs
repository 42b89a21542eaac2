//! The time that decisions are given.

use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::parse_time;

use crate::{Error, Result};

/// The time that `LOOPX_NOW` sets, for tests and what-if questions.
pub fn pinned() -> Result<Option<Timestamp>> {
    let Some(text) = std::env::var("LOOPX_NOW").ok().filter(|text| !text.is_empty()) else { return Ok(None) };
    parse_time(&text).map(Some).map_err(|why| Error::Usage(format!("LOOPX_NOW: {why}")))
}

/// Stored times have microseconds, so a printed time names its row exactly.
pub fn from_micros(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap_or(if micros < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub fn after(time: Timestamp, span: Duration) -> Timestamp {
    time.checked_add(span).unwrap_or(Timestamp::MAX)
}

pub fn before(time: Timestamp, span: Duration) -> Timestamp {
    time.checked_sub(span).unwrap_or(Timestamp::MIN)
}

/// Zero if `later` is not later.
pub fn between(time: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(time).try_into().unwrap_or_default()
}
