//! Sums of times that cannot overflow.

use std::time::Duration;

use jiff::Timestamp;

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
