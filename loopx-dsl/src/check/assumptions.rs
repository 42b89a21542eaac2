//! `contradiction`: assumptions that no facts meet would make every proof over them hold.

use super::{Checker, MOST_BLAMED};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::inner_first;
use crate::logic::Lit;
use crate::model::*;
use crate::resolve::Broken;

impl Checker<'_, '_> {
    pub(super) fn assumptions(&mut self, broken: &Broken) {
        let spec = self.spec;
        for set in inner_first((0..spec.fact_sets.len()).map(FactSetId), |set| spec[set].includes.clone()) {
            let mut roots = spec[set].assumptions.iter().flat_map(|claim| claim.condition.roots());
            if broken.sets.contains(&set)
                || roots.any(|root| broken.roots.contains(&root))
                || spec[set].includes.iter().any(|inner| self.unusable.contains(inner))
                || (self.turn_to(set) && self.contradict(set))
            {
                self.unusable.insert(set);
            }
        }
    }

    fn contradict(&mut self, set: FactSetId) -> bool {
        let assumed = self.frame.assumed(&mut self.logic, set);
        if self.logic.possible(&[assumed]) {
            return false;
        }
        let name = &self.spec[set].name;
        let error = Diagnostic::new(
            Code::Contradiction,
            name.span,
            format!("no facts meet the assumptions of `{}`", name.text),
        );
        let error = self.blame_assumptions(error, set, &[]);
        self.diagnostics.push(error);
        true
    }

    /// Adds to `error` the assumptions of `set` that, together, rule out `case`.
    pub fn blame_assumptions(&mut self, error: Diagnostic, set: FactSetId, case: &[Lit]) -> Diagnostic {
        let claims: Vec<_> =
            self.spec.sets_within(set).into_iter().flat_map(|set| &self.spec[set].assumptions).collect();
        let lits: Vec<_> = claims.iter().map(|claim| self.frame.condition(&mut self.logic, &claim.condition)).collect();
        self.logic.conflict(case, &lits, MOST_BLAMED).into_iter().take(MOST_BLAMED).map(|at| &claims[at].name).fold(
            error,
            |error, claim| {
                error.related(claim.span, "assumed here").notes([format!("it is assumed that {:?}", claim.text)])
            },
        )
    }
}
