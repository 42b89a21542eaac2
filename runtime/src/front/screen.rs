//! Laying text out for a person: colour, width, tables and figures.

use std::io::IsTerminal;

use clap::builder::styling::{AnsiColor, Style};
use tabled::Table;
use tabled::settings::peaker::Peaker;
use tabled::settings::{Color, Padding, Width};

use crate::model::flat;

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
        let shown: Vec<_> = (0..N).filter(|&i| rows.iter().any(|row| !row[i].1.is_empty())).collect();
        let mut table = Table::from_iter(rows.iter().map(|row| shown.iter().map(|&i| row[i].1.as_str())));
        table.with(tabled::settings::Style::empty()).with(Padding::new(0, GAP, 0, 0));
        let room = self.columns.saturating_add(GAP).saturating_sub(indent);
        table.with(Width::truncate(room).suffix("…").priority(Widest));
        for (y, row) in rows.iter().enumerate().filter(|_| self.colour) {
            for (x, style) in shown.iter().map(|&i| row[i].0).enumerate() {
                table.modify((y, x), Color::new(format!("{style}"), format!("{style:#}")));
            }
        }
        table.to_string().lines().map(|line| format!("{:indent$}{}\n", "", line.trim_end())).collect()
    }
}

/// Picks the column that gives way next. The last holds the words, so it counts as half as wide.
struct Widest;

impl Peaker for Widest {
    fn peak(&mut self, _: &[usize], widths: &[usize]) -> Option<usize> {
        let excess = |&i: &usize| (widths[i] - GAP) * if i == widths.len() - 1 { 1 } else { 2 };
        (1..widths.len()).filter(|&i| widths[i] > NARROWEST + GAP).max_by_key(excess)
    }
}
