//! What a spec takes from the files beside it: an enum's variants from a YAML catalogue, and texts.

use serde_yaml::Value as Yaml;

use super::enums::Declared;
use super::{Resolver, every};
use crate::diagnostic::{Code, Diagnostic, suggestion};
use crate::model::*;
use crate::syntax::{Kind, Node};
use crate::yaml::{Document, Fallible, Item};

/// The keys of an entry that are no columns.
const DOC: &str = "doc";
const ALIASES: &str = "aliases";

pub(super) struct Catalogue<'f> {
    document: Document<'f>,
    /// In the order of the entries.
    keys: Vec<Key>,
}

struct Key {
    /// The wire name with `_` for `-`.
    name: String,
    wire: String,
    span: Span,
}

impl<'f> Catalogue<'f> {
    /// The catalogue of an enum that is declared `from` one.
    pub fn read(files: &'f [Source], enumeration: &Node) -> Option<Fallible<Self>> {
        let written = enumeration.find(Kind::text)?;
        let name = written.text.trim_start_matches(['r', '#']).trim_end_matches('#').trim_matches('"');
        Some(find_file(files, name, || written.span).and_then(|file| Self::parse(file, &files[file.0])))
    }

    fn parse(file: FileId, source: &'f Source) -> Fallible<Self> {
        let document = Document::read(file, source)?;
        let (root, spans) = (document.root(), document.key_spans());
        let key = |(key, _): &(Item, Item)| {
            let wire = key.text()?;
            let is_word = wire.starts_with(|first: char| first.is_ascii_alphabetic())
                && wire.chars().all(|next| next.is_ascii_alphanumeric() || "-_".contains(next));
            match spans.get(wire.as_str()) {
                Some(&span) if is_word => Ok(Key { name: wire.replace('-', "_"), wire, span }),
                _ => key.error(Code::Syntax, "an entry's name is a letter, then letters, digits, `-` and `_`"),
            }
        };
        let keys: Vec<_> = root.entries()?.iter().map(key).collect::<Fallible<_>>()?;
        if keys.is_empty() {
            return root.error(Code::Syntax, "a catalogue needs at least one entry");
        }
        Ok(Catalogue { document, keys })
    }

    fn entries(&self) -> impl Iterator<Item = (&Key, Item<'_>)> {
        self.keys.iter().zip(self.document.root().entries().into_iter().flatten().map(|(_, entry)| entry))
    }
}

fn find_file(files: &[Source], name: &str, at: impl FnOnce() -> Span) -> Fallible<FileId> {
    files.iter().position(|file| file.name == name).map(FileId).ok_or_else(|| {
        let error = Diagnostic::new(Code::UnknownName, at(), format!("`{name}` is not a file of the spec"));
        let others = files.iter().filter(|file| !file.is_spec() && !file.is_scenarios() && !file.is_defaults());
        let usual = || "name a .yaml, .md, .js or .txt file by its path from the spec's folder".to_owned();
        error.help(suggestion(name, others.map(|file| file.name.as_str())).unwrap_or_else(usual)).into()
    })
}

fn field<'y>(entry: &Item<'y>, name: &str) -> Fallible<Option<Item<'y>>> {
    Ok(entry.entries()?.into_iter().find(|(key, _)| key.value == name).map(|(_, value)| value))
}

fn words(item: &Item) -> Fallible<String> {
    match item.value {
        Yaml::String(text) => Ok(text.clone()),
        _ => item.error(Code::TypeMismatch, "expected text; put it in quotes"),
    }
}

impl<'a> Resolver<'a, '_> {
    /// Runs a step and reports its fault. Finding a fault's place is slow, so none runs once enough are known.
    pub(super) fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Option<T> {
        if self.report.diagnostics.is_full() {
            return None;
        }
        step(self).map_err(|error| self.report.diagnostics.push(*error)).ok()
    }

    pub(super) fn catalogued(&mut self, catalogue: &'a Catalogue) -> Vec<Declared<'a>> {
        let variant = |(key, entry): (&'a Key, Item)| {
            let described = self.attempt(|_| {
                let aliases = field(&entry, ALIASES)?.map(|list| list.list()).transpose()?.unwrap_or_default();
                let aliases: Vec<_> = aliases.iter().map(words).collect::<Fallible<_>>()?;
                Ok((field(&entry, DOC)?.as_ref().map(words).transpose()?.unwrap_or_default(), aliases))
            });
            let (doc, aliases) = described.unwrap_or_default();
            let spellings = std::iter::once(key.wire.clone()).chain(aliases).map(|text| (text, key.span)).collect();
            let name = Name { text: key.name.clone(), span: key.span, doc: doc.trim().to_owned() };
            self.report.index.definitions.push(super::Definition { name: name.clone(), span: key.span });
            (key.name.as_str(), name, spellings)
        };
        catalogue.entries().map(variant).collect()
    }

    pub(super) fn catalogue_rows(&mut self, at: usize, catalogue: &Catalogue, columns: &[Column]) -> Option<()> {
        if let Some(Column { name, .. }) = columns.iter().find(|column| [DOC, ALIASES].contains(&&*column.name.text)) {
            let message =
                format!("in a catalogue `{}` describes the entry, so no column can have that name", name.text);
            self.report.error(Code::DuplicateName, name.span, message);
            return None;
        }
        let rows = catalogue.entries().map(|(key, entry)| {
            let (values, (id, declared)) =
                (self.catalogue_row(key, &entry, columns)?, self.variants[at][key.name.as_str()]);
            if declared == key.span {
                self.spec.enums[at].variants[id.0].values = values;
            }
            Some(())
        });
        every(rows).map(drop)
    }

    fn catalogue_row(&mut self, key: &Key, entry: &Item, columns: &[Column]) -> Option<Vec<Value>> {
        let names = || columns.iter().map(|column| column.name.text.as_str());
        let given = self.attempt(|_| entry.entries())?;
        let known = every(given.iter().map(|(name, _)| {
            let all = names().chain([DOC, ALIASES]).map(|known| (known, ()));
            self.attempt(|_| name.find(&name.text()?, "a column", all))
        }));
        let cell = |column: &str| given.iter().find(|(name, _)| name.value == column).map(|(_, cell)| cell);
        let cells = columns
            .iter()
            .map(|column| cell(&column.name.text).map(|cell| self.attempt(|resolver| resolver.cell(cell, &column.ty))));
        let cells: Vec<_> = cells.collect();
        for (cell, column) in cells.iter().zip(columns) {
            cell.iter().flatten().for_each(|value| self.note_texts(value, &column.ty, key.span));
        }
        // A misspelt column is one fault, not two.
        known?;
        self.with_defaults(&key.wire, key.span, columns, cells)
    }

    fn cell(&mut self, item: &Item, ty: &Type) -> Fallible<Value> {
        match (ty, item.value) {
            (Type::List(of), _) => {
                item.list()?.iter().map(|item| self.cell(item, of)).collect::<Fallible<_>>().map(Value::List)
            }
            (Type::Text | Type::Checked(_), Yaml::Mapping(_)) => match item.fields(["file"])? {
                [Some(name)] => self.quote(&words(&name)?, || name.span()),
                [None] => item.error(Code::TypeMismatch, "expected text, or `{file: NAME}`"),
            },
            (Type::Text | Type::Checked(_), _) => words(item).map(Value::Text),
            _ => item.single_value(&self.spec, ty),
        }
    }

    /// `file "name"`.
    pub(super) fn file_value(&mut self, node: &Node) -> Option<Value> {
        let name = self.text(node.last())?;
        self.attempt(|resolver| resolver.quote(&name, || node.last().span))
    }

    /// A file's text, without a BOM and with `\n` for line ends.
    fn quote(&mut self, name: &str, at: impl Fn() -> Span) -> Fallible<Value> {
        let file = find_file(&self.spec.files, name, &at)?;
        self.spec[file].check_size(file)?;
        self.count_copy(self.spec[file].text.len(), at)?;
        let text = self.spec[file].text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.spec.quoted_files.entry(text.clone()).or_insert(file);
        Ok(Value::Text(text))
    }
}
