//! The pieces that every section uses. `maud` escapes all text.

use jiff::Timestamp;
use loopx_generated::{ROW_TEXT_MAX_BYTES, Tone};
use maud::{Markup, html};

use crate::app::story::Story;
use crate::front::figures::{grouped, local};
use crate::model::{Mask, clip, flat};

/// Rows that a list shows before it is opened.
const OPEN_ROWS: usize = 12;

pub struct Sheet<'a> {
    pub story: &'a Story,
    pub mask: &'a dyn Mask,
}

impl Sheet<'_> {
    /// Stored text, without its secrets and home folders.
    pub fn text(&self, stored: &str) -> Markup {
        html! { (flat(&clip(&self.mask.mask(stored), ROW_TEXT_MAX_BYTES as usize))) }
    }
}

pub fn words(text: impl ToString) -> Markup {
    html! { (text.to_string()) }
}

pub fn badge(tone: Tone, words: &str) -> Markup {
    html! { span class={ "badge " (tone.as_str()) } { (words) } }
}

pub fn moment(at: Timestamp) -> Markup {
    html! { time datetime=(format!("{at:.0}")) { (local(at, "%b %-d, %R")) } }
}

/// A quiet line under a row's main text, if there is anything to say.
pub fn aside(parts: impl IntoIterator<Item = Markup>) -> Markup {
    let parts = Vec::from_iter(parts);
    html! { @if let [first, rest @ ..] = &parts[..] { small { (first) @for part in rest { " · " (part) } } } }
}

pub fn section(id: &str, title: &str, body: Markup) -> Markup {
    html! { @if !body.0.is_empty() { section id=(id) { h2 { (title) } "\n" (body) } "\n" } }
}

/// The first rows, the others behind a fold, and a word on those of `total` that are not here at all.
pub fn list(class: &str, rows: &[Markup], total: i64, where_else: Markup) -> Markup {
    let items =
        |rows: &[Markup]| html! { ul class={ "rows " (class) } { "\n" @for row in rows { li { (row) } "\n" } } };
    let (open, folded) = rows.split_at(rows.len().min(OPEN_ROWS));
    html! {
        @if !open.is_empty() {
            (items(open))
            @if !folded.is_empty() { details { summary { (folded.len()) " more" } (items(folded)) } }
            @if total > rows.len() as i64 { p.note { (rows.len()) " of " (grouped(total)) " are listed; " (where_else) "." } }
        }
    }
}
