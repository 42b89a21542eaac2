//! Diagnostics as people read them, with their source lines.

use std::io::IsTerminal;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use loopx_dsl::model::{Source, Span, Spec};
use loopx_dsl::{Compiled, Diagnostic, Severity};

use crate::terminal::{inert, note};
use crate::text::counted;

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

/// A file's path from the current folder.
pub fn shown(dir: &Path, source: &Source) -> String {
    dir.join(&source.name).display().to_string()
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
