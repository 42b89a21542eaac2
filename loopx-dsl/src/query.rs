//! Questions about a [`Spec`] that the checker and the generators both ask.

use crate::graph::inner_first;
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
        inner_first([set], |set| self[set].includes.clone())
    }

    /// Every fact that a condition over `set` can name.
    pub fn facts_within(&self, set: FactSetId) -> Vec<FactId> {
        self.sets_within(set).into_iter().flat_map(|set| self[set].facts.iter().copied()).collect()
    }

    /// The facts, decisions and constants that `root` names itself.
    pub fn reads(&self, root: Root) -> Vec<Root> {
        match root {
            Root::Const(_) => Vec::new(),
            Root::Fact(fact) => match &self[fact].kind {
                FactKind::Input(_) => Vec::new(),
                FactKind::Defined(condition) => condition.roots(),
                FactKind::Compared { left, right, .. } => {
                    let named = |addend: &Addend| match addend.number {
                        Number::Fact(fact) => Some(Root::Fact(fact)),
                        Number::Const(constant) => Some(Root::Const(constant)),
                        Number::Literal(_) => None,
                    };
                    left.iter().chain(right).filter_map(named).collect()
                }
            },
            Root::Decision(decision) => {
                let outcome =
                    |rule: &Rule| if let Outcome::Term(term) = &rule.outcome { Some(term.root) } else { None };
                let rules = self[decision].rules.iter();
                rules.flat_map(|rule| rule.condition.roots().into_iter().chain(outcome(rule))).collect()
            }
        }
    }

    /// `roots` and all that they depend on, each once and after what it reads.
    pub fn needs(&self, roots: impl IntoIterator<Item = Root>) -> Vec<Root> {
        inner_first(roots, |root| self.reads(root))
    }

    /// The facts behind `roots` that the runtime supplies, of which the checker tries every value.
    pub fn free_facts(&self, roots: impl IntoIterator<Item = Root>) -> Vec<FactId> {
        let facts =
            self.needs(roots).into_iter().filter_map(|root| if let Root::Fact(it) = root { Some(it) } else { None });
        facts.filter(|&fact| matches!(self[fact].kind, FactKind::Input(_))).collect()
    }

    pub(crate) fn root_name(&self, root: Root) -> &Name {
        match root {
            Root::Fact(fact) => &self[fact].name,
            Root::Decision(decision) => &self[decision].name,
            Root::Const(constant) => &self[constant].name,
        }
    }

    pub fn fact_type(&self, fact: FactId) -> &Type {
        match &self[fact].kind {
            FactKind::Input(ty) => ty,
            FactKind::Compared { .. } | FactKind::Defined(_) => &Type::Bool,
        }
    }

    pub(crate) fn term_type(&self, term: &Term) -> &Type {
        match (term.columns.last(), term.root) {
            (Some(&(of, column)), _) => &self[of].columns[column.0].ty,
            (None, Root::Fact(fact)) => self.fact_type(fact),
            (None, Root::Decision(decision)) => &self[decision].result,
            (None, Root::Const(constant)) => &self[constant].ty,
        }
    }

    /// Every value of `bool` or an enum, in order. Other types have none that could be listed.
    pub fn domain(&self, ty: &Type) -> Vec<Value> {
        match *ty {
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Enum(of) => (0..self[of].variants.len()).map(|at| Value::Variant(of, VariantId(at))).collect(),
            _ => Vec::new(),
        }
    }

    /// What a term's columns make of its root's value.
    pub(crate) fn through_columns<'a>(&'a self, root: &'a Value, columns: &[(EnumId, ColumnId)]) -> &'a Value {
        columns.iter().fold(root, |value, &(of, column)| match value {
            Value::Variant(_, variant) => &self.variant(of, *variant).values[column.0],
            other => other,
        })
    }
}

impl Value {
    /// Where a `bool` or a variant stands in the [domain](Spec::domain) of its type.
    pub(crate) fn position(&self) -> Option<usize> {
        match *self {
            Value::Bool(value) => Some(usize::from(value)),
            Value::Variant(_, variant) => Some(variant.0),
            _ => None,
        }
    }

    /// What `min` and `max` measure.
    pub fn size(&self) -> f64 {
        match self {
            Value::Int(size) => *size as f64,
            Value::Decimal(size) => *size,
            Value::Duration { millis } => *millis as f64,
            Value::Text(text) => text.trim().chars().count() as f64,
            Value::List(items) => items.len() as f64,
            Value::Bool(_) | Value::Variant(..) => 0.0,
        }
    }
}

impl Term {
    pub fn of(root: Root) -> Self {
        Self { root, columns: Vec::new() }
    }
}

impl Machine {
    /// The guards of its effects and arrows.
    pub fn guards(&self) -> impl Iterator<Item = &Condition> {
        let effects = self.states.iter().flat_map(|state| &state.run).map(|run| &run.guard);
        effects.chain(self.states.iter().flat_map(|state| &state.arrows).map(|arrow| &arrow.guard))
    }

    /// Its guards, and the conditions of its proofs.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let proofs = self.proofs.iter().filter_map(|proof| match &proof.property {
            Property::Never(_, when) | Property::Always { when, .. } | Property::FailImplies(when) => Some(when),
            Property::Before(..) | Property::AtMostOnce(_) => None,
        });
        self.guards().chain(proofs)
    }

    /// The facts that its states give, with repeats.
    pub fn given(&self) -> impl Iterator<Item = FactId> {
        self.states.iter().flat_map(|state| &state.run).flat_map(|run| run.gives.iter().copied())
    }

    /// The states that a proof means by this one: all that make the same call, or end with the same result.
    pub fn twins(&self, id: StateId) -> Vec<StateId> {
        let own = &self.states[id.0];
        let is_twin = |other: &State| match (&own.run, &other.run) {
            (Some(one), Some(other)) => one.is_same_call(other),
            _ => own.result.is_some() && own.result == other.result,
        };
        (0..self.states.len()).map(StateId).filter(|&at| at == id || is_twin(&self.states[at.0])).collect()
    }
}

impl Run {
    fn is_same_call(&self, other: &Run) -> bool {
        (self.effect, &self.arguments, &self.question) == (other.effect, &other.arguments, &other.question)
    }
}

impl Recover {
    pub const ALL: [Self; 3] = [Self::Repeat, Self::Readback, Self::Ask];

    pub fn word(self) -> &'static str {
        match self {
            Self::Repeat => "repeat",
            Self::Readback => "readback",
            Self::Ask => "ask",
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
