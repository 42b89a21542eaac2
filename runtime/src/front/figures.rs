//! Numbers, spans and times as a person reads them.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;

use crate::app::transfer::arrival::Counts;
use crate::model::{UsageShown, time};

/// `1,234,567`
pub fn grouped(number: i64) -> String {
    let digits = indicatif::HumanCount(number.unsigned_abs());
    if number < 0 { format!("-{digits}") } else { digits.to_string() }
}

/// `1 turn`, `2 turns`
pub fn counted(number: i64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `$1,234.50`, with more digits for less than a cent.
pub fn dollars(usd: f64) -> String {
    let cents = (usd * 100.0).round() as i64;
    if cents == 0 && usd > 0.0 { format!("${usd:.4}") } else { format!("${}.{:02}", grouped(cents / 100), cents % 100) }
}

/// The two largest units, such as `3h 20m`.
pub fn roughly(span: Duration) -> String {
    let seconds = span.as_secs();
    let two = |big, big_unit, small, small_unit| match small {
        0 => format!("{big}{big_unit}"),
        _ => format!("{big}{big_unit} {small}{small_unit}"),
    };
    match seconds {
        0 => format!("{}ms", span.as_millis()),
        1..10 => format!("{:.1}s", span.as_secs_f64()),
        10..60 => format!("{seconds}s"),
        60..3_600 => two(seconds / 60, 'm', seconds % 60, 's'),
        3_600..86_400 => two(seconds / 3_600, 'h', seconds / 60 % 60, 'm'),
        _ => two(seconds / 86_400, 'd', seconds / 3_600 % 24, 'h'),
    }
}

/// `just now`, `5m ago`
pub fn ago(time: Timestamp, now: Timestamp) -> String {
    match time::between(time, now).as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes => format!("{} ago", roughly(Duration::from_secs(minutes * 60))),
    }
}

/// A time in the reader's zone.
pub fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
}

/// A wire name as words.
pub fn spoken(name: impl ToString) -> String {
    name.to_string().replace('_', " ")
}

impl UsageShown {
    pub fn tokens(&self) -> Option<String> {
        (self.tokens > 0).then(|| counted(self.tokens, "token"))
    }

    /// A host that reports no cost did not work for nothing, so a zero is not shown.
    pub fn cost(&self) -> Option<String> {
        (self.cost_usd > 0.0).then(|| dollars(self.cost_usd))
    }
}

impl fmt::Display for UsageShown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            Some(counted(self.attempts, "attempt")),
            self.tokens(),
            self.cost(),
            (self.unreported > 0).then(|| format!("{} unreported", grouped(self.unreported))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let all = [(self.agents, "agent"), (self.todos, "todo"), (self.runs, "run"), (self.turns, "turn")];
        let said = all.into_iter().filter(|&(count, noun)| count > 0 || noun == "todo");
        let words = said.map(|(count, noun)| counted(count as i64, noun));
        f.write_str(&words.collect::<Vec<_>>().join(", "))
    }
}
