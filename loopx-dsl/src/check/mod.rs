//! Every check that needs a spec's meaning. All are exact: none samples, and none lists the values of the facts.

mod advertised;
mod assumptions;
mod endings;
mod hard_numbers;
mod machine_proofs;
mod machines;
mod proofs;
pub(crate) mod runs;
mod tables;
mod texts;
mod unused;

use std::collections::HashSet;

use rayon::prelude::*;

pub(crate) use endings::after_failure;
pub(crate) use machines::Subject;

use crate::diagnostic::Diagnostics;
use crate::logic::{Frame, Logic};
use crate::model::*;
use crate::resolve::{Broken, Resolved};
use crate::scenarios::Defaults;
use crate::yaml::{Document, Fallible};

/// The rules or assumptions that one diagnostic points at.
const MOST_BLAMED: usize = 12;

pub(crate) struct Checker<'a, 'd> {
    pub spec: &'a Spec,
    pub logic: Logic,
    pub frame: Frame<'a>,
    pub diagnostics: &'d mut Diagnostics,
    /// Sets whose assumptions are broken or contradictory: nothing can be said about their facts.
    unusable: HashSet<FactSetId>,
    /// The variants that a rule names and is known to give, for which no further search is needed.
    yielded: HashSet<(EnumId, VariantId)>,
}

/// Checks all that is not broken. Scenarios, and warnings about what is never used, need a spec that wholly resolved.
pub(crate) fn check(resolved: &Resolved, mut scenarios: Vec<Fallible<Document>>, diagnostics: &mut Diagnostics) {
    let Resolved { spec, broken, is_whole, .. } = resolved;
    let mut checker = Checker::new(spec, diagnostics);
    let defaults = is_whole.then(|| checker.defaults()).flatten().unwrap_or_else(|| {
        scenarios.clear();
        Defaults::new()
    });
    checker.assumptions(broken);
    let unusable = checker.unusable.clone();
    // Each file has a solver of its own, so that its counterexamples do not depend on which thread took it.
    let run_file = |file| {
        let mut found = Diagnostics::default();
        let mut checker = Checker { unusable: unusable.clone(), ..Checker::new(spec, &mut found) };
        checker.scenarios(file, &defaults);
        checker.hard_numbers();
        found
    };
    let (mut of_files, mut of_texts) = (Vec::new(), Vec::new());
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| of_texts.extend(is_whole.then(|| texts::check(spec)).into_iter().flatten()));
        scope.spawn(|_| scenarios.into_par_iter().with_max_len(1).map(run_file).collect_into_vec(&mut of_files));
        declarations(&mut checker, broken, *is_whole);
        checker.hard_numbers();
    });
    of_texts.into_iter().for_each(|found| diagnostics.push(found));
    of_files.into_iter().for_each(|found| diagnostics.append(found));
}

fn declarations(checker: &mut Checker, broken: &Broken, is_whole: bool) {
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
    if is_whole {
        checker.unreachable_variants();
        checker.unused_facts();
    }
}

impl<'a, 'd> Checker<'a, 'd> {
    fn new(spec: &'a Spec, diagnostics: &'d mut Diagnostics) -> Self {
        Checker {
            spec,
            logic: Logic::default(),
            frame: Frame::new(spec),
            diagnostics,
            unusable: HashSet::new(),
            yielded: HashSet::new(),
        }
    }

    /// Starts on something over `set`, if that is worth checking.
    pub fn turn_to(&mut self, set: FactSetId) -> bool {
        self.logic.change_topic();
        !self.unusable.contains(&set) && !self.diagnostics.is_full()
    }
}
