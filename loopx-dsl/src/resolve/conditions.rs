//! Conditions and the terms in them.

use super::{Resolver, every};
use crate::limits::MAX_NESTING;
use crate::model::*;
use crate::syntax::{Kind, Node, too_deep};

/// The names that a condition may use, besides constants.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    Facts(FactSetId),
    Decisions(FactSetId),
    /// Facts that stand for fields, which hide constants of the same name.
    Fields(&'s [FactId]),
}

impl Resolver<'_, '_> {
    pub(super) fn condition(&mut self, node: &Node, scope: Scope) -> Option<Condition> {
        self.nested(node, scope, 0)
    }

    /// The condition after a `when` among the children of `node`; true if there is none.
    pub(super) fn guard(&mut self, node: &Node, scope: Scope) -> Option<Condition> {
        node.find(Kind::guard).map_or(Some(Condition::Always(true)), |guard| self.condition(guard.last(), scope))
    }

    fn nested(&mut self, node: &Node, scope: Scope, depth: usize) -> Option<Condition> {
        let depth = depth
            + match node.kind {
                Kind::group => 1,
                Kind::negation => node.children.len() - 1,
                Kind::condition => node.children.len() / 2,
                _ => 0,
            };
        if depth > MAX_NESTING {
            self.report.diagnostics.push(too_deep(Span { end: node.span.start + 1, ..node.span }));
            return None;
        }
        let mut operands = || every(node.children.iter().step_by(2).map(|part| self.nested(part, scope, depth)));
        match node.kind {
            Kind::condition => {
                let implies = |conclusion, premise| Condition::Implies(Box::new(premise), Box::new(conclusion));
                operands()?.into_iter().rev().reduce(implies)
            }
            Kind::disjunction => operands().map(Condition::Or),
            Kind::conjunction => operands().map(Condition::And),
            Kind::negation => {
                Some(node.all(Kind::kw_not).fold(self.nested(node.last(), scope, depth)?, |inner, _| not(inner)))
            }
            Kind::group => self.nested(node.get(Kind::condition), scope, depth),
            Kind::test => self.test(node, scope),
            _ => Some(Condition::Always(node.text != "false")),
        }
    }

    fn test(&mut self, node: &Node, scope: Scope) -> Option<Condition> {
        let subject = node.get(Kind::term);
        let root = self.root(&subject.children[0], scope)?;
        let refusing = self.refusing_decision(root);
        let (term, holds) = match refusing {
            Some(decision) if subject.children.len() == 3 && subject.last().text == "refused" => {
                (None, Condition::Refused(decision))
            }
            _ => self.columns_of(root, subject).map(|term| (Some(term.clone()), Condition::Holds(term)))?,
        };
        let ty = term.as_ref().map_or(Type::Bool, |term| self.spec.term_type(term).clone());
        if !matches!(ty, Type::Bool | Type::Enum(_)) {
            let message =
                format!("`{}` is {}; a condition tests only `bool` and enums", subject.text, self.describe(&ty));
            return self.mismatch(subject.span, message);
        }
        let Some(compared) = node.find(Kind::value) else {
            let message = || {
                format!("expected `bool`, but `{}` is {}: compare it with a variant", subject.text, self.describe(&ty))
            };
            return if ty == Type::Bool { Some(holds) } else { self.mismatch(subject.span, message()) };
        };
        let expected = if node.has(Kind::kw_in) { Type::List(Box::new(ty.clone())) } else { ty.clone() };
        let values = match self.value(compared, &expected)? {
            Value::List(values) => values,
            value => vec![value],
        };
        let test = match (ty, term) {
            (Type::Enum(of), Some(term)) => {
                let variant = |value| if let Value::Variant(_, variant) = value { Some(variant) } else { None };
                Condition::OneOf(term, of, values.into_iter().filter_map(variant).collect())
            }
            (_, term) => {
                let fails = match refusing.filter(|_| term.is_some()) {
                    Some(decision) => Condition::And(vec![not(holds.clone()), not(Condition::Refused(decision))]),
                    None => not(holds.clone()),
                };
                match (values.contains(&Value::Bool(true)), values.contains(&Value::Bool(false))) {
                    (true, true) => Condition::Or(vec![holds, fails]),
                    (true, false) => holds,
                    (false, true) => fails,
                    (false, false) => Condition::Always(false),
                }
            }
        };
        Some(if node.has(Kind::is_unequal) { not(test) } else { test })
    }

    pub(super) fn refusing_decision(&self, root: Root) -> Option<DecisionId> {
        if let Root::Decision(decision) = root { self.refusing.get(&decision).copied() } else { None }
    }

    /// The term that `node` makes of `root`.
    pub(super) fn columns_of(&mut self, root: Root, node: &Node) -> Option<Term> {
        let mut term = Term::of(root);
        for name in node.all(Kind::name).skip(1) {
            let so_far = |this: &Self| this.spec.term_text(&term);
            if self.refusing_decision(root).is_some() {
                return self
                    .mismatch(name.span, format!("`{}` may refuse, so its columns cannot be read", so_far(self)));
            }
            let &Type::Enum(of) = self.spec.term_type(&term) else {
                let ty = self.describe(self.spec.term_type(&term));
                return self.mismatch(name.span, format!("`{}` is {ty}, which has no columns", so_far(self)));
            };
            if self.broken.tables.contains(&of) {
                return None;
            }
            let columns = &self.spec[of].columns;
            let Some(at) = columns.iter().position(|column| column.name.text == name.text) else {
                let what = format!("a column of `{}`", self.spec[of].name.text);
                return self.report.unknown(name, &what, columns.iter().map(|column| column.name.text.as_str()));
            };
            self.report.index.uses.push((name.span, columns[at].name.span));
            term.columns.push((of, ColumnId(at)));
            self.spec.read_columns.insert((of, ColumnId(at)));
        }
        Some(term)
    }

    fn sees(&self, scope: Scope, member: Root) -> bool {
        match scope {
            Scope::Facts(set) | Scope::Decisions(set) => {
                self.home(member).is_some_and(|home| self.within[set.0].contains(home.0))
            }
            Scope::Fields(_) => false,
        }
    }

    /// What a name means in a scope, reporting nothing.
    pub(super) fn visible(&self, name: &str, scope: Scope) -> Option<Root> {
        let member = match scope {
            Scope::Fields(facts) => {
                facts.iter().find(|&&fact| self.spec[fact].name.text == name).map(|&f| Root::Fact(f))
            }
            _ => self.members.get(name).and_then(|all| all.iter().copied().find(|&member| self.sees(scope, member))),
        };
        member.or_else(|| Some(Root::Const(self.consts.get(name)?.0)))
    }

    pub(super) fn root(&mut self, name: &Node, scope: Scope) -> Option<Root> {
        let Some(root) = self.visible(name.text, scope) else { return self.unknown_root(name, scope) };
        self.report.index.uses.push((name.span, self.spec.root_name(root).span));
        if matches!((scope, root), (Scope::Facts(_), Root::Decision(_))) {
            return self
                .mismatch(name.span, format!("expected a fact or constant, found the decision `{}`", name.text));
        }
        (!self.broken.untyped.contains(&root)).then_some(root)
    }

    fn unknown_root(&mut self, name: &Node, scope: Scope) -> Option<Root> {
        let set = match scope {
            Scope::Facts(set) | Scope::Decisions(set) => set,
            Scope::Fields(facts) => {
                let known = facts.iter().map(|&fact| self.spec[fact].name.text.as_str());
                return self.report.unknown(name, "a field that this condition can see", known);
            }
        };
        if self.broken.incomplete.contains(&set) || self.report.diagnostics.is_full() {
            return None;
        }
        if let Some(&elsewhere) = self.members.get(name.text).and_then(|members| members.last()) {
            return self.out_of_scope(name, elsewhere, set);
        }
        let seen = self.members.iter().filter(|(_, members)| members.iter().any(|&member| self.sees(scope, member)));
        let known: Vec<_> = seen.map(|(name, _)| *name).chain(self.consts.keys().copied()).collect();
        self.report.unknown(name, &format!("a fact, decision or constant of `{}`", self.spec[set].name.text), known)
    }
}

fn not(condition: Condition) -> Condition {
    Condition::Not(Box::new(condition))
}
