//! Text to a tree that keeps every token, and the comments and blank lines between them.

mod errors;
mod scan;

use pest::Parser;
use pest::iterators::Pair;
use rayon::prelude::*;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::limits::{MAX_FILE_BYTES, MAX_NESTING};
use crate::model::{FileId, Source, Span};

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

pub(crate) use Rule as Kind;

/// A token, or a part of the grammar with the tokens that it is made of.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub kind: Kind,
    pub span: Span,
    pub text: &'a str,
    /// The whitespace and comments since the token before.
    pub leading: &'a str,
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Node<'a>> {
        self.children.iter().filter(move |child| child.kind == kind)
    }

    pub fn find(&self, kind: Kind) -> Option<&Node<'a>> {
        self.all(kind).next()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.find(kind).is_some()
    }

    /// A child that the grammar requires.
    pub fn get(&self, kind: Kind) -> &Node<'a> {
        self.find(kind).unwrap_or_else(|| unreachable!("the grammar gives each {:?} a {kind:?}", self.kind))
    }

    pub fn last(&self) -> &Node<'a> {
        self.children.last().unwrap_or(self)
    }

    /// The `///` lines before it, without their slashes.
    pub fn doc(&self) -> String {
        let comments = self.leading.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim());
        let lines = comments.filter_map(|line| line.strip_prefix("///")).filter(|line| !line.starts_with('/'));
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }
}

#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pub declarations: Vec<Node<'a>>,
    /// Names that the text which did not parse seems to declare. Using one is no second fault.
    pub unparsed_names: Vec<&'a str>,
}

impl Source {
    /// Whether it is written in the spec language.
    pub fn is_spec(&self) -> bool {
        self.name.ends_with(".loopx")
    }

    pub(crate) fn check_size(&self, file: FileId) -> Result<(), Box<Diagnostic>> {
        if self.text.len() <= MAX_FILE_BYTES {
            return Ok(());
        }
        let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        Err(Diagnostic::new(Code::TooLarge, Span { file, start: 0, end: 0 }, message).help("split it").into())
    }
}

/// Every `.loopx` file among `files`.
pub(crate) fn parse_all<'a>(files: &'a [Source], diagnostics: &mut Diagnostics) -> Parsed<'a> {
    let specs = files.par_iter().with_max_len(1).enumerate().filter(|(_, source)| source.is_spec());
    let each = specs.map(|(at, source)| {
        let mut found = Diagnostics::default();
        (parse(FileId(at), source, &mut found), found)
    });
    let mut all = Parsed::default();
    for (parsed, found) in each.collect::<Vec<_>>() {
        diagnostics.append(found);
        all.declarations.extend(parsed.declarations);
        all.unparsed_names.extend(parsed.unparsed_names);
    }
    all
}

pub(crate) fn parse<'a>(file: FileId, source: &'a Source, diagnostics: &mut Diagnostics) -> Parsed<'a> {
    let text = source.text.as_str();
    let mut parsed = Parsed::default();
    if let Err(error) = source.check_size(file) {
        diagnostics.push(*error);
        return parsed;
    }
    let whole_error = match parse_part(text, Span { file, start: 0, end: text.len() }) {
        Ok(declarations) => return Parsed { declarations, ..parsed },
        Err(error) => error,
    };
    // pest stops at the first error, so each declaration gets a parse of its own.
    let mut blamed = false;
    for part in scan::declarations(text) {
        match parse_part(text, Span { file, start: part.start, end: part.end }) {
            Ok(declarations) => parsed.declarations.extend(declarations),
            Err(error) => {
                blamed = true;
                diagnostics.push(*error);
                parsed.unparsed_names.extend(scan::declared_names(&text[part]));
            }
        }
        if diagnostics.is_full() {
            break;
        }
    }
    if !blamed {
        diagnostics.push(*whole_error);
    }
    parsed
}

fn parse_part(text: &str, part: Span) -> Result<Vec<Node<'_>>, Box<Diagnostic>> {
    let slice = &text[part.start..part.end];
    if let Some(offset) = scan::deeper_than(MAX_NESTING, slice) {
        return Err(too_deep(Span { start: part.start + offset, end: part.start + offset + 1, ..part }).into());
    }
    let pairs = Grammar::parse(Rule::file, slice).map_err(|error| errors::explain(&error, slice, part))?;
    let mut builder = Builder { text, part, token_end: part.start };
    Ok(pairs.filter(|pair| pair.as_rule() != Rule::EOI).map(|pair| builder.node(pair)).collect())
}

pub(crate) fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, format!("nested deeper than the limit of {MAX_NESTING} levels"))
        .help("give an inner part a name of its own")
}

struct Builder<'a> {
    text: &'a str,
    part: Span,
    token_end: usize,
}

impl<'a> Builder<'a> {
    fn node(&mut self, pair: Pair<'_, Rule>) -> Node<'a> {
        let (kind, within) = (pair.as_rule(), pair.as_span());
        let start = self.part.start + within.start();
        let leading = &self.text[self.token_end..start];
        let mut inner = pair.into_inner();
        match (kind, inner.len()) {
            // Only a token moves the end: pest counts trailing whitespace into a longer rule.
            (_, 0) => self.token_end = self.part.start + within.end(),
            (Rule::disjunction | Rule::conjunction | Rule::negation, 1) => {
                return self.node(inner.next().expect("it has one"));
            }
            _ => {}
        }
        let mut children = Vec::with_capacity(inner.len());
        children.extend(inner.map(|child| self.node(child)));
        let span = Span { start, end: self.token_end, ..self.part };
        Node { kind, span, text: &self.text[start..span.end], leading, children }
    }
}
