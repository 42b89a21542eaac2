//! The screen that keeps local paths and secrets out of public state.

use std::sync::OnceLock;

use loopx_generated::PrivateText;
use regex_lite::Regex;

pub fn is_private(text: &str) -> bool {
    static PATTERNS: [OnceLock<Regex>; PrivateText::ALL.len()] = [const { OnceLock::new() }; PrivateText::ALL.len()];
    let lower = text.to_ascii_lowercase();
    PrivateText::ALL.iter().zip(&PATTERNS).any(|(kind, pattern)| {
        let compile = || Regex::new(kind.pattern()).expect("the spec's patterns are valid");
        kind.clues().iter().any(|clue| lower.contains(clue)) && pattern.get_or_init(compile).is_match(text)
    })
}
