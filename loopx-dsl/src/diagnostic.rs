//! What is wrong with a spec, as data. Whoever shows it chooses the form.

use crate::limits::MAX_DIAGNOSTICS;
use crate::model::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        }
    }
}

macro_rules! codes {
    ($($code:ident $text:literal $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Code { $($code),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$code),*];

            pub fn as_str(self) -> &'static str {
                match self { $(Code::$code => $text),* }
            }

            fn severity(self) -> Severity {
                match self { $(Code::$code => Severity::$severity),* }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error,
    TooLarge "too-large" Error,
    UnknownName "unknown-name" Error,
    DuplicateName "duplicate-name" Error,
    TypeMismatch "type-mismatch" Error,
    Cycle "cycle" Error,
    Contradiction "contradiction" Error,
    Gap "gap" Error,
    DeadRule "dead-rule" Error,
    UnreachableState "unreachable-state" Error,
    DeadEnd "dead-end" Error,
    PhaseSkip "phase-skip" Error,
    NotYetGiven "not-yet-given" Error,
    GivenTwice "given-twice" Error,
    Unheeded "unheeded" Error,
    BadRetry "bad-retry" Error,
    BadCommand "bad-command" Error,
    ProofFailed "proof-failed" Error,
    ScenarioFailed "scenario-failed" Error,
    UnreachableVariant "unreachable-variant" Warning,
    VacuousProof "vacuous-proof" Warning,
    Unused "unused" Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub span: Span,
    /// The title: one line.
    pub message: String,
    /// What to write under the span; may be empty.
    pub label: String,
    pub related: Vec<(Span, String)>,
    /// The counterexample, a line at a time.
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { severity, code, span, message, label: String::new(), related: Vec::new(), notes: Vec::new(), help: None }
    }

    pub(crate) fn label(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub(crate) fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The title, the counterexample and the help, for a reader who is shown no source.
    pub fn full_message(&self) -> String {
        let lines = std::iter::once(&self.message).chain(&self.notes).chain(&self.help);
        lines.map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// The diagnostics of one run, up to their limit.
#[derive(Default)]
pub(crate) struct Diagnostics {
    found: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    pub fn append(&mut self, other: Self) {
        other.found.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let too_many_warnings = !is_error && self.found.len() - self.errors == MAX_DIAGNOSTICS;
        if self.is_full() || too_many_warnings || self.found.contains(&diagnostic) {
            return;
        }
        self.errors += usize::from(is_error);
        self.found.push(if self.errors > MAX_DIAGNOSTICS {
            Diagnostic::new(
                Code::TooLarge,
                diagnostic.span,
                format!("more than {MAX_DIAGNOSTICS} errors; the rest are left out"),
            )
        } else {
            diagnostic
        });
    }

    /// Looking for more errors would be wasted work.
    pub fn is_full(&self) -> bool {
        self.errors > MAX_DIAGNOSTICS
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn sorted(mut self) -> Vec<Diagnostic> {
        self.found.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start, diagnostic.code));
        self.found
    }
}

/// What to tell someone who wrote `wrong` where one of `known` belongs: the nearest, or all if they are few.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const LONGEST_COMPARED: usize = 200;
    const MOST_LISTED: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let lowered = wrong.to_lowercase();
    let nearest = known
        .iter()
        .filter(|name| name.len().max(wrong.len()) <= LONGEST_COMPARED)
        .map(|name| (strsim::osa_distance(&lowered, &name.to_lowercase()), *name))
        .filter(|(distance, name)| *distance <= name.len().max(wrong.len()).div_ceil(3))
        .min();
    match nearest {
        Some((_, name)) => Some(format!("did you mean `{name}`?")),
        None if (1..=MOST_LISTED).contains(&known.len()) => Some(format!("expected {}", listed(known, "or"))),
        None => None,
    }
}

/// "`a`, `b` and `c`".
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>, last_word: &str) -> String {
    joined(names.into_iter().map(|name| format!("`{name}`")).collect(), last_word)
}

pub(crate) fn joined(mut parts: Vec<String>, last_word: &str) -> String {
    match parts.pop() {
        Some(last) if !parts.is_empty() => format!("{} {last_word} {last}", parts.join(", ")),
        last => last.unwrap_or_default(),
    }
}
