//! Every check that needs a spec's meaning. All are exact: none samples, and none lists the values of the facts.

mod assumptions;
mod endings;
mod machine_proofs;
mod machines;
mod proofs;
pub(crate) mod runs;
mod tables;
mod unused;

use std::collections::HashSet;

pub(crate) use endings::after_failure;
pub(crate) use machines::Subject;

use crate::diagnostic::Diagnostics;
use crate::logic::{Frame, Logic};
use crate::model::*;
use crate::resolve::Broken;
use crate::threads::{self, Jobs};

/// The rules or assumptions that one diagnostic points at.
const MOST_BLAMED: usize = 12;

pub(crate) struct Checker<'a, 'd> {
    pub spec: &'a Spec,
    pub logic: Logic,
    pub frame: Frame<'a>,
    pub diagnostics: &'d mut Diagnostics,
    /// Sets whose assumptions are broken or contradictory: nothing can be said about their facts.
    pub unusable: HashSet<FactSetId>,
}

/// Checks all that is not broken. Scenarios, and warnings about what is never used, need a spec that wholly resolved.
pub(crate) fn check(spec: &Spec, broken: &Broken, diagnostics: &mut Diagnostics) {
    let (resolved, one_is_enough) = (diagnostics.errors() == 0, diagnostics.stops_at_first());
    let mut checker = Checker::new(spec, HashSet::new(), diagnostics);
    checker.assumptions(broken);
    let (unusable, files) = (checker.unusable.clone(), Jobs::new(if resolved { spec.files.len() } else { 0 }));
    let mut here = || {
        declarations(&mut checker, broken, resolved);
        checker.scenarios(&files);
    };
    if one_is_enough {
        return here();
    }
    let ((), found_beside) = threads::both(here, || {
        let mut found = Diagnostics::default();
        Checker::new(spec, unusable, &mut found).scenarios(&files);
        found
    });
    diagnostics.append(found_beside);
}

fn declarations(checker: &mut Checker, broken: &Broken, resolved: bool) {
    let spec = checker.spec;
    let decisions = (0..spec.decisions.len()).map(DecisionId);
    for decision in decisions.filter(|&decision| !broken.roots.contains(&Root::Decision(decision))) {
        if checker.turn_to(spec[decision].facts) {
            checker.decision(decision);
        }
    }
    // Proofs over one set read much the same decisions, so the solver keeps what it has learned of them.
    let mut proofs: Vec<_> = spec.proofs.iter().collect();
    proofs.sort_by_key(|proof| proof.facts);
    for alike in proofs.chunk_by(|one, next| one.facts == next.facts) {
        if checker.turn_to(alike[0].facts) {
            alike.iter().for_each(|proof| checker.proof(proof));
        }
    }
    for machine in &spec.machines {
        if checker.turn_to(machine.facts) {
            checker.machine(machine);
        }
    }
    if resolved {
        checker.unreachable_variants();
        checker.unused_facts();
    }
}

impl<'a, 'd> Checker<'a, 'd> {
    fn new(spec: &'a Spec, unusable: HashSet<FactSetId>, diagnostics: &'d mut Diagnostics) -> Self {
        Checker { spec, logic: Logic::default(), frame: Frame::new(spec), diagnostics, unusable }
    }

    /// Starts on something over `set`, if that is worth checking.
    pub fn turn_to(&mut self, set: FactSetId) -> bool {
        self.logic.change_topic();
        !self.unusable.contains(&set) && !self.diagnostics.is_full()
    }
}
