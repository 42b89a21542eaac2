//! The warnings `unreachable-variant` and `unused`.

use std::collections::{BTreeMap, HashSet};

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::*;

impl Checker<'_, '_> {
    pub(super) fn unreachable_variants(&mut self) {
        let mut unyielded: BTreeMap<EnumId, Vec<usize>> = BTreeMap::new();
        for (at, decision) in self.spec.decisions.iter().enumerate() {
            let Type::Enum(of) = decision.result else { continue };
            let left = unyielded.entry(of).or_insert_with(|| (0..self.spec[of].variants.len()).collect());
            // Each state of a lifecycle is its start, is yielded, or has been reported as unreachable.
            if decision.lifecycle.is_some() || !self.turn_to(decision.facts) {
                left.clear();
                continue;
            }
            left.retain(|&variant| !self.yielded.contains(&(of, VariantId(variant))));
            let (logic, id) = (&mut self.logic, DecisionId(at));
            let (assumed, gap) = (self.frame.assumed(logic, decision.facts), self.frame.table(logic, id).gap);
            let values = self.frame.term(logic, &Term::of(Root::Decision(id)));
            left.retain(|&variant| !logic.possible(&[assumed, !gap, values[variant]]));
        }
        for (of, variants) in unyielded {
            for variant in variants.into_iter().map(|at| &self.spec[of].variants[at].name) {
                let message = format!("no decision ever gives `{}` of `{}`", variant.text, self.spec[of].name.text);
                self.diagnostics.push(Diagnostic::new(Code::UnreachableVariant, variant.span, message));
            }
        }
    }

    pub(super) fn unused_facts(&mut self) {
        let spec = self.spec;
        let facts = (0..spec.facts.len()).map(FactId);
        let readers =
            facts.clone().map(Root::Fact).chain((0..spec.decisions.len()).map(|at| Root::Decision(DecisionId(at))));
        let claims =
            spec.fact_sets.iter().flat_map(|set| &set.assumptions).chain(spec.proofs.iter().map(|proof| &proof.claim));
        let conditions = claims.map(|claim| &claim.condition).chain(spec.machines.iter().flat_map(Machine::conditions));
        let lifecycles = spec.decisions.iter().filter_map(|decision| decision.lifecycle);
        let read: HashSet<_> = (readers.flat_map(|reader| spec.reads(reader)))
            .chain(conditions.flat_map(Condition::roots))
            .chain(lifecycles.flat_map(|lifecycle| [lifecycle.state, lifecycle.event].map(Root::Fact)))
            .collect();
        for fact in facts.filter(|&fact| !read.contains(&Root::Fact(fact))).map(|fact| &spec[fact]) {
            if spec[fact.set].of_record.is_none() {
                let message = format!("nothing reads the fact `{}`", fact.name.text);
                self.diagnostics.push(Diagnostic::new(Code::Unused, fact.name.span, message));
            }
        }
    }
}
