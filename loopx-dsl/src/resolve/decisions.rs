//! Decisions, lifecycles and the proofs about them.

use super::conditions::Scope;
use super::{Names, Resolver, every};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::MAX_RULES;
use crate::model::*;
use crate::syntax::{Kind, Node};

/// Stands for facts that did not resolve; no set sees a decision over it.
const NO_FACTS: FactSetId = FactSetId(usize::MAX);

impl<'a> Resolver<'a, '_> {
    pub(super) fn over(&mut self, node: &Node) -> Option<FactSetId> {
        self.fact_set(node.get(Kind::over).get(Kind::name))
    }

    pub(super) fn declare_decisions(&mut self, nodes: &[&Node<'a>]) {
        let mut names = Names::new();
        for (at, node) in nodes.iter().enumerate() {
            let (id, facts) = (DecisionId(at), self.over(node));
            let is_condition = node.has(Kind::condition);
            let header = match node.kind {
                _ if is_condition => Some((Type::Bool, None)),
                Kind::lifecycle => facts.and_then(|facts| self.lifecycle_header(node, facts)),
                _ => self.result_type(node.get(Kind::ty)).map(|result| (result, None)),
            };
            if header.is_none() || facts.is_none() {
                self.broken.untyped.insert(Root::Decision(id));
            }
            if node.children.iter().any(|rule| rule.last().has(Kind::kw_refuse)) {
                self.refusing.insert(id);
            }
            let name = node.get(Kind::name);
            self.report.declare(&mut names, name, (), "decision");
            self.members.entry(name.text).or_default().push(Root::Decision(id));
            let (name, (result, lifecycle)) = (self.report.name(node), header.unwrap_or((Type::Bool, None)));
            let says = node.find(Kind::says).and_then(|says| self.param_set(says.last()));
            self.spec.decisions.push(Decision {
                says,
                name,
                facts: facts.unwrap_or(NO_FACTS),
                result,
                rules: vec![],
                lifecycle,
                is_condition,
            });
            if self.broken.untyped.contains(&Root::Decision(id)) {
                self.broken.roots.insert(Root::Decision(id));
            }
        }
    }

    fn result_type(&mut self, node: &Node) -> Option<Type> {
        match self.field_type(node)? {
            ty @ (Type::Bool | Type::Enum(_)) => Some(ty),
            _ => self.mismatch(node.span, format!("a decision gives `bool` or an enum, not `{}`", node.text)),
        }
    }

    fn lifecycle_header(&mut self, node: &Node, set: FactSetId) -> Option<(Type, Option<Lifecycle>)> {
        let facts = every(node.all(Kind::name).skip(1).map(|name| match self.root(name, Scope::Facts(set))? {
            Root::Fact(fact) if matches!(self.spec.fact_type(fact), Type::Enum(_)) => Some(fact),
            _ => self.mismatch(name.span, format!("expected a fact that is an enum, found `{}`", name.text)),
        }))?;
        Some((self.spec.fact_type(facts[0]).clone(), Some(Lifecycle { state: facts[0], event: facts[1] })))
    }

    pub(super) fn rules(&mut self, nodes: &[&Node<'a>]) {
        for (at, node) in nodes.iter().enumerate() {
            let id = DecisionId(at);
            if self.broken.roots.contains(&Root::Decision(id)) {
                continue;
            }
            if let Some(condition) = node.find(Kind::condition) {
                match self.condition_rules(condition, id) {
                    Some(rules) => self.spec.decisions[at].rules = rules.into(),
                    None => drop(self.broken.roots.insert(Root::Decision(id))),
                }
                continue;
            }
            let rules = || node.all(Kind::decision_rule).chain(node.all(Kind::transition));
            if self.within_rule_limit(rules().map(|rule| rule.span), "rules").is_none() {
                self.broken.roots.insert(Root::Decision(id));
                continue;
            }
            let mut names = Names::new();
            for rule in rules() {
                self.report.declare(&mut names, rule.get(Kind::name), (), "rule");
                match self.rule(rule, id) {
                    Some(rule) => self.spec.decisions[at].rules.push(rule),
                    None => drop(self.broken.roots.insert(Root::Decision(id))),
                }
            }
            self.report.distinct_in_rust(&names);
        }
    }

    /// A named condition is a table too, so that it is checked, explained and compared like any other.
    fn condition_rules(&mut self, node: &Node, decision: DecisionId) -> Option<[Rule; 2]> {
        let holds = self.condition(node, Scope::Decisions(self.spec[decision].facts))?;
        Some([("yes", holds, true), ("no", Condition::Always(true), false)].map(|(name, condition, value)| Rule {
            name: Name { text: name.to_owned(), span: self.spec[decision].name.span, doc: String::new() },
            condition,
            outcome: Outcome::Bool(value),
            transition: None,
        }))
    }

    pub(super) fn within_rule_limit(&mut self, mut rows: impl Iterator<Item = Span>, what: &str) -> Option<()> {
        let Some(extra) = rows.nth(MAX_RULES) else { return Some(()) };
        let error = Diagnostic::new(Code::TooLarge, extra, format!("more than the limit of {MAX_RULES} {what}"));
        self.report.diagnostics.push(error.help("let another decision settle a part of the cases"));
        None
    }

    fn rule(&mut self, node: &Node, decision: DecisionId) -> Option<Rule> {
        let (name, scope) = (self.report.name(node), Scope::Decisions(self.spec[decision].facts));
        let outcome = self.outcome(node.last(), decision);
        let Some(Lifecycle { state, event }) = self.spec[decision].lifecycle else {
            let condition = self.condition(node.get(Kind::condition), scope)?;
            return Some(Rule { name, condition, outcome: outcome?, transition: None });
        };
        let from = self.variants_of(state, node.find(Kind::origins));
        let on = self.variants_of(event, node.find(Kind::events));
        let (guard, (states, from), (events, on)) = (self.guard(node, scope)?, from?, on?);
        let mut parts: Vec<_> = [(state, states, &from), (event, events, &on)]
            .into_iter()
            .filter(|(.., variants)| !variants.is_empty())
            .map(|(fact, of, variants)| Condition::OneOf(Term::of(Root::Fact(fact)), of, variants.clone()))
            .collect();
        if node.has(Kind::guard) || parts.is_empty() {
            parts.extend(guard.conjuncts().into_iter().cloned());
        }
        let condition = if parts.len() == 1 { parts.remove(0) } else { Condition::And(parts) };
        Some(Rule { name, condition, outcome: outcome?, transition: Some(Transition { from, on, guard }) })
    }

    fn variants_of(&mut self, fact: FactId, list: Option<&Node>) -> Option<(EnumId, Vec<VariantId>)> {
        let &Type::Enum(of) = self.spec.fact_type(fact) else { return None };
        Some((of, every(list.into_iter().flat_map(|list| list.all(Kind::name)).map(|name| self.variant(of, name)))?))
    }

    fn outcome(&mut self, node: &Node, decision: DecisionId) -> Option<Outcome> {
        let Decision { facts, lifecycle, ref result, .. } = self.spec[decision];
        let (result, scope, written) = (result.clone(), Scope::Decisions(facts), node.last());
        let (outcome, found) = match (written.kind, &result) {
            (Kind::text, _) => {
                let (text, meaning) = (self.text(written)?, self.spec[decision].says.map(Meaning::Template));
                if meaning.is_some() || !written.text.starts_with('r') {
                    self.spec.texts.push(Written { text: text.clone(), span: written.span, meaning });
                }
                return Some(Outcome::Refuse(text));
            }
            (Kind::boolean, _) => (Outcome::Bool(written.text == "true"), Type::Bool),
            (_, &Type::Enum(of)) if written.children.len() == 1 => {
                let is_variant = self.variants[of.0].contains_key(written.text);
                if let Some(lifecycle) = lifecycle.filter(|_| written.text == "stay" && !is_variant) {
                    return Some(Outcome::Term(Term::of(Root::Fact(lifecycle.state))));
                }
                if is_variant || self.visible(written.text, scope).is_none() {
                    return self.variant(of, written).map(Outcome::Variant);
                }
                self.term_outcome(written, scope)?
            }
            _ => self.term_outcome(written, scope)?,
        };
        if found != result {
            let (expected, found) = (self.describe(&result), self.describe(&found));
            return self.mismatch(node.span, format!("expected {expected}, but `{}` is {found}", node.text));
        }
        Some(outcome)
    }

    fn term_outcome(&mut self, node: &Node, scope: Scope) -> Option<(Outcome, Type)> {
        let root = self.root(&node.children[0], scope)?;
        let term = self.columns_of(root, node)?;
        if self.refusing_decision(root).is_some() {
            return self.mismatch(node.span, format!("`{}` may refuse, so it cannot be an outcome", node.text));
        }
        let ty = self.spec.term_type(&term).clone();
        Some((Outcome::Term(term), ty))
    }

    pub(super) fn proofs(&mut self, nodes: &[&Node<'a>]) {
        for node in nodes {
            let Some(facts) = self.over(node) else { continue };
            let claim = self.claim(node, Scope::Decisions(facts)).filter(|claim| self.is_whole(&claim.condition));
            self.spec.proofs.extend(claim.map(|claim| Proof { facts, claim }));
        }
    }

    pub(super) fn is_whole(&self, condition: &Condition) -> bool {
        self.broken.roots.is_empty() || !condition.roots().iter().any(|root| self.broken.roots.contains(root))
    }
}
