//! Diagrams: the decisions and machines that each names, and the arrows between them.

use super::conditions::Scope;
use super::{Names, Resolver, every};
use crate::diagnostic::Code;
use crate::diagram::{Diagram, Link, Part};
use crate::model::*;
use crate::syntax::{Kind, Node};

/// A machine with a fault is not in the spec, and has no part.
type Parts<'a> = Names<'a, Option<Part>>;

impl<'a> Resolver<'a, '_> {
    /// `drawable` are the decisions, in their order, and then the machines.
    pub(super) fn diagrams(&mut self, nodes: &[&Node<'a>], drawable: &[&Node<'a>]) {
        let mut parts = Parts::new();
        for (at, name) in drawable.iter().map(|node| node.get(Kind::name)).enumerate() {
            let machine = || self.spec.machines.iter().position(|it| it.name.span == name.span).map(Part::Machine);
            let part = if at < self.spec.decisions.len() { Some(Part::Decision(DecisionId(at))) } else { machine() };
            parts.insert(name.text, (part, name.span));
        }
        // `loopxc graph` finds all three kinds by their name.
        let mut taken = parts.clone();
        for node in nodes {
            self.report.declare(&mut taken, node.get(Kind::name), None, "name");
            let diagram = self.diagram(node, &parts);
            self.spec.diagrams.extend(diagram);
        }
    }

    fn diagram(&mut self, node: &Node, parts: &Parts) -> Option<Diagram> {
        let name = self.report.name(node);
        let facts = if node.has(Kind::over) { Some(self.over(node)?) } else { None };
        let mut diagram = Diagram { name, parts: Vec::new(), links: Vec::new(), facts };
        every(node.all(Kind::path).map(|path| {
            let terms: Vec<_> = path.all(Kind::term).collect();
            let stops = every(terms.iter().zip(1..).map(|(term, number)| {
                let part = self.part(&term.children[0], parts, facts)?;
                let at = diagram.parts.iter().position(|&known| known == part).unwrap_or(diagram.parts.len());
                if at == diagram.parts.len() {
                    diagram.parts.push(part);
                } else if facts.is_some() {
                    self.report.error(Code::DuplicateName, term.span, format!("`{}` is named twice", term.text));
                }
                let outcome = match &term.children[..] {
                    [_] => None,
                    [_, _, outcome] if facts.is_none() && number < terms.len() => Some(self.outcome_of(part, outcome)?),
                    _ if facts.is_some() => {
                        return self.mismatch(term.span, "expected a decision; all its values are drawn");
                    }
                    _ => {
                        return self
                            .mismatch(term.span, "only the start of an arrow names an outcome, as `name.outcome`");
                    }
                };
                Some((at, outcome))
            }))?;
            diagram.links.extend(stops.array_windows().map(|&[(from, outcome), (to, _)]| Link { from, outcome, to }));
            Some(())
        }))?;
        Some(diagram)
    }

    fn part(&mut self, name: &Node, parts: &Parts, facts: Option<FactSetId>) -> Option<Part> {
        let Some(facts) = facts else { return self.report.find(parts, name, "a decision or a machine")? };
        match self.root(name, Scope::Decisions(facts))? {
            Root::Decision(decision) => Some(Part::Decision(decision)),
            _ => self.mismatch(name.span, format!("expected a decision, found `{}`", name.text)),
        }
    }

    fn outcome_of(&mut self, part: Part, name: &Node) -> Option<usize> {
        if matches!(part, Part::Decision(decision) if self.broken.untyped.contains(&Root::Decision(decision))) {
            return None;
        }
        let (outcomes, what) = (part.outcomes(&self.spec), format!("an outcome of `{}`", part.name(&self.spec).text));
        let found = outcomes.iter().position(|outcome| outcome == name.text);
        found.or_else(|| self.report.unknown(name, &what, outcomes.iter().map(String::as_str)))
    }
}
