//! `loopxc check`, and diagnostics as people and programs read them.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::Result;
use loopx_dsl::model::{Source, Span, Spec};
use loopx_dsl::{Compiled, Diagnostic, Severity};
use serde::Serialize;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Check {
    /// The spec's folder
    #[arg(default_value = "spec")]
    dir: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    diagnostics: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    severity: &'static str,
    code: &'static str,
    file: String,
    line: usize,
    column: usize,
    message: String,
}

impl Check {
    /// Returns whether the spec is free of errors.
    pub fn run(self) -> Result<bool> {
        let compiled = compile(crate::sources::read(&self.dir)?);
        if self.format == Format::Json {
            let entry = |diagnostic: &Diagnostic| {
                let source = &compiled.files[diagnostic.span.file.0];
                let (line, column) = source.position(diagnostic.span.start);
                let (severity, code) = (diagnostic.severity.as_str(), diagnostic.code.as_str());
                Entry {
                    severity,
                    code,
                    file: shown(&self.dir, source),
                    line,
                    column,
                    message: diagnostic.full_message(),
                }
            };
            let report =
                Report { ok: !compiled.has_errors(), diagnostics: compiled.diagnostics.iter().map(entry).collect() };
            say(&serde_json::to_string_pretty(&report)?)?;
        } else if let Some(spec) = sound(&compiled, &self.dir) {
            let proofs = spec.proofs.len() + spec.machines.iter().map(|machine| machine.proofs.len()).sum::<usize>();
            let counts = [(spec.decisions.len(), "decision"), (spec.machines.len(), "machine"), (proofs, "proof")];
            say(&format!("ok: {}", counts.map(|(count, what)| counted(count, what)).join(", ")))?;
        }
        Ok(!compiled.has_errors())
    }
}

/// Every check, with those that only the generator needs.
pub fn compile(files: Vec<Source>) -> Compiled {
    let mut compiled = loopx_dsl::compile(files);
    compiled.diagnostics.extend(compiled.spec.iter().flat_map(crate::rust::refusals));
    compiled
}

/// Shows the diagnostics on stderr, and gives the spec if none of them is an error.
pub fn sound<'a>(compiled: &'a Compiled, dir: &Path) -> Option<&'a Spec> {
    show(&compiled.diagnostics, &compiled.files, dir);
    compiled.spec.as_ref().filter(|_| !compiled.has_errors())
}

pub fn show(diagnostics: &[Diagnostic], files: &[Source], dir: &Path) {
    let coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    for diagnostic in diagnostics {
        note(&format!("{}\n", renderer.render(&[group(diagnostic, files, dir)])));
    }
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    if !diagnostics.is_empty() {
        note(&format!("{}, {}", counted(errors, "error"), counted(diagnostics.len() - errors, "warning")));
    }
}

/// Prints a line. A reader that has stopped reading, such as `head`, is no error.
pub(crate) fn say(text: &str) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{text}")
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Text from a spec, with nothing left in it that a terminal would obey.
pub(crate) fn inert(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { it.escape_debug().to_string() } else { it.to_string() }).collect()
}

pub(crate) fn shown(dir: &Path, source: &Source) -> String {
    dir.join(&source.name).display().to_string()
}

/// A line on standard error. If that is closed, the exit code still tells.
pub fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub(crate) fn counted(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

fn group<'a>(diagnostic: &'a Diagnostic, files: &'a [Source], dir: &Path) -> Group<'a> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut marks = vec![(diagnostic.span, AnnotationKind::Primary, &diagnostic.label)];
    marks.extend(diagnostic.related.iter().map(|(span, label)| (*span, AnnotationKind::Context, label)));
    marks.sort_by_key(|(span, ..)| (span.file != diagnostic.span.file, span.file));
    let snippets = marks.chunk_by(|one, next| one.0.file == next.0.file).map(|marks| {
        let source = &files[marks[0].0.file.0];
        let text = source.text.trim_start_matches('\u{feff}');
        let offset = |at: usize| at.saturating_sub(source.text.len() - text.len());
        let marks = marks.iter().map(|&(Span { start, end, .. }, kind, label)| {
            kind.span(offset(start)..offset(end)).label((!label.is_empty()).then_some(label.as_str()))
        });
        Snippet::source(text).path(inert(&shown(dir, source))).annotations(marks)
    });
    (level.primary_title(inert(&diagnostic.message)).id(diagnostic.code.as_str()))
        .elements(snippets)
        .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(inert(note))))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(inert(help))))
}
