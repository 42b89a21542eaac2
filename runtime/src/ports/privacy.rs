//! Finds secrets and home folders in a text.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use loopx_generated::support::Pattern;
use loopx_generated::{SECRET_MASK, SECRET_MIN_BYTES, SECRET_VARIABLE_WORDS, SecretShape};
use redact_secret::{Action, DefaultPolicy, DetectorRegistry};
use regex_lite::Regex;

use super::{Context, PASSWORD_VARIABLE, TURN_KEY_VARIABLE};
use crate::model::Mask;

impl Mask for Context {
    fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let secrets = [scanned(text), shaped(text), from_environment(self, text)].concat();
        let mut spans: Vec<_> = secrets.into_iter().map(|span| (span, SECRET_MASK)).collect();
        spans.extend(home_folders(self, text));
        if spans.is_empty() {
            return text.into();
        }
        spans.sort_by_key(|(span, _)| span.start);
        let (mut masked, mut done) = (String::new(), 0);
        for (span, stand_in) in spans {
            if span.start >= done {
                masked.extend([&text[done..span.start], &stand_in[..stand_in.len().min(span.len())]]);
            }
            done = done.max(span.end);
        }
        (masked + &text[done..]).into()
    }
}

fn scanned(text: &str) -> Vec<Range<usize>> {
    thread_local! {
        static SCANNER: DetectorRegistry = DetectorRegistry::with_built_in([]).expect("its own detectors are valid");
    }
    // It refuses only a text past its limits of size or findings, which is then masked whole.
    let Ok(findings) = SCANNER.with(|scanner| redact_secret::scan(text, scanner, &DefaultPolicy)) else {
        return std::iter::once(0..text.len()).collect();
    };
    // It only warns of `password: required` and of `PASSWORD=correcthorse` alike. Prose has a space there.
    let is_secret = |action, start| action != Action::Warn || text[..start].ends_with('=');
    let secrets = findings.iter().filter(|found| is_secret(found.action(), found.range().start()));
    secrets.map(|found| found.range().start()..found.range().end()).collect()
}

fn shaped(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: [OnceLock<[Regex; 2]>; SecretShape::ALL.len()] = [const { OnceLock::new() }; _];
    let (lower, mut spans) = (text.to_ascii_lowercase(), Vec::new());
    for (shape, patterns) in SecretShape::ALL.iter().zip(&PATTERNS) {
        if shape.clues().iter().any(|clue| lower.contains(clue)) {
            let [pattern, harmless] =
                patterns.get_or_init(|| [shape.pattern(), shape.harmless()].map(Pattern::compile));
            let values = pattern.captures_iter(text).filter_map(|found| found.get(1));
            spans.extend(values.filter(|value| !harmless.is_match(value.as_str())).map(|value| value.range()));
        }
    }
    spans
}

/// A check that prints its environment shows keys of shapes that no scanner knows.
fn from_environment(context: &Context, text: &str) -> Vec<Range<usize>> {
    let is_secret = |name: &str| name.rsplit('_').next().is_some_and(|word| SECRET_VARIABLE_WORDS.contains(&word));
    let secret = context.env.iter().filter(|(name, _)| {
        *name != TURN_KEY_VARIABLE && name.to_str().is_some_and(is_secret) || *name == PASSWORD_VARIABLE
    });
    // A name, such as `postgres` for a test database or `created_at` for a SORT_KEY, is in ordinary text too.
    let is_name = |it: &str| it.len() < 24 && it.bytes().all(|b| b.is_ascii_alphabetic() || b"_-./".contains(&b));
    let values = secret.filter_map(|(_, value)| value.to_str());
    let values = values.filter(|it| it.len() >= SECRET_MIN_BYTES as usize && !is_name(it));
    values.flat_map(|value| text.match_indices(value)).map(|(at, value)| at..at + value.len()).collect()
}

/// `/home/feed` may be a route, so another's folder counts only if it exists or a file is named under it.
fn home_folders(context: &Context, text: &str) -> Vec<(Range<usize>, &'static str)> {
    static ANYONES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(/home/[\w.-]+|/Users/[\w.-]+|/root\b|[A-Za-z]:[\\/]+Users[\\/]+[\w.-]+)([\w./\\-]*)")
            .expect("the pattern is valid")
    });
    let in_word = |c: char| c.is_alphanumeric() || "_.~@-".contains(c);
    let starts_path = |at: usize| !text[..at].ends_with(in_word);
    let mut spans = Vec::new();
    let own = context.home.as_deref().filter(|home| home.parent().is_some());
    if let Some(own) = own.and_then(Path::to_str).map(|home| home.trim_end_matches('/')) {
        let ends_name = |rest: &str| !rest.trim_start_matches('.').starts_with(in_word);
        let whole = text.match_indices(own).filter(|(at, _)| starts_path(*at) && ends_name(&text[at + own.len()..]));
        spans.extend(whole.map(|(at, _)| (at..at + own.len(), "~")));
    }
    if ["/home/", "Users", "/root"].iter().any(|clue| text.contains(clue)) {
        for found in ANYONES.captures_iter(text) {
            let (Some(home), within) = (found.get(1), found[2].trim_end_matches('.')) else { continue };
            let is_real = within.starts_with(['/', '\\']) && within.contains('.')
                || !home.as_str().starts_with('/')
                || !within.starts_with(in_word) && Path::new(home.as_str()).is_dir();
            spans.extend((starts_path(home.start()) && is_real).then(|| (home.range(), SECRET_MASK)));
        }
    }
    spans
}
