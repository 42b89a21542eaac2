//! Sets of parameters, and the types of text that must mean something.

use super::names::Names;
use super::{Resolver, TypeName};
use crate::diagnostic::Code;
use crate::model::{Meaning, Param, ParamKind, ParamSet, ParamSetId, Span, Type, Value, Written};
use crate::syntax::{Kind, Node};

impl<'a> Resolver<'a, '_> {
    pub(super) fn param_sets(&mut self, nodes: &[&Node<'a>]) {
        for node in nodes {
            let includes = node.all(Kind::include).filter_map(|include| self.param_set(include.last())).collect();
            let params = node.all(Kind::param).filter_map(|param| self.param(param)).collect();
            self.spec.param_sets.push(ParamSet { name: self.report.name(node), includes, params });
        }
        let sets = self.spec.param_sets.iter();
        let (names, needs): (Vec<_>, Vec<_>) =
            sets.map(|set| (&set.name, set.includes.iter().map(|inner| inner.0).collect())).unzip();
        for (at, cyclic) in self.report.order(&names, &needs, "includes") {
            let mut seen = Names::new();
            let params = if cyclic { Vec::new() } else { self.spec.params(ParamSetId(at)) };
            let twice = params.iter().find_map(|it| Some((it, seen.insert(&it.name.text, ((), it.name.span))?.1)));
            if let Some((Param { name, .. }, first)) = twice {
                let message = format!("`{}` has the parameter `{}` twice", nodes[at].get(Kind::name).text, name.text);
                self.report.duplicate(name.span, first, message);
            }
            // So no set is larger than the text that declares it.
            if cyclic || twice.is_some() {
                self.spec.param_sets[at].includes.clear();
            }
        }
    }

    fn param(&mut self, node: &Node) -> Option<Param> {
        let kind = match node.last().kind {
            Kind::long => ParamKind::Flag(node.last().text.to_owned()),
            Kind::text => ParamKind::Words(self.text(node.last())?),
            _ => ParamKind::Text,
        };
        Some(Param { name: self.report.name(node), kind })
    }

    pub(super) fn param_set(&mut self, name: &Node) -> Option<ParamSetId> {
        if let Some(TypeName::Params(set)) = self.report.peek(&self.types, name) {
            return Some(set);
        }
        let sets = self.types.iter().filter(|(_, (meaning, _))| matches!(meaning, TypeName::Params(_)));
        self.report.unknown(name, "a set of parameters", sets.map(|(name, _)| *name))
    }

    /// `text(Params)`, `pattern(GROUPS)`, `field(Record)` or `state(Machine)`.
    pub(super) fn type_with_subject(&mut self, name: &Node, subject: &Node) -> Option<Type> {
        let meaning = match (name.text, subject.text.parse()) {
            ("text", _) => Meaning::Template(self.param_set(subject)?),
            ("pattern", Ok(groups)) => Meaning::Pattern(groups),
            ("state", _) => Meaning::State(self.report.find(&self.machine_names, subject, "a machine")?),
            ("field", _) => match self.report.find(&self.types, subject, "a record")? {
                TypeName::Record(record) => Meaning::Field(record),
                _ => return self.mismatch(subject.span, format!("expected a record, found `{}`", subject.text)),
            },
            _ => {
                let forms = "expected `text(Params)`, `pattern(GROUPS)`, `field(Record)` or `state(Machine)`";
                self.report.error(Code::TypeMismatch, name.span, forms);
                return None;
            }
        };
        Some(Type::Checked(meaning))
    }

    /// Keeps each text of a value for the checker.
    pub(super) fn note_texts(&mut self, value: &Value, ty: &Type, span: Span) {
        let meaning = if let Type::Checked(meaning) = ty { Some(*meaning) } else { None };
        match (value, ty) {
            (Value::Text(text), _) => self.spec.texts.push(Written { text: text.clone(), span, meaning }),
            (Value::List(items), Type::List(item)) => items.iter().for_each(|it| self.note_texts(it, item, span)),
            _ => {}
        }
    }
}
