//! One spec as the editor sees it: its files on disk, overlaid by those that are open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use loopx_dsl::model::{FileId, Source, Span};
use loopx_dsl::{Compiled, Definition, Severity};
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Hover, HoverContents, Location, MarkupContent, MarkupKind,
    NumberOrString, Position, Uri,
};

use super::places;
use crate::docs::markdown::ticks;

const MOST_HOVER_LINES: usize = 30;

/// The open files: each one's URI as the editor spells it, and its unsaved text.
pub type Open = BTreeMap<PathBuf, (Uri, String)>;

pub struct Folder {
    compiled: Compiled,
    uris: Vec<Option<Uri>>,
    paths: Vec<PathBuf>,
}

/// The folder of the spec that a file belongs to: the nearest that is called `spec`, or else the file's own.
pub fn of(file: &Path) -> Option<&Path> {
    let named = |name| file.ancestors().find(|it| it.ends_with(name));
    named("spec").or_else(|| if file.extension()? == "loopx" { file.parent() } else { named("scenarios")?.parent() })
}

impl Folder {
    /// Also gives the reason if the files on disk could not be read.
    pub fn compile(dir: &Path, open: &Open) -> (Self, Option<anyhow::Error>) {
        let mut texts = BTreeMap::new();
        let unreadable = match crate::sources::read(dir) {
            Ok(files) => {
                texts.extend(files.into_iter().map(|file| (file.name, file.text)));
                None
            }
            // A folder whose first file has not been saved yet is no fault.
            Err(error) => open.keys().any(|path| of(path) == Some(dir) && path.exists()).then_some(error),
        };
        for (path, (_, text)) in open {
            if let Ok(name) = path.strip_prefix(dir) {
                texts.insert(name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), text.clone());
            }
        }
        let paths: Vec<_> = texts.keys().map(|name| dir.join(name)).collect();
        let uris =
            paths.iter().map(|path| open.get(path).map(|(uri, _)| uri.clone()).or_else(|| places::uri(path))).collect();
        let compiled = crate::check::compile(texts.into_iter().map(|(name, text)| Source { name, text }).collect());
        (Self { compiled, uris, paths }, unreadable)
    }

    /// Each file with its diagnostics, which may be none.
    pub fn diagnostics(&self) -> impl Iterator<Item = (&Uri, Vec<lsp_types::Diagnostic>)> {
        self.uris.iter().enumerate().filter_map(|(at, uri)| {
            let found = self.compiled.diagnostics.iter().filter(|diagnostic| diagnostic.span.file == FileId(at));
            Some((uri.as_ref()?, found.filter_map(|diagnostic| self.translate(diagnostic)).collect()))
        })
    }

    pub fn definition(&self, file: &Path, position: Position) -> Option<Location> {
        self.location(self.definition_at(file, position)?.name.span)
    }

    pub fn hover(&self, file: &Path, position: Position) -> Option<Hover> {
        let Definition { name, span } = self.definition_at(file, position)?;
        let text = &self.compiled.files[span.file.0].text;
        let indent = text[..span.start].rsplit('\n').next().map_or(0, |line| line.len() - line.trim_start().len());
        let dedented = |line: &'_ str| line.strip_prefix(&" ".repeat(indent)).unwrap_or(line).to_owned();
        let mut lines: Vec<_> = text[span.start..span.end].lines().take(MOST_HOVER_LINES + 1).map(dedented).collect();
        if let Some(extra) = lines.get_mut(MOST_HOVER_LINES) {
            *extra = "  …".to_owned();
        }
        let code = lines.join("\n");
        let fence = ticks(&code, 3);
        let value = format!("{fence}loopx\n{code}\n{fence}\n\n{}", name.doc).trim_end().to_owned();
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
            range: None,
        })
    }

    fn definition_at(&self, file: &Path, position: Position) -> Option<&Definition> {
        let file = FileId(self.paths.iter().position(|path| path == file)?);
        let offset = places::offset(&self.compiled.files[file.0].text, position);
        self.compiled.index.definition_at(Span { file, start: offset, end: offset })
    }

    fn location(&self, span: Span) -> Option<Location> {
        let range = places::range(&self.compiled.files[span.file.0].text, span.start, span.end);
        Some(Location::new(self.uris[span.file.0].clone()?, range))
    }

    fn translate(&self, diagnostic: &loopx_dsl::Diagnostic) -> Option<lsp_types::Diagnostic> {
        let related = |(span, message): &(Span, String)| {
            Some(DiagnosticRelatedInformation { location: self.location(*span)?, message: message.clone() })
        };
        Some(lsp_types::Diagnostic {
            range: self.location(diagnostic.span)?.range,
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
            }),
            code: Some(NumberOrString::String(diagnostic.code.as_str().to_owned())),
            source: Some("loopxc".to_owned()),
            message: diagnostic.full_message(),
            related_information: Some(diagnostic.related.iter().filter_map(related).collect()),
            ..Default::default()
        })
    }
}
