//! Enums, in two steps: a constant may name a variant, and a column's value may name a constant.

use std::collections::BTreeMap;

use super::{Names, Resolver, every};
use crate::diagnostic::listed;
use crate::model::*;
use crate::syntax::{Kind, Node};

impl<'a> Resolver<'a, '_> {
    pub(super) fn declare_variants(&mut self, nodes: &[&Node<'a>]) {
        for node in nodes {
            let (mut names, mut variants, mut spelled) = (Names::new(), Vec::new(), BTreeMap::new());
            for variant in node.all(Kind::variant) {
                if !self.report.declare(&mut names, variant.get(Kind::name), VariantId(variants.len()), "variant") {
                    continue;
                }
                let name = self.report.name(variant);
                let texts = variant.all(Kind::text);
                let mut spellings: Vec<_> = texts.filter_map(|text| Some((self.text(text)?, text.span))).collect();
                if spellings.is_empty() {
                    spellings.push((name.text.clone(), name.span));
                }
                for (spelling, span) in &spellings {
                    if let Some(first) = spelled.insert(spelling.clone(), *span) {
                        self.report.duplicate(*span, first, format!("the wire name {spelling:?} is used twice"));
                    }
                }
                let mut aliases: Vec<_> = spellings.into_iter().map(|(spelling, _)| spelling).collect();
                variants.push(Variant { name, wire: aliases.remove(0), aliases, values: Vec::new() });
            }
            self.report.distinct_in_rust(&names);
            self.variants.push(names);
            self.spec.enums.push(Enum { name: self.report.name(node), columns: Vec::new(), variants });
        }
    }

    pub(super) fn columns(&mut self, nodes: &[&Node<'a>]) {
        for (at, node) in nodes.iter().enumerate() {
            if self.table(at, node).is_none() {
                self.broken.tables.insert(EnumId(at));
            }
        }
    }

    fn table(&mut self, at: usize, node: &Node<'a>) -> Option<()> {
        let mut names = Names::new();
        let columns = every(node.all(Kind::columns).flat_map(|list| list.all(Kind::column)).map(|column| {
            self.report.declare(&mut names, column.get(Kind::name), (), "column");
            Some(Column { name: self.report.name(column), ty: self.value_type(column.get(Kind::ty))? })
        }))?;
        let rows = every(node.all(Kind::variant).map(|variant| {
            let (id, _) = self.variants[at][variant.get(Kind::name).text];
            self.spec.enums[at].variants[id.0].values = self.row(variant, &columns)?;
            Some(())
        }));
        self.spec.enums[at].columns = columns;
        rows.map(drop)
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
