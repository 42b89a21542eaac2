//! Decisions and conditions for concrete facts: the meaning that the checker and the generated code must share.

use std::collections::{BTreeMap, HashMap};

use crate::logic::{Frame, Logic};
use crate::model::*;

/// Values of input facts. A comparison may stand here too, in place of its numbers.
pub type Facts = BTreeMap<FactId, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Value(Value),
    Refused(String),
    /// No rule matches.
    Gap,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decided {
    pub verdict: Verdict,
    /// The position of the first rule that matches.
    pub rule: Option<usize>,
}

/// The values of some facts and decisions, and of all that they read.
pub struct Evaluation<'a> {
    spec: &'a Spec,
    facts: Facts,
    decisions: HashMap<DecisionId, Decided>,
}

impl<'a> Evaluation<'a> {
    /// Works out `roots`, the only things that may be asked about afterwards. Fails with the facts that are missing.
    pub fn new(spec: &'a Spec, facts: &Facts, roots: impl IntoIterator<Item = Root>) -> Result<Self, Vec<FactId>> {
        let is_given = |root| matches!(root, Root::Fact(fact) if facts.contains_key(&fact));
        let needed = crate::graph::inner_first(roots, |root| if is_given(root) { vec![] } else { spec.reads(root) });
        let unknown = needed.into_iter().filter(|&root| !is_given(root)).collect::<Vec<_>>();
        let input = |root: &Root| match *root {
            Root::Fact(fact) if matches!(spec[fact].kind, FactKind::Input(_)) => Some(fact),
            _ => None,
        };
        let mut missing: Vec<_> = unknown.iter().filter_map(input).collect();
        if !missing.is_empty() {
            missing.sort();
            return Err(missing);
        }
        let mut this = Self { spec, facts: facts.clone(), decisions: HashMap::new() };
        for root in unknown {
            match root {
                Root::Const(_) => {}
                Root::Decision(decision) => drop(this.decisions.insert(decision, this.first_match(&spec[decision]))),
                Root::Fact(fact) => {
                    let holds = match &spec[fact].kind {
                        FactKind::Defined(condition) => this.holds(condition),
                        kind => compared(spec, kind, &this.facts) == Some(true),
                    };
                    this.facts.insert(fact, Value::Bool(holds));
                }
            }
        }
        Ok(this)
    }

    pub fn decided(&self, decision: DecisionId) -> &Decided {
        &self.decisions[&decision]
    }

    /// None for a decision that refuses or has no matching rule.
    pub fn value(&self, term: &Term) -> Option<&Value> {
        let root = match term.root {
            Root::Fact(fact) => &self.facts[&fact],
            Root::Const(constant) => &self.spec[constant].value,
            Root::Decision(decision) => match &self.decided(decision).verdict {
                Verdict::Value(value) => value,
                Verdict::Refused(_) | Verdict::Gap => return None,
            },
        };
        Some(self.spec.through_columns(root, &term.columns))
    }

    pub fn holds(&self, condition: &Condition) -> bool {
        match condition {
            Condition::Always(value) => *value,
            Condition::Holds(term) => self.value(term) == Some(&Value::Bool(true)),
            Condition::OneOf(term, _, variants) => {
                matches!(self.value(term), Some(Value::Variant(_, variant)) if variants.contains(variant))
            }
            Condition::Refused(decision) => matches!(self.decided(*decision).verdict, Verdict::Refused(_)),
            Condition::Not(inner) => !self.holds(inner),
            Condition::And(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Or(parts) => parts.iter().any(|part| self.holds(part)),
            Condition::Implies(premise, conclusion) => !self.holds(premise) || self.holds(conclusion),
        }
    }

    /// Why a condition has the truth that it has: the values of the terms that settle it, as `term = value`.
    fn reasons(&self, condition: &Condition) -> Vec<String> {
        let truth = self.holds(condition);
        let mut reasons = match condition {
            Condition::Always(_) => Vec::new(),
            Condition::Holds(term) | Condition::OneOf(term, ..) => vec![self.term_is(term)],
            Condition::Refused(decision) => vec![self.term_is(&Term::of(Root::Decision(*decision)))],
            Condition::Not(inner) => self.reasons(inner),
            Condition::And(parts) | Condition::Or(parts) => {
                let one_settles = truth == matches!(condition, Condition::Or(_));
                let agreeing = parts.iter().filter(|part| self.holds(part) == truth);
                agreeing.take(if one_settles { 1 } else { parts.len() }).flat_map(|part| self.reasons(part)).collect()
            }
            Condition::Implies(premise, _) if !self.holds(premise) => self.reasons(premise),
            Condition::Implies(_, conclusion) if truth => self.reasons(conclusion),
            Condition::Implies(premise, conclusion) => [self.reasons(premise), self.reasons(conclusion)].concat(),
        };
        reasons.dedup();
        reasons
    }

    /// Each rule before the one that matches, with the reasons why it does not.
    pub fn skipped(&self, decision: DecisionId) -> Vec<(&'a Rule, Vec<String>)> {
        let rules = &self.spec[decision].rules;
        let earlier = &rules[..self.decided(decision).rule.unwrap_or(rules.len())];
        earlier.iter().map(|rule| (rule, self.reasons(&rule.condition))).collect()
    }

    fn term_is(&self, term: &Term) -> String {
        let name = self.spec.term_text(term);
        match (self.value(term), term.root) {
            (Some(value), _) => format!("{name} = {}", self.spec.value_text(value)),
            (None, Root::Decision(decision)) if self.decided(decision).rule.is_some() => format!("{name} refuses"),
            (None, _) => format!("{name} has no value"),
        }
    }

    fn first_match(&self, decision: &Decision) -> Decided {
        let rule = decision.rules.iter().position(|rule| self.holds(&rule.condition));
        let verdict = match (rule.map(|rule| &decision.rules[rule].outcome), &decision.result) {
            (Some(Outcome::Bool(value)), _) => Verdict::Value(Value::Bool(*value)),
            (Some(Outcome::Variant(variant)), Type::Enum(of)) => Verdict::Value(Value::Variant(*of, *variant)),
            (Some(Outcome::Term(term)), _) => self.value(term).cloned().map_or(Verdict::Gap, Verdict::Value),
            (Some(Outcome::Refuse(why)), _) => Verdict::Refused(why.clone()),
            (Some(Outcome::Variant(_)) | None, _) => Verdict::Gap,
        };
        Decided { verdict, rule }
    }
}

/// One decision's value and rule, or the facts that it reads and `facts` lacks.
pub fn decide(spec: &Spec, decision: DecisionId, facts: &Facts) -> Result<Decided, Vec<FactId>> {
    Ok(Evaluation::new(spec, facts, [Root::Decision(decision)])?.decided(decision).clone())
}

/// Whether a condition holds, or the facts that it reads and `facts` lacks.
pub fn holds(spec: &Spec, condition: &Condition, facts: &Facts) -> Result<bool, Vec<FactId>> {
    Ok(Evaluation::new(spec, facts, condition.roots())?.holds(condition))
}

/// Facts and assumptions that cannot all hold, though none of them can be spared.
#[derive(Debug)]
pub struct Clash<'a> {
    pub facts: Vec<FactId>,
    pub assumptions: Vec<&'a Claim>,
}

/// Small numbers for which the comparisons among `facts` have the truth given, if some case of `set` has such facts.
pub fn numbers_behind<'a>(spec: &'a Spec, set: FactSetId, facts: &Facts) -> Result<Facts, Clash<'a>> {
    let (logic, mut frame) = (&mut Logic::default(), Frame::new(spec));
    let claims: Vec<_> = spec.sets_within(set).into_iter().flat_map(|set| &spec[set].assumptions).collect();
    let mut parts: Vec<_> = facts.iter().map(|(&fact, value)| frame.has(logic, fact, value)).collect();
    parts.extend(claims.iter().map(|claim| frame.condition(logic, &claim.condition)));
    if !logic.possible(&parts) {
        let blamed = logic.conflict(&[], &parts, parts.len());
        return Err(Clash {
            facts: blamed.iter().filter_map(|&at| facts.keys().nth(at).copied()).collect(),
            assumptions: blamed.iter().filter_map(|at| Some(claims[at.checked_sub(facts.len())?])).collect(),
        });
    }
    let case = logic.and(parts.iter().copied());
    let numbers = logic.numbers_for(&parts[..facts.len()], case).into_iter();
    Ok(numbers.filter_map(|(fact, _, value)| Some((FactId(fact), Value::Int(value?)))).collect())
}

/// The truth of a comparison, if all of its numbers are known.
fn compared(spec: &Spec, kind: &FactKind, facts: &Facts) -> Option<bool> {
    let FactKind::Compared { left, order, right } = kind else { return None };
    let number = |addend: &Addend| {
        let value = match addend.number {
            Number::Fact(fact) => facts.get(&fact)?,
            Number::Const(constant) => &spec[constant].value,
            Number::Literal(literal) => &Value::Int(literal),
        };
        let &Value::Int(size) = value else { return None };
        Some(if addend.subtracted { -i128::from(size) } else { i128::from(size) })
    };
    let sum = |addends: &[Addend]| addends.iter().map(number).sum::<Option<i128>>();
    let (left, right) = (sum(left)?, sum(right)?);
    Some(match order {
        Order::Less => left < right,
        Order::AtMost => left <= right,
        Order::Greater => left > right,
        Order::AtLeast => left >= right,
    })
}
