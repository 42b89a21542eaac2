//! `proof-failed` and `vacuous-proof` for claims about facts and decisions.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::*;

impl Checker<'_, '_> {
    pub(super) fn proof(&mut self, proof: &Proof) {
        if self.diagnostics.is_full() {
            return;
        }
        let (logic, frame, Claim { name, condition }) = (&mut self.logic, &mut self.frame, &proof.claim);
        let (assumed, decided) = (frame.assumed(logic, proof.facts), frame.decided(logic, condition.roots()));
        let (given, holds) = (logic.and([assumed, decided]), frame.condition(logic, condition));
        if let Some(witness) = logic.witness(given, !holds) {
            let error =
                Diagnostic::new(Code::ProofFailed, name.span, format!("the proof {:?} does not hold", name.text));
            return self.diagnostics.push(error.notes(witness.notes(logic, frame, condition.roots())));
        }
        let (mut premises, mut texts, mut rest) = (vec![assumed], Vec::new(), condition);
        while let Condition::Implies(premise, conclusion) = rest {
            premises.push(frame.condition(logic, premise));
            texts.extend(premise.conjuncts());
            rest = conclusion;
        }
        if !logic.possible(&premises) {
            let premise = match texts[..] {
                [only] => self.spec.condition_text(only),
                _ => self.spec.condition_text(&Condition::And(texts.into_iter().cloned().collect())),
            };
            let warning =
                Diagnostic::new(Code::VacuousProof, name.span, format!("the proof {:?} says nothing", name.text));
            self.diagnostics.push(warning.notes([format!("its premise never holds: {premise}")]));
        }
    }
}
