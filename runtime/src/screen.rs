//! Laying text out for a person: colour, width, tables and figures.

use std::io::IsTerminal;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use jiff::Timestamp;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::clock;
use crate::text::flat;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const COMMAND: Style = AnsiColor::Cyan.on_default();

const GAP: usize = 2;
/// A column that must give way keeps this much.
const NARROWEST: usize = 6;

/// A text and how it looks.
pub type Cell = (Style, String);

/// Where a reply is shown. All text that passes through it is made safe for a terminal.
#[derive(Clone, Copy)]
pub struct Screen {
    colour: bool,
    /// Unlimited in a pipe, unless `COLUMNS` is set.
    pub columns: usize,
}

impl Screen {
    pub const ENDLESS: Screen = Screen { colour: false, columns: usize::MAX };

    pub fn of_stdout() -> Screen {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let stdout = std::io::stdout();
        let measured = || rustix::termios::tcgetwinsize(&stdout).ok().map(|size| size.ws_col.into());
        let columns = variable("COLUMNS").and_then(|text| text.parse().ok()).or_else(measured);
        let wanted = variable("NO_COLOR").is_none() && variable("TERM").is_none_or(|name| name != "dumb");
        Screen { colour: wanted && stdout.is_terminal(), columns: columns.filter(|&it| it > 0).unwrap_or(usize::MAX) }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.colour && !text.is_empty() { format!("{style}{}{style:#}", flat(text)) } else { flat(text) }
    }

    /// Words, wrapped under an indent. Never use it for a command, which must stay one line.
    pub fn paragraph(self, indent: usize, style: Style, text: &str) -> String {
        let (text, margin) = (flat(text), " ".repeat(indent));
        let lines = textwrap::wrap(&text, self.columns.saturating_sub(indent).max(NARROWEST));
        lines.iter().map(|line| format!("{margin}{}\n", self.paint(style, line))).collect()
    }

    /// Aligned columns under their heads.
    pub fn table<const N: usize>(self, heads: [&str; N], rows: impl IntoIterator<Item = [Cell; N]>) -> String {
        self.grid(0, std::iter::once(heads.map(|head| (BOLD, head.to_uppercase()))).chain(rows))
    }

    /// Aligned columns. Empty ones are left out, and the widest give way until a row fits; the first never does.
    pub fn grid<const N: usize>(self, indent: usize, rows: impl IntoIterator<Item = [Cell; N]>) -> String {
        let rows: Vec<_> = rows.into_iter().map(|row| row.map(|(style, text)| (style, flat(&text)))).collect();
        let mut widths: [usize; N] =
            std::array::from_fn(|i| rows.iter().map(|row| row[i].1.width()).max().unwrap_or(0));
        let taken = indent + widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum::<usize>();
        for _ in self.columns.saturating_add(GAP)..taken {
            // The last column holds the words, so it counts as half as wide.
            let excess = |&i: &usize| widths[i] * if i == N - 1 { 1 } else { 2 };
            let Some(widest) = (1..N).filter(|&i| widths[i] > NARROWEST).max_by_key(excess) else { break };
            widths[widest] -= 1;
        }
        let line = |row: &[Cell; N]| {
            let mut line = " ".repeat(indent);
            for ((style, text), width) in row.iter().zip(widths).filter(|(_, width)| *width > 0) {
                let text = shortened(text, width);
                line += &self.paint(*style, &text);
                line += &" ".repeat(width.saturating_sub(text.width()) + GAP);
            }
            format!("{}\n", line.trim_end())
        };
        rows.iter().map(line).collect()
    }
}

fn shortened(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    let mut start: String = text.chars().take_while(fits).collect();
    // A variation selector widens the character before it.
    while start.width() >= columns && start.pop().is_some() {}
    start + "…"
}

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
    match clock::between(time, now).as_secs() / 60 {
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
