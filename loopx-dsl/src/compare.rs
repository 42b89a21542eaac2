//! Whether two versions of a spec mean the same, with the fewest facts on which they do not.
//!
//! Facts, variants and states are matched by name. Only cases that both versions can be in are compared: values that
//! both have, and that meet the assumptions of both.

mod claims;

use std::collections::BTreeMap;

pub use claims::{Claimed, newly_allowed};

use crate::logic::{FALSE, Frame, Lit, Logic, TRUE};
use crate::model::*;

/// Facts on which the versions differ, whatever the other facts are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Names and values; empty if they always differ so.
    pub facts: Vec<(String, String)>,
    pub old: Answer,
    pub new: Answer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// A variant, `true`, `false`, `refuse "why"` or a state. None if no rule or arrow matches.
    pub outcome: Option<String>,
    /// The position of the rule or arrow that gives it, if the facts settle that.
    pub rule: Option<usize>,
}

/// One version of what is compared.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Decision(&'a Spec, DecisionId),
    /// A proof's claim or an effect's guard, over a set of facts. Its outcome is `true` or `false`.
    Condition(&'a Spec, FactSetId, &'a Condition),
    /// Where a run goes from a state.
    Arrows(&'a Spec, &'a Machine, StateId),
    /// Whether facts meet the assumptions of a set. Its outcome is `true` or `false`.
    Assumptions(&'a Spec, FactSetId),
}

/// One example for each pair of an old outcome and a different new one that can occur, up to `most` of them.
pub fn differences(old: Subject, new: Subject, most: usize) -> Vec<Difference> {
    let (logic, mut found) = (&mut Logic::default(), Vec::new());
    let (given, old, new) = encode_both(logic, old, new);
    for (old_outcome, &was) in &old.outcomes {
        if !logic.possible(&[given, was, !new.gives(old_outcome)]) {
            continue;
        }
        for (new_outcome, &is) in new.outcomes.iter().filter(|(outcome, _)| *outcome != old_outcome) {
            if found.len() == most {
                return found;
            }
            let goal = logic.and([was, is]);
            let Some(witness) = logic.witness(given, goal) else { continue };
            let old = Answer { outcome: old_outcome.clone(), rule: logic.forced(&witness, &old.fired) };
            let new = Answer { outcome: new_outcome.clone(), rule: logic.forced(&witness, &new.fired) };
            found.push(Difference { facts: witness.facts, old, new });
        }
    }
    found
}

/// Every old outcome that some facts now exchange for another.
pub fn lost_outcomes(old: Subject, new: Subject) -> Vec<String> {
    let logic = &mut Logic::default();
    let (given, old, new) = encode_both(logic, old, new);
    let lost = old.outcomes.into_iter().filter(|(outcome, was)| logic.possible(&[given, *was, !new.gives(outcome)]));
    lost.filter_map(|(outcome, _)| outcome).collect()
}

/// The cases that both versions can be in, and each version over the same facts.
fn encode_both(logic: &mut Logic, old: Subject, new: Subject) -> (Lit, Encoded, Encoded) {
    let (mut old_frame, mut new_frame) = (Frame::new(old.spec()), Frame::new(new.spec()));
    share_facts(logic, (&mut old_frame, old.facts()), (&mut new_frame, new.facts()));
    let (old, new) = (old.encode(logic, &mut old_frame), new.encode(logic, &mut new_frame));
    (logic.and([old.given, new.given]), old, new)
}

struct Encoded {
    given: Lit,
    outcomes: BTreeMap<Option<String>, Lit>,
    fired: Vec<Lit>,
}

impl Encoded {
    fn gives(&self, outcome: &Option<String>) -> Lit {
        self.outcomes.get(outcome).copied().unwrap_or(FALSE)
    }
}

impl<'a> Subject<'a> {
    fn spec(self) -> &'a Spec {
        let (Self::Decision(spec, _) | Self::Condition(spec, ..) | Self::Arrows(spec, ..) | Self::Assumptions(spec, _)) =
            self;
        spec
    }

    fn facts(self) -> FactSetId {
        match self {
            Self::Decision(spec, decision) => spec[decision].facts,
            Self::Arrows(_, machine, _) => machine.facts,
            Self::Condition(_, facts, _) | Self::Assumptions(_, facts) => facts,
        }
    }

    fn encode(self, logic: &mut Logic, frame: &mut Frame) -> Encoded {
        let truth = |holds: Lit| vec![(Some("false".to_owned()), !holds), (Some("true".to_owned()), holds)];
        let assumed = frame.assumed(logic, self.facts());
        let (roots, cases, fired) = match self {
            Self::Assumptions(..) => {
                return Encoded { given: TRUE, outcomes: truth(assumed).into_iter().collect(), fired: Vec::new() };
            }
            Self::Condition(_, _, condition) => {
                (condition.roots(), truth(frame.condition(logic, condition)), Vec::new())
            }
            Self::Arrows(_, machine, state) => {
                let arrows = &machine.states[state.0].arrows;
                let guards: Vec<_> = arrows.iter().map(|arrow| frame.condition(logic, &arrow.guard)).collect();
                let (taken, none) = logic.first_match(&guards);
                let targets = arrows.iter().map(|arrow| Some(machine.states[arrow.to.0].name.text.clone()));
                let cases = targets.zip(taken.iter().copied()).chain([(None, none)]).collect();
                (arrows.iter().flat_map(|arrow| arrow.guard.roots()).collect(), cases, taken)
            }
            Self::Decision(spec, id) => {
                let (table, mut cases) = (frame.table(logic, id), Vec::new());
                for (value, lit) in frame.cases(logic, &Term::of(Root::Decision(id))) {
                    cases.push((Some(spec.value_text(&value)), logic.and([lit, !table.gap])));
                }
                let refusals =
                    spec[id].rules.iter().zip(&table.fired).filter(|it| matches!(it.0.outcome, Outcome::Refuse(_)));
                cases.extend(refusals.map(|(rule, &fired)| (Some(spec.outcome_text(&spec[id], &rule.outcome)), fired)));
                cases.push((None, table.gap));
                (spec.reads(Root::Decision(id)), cases, table.fired.clone())
            }
        };
        let mut outcomes = BTreeMap::new();
        for (outcome, lit) in cases {
            let known = outcomes.entry(outcome).or_insert(FALSE);
            *known = logic.or([*known, lit]);
        }
        let decided = frame.decided(logic, roots);
        Encoded { given: logic.and([assumed, decided]), outcomes, fired }
    }
}

/// Gives the inputs of one name a single variable, over the values that both versions have. A comparison that one version
/// computes and the other is given is one fact too.
fn share_facts<'a>(logic: &mut Logic, old: (&mut Frame<'a>, FactSetId), new: (&mut Frame<'a>, FactSetId)) {
    let ((old, old_set), (new, new_set)) = (old, new);
    let (old_spec, new_spec) = (old.spec, new.spec);
    let old_facts: BTreeMap<_, _> =
        old_spec.facts_within(old_set).into_iter().map(|fact| (&old_spec[fact].name.text, fact)).collect();
    let mut computed_in_one = Vec::new();
    for is in new_spec.facts_within(new_set) {
        let name = &new_spec[is].name.text;
        let Some(&was) = old_facts.get(name) else { continue };
        match (&old_spec[was].kind, &new_spec[is].kind) {
            (FactKind::Input(Type::Int), FactKind::Input(Type::Int)) => old.bind(was, new.fact(logic, is)),
            (FactKind::Input(old_type), FactKind::Input(new_type)) => {
                let (old_values, new_values) = (old_spec.value_texts(old_type), new_spec.value_texts(new_type));
                let common: Vec<_> = new_values.iter().filter(|value| old_values.contains(value)).cloned().collect();
                if !common.is_empty() {
                    let lits = logic.variable(Some(name.clone()), is.0, common.clone());
                    let lit = |value| common.iter().position(|known| known == value).map_or(FALSE, |at| lits[at]);
                    old.bind(was, old_values.iter().map(lit).collect());
                    new.bind(is, new_values.iter().map(lit).collect());
                }
            }
            (FactKind::Input(Type::Bool), FactKind::Compared { .. }) => computed_in_one.push((was, is, true)),
            (FactKind::Compared { .. }, FactKind::Input(Type::Bool)) => computed_in_one.push((was, is, false)),
            _ => {}
        }
    }
    for (was, is, in_new) in computed_in_one {
        if in_new { old.bind(was, new.fact(logic, is)) } else { new.bind(is, old.fact(logic, was)) }
    }
}
