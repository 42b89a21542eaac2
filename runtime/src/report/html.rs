//! The one way by which stored text gets into the page, and the pieces that every section uses.

use jiff::Timestamp;
use loopx_generated::ROW_TEXT_MAX_BYTES;

use crate::privacy::mask;
use crate::screen::{grouped, local};
use crate::text::{clip, flat};

/// Rows that a list shows before it is opened.
const OPEN_ROWS: usize = 12;

/// Text that stays text, in an element or a quoted attribute. Secrets and home folders are masked.
pub fn text(stored: &str) -> String {
    let stored = &mask(stored);
    let escapes = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
    escapes
        .iter()
        .fold(flat(&clip(stored, ROW_TEXT_MAX_BYTES as usize)), |text, (raw, escaped)| text.replace(raw, escaped))
}

/// `tone` is one of the style sheet's: good, warn, bad, calm or quiet.
pub fn badge(tone: &str, words: &str) -> String {
    format!(r#"<span class="badge {tone}">{}</span>"#, text(words))
}

pub fn time(at: Timestamp) -> String {
    format!(r#"<time datetime="{at:.0}">{}</time>"#, local(at, "%b %-d, %R"))
}

/// A quiet line under a row's main text, if there is anything to say.
pub fn aside(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    if parts.is_empty() { String::new() } else { format!("<small>{}</small>", parts.join(" · ")) }
}

pub fn section(id: &str, title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("<section id=\"{id}\"><h2>{title}</h2>\n{body}</section>\n") }
}

/// The first rows, the others behind a fold, and a word on those of `total` that are not here at all.
pub fn list(class: &str, rows: &[String], total: i64, where_else: &str) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let items = |rows: &[String]| {
        let items: Vec<_> = rows.iter().map(|row| format!("<li>{row}</li>\n")).collect();
        format!("<ul class=\"rows {class}\">\n{}</ul>", items.concat())
    };
    let (open, folded) = rows.split_at(rows.len().min(OPEN_ROWS));
    let mut html = items(open);
    if !folded.is_empty() {
        html += &format!("<details><summary>{} more</summary>{}</details>", folded.len(), items(folded));
    }
    if total > rows.len() as i64 {
        html += &format!(r#"<p class="note">{} of {} are listed; {where_else}.</p>"#, rows.len(), grouped(total));
    }
    html
}
