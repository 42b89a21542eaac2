//! Users' text on its way into replies, commands and the terminal.

use std::borrow::Cow;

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
