//! Users' text on its way into replies, JSON, commands and the terminal.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// At most `max_bytes` of the start, with an ellipsis if anything was cut.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes.saturating_sub('…'.len_utf8()))]).into()
}

/// At most `max_bytes` of the end.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// Whether a character can move a terminal's cursor, or break or reorder its line.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that stays on its line, with its spaces as they were.
pub fn flat(text: &str) -> String {
    text.replace(steers, " ")
}

/// Text that cannot steer a terminal: control characters other than newline and tab become spaces.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if steers(c) && !matches!(c, '\n' | '\t') { ' ' } else { c }).collect()
}

pub fn one_line(text: &str) -> String {
    flat(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One word of a POSIX shell command.
pub fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only NUL cannot be quoted").into_owned()
}

pub fn shell_line(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// A short stable name for a list of texts.
pub fn digest(parts: &[&str]) -> String {
    sha256_hex(parts.join("\0"))[..20].to_owned()
}

/// Editors on Windows put a byte order mark before the text.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// `name`, or else the first of `name-2`, `name-3` and so on that is free.
pub fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|id| !is_taken(id)).expect("the numbers do not end")
}

/// Lower-case words of a text, joined by `-`, as the start of an id.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.take(5).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(40);
    if slug.is_empty() { "project".to_owned() } else { slug }
}

/// `one, two, three`
pub fn listed(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// JSON must escape only the first 32 of the characters that steer a terminal.
pub fn json_line(value: &impl Serialize) -> String {
    let mut line = serde_json::to_string(value).expect("replies have text keys");
    if line.contains(steers) {
        line = line.chars().map(|c| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect();
    }
    line + "\n"
}

pub fn to_value(value: &(impl Serialize + ?Sized)) -> Value {
    serde_json::to_value(value).expect("replies have text keys")
}

/// The bytes that a reply takes as JSON, with its `ok` and its newline.
pub fn json_size(reply: &impl Serialize) -> usize {
    json_line(reply).len() + r#""ok":false,"#.len()
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
