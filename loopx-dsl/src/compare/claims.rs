//! Whether a new claim still says all that an old one did.
//!
//! Claims that are proved are all true, and so imply each other. What a claim is worth is the tables and columns that
//! it would refuse, so here each of those is free to give any value.

use std::collections::BTreeMap;

use super::share_facts;
use crate::logic::{FALSE, Frame, Lit, Logic};
use crate::model::*;

const REFUSED: &str = "refused";

/// A condition over a set of facts.
pub type Claimed<'a> = (&'a Spec, FactSetId, &'a Condition);

/// For each term by its words, that it has each of its values.
type Freed = BTreeMap<String, BTreeMap<String, Lit>>;

/// Values of facts, tables and columns that `old` rules out and `new` allows. None if `new` implies `old`.
pub fn newly_allowed(old: Claimed, new: Claimed) -> Option<Vec<(String, String)>> {
    // A claim that follows from definitions alone guards those definitions, so then they are free too.
    for frees_definitions in [false, true] {
        let (logic, freed) = (&mut Logic::default(), &mut Freed::new());
        let (mut old_frame, mut new_frame) = (Frame::new(old.0), Frame::new(new.0));
        share_facts(logic, (&mut old_frame, old.1), (&mut new_frame, new.1));
        let [(old_assumed, was), (new_assumed, is)] = [(old_frame, old), (new_frame, new)].map(|(mut frame, it)| {
            let assumed = frame.assumed(logic, it.1);
            free_terms(logic, &mut frame, it.2, freed, frees_definitions);
            (assumed, frame.condition(logic, it.2))
        });
        let given = logic.and([old_assumed, new_assumed]);
        if logic.possible(&[given, !was]) {
            let allowed = logic.and([is, !was]);
            return logic.witness(given, allowed).map(|witness| witness.facts);
        }
    }
    None
}

fn free_terms(logic: &mut Logic, frame: &mut Frame, claim: &Condition, freed: &mut Freed, frees_definitions: bool) {
    let spec = frame.spec;
    let definitions = spec.needs(claim.roots()).into_iter().filter_map(|root| definition(spec, root));
    for term in [claim].into_iter().chain(definitions).flat_map(terms) {
        let is_free = match term.root {
            _ if !term.columns.is_empty() => true,
            Root::Fact(fact) => frees_definitions && !matches!(spec[fact].kind, FactKind::Input(_)),
            Root::Decision(decision) => frees_definitions || !spec[decision].is_condition,
            Root::Const(_) => frees_definitions,
        };
        if !is_free {
            continue;
        }
        let (name, values) = (spec.term_text(&term), spec.value_texts(spec.term_type(&term)));
        let may_refuse = matches!(term.root, Root::Decision(decision) if spec[decision].may_refuse());
        let lits = freed.entry(name.clone()).or_insert_with(|| {
            let values: Vec<_> = values.iter().cloned().chain(may_refuse.then(|| REFUSED.into())).collect();
            values.clone().into_iter().zip(logic.variable(Some(name), usize::MAX, values)).collect()
        });
        let lit = |value: &str| lits.get(value).copied().unwrap_or(FALSE);
        frame.replace(term, values.iter().map(|value| lit(value)).collect(), lit(REFUSED));
    }
}

fn definition(spec: &Spec, root: Root) -> Option<&Condition> {
    match root {
        Root::Fact(fact) => {
            if let FactKind::Defined(condition) = &spec[fact].kind {
                Some(condition)
            } else {
                None
            }
        }
        Root::Decision(decision) if spec[decision].is_condition => Some(&spec[decision].rules[0].condition),
        Root::Decision(_) | Root::Const(_) => None,
    }
}

fn terms(condition: &Condition) -> Vec<Term> {
    match condition {
        Condition::Always(_) => Vec::new(),
        Condition::Holds(term) | Condition::OneOf(term, ..) => vec![term.clone()],
        Condition::Refused(decision) => vec![Term::of(Root::Decision(*decision))],
        Condition::Not(inner) => terms(inner),
        Condition::And(parts) | Condition::Or(parts) => parts.iter().flat_map(terms).collect(),
        Condition::Implies(premise, conclusion) => [terms(premise), terms(conclusion)].concat(),
    }
}
