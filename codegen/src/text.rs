//! A spec's text, made safe and fitted to a width.

use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

/// On one line, and without the characters that steer a terminal or turn the direction of text.
pub fn plain(text: &str) -> String {
    let steers = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
    text.replace(|c: char| c.is_control() || steers(c), " ")
}

/// For XML and HTML, in content and in attributes.
pub fn xml(text: &str) -> String {
    plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// In the cells of a monospaced font.
pub fn columns(text: &str) -> usize {
    text.width()
}

/// A word that is too long keeps a line to itself, and a comparison stays on one line.
pub fn wrap(text: &str, max_columns: usize) -> Vec<String> {
    const GLUE: &str = "\u{a0}";
    let options = Options::new(max_columns).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    let glued = |line| {
        ["==", "!="].iter().fold(plain(line), |line, it| line.replace(&format!(" {it} "), &[GLUE, it, GLUE].concat()))
    };
    let lines: Vec<_> = text.lines().map(glued).collect();
    lines.iter().flat_map(|line| textwrap::wrap(line, &options)).map(|line| line.replace(GLUE, " ")).collect()
}

pub fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}
