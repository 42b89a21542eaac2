//! Enums, in two steps: a constant may name a variant, and a column's value may name a constant.

use std::collections::BTreeMap;

use super::values::bytes;
use super::{Catalogue, Names, Resolver, every};
use crate::diagnostic::{Code, listed};
use crate::model::*;
use crate::syntax::{Kind, Node};

/// A variant's name as a key and as a [`Name`], then its wire name and aliases.
pub(super) type Declared<'a> = (&'a str, Name, Vec<(String, Span)>);

impl<'a> Resolver<'a, '_> {
    pub(super) fn declare_variants(&mut self, nodes: &[&Node<'a>], catalogues: &'a [Option<Catalogue>]) {
        for (node, catalogue) in nodes.iter().zip(catalogues) {
            let (mut names, mut variants, mut spelled) = (Names::new(), Vec::new(), BTreeMap::new());
            let declared = match catalogue {
                Some(catalogue) => self.catalogued(catalogue),
                None => node.all(Kind::variant).map(|variant| self.written(variant)).collect(),
            };
            for (key, name, spellings) in declared {
                if !self.report.declare_at(&mut names, key, name.span, VariantId(variants.len()), "variant") {
                    continue;
                }
                for (spelling, span) in &spellings {
                    if let Some(first) = spelled.insert(spelling.clone(), *span) {
                        self.report.duplicate(*span, first, format!("the wire name {spelling:?} is used twice"));
                    }
                }
                let mut aliases: Vec<_> = spellings.into_iter().map(|(spelling, _)| spelling).collect();
                variants.push(Variant { name, wire: aliases.remove(0), aliases, values: Vec::new() });
            }
            let name = self.report.name(node);
            // Its catalogue could not be read. With no variant at all, facts of this type would seem impossible.
            if variants.is_empty() {
                variants.push(Variant {
                    name: name.clone(),
                    wire: String::new(),
                    aliases: Vec::new(),
                    values: Vec::new(),
                });
            }
            self.report.distinct_in_rust(&names);
            self.variants.push(names);
            self.spec.enums.push(Enum { name, columns: Vec::new(), variants });
        }
    }

    fn written(&mut self, variant: &Node<'a>) -> Declared<'a> {
        let name = self.report.name(variant);
        let texts = variant.all(Kind::text);
        let mut spellings: Vec<_> = texts.filter_map(|text| Some((self.text(text)?, text.span))).collect();
        if spellings.is_empty() {
            spellings.push((name.text.clone(), name.span));
        }
        (variant.get(Kind::name).text, name, spellings)
    }

    pub(super) fn columns(&mut self, nodes: &[&Node<'a>], catalogues: &[Option<Catalogue>]) {
        for (at, (node, catalogue)) in nodes.iter().zip(catalogues).enumerate() {
            if self.table(at, node, catalogue.as_ref()).is_none() {
                self.broken.tables.insert(EnumId(at));
            }
        }
    }

    fn table(&mut self, at: usize, node: &Node<'a>, catalogue: Option<&Catalogue>) -> Option<()> {
        let mut names = Names::new();
        let written = node.all(Kind::columns).flat_map(|list| list.all(Kind::column));
        let columns = every(written.enumerate().map(|(at, column)| {
            self.report.declare(&mut names, column.get(Kind::name), at, "column");
            let (name, ty) = (self.report.name(column), self.value_type(column.get(Kind::ty))?);
            let default = match column.find(Kind::value) {
                Some(value) => Some(self.value(value, &ty)?),
                None => None,
            };
            Some(Column { name, ty, default })
        }))?;
        let rows = if node.has(Kind::kw_from) {
            self.catalogue_rows(at, catalogue?, &columns)
        } else {
            let rows = node.all(Kind::variant).map(|variant| {
                let (id, _) = self.variants[at][variant.get(Kind::name).text];
                self.spec.enums[at].variants[id.0].values = self.row(variant, &columns, &names)?;
                Some(())
            });
            every(rows).map(drop)
        };
        self.spec.enums[at].columns = columns;
        rows
    }

    /// Values without a name are those of the first columns.
    fn row(&mut self, variant: &Node<'a>, columns: &[Column], names: &Names<usize>) -> Option<Vec<Value>> {
        let all = |kind| variant.all(Kind::row).flat_map(move |row| row.all(kind));
        let mut given: Vec<_> = all(Kind::value).map(Some).collect();
        if let Some(late) = all(Kind::cell).next().and_then(|cell| all(Kind::value).find(|it| it.span > cell.span)) {
            self.report.error(Code::Syntax, late.span, "a value that follows a named one needs its column's name too");
            return None;
        }
        if given.len() > columns.len() {
            let expected = match columns {
                [] => "no values, as the enum has no columns".to_owned(),
                _ => format!("a value for {}", listed(columns.iter().map(|column| column.name.text.as_str()), "and")),
            };
            return self.mismatch(variant.span, format!("expected {expected}; found {}", given.len()));
        }
        given.resize(columns.len(), None);
        let known = every(all(Kind::cell).map(|cell| {
            let name = cell.get(Kind::name);
            if let Some(first) = given[self.report.find(names, name, "a column")?].replace(cell) {
                self.report.duplicate(first.span, cell.span, format!("the column `{}` is given twice", name.text));
                return None;
            }
            Some(())
        }));
        let cells = given.iter().zip(columns).map(|(written, column)| {
            written.map(|it| self.value(if it.kind == Kind::cell { it.last() } else { it }, &column.ty))
        });
        let (cells, name) = (cells.collect(), variant.get(Kind::name));
        // A misspelt column is one fault, not two.
        known?;
        self.with_defaults(name.text, name.span, columns, cells)
    }

    /// A variant's values, from a cell for each column: absent if it was left out, and empty if it has a fault.
    pub(super) fn with_defaults(
        &mut self,
        variant: &str,
        at: Span,
        columns: &[Column],
        cells: Vec<Option<Option<Value>>>,
    ) -> Option<Vec<Value>> {
        let missing = columns.iter().zip(&cells).filter(|(column, cell)| cell.is_none() && column.default.is_none());
        let missing: Vec<_> = missing.map(|(column, _)| column.name.text.as_str()).collect();
        if !missing.is_empty() {
            return self.mismatch(at, format!("`{variant}` has no {}", listed(missing, "and no")));
        }
        let value = |(cell, column): (Option<_>, &Column)| {
            cell.unwrap_or_else(|| {
                let default = column.default.as_ref()?;
                self.attempt(|resolver| resolver.count_copy(bytes(default), || at)).map(|()| default.clone())
            })
        };
        cells.into_iter().zip(columns).map(value).collect()
    }
}
