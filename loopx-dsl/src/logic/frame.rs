//! A spec's facts, decisions and conditions as formulas.

use std::rc::Rc;

use foldhash::HashMap;

use super::{FALSE, Lit, Logic, TRUE};
use crate::graph::inner_first;
use crate::model::*;

/// One value for every fact, and all that follows from it. Things are encoded when first asked for.
pub struct Frame<'a> {
    pub spec: &'a Spec,
    /// For each value in the domain of a term's type, that the term has it. For an `int`, its number.
    terms: HashMap<Term, Rc<[Lit]>>,
    tables: HashMap<DecisionId, Rc<Table>>,
    assumed: HashMap<FactSetId, Lit>,
}

pub struct Table {
    /// For each rule, that its condition holds.
    pub conditions: Vec<Lit>,
    /// For each rule, that it is the first to match.
    pub fired: Vec<Lit>,
    pub gap: Lit,
    pub refused: Lit,
    /// No decision that this one depends on is in a gap.
    pub grounded: Lit,
}

impl<'a> Frame<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, terms: HashMap::default(), tables: HashMap::default(), assumed: HashMap::default() }
    }

    /// Sets the value of a free fact, before anything that reads it is encoded. An `int` with none stays free.
    pub fn bind(&mut self, fact: FactId, values: Rc<[Lit]>) {
        if !values.is_empty() {
            self.terms.insert(Term::of(Root::Fact(fact)), values);
        }
    }

    /// Gives a free fact a variable of its own, which counterexamples call `name`.
    pub fn free(&mut self, logic: &mut Logic, fact: FactId, name: String) {
        let values = match self.spec.fact_type(fact) {
            Type::Int => vec![logic.unknown(name, fact.0)],
            ty => logic.variable(Some(name), fact.0, self.spec.value_texts(ty)),
        };
        self.bind(fact, values.into());
    }

    /// Sets the values of a term, whatever its rules or columns would give.
    pub fn replace(&mut self, term: Term, values: Rc<[Lit]>, refused: Lit) {
        if let (Root::Decision(decision), []) = (term.root, &term.columns[..]) {
            let table = Table { conditions: Vec::new(), fired: Vec::new(), gap: FALSE, refused, grounded: TRUE };
            self.tables.insert(decision, Rc::new(table));
        }
        self.terms.insert(term, values);
    }

    /// That a fact has a value.
    pub fn has(&mut self, logic: &mut Logic, fact: FactId, value: &Value) -> Lit {
        let values = self.fact(logic, fact);
        let &Value::Int(size) = value else { return value.position().map_or(FALSE, |at| values[at]) };
        let constant = logic.constant(size);
        logic.same(values[0], constant)
    }

    pub fn fact(&mut self, logic: &mut Logic, fact: FactId) -> Rc<[Lit]> {
        self.term(logic, &Term::of(Root::Fact(fact)))
    }

    pub fn term(&mut self, logic: &mut Logic, term: &Term) -> Rc<[Lit]> {
        if let Some(known) = self.terms.get(term) {
            return known.clone();
        }
        if term.columns.is_empty() {
            self.encode(logic, term.root);
            return self.terms[term].clone();
        }
        let mut cases = vec![Vec::new(); self.spec.domain(self.spec.term_type(term)).len()];
        for (value, lit) in self.cases(logic, term) {
            cases[value.position().expect("a condition tests only `bool` and enums")].push(lit);
        }
        let values: Rc<[Lit]> = cases.into_iter().map(|lits| logic.or(lits)).collect();
        self.terms.insert(term.clone(), values.clone());
        values
    }

    /// For each value of a term's root, the term's value and that the root has it. The last column may be of any type.
    pub fn cases(&mut self, logic: &mut Logic, term: &Term) -> Vec<(Value, Lit)> {
        let root = Term::of(term.root);
        let (values, lits) = (self.spec.domain(self.spec.term_type(&root)), self.term(logic, &root));
        let through = |value| self.spec.through_columns(value, &term.columns).clone();
        values.iter().map(through).zip(lits.iter().copied()).collect()
    }

    pub fn table(&mut self, logic: &mut Logic, decision: DecisionId) -> Rc<Table> {
        self.term(logic, &Term::of(Root::Decision(decision)));
        self.tables[&decision].clone()
    }

    pub fn condition(&mut self, logic: &mut Logic, condition: &Condition) -> Lit {
        match condition {
            Condition::Always(value) => Lit::from(*value),
            Condition::Holds(term) => self.term(logic, term)[1],
            Condition::OneOf(term, _, variants) => {
                let values = self.term(logic, term);
                logic.or(variants.iter().map(|variant| values[variant.0]))
            }
            Condition::Refused(decision) => self.table(logic, *decision).refused,
            Condition::Not(inner) => !self.condition(logic, inner),
            Condition::And(parts) | Condition::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.condition(logic, part)).collect();
                if matches!(condition, Condition::And(_)) { logic.and(parts) } else { logic.or(parts) }
            }
            Condition::Implies(premise, conclusion) => {
                let parts = [!self.condition(logic, premise), self.condition(logic, conclusion)];
                logic.or(parts)
            }
        }
    }

    /// The assumptions of a set and of all that it includes.
    pub fn assumed(&mut self, logic: &mut Logic, set: FactSetId) -> Lit {
        let spec = self.spec;
        let inner = |set| if self.assumed.contains_key(&set) { Vec::new() } else { spec[set].includes.clone() };
        for set in inner_first([set], inner) {
            if !self.assumed.contains_key(&set) {
                let mut parts: Vec<_> = spec[set].includes.iter().map(|inner| self.assumed[inner]).collect();
                parts.extend(spec[set].assumptions.iter().map(|claim| self.condition(logic, &claim.condition)));
                self.assumed.insert(set, logic.and(parts));
            }
        }
        self.assumed[&set]
    }

    /// That every decision among `roots`, or behind them, has a matching rule.
    ///
    /// In a gap a decision may have any value. A search for a counterexample stays out of gaps by assuming this, and
    /// a search for a use of a rule does not. Either way a gap is blamed once, and not again on what depends on it.
    pub fn decided(&mut self, logic: &mut Logic, roots: impl IntoIterator<Item = Root>) -> Lit {
        let mut parts = Vec::new();
        for root in roots {
            if let Root::Decision(decision) = root {
                let table = self.table(logic, decision);
                parts.extend([table.grounded, !table.gap]);
            }
        }
        logic.and(parts)
    }

    fn encode(&mut self, logic: &mut Logic, root: Root) {
        let spec = self.spec;
        let unknown_reads = |root| {
            let mut reads = spec.reads(root);
            reads.retain(|&read| !self.terms.contains_key(&Term::of(read)));
            reads
        };
        for root in inner_first([root], unknown_reads) {
            let values = match root {
                Root::Const(constant) => match &spec[constant].value {
                    &Value::Int(size) => vec![logic.constant(size)],
                    value => spec.domain(&spec[constant].ty).iter().map(|it| Lit::from(it == value)).collect(),
                },
                Root::Decision(decision) => self.decision(logic, decision),
                Root::Fact(fact) => match &spec[fact].kind {
                    FactKind::Defined(condition) => {
                        let holds = self.condition(logic, condition);
                        vec![!holds, holds]
                    }
                    FactKind::Compared { left, order, right } => {
                        let holds = self.comparison(logic, left, *order, right);
                        vec![!holds, holds]
                    }
                    FactKind::Input(_) => {
                        self.free(logic, fact, spec[fact].name.text.clone());
                        continue;
                    }
                },
            };
            self.terms.insert(Term::of(root), values.into());
        }
    }

    fn comparison(&mut self, logic: &mut Logic, left: &[Addend], order: Order, right: &[Addend]) -> Lit {
        let (larger, smaller) =
            if matches!(order, Order::Less | Order::AtMost) { (right, left) } else { (left, right) };
        let mut addends = Vec::new();
        for (addend, sign) in larger.iter().map(|it| (it, 1)).chain(smaller.iter().map(|it| (it, -1))) {
            let number = match addend.number {
                Number::Fact(fact) => self.fact(logic, fact)[0],
                Number::Const(constant) => self.term(logic, &Term::of(Root::Const(constant)))[0],
                Number::Literal(size) => logic.constant(size),
            };
            addends.push((if addend.subtracted { -sign } else { sign }, number));
        }
        logic.not_negative(addends, -i128::from(matches!(order, Order::Less | Order::Greater)))
    }

    fn decision(&mut self, logic: &mut Logic, id: DecisionId) -> Vec<Lit> {
        let decision = &self.spec[id];
        let conditions: Vec<_> = decision.rules.iter().map(|rule| self.condition(logic, &rule.condition)).collect();
        let (fired, gap) = logic.first_match(&conditions);
        let size = self.spec.domain(&decision.result).len();
        let (mut cases, mut refusals) = (vec![Vec::new(); size], Vec::new());
        let spread = |logic: &mut Logic, cases: &mut [Vec<Lit>], when: Lit, values: &[Lit]| {
            cases.iter_mut().zip(values).for_each(|(case, &value)| case.push(logic.and([when, value])));
        };
        for (rule, &fired) in decision.rules.iter().zip(&fired) {
            match &rule.outcome {
                Outcome::Bool(value) => cases[usize::from(*value)].push(fired),
                Outcome::Variant(variant) => cases[variant.0].push(fired),
                Outcome::Refuse(_) => refusals.push(fired),
                Outcome::Term(term) => {
                    let values = self.term(logic, term);
                    spread(logic, &mut cases, fired, &values);
                }
            }
        }
        if gap != FALSE {
            let any = logic.variable(None, 0, vec![String::new(); size]);
            spread(logic, &mut cases, gap, &any);
        }
        let grounded = self.decided(logic, self.spec.reads(Root::Decision(id)));
        self.tables.insert(id, Rc::new(Table { conditions, fired, gap, refused: logic.or(refusals), grounded }));
        cases.into_iter().map(|lits| logic.or(lits)).collect()
    }
}
