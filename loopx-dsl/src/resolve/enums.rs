//! Enums, in two steps: a constant may name a variant, and a column's value may name a constant.

use std::collections::BTreeMap;

use super::{Catalogue, Names, Resolver, every};
use crate::diagnostic::listed;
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
        let columns = every(node.all(Kind::columns).flat_map(|list| list.all(Kind::column)).map(|column| {
            self.report.declare(&mut names, column.get(Kind::name), (), "column");
            Some(Column { name: self.report.name(column), ty: self.value_type(column.get(Kind::ty))? })
        }))?;
        let rows = if node.has(Kind::kw_from) {
            self.catalogue_rows(at, catalogue?, &columns)
        } else {
            let rows = node.all(Kind::variant).map(|variant| {
                let (id, _) = self.variants[at][variant.get(Kind::name).text];
                self.spec.enums[at].variants[id.0].values = self.row(variant, &columns)?;
                Some(())
            });
            every(rows).map(drop)
        };
        self.spec.enums[at].columns = columns;
        rows
    }

    fn row(&mut self, variant: &Node, columns: &[Column]) -> Option<Vec<Value>> {
        let values: Vec<_> = variant.all(Kind::row).flat_map(|row| row.all(Kind::value)).collect();
        if values.len() != columns.len() {
            let expected = match columns {
                [] => "no values, as the enum has no columns".to_owned(),
                _ => format!("a value for {}", listed(columns.iter().map(|column| column.name.text.as_str()), "and")),
            };
            return self.mismatch(variant.span, format!("expected {expected}; found {}", values.len()));
        }
        every(values.into_iter().zip(columns).map(|(value, column)| self.value(value, &column.ty)))
    }
}
