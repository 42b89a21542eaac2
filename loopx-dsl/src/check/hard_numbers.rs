//! `too-large` for comparisons that the arithmetic could not settle within its limit.

use super::{Checker, MOST_BLAMED};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::limits::MAX_INEQUALITIES;
use crate::model::FactId;

impl Checker<'_, '_> {
    pub(super) fn hard_numbers(&mut self) {
        let arithmetic = &self.logic.arithmetic;
        let numbers: Vec<_> =
            arithmetic.too_hard.iter().take(MOST_BLAMED).map(|&at| &arithmetic.unknowns[at]).collect();
        let Some(first) = numbers.first() else { return };
        let names = listed(numbers.iter().map(|number| number.name.as_str()), "and");
        let message = format!("the comparisons over {names} are too entangled to decide");
        let notes = [
            format!("one question about them passed the limit of {MAX_INEQUALITIES} inequalities, or of 128 bits"),
            "a counterexample that shows `?` for a number may be none, and a dead rule may be missed".to_owned(),
        ];
        let error = Diagnostic::new(Code::TooLarge, self.spec[FactId(first.rank)].name.span, message);
        self.diagnostics.push(error.notes(notes).help("let the runtime supply a long sum as one fact"));
    }
}
