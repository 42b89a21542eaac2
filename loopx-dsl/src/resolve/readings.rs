//! Sources, and the facts that are read from them or from settings.

use super::names::Names;
use super::{Resolver, every};
use crate::model::{FactId, FactSetId, FactSource, Origin, Reading, SourceId, Supplier, Type, Window};
use crate::syntax::{Kind, Node};

type Suppliers<'a> = Names<'a, Supplier>;

impl<'a> Resolver<'a, '_> {
    pub(super) fn readings(&mut self, sources: &[&Node<'a>], sets: &[&Node<'a>]) {
        let (mut suppliers, mut offered) = (Suppliers::new(), Vec::new());
        for (at, node) in sources.iter().enumerate() {
            self.report.declare(&mut suppliers, node.get(Kind::name), Supplier::Source(SourceId(at)), "source");
            let (mut names, mut readings) = (Names::new(), Vec::new());
            for written in node.all(Kind::reading) {
                let Some(reading) = self.reading(written) else { continue };
                self.report.declare(&mut names, written.get(Kind::name), readings.len(), "reading");
                readings.push(reading);
            }
            self.spec.sources.push(FactSource { name: self.report.name(node), readings });
            offered.push(names);
        }
        for (at, node) in sets.iter().enumerate() {
            let mut named = Suppliers::new();
            for name in node.all(Kind::sources).flat_map(|list| list.all(Kind::name)) {
                let settings = (name.text == "setting").then_some(Supplier::Settings);
                let Some(supplier) = settings.or_else(|| self.report.find(&suppliers, name, "a source")) else {
                    continue;
                };
                if self.report.declare(&mut named, name, supplier, "source") {
                    self.spec.fact_sets[at].sources.push(supplier);
                }
            }
            if let Some(include) = node.find(Kind::include).filter(|_| node.has(Kind::sources)) {
                self.mismatch::<()>(include.span, "facts that are read from sources include no others");
            }
            for (fact, written) in self.spec[FactSetId(at)].facts.clone().into_iter().zip(node.all(Kind::fact)) {
                self.spec.facts[fact.0].origin = match (written.find(Kind::origin), node.has(Kind::sources)) {
                    (Some(origin), true) => self.origin(fact, origin, &named, &offered),
                    (Some(origin), false) => self.mismatch(
                        origin.span,
                        "the runtime supplies these facts; put this one in a set declared `from` its source",
                    ),
                    (None, true) if written.has(Kind::ty) => {
                        self.mismatch(written.span, "nothing would supply this fact; say what it is read `from`")
                    }
                    (None, _) => None,
                };
            }
        }
    }

    fn reading(&mut self, node: &Node) -> Option<Reading> {
        let window = node.find(Kind::subject).map(|subject| &subject.children[1]);
        if let Some(other) = window.filter(|it| it.text != "duration") {
            return self.mismatch(other.span, "a reading takes a `duration`, or nothing");
        }
        Some(Reading {
            name: self.report.name(node),
            has_window: window.is_some(),
            ty: self.field_type(node.get(Kind::ty))?,
        })
    }

    fn origin(&mut self, fact: FactId, node: &Node, named: &Suppliers, offered: &[Names<usize>]) -> Option<Origin> {
        let (supplier, name) = (&node.children[1], &node.children[3]);
        let arguments = node.all(Kind::arguments).flat_map(|list| list.all(Kind::name));
        let windows = every(arguments.map(|argument| self.window(argument)))?;
        let wanted = self.spec.fact_type(fact).clone();
        let (origin, found, takes) = match self.report.find(named, supplier, "a source of these facts")? {
            Supplier::Source(source) => {
                let at = self.report.find(&offered[source.0], name, &format!("a reading of `{}`", supplier.text))?;
                let Reading { has_window, ty, .. } = &self.spec[source].readings[at];
                (Origin::Reading(source, at, windows.first().copied()), ty.clone(), usize::from(*has_window))
            }
            Supplier::Settings => {
                let setting = self.report.find(&self.settings, name, "a setting")?;
                let field = &self.spec[setting];
                let found = match (&wanted, &field.ty) {
                    (Type::Bool, _) if field.optional => Type::Bool,
                    (_, Type::Int | Type::Decimal | Type::Duration) => Type::Int,
                    (_, Type::Enum(_)) if field.default.is_none() => Type::Bool,
                    (_, ty) => ty.clone(),
                };
                (Origin::Setting(setting), found, 0)
            }
        };
        if windows.len() != takes {
            let takes = if takes == 0 { "no argument" } else { "one duration, a constant or a setting" };
            return self.mismatch(node.span, format!("`{}` takes {takes}", name.text));
        }
        if found != wanted && !self.broken.untyped.contains(&crate::model::Root::Fact(fact)) {
            let (wanted, found) = (self.describe(&wanted), self.describe(&found));
            return self.mismatch(node.span, format!("the fact is {wanted}, but `{}` reads as {found}", name.text));
        }
        Some(origin)
    }

    fn window(&mut self, name: &Node) -> Option<Window> {
        let (window, ty) = match self.report.peek(&self.settings, name) {
            Some(setting) => (Window::Setting(setting), &self.spec[setting].ty),
            None => {
                let constant = self.constant(name, "a constant or a setting")?;
                self.spec.named_consts.insert(constant);
                (Window::Const(constant), &self.spec[constant].ty)
            }
        };
        if *ty == Type::Duration {
            Some(window)
        } else {
            self.mismatch(name.span, format!("`{}` is no duration", name.text))
        }
    }
}
