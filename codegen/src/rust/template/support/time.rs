//! Durations and times as people write them.

use std::time::Duration;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};

/// Short enough to add to any present time without overflow.
const LONGEST: Duration = Duration::from_secs(36_500 * 86_400);
const NEGATIVE: &str = "must not be negative";

/// Reads a number of seconds, `90s`, `1h30m`, `2 weeks` or `PT30M`. A day has 24 hours.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    const EXPECTED: &str = "must be a number of seconds, or a duration such as 90s, 30m, 2h or 1d";
    let text = text.trim();
    if let Some(seconds) = text.parse().ok().filter(|seconds: &f64| !seconds.is_nan()) {
        return duration_of_seconds(seconds);
    }
    if text.strip_suffix('M').is_some_and(|number| number.trim().parse::<f64>().is_ok()) {
        return Err("is ambiguous: M may mean minutes or months; write m for minutes, or give days".into());
    }
    let span: Span = text.to_lowercase().parse().map_err(|_| EXPECTED)?;
    if span.get_months() != 0 || span.get_years() != 0 {
        return Err("is ambiguous: months and years differ in length; give days, such as 30d".into());
    }
    let signed = span.to_duration(SpanRelativeTo::days_are_24_hours()).map_err(|_| EXPECTED)?;
    bounded(signed.try_into().map_err(|_| NEGATIVE)?)
}

pub(super) fn duration_of_seconds(seconds: f64) -> Result<Duration, String> {
    if seconds < 0.0 {
        return Err(NEGATIVE.into());
    }
    bounded(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn bounded(duration: Duration) -> Result<Duration, String> {
    if duration <= LONGEST { Ok(duration) } else { Err(format!("must be at most {}", duration_text(LONGEST))) }
}

/// Writes `30m`, `1h30m` or `250ms`, which [`parse_duration`] reads back to the millisecond.
pub fn duration_text(duration: Duration) -> String {
    let mut left = duration.as_millis();
    let mut text = String::new();
    for (unit, millis) in [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)] {
        if left >= millis {
            text += &format!("{}{unit}", left / millis);
            left %= millis;
        }
    }
    if text.is_empty() { "0s".into() } else { text }
}

/// Reads RFC 3339 in its usual spellings, or RFC 2822. Without an offset, the time is in UTC.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    const EXAMPLE: &str = "such as 2027-01-31 or 2027-01-31T09:30:00Z";
    let text = text.trim().to_uppercase();
    if let Ok(zoned) = jiff::fmt::rfc2822::parse(&text) {
        return Ok(zoned.timestamp());
    }
    let text = match text.split_once(|c: char| !c.is_ascii_digit()) {
        Some((year, _)) if year.len() == 4 && text[4..].starts_with('/') => text.replacen('/', "-", 2),
        Some((day, _)) if matches!(day.len(), 1 | 2) && text[day.len()..].starts_with(['/', '.', '-']) => {
            return Err(format!("is ambiguous: the day or the month may come first; start with the year, {EXAMPLE}"));
        }
        _ => text,
    };
    let text = text.replace("UTC", "").replace("GMT", "");
    let mut words = text.split_whitespace();
    let date = words.next().unwrap_or_default();
    let text = match words.collect::<String>() {
        rest if rest.is_empty() || date.contains('T') => format!("{date}{rest}"),
        rest => format!("{date}T{rest}"),
    };
    let read = |pieces: Pieces| {
        let unnamed = pieces.time_zone_annotation().is_none().then_some(Offset::UTC);
        let offset = pieces.to_numeric_offset().or(unnamed)?;
        offset.to_timestamp(pieces.date().to_datetime(pieces.time().unwrap_or_default())).ok()
    };
    Pieces::parse(&text).ok().and_then(read).ok_or_else(|| format!("must be a date or time, {EXAMPLE}"))
}

/// Whatever holds durations, which JSON shows as numbers of seconds.
pub trait Seconds {
    fn seconds(&self) -> serde_json::Value;
}

impl Seconds for Duration {
    fn seconds(&self) -> serde_json::Value {
        if self.subsec_nanos() == 0 { self.as_secs().into() } else { self.as_secs_f64().into() }
    }
}

impl<T: Seconds> Seconds for Option<T> {
    fn seconds(&self) -> serde_json::Value {
        self.as_ref().map(T::seconds).into()
    }
}

impl<T: Seconds> Seconds for Vec<T> {
    fn seconds(&self) -> serde_json::Value {
        self.iter().map(T::seconds).collect()
    }
}

pub fn as_seconds<S: serde::Serializer>(value: &impl Seconds, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&value.seconds(), serializer)
}
