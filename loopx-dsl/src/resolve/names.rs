//! Declaring and finding names, with the errors that go with both.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use heck::ToUpperCamelCase;

use crate::diagnostic::{Code, Diagnostic, Diagnostics, listed, suggestion};
use crate::graph::components;
use crate::model::{Name, Span};
use crate::syntax::{Kind, Node};

/// One namespace: what each name means and where it was declared.
pub type Names<'a, T> = BTreeMap<&'a str, (T, Span)>;

/// What an editor needs to know about names.
#[derive(Clone, Debug, Default)]
pub struct Index {
    pub definitions: Vec<Definition>,
    /// A name where it is used, and the same name where it is declared.
    pub uses: Vec<(Span, Span)>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Name,
    /// The whole declaration.
    pub span: Span,
}

impl Index {
    /// The declaration of the name at a place, which may be the declaration itself.
    pub fn definition_at(&self, place: Span) -> Option<&Definition> {
        let covers = |span: Span| span.file == place.file && span.start <= place.start && place.end <= span.end;
        let used = self.uses.iter().find(|(at, _)| covers(*at)).map(|(_, declared)| *declared);
        self.definitions.iter().find(|found| used.map_or(covers(found.name.span), |used| used == found.name.span))
    }
}

pub struct Report<'a, 'd> {
    pub diagnostics: &'d mut Diagnostics,
    pub unparsed: HashSet<&'a str>,
    pub index: Index,
}

impl<'a> Report<'a, '_> {
    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(code, span, message));
    }

    /// The name that a declaration gives.
    pub fn name(&mut self, declaration: &Node) -> Name {
        let name = declaration.get(Kind::name);
        self.name_as(name.text.to_owned(), name.span, declaration)
    }

    pub fn name_as(&mut self, text: String, span: Span, declaration: &Node) -> Name {
        let name = Name { text, span, doc: declaration.doc() };
        self.index.definitions.push(Definition { name: name.clone(), span: declaration.span });
        name
    }

    /// Returns whether the name was free.
    pub fn declare<T>(&mut self, names: &mut Names<'a, T>, name: &Node<'a>, meaning: T, what: &str) -> bool {
        self.declare_at(names, name.text, name.span, meaning, what)
    }

    pub fn declare_at<T>(&mut self, names: &mut Names<'a, T>, name: &'a str, at: Span, meaning: T, what: &str) -> bool {
        match names.entry(name) {
            Entry::Vacant(free) => drop(free.insert((meaning, at))),
            Entry::Occupied(taken) => {
                self.duplicate(at, taken.get().1, format!("the {what} `{name}` is declared twice"));
                return false;
            }
        }
        true
    }

    pub fn duplicate(&mut self, one: Span, other: Span, message: String) {
        let error = Diagnostic::new(Code::DuplicateName, one.max(other), message);
        self.diagnostics.push(if one == other { error } else { error.related(one.min(other), "first here") });
    }

    /// Names that become the variants of one Rust enum must differ there too.
    pub fn distinct_in_rust<T>(&mut self, names: &Names<T>) {
        let mut seen = BTreeMap::new();
        for (name, (_, span)) in names {
            let in_rust = name.to_upper_camel_case();
            if let Some((other, other_span)) = seen.insert(in_rust.clone(), (name, *span)) {
                self.duplicate(*span, other_span, format!("`{other}` and `{name}` would both be `{in_rust}` in Rust"));
            }
        }
    }

    /// Looks a name up, and reports nothing if it is absent.
    pub fn peek<T: Copy>(&mut self, names: &Names<T>, name: &Node) -> Option<T> {
        let &(meaning, declared) = names.get(name.text)?;
        self.index.uses.push((name.span, declared));
        Some(meaning)
    }

    pub fn find<T: Copy>(&mut self, names: &Names<T>, name: &Node, what: &str) -> Option<T> {
        self.peek(names, name).or_else(|| self.unknown(name, what, names.keys().copied()))
    }

    pub fn unknown<'k, T>(&mut self, name: &Node, what: &str, known: impl IntoIterator<Item = &'k str>) -> Option<T> {
        if !self.unparsed.contains(name.text) && !self.diagnostics.is_full() {
            let error = Diagnostic::new(Code::UnknownName, name.span, format!("`{}` is not {what}", name.text));
            self.diagnostics.push(Diagnostic { help: suggestion(name.text, known), ..error });
        }
        None
    }

    /// Reports each cycle among `names`. Returns all positions, each after those it needs, and whether it is in one.
    pub fn order(&mut self, names: &[&Name], needs: &[Vec<usize>], verb: &str) -> Vec<(usize, bool)> {
        let mut order = Vec::new();
        for part in components(names.len(), |at| needs[at].clone()) {
            let (first, others) = (names[part[0]], &part[1..]);
            let is_cycle = !others.is_empty() || needs[part[0]].contains(&part[0]);
            if is_cycle {
                let shown = &others[..others.len().min(8)];
                let mut message = format!("`{}` {verb} itself", first.text);
                if !shown.is_empty() {
                    message += &format!(" through {}", listed(shown.iter().map(|&at| names[at].text.as_str()), "and"));
                }
                let error = Diagnostic::new(Code::Cycle, first.span, message);
                let related = shown.iter().map(|&at| (names[at].span, "in the cycle".to_owned())).collect();
                self.diagnostics.push(Diagnostic { related, ..error });
            }
            order.extend(part.into_iter().map(|at| (at, is_cycle)));
        }
        order
    }
}
