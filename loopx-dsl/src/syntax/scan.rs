//! Rough readings of text that may not parse, to bound the parser's work and to carry on after an error.

use std::ops::Range;

pub const DECLARATION_WORDS: [&str; 16] = [
    "enum",
    "const",
    "facts",
    "decide",
    "prove",
    "lifecycle",
    "machine",
    "record",
    "open",
    "program",
    "flags",
    "command",
    "setting",
    "params",
    "source",
    "diagram",
];

pub fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Words, texts and single other characters, without whitespace and comments. An unclosed text runs to the end.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[end..].trim_start_matches([' ', '\n', '\t', '\r', '\u{feff}']);
            let (start, first) = (text.len() - rest.len(), rest.chars().next()?);
            let is_comment = rest.starts_with("//");
            let length = match first {
                _ if is_comment => rest.find(['\n', '\r']),
                '"' => quoted_length(rest),
                'r' if rest[1..].trim_start_matches('#').starts_with('"') => raw_length(rest),
                _ if is_letter(first) => rest.find(|character| !is_letter(character)),
                _ => Some(first.len_utf8()),
            };
            end = start + length.unwrap_or(rest.len());
            if !is_comment {
                return Some(start..end);
            }
        }
    })
}

pub fn quoted_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let closes = |byte: u8| {
        let closing = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closing
    };
    Some(text.bytes().skip(1).position(closes)? + 2)
}

fn raw_length(text: &str) -> Option<usize> {
    let quote = text.find('"')?;
    let closing = format!("\"{}", &text[1..quote]);
    Some(quote + 1 + text[quote + 1..].find(&closing)? + closing.len())
}

/// The offset of the first bracket that is nested deeper than `limit`, not counting a declaration's own two.
pub fn deeper_than(limit: usize, text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    tokens(text).map(|token| token.start).find(|&start| {
        match text.as_bytes()[start] {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limit + 2
    })
}

/// Cuts a file before each line that looks like the start of a declaration.
pub fn declarations(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut offset, mut outer_indent) = (Vec::new(), 0, 0, usize::MAX);
    for line in text.split_inclusive('\n') {
        if indent(line) <= outer_indent && starts_declaration(line) {
            parts.push(start..offset);
            (start, outer_indent) = (offset, indent(line));
        }
        offset += line.len();
    }
    parts.push(start..text.len());
    parts
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn starts_declaration(line: &str) -> bool {
    let mut words = tokens(line).map(|token| &line[token]);
    match (words.next(), words.next()) {
        (Some("prove"), Some(second)) => second.contains('"'),
        (Some("open"), Some(second)) => second == "record",
        (Some(first), Some(second)) => DECLARATION_WORDS.contains(&first) && second.starts_with(is_letter),
        _ => false,
    }
}

/// Each word that follows another outside all brackets, or follows a declaration's keyword.
pub fn declared_names(text: &str) -> Vec<&str> {
    let (mut names, mut depth, mut previous) = (Vec::new(), 0_usize, "");
    for token in tokens(text).map(|token| &text[token]) {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if depth == 0 && previous.starts_with(is_letter) => names.push(token),
            _ if DECLARATION_WORDS.contains(&previous) => names.push(token),
            _ => {}
        }
        previous = token;
    }
    names
}
