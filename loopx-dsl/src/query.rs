//! Questions about a [`Spec`] that the checker and the generators both ask.

use crate::model::*;

impl Source {
    /// The line and column of a byte offset, both from 1. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let before = &self.text[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        (before.bytes().filter(|&byte| byte == b'\n').count() + 1, line.chars().count() + 1)
    }
}

impl Spec {
    /// The file's name and the line at which a span starts.
    pub fn place(&self, span: Span) -> (&str, usize) {
        let file = &self[span.file];
        (&file.name, file.position(span.start).0)
    }

    pub fn variant(&self, of: EnumId, variant: VariantId) -> &Variant {
        &self[of].variants[variant.0]
    }

    /// A set and all that it includes, each once, the included ones first.
    pub fn sets_within(&self, set: FactSetId) -> Vec<FactSetId> {
        fn visit(spec: &Spec, set: FactSetId, found: &mut Vec<FactSetId>) {
            if !found.contains(&set) {
                spec[set].includes.iter().for_each(|&inner| visit(spec, inner, found));
                found.push(set);
            }
        }
        let mut found = Vec::new();
        visit(self, set, &mut found);
        found
    }

    /// Every fact that a condition over `set` can name.
    pub fn facts_within(&self, set: FactSetId) -> Vec<FactId> {
        self.sets_within(set).into_iter().flat_map(|set| self[set].facts.iter().copied()).collect()
    }

    pub fn fact_type(&self, fact: FactId) -> &Type {
        match &self[fact].kind {
            FactKind::Input(ty) => ty,
            FactKind::Compared { .. } | FactKind::Defined(_) => &Type::Bool,
        }
    }

    pub fn term_type(&self, term: &Term) -> &Type {
        match (term.columns.last(), term.root) {
            (Some(&(of, column)), _) => &self[of].columns[column.0].ty,
            (None, Root::Fact(fact)) => self.fact_type(fact),
            (None, Root::Decision(decision)) => &self[decision].result,
            (None, Root::Const(constant)) => &self[constant].ty,
        }
    }
}

impl Decision {
    pub fn may_refuse(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule.outcome, Outcome::Refuse(_)))
    }
}

impl Condition {
    /// The parts that must all hold.
    pub fn conjuncts(&self) -> Vec<&Condition> {
        match self {
            Condition::And(parts) => parts.iter().flat_map(Condition::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// The facts, decisions and constants that it names, in order, with repeats.
    pub fn roots(&self) -> Vec<Root> {
        match self {
            Condition::Always(_) => Vec::new(),
            Condition::Holds(term) | Condition::OneOf(term, ..) => vec![term.root],
            Condition::Refused(decision) => vec![Root::Decision(*decision)],
            Condition::Not(inner) => inner.roots(),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().flat_map(Condition::roots).collect(),
            Condition::Implies(premise, conclusion) => [premise.roots(), conclusion.roots()].concat(),
        }
    }
}
