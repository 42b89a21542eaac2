//! `gap` and `dead-rule` in decisions, and `unreachable-state` in lifecycles.

use super::{Checker, MOST_BLAMED};
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::logic::Lit;
use crate::model::*;

/// A rule or an arrow, among others of which the first that matches wins.
pub struct Row {
    pub name: String,
    pub span: Span,
    pub condition: Lit,
    pub fired: Lit,
}

impl Checker<'_, '_> {
    pub(super) fn decision(&mut self, id: DecisionId) {
        let decision = &self.spec[id];
        let (table, assumed) =
            (self.frame.table(&mut self.logic, id), self.frame.assumed(&mut self.logic, decision.facts));
        if decision.is_condition {
            for (&fired, how_often) in table.fired.iter().zip(["never", "always"]) {
                if !self.logic.possible(&[assumed, fired]) {
                    let message = format!("the condition `{}` {how_often} holds", decision.name.text);
                    self.diagnostics.push(Diagnostic::new(Code::DeadRule, decision.name.span, message));
                }
            }
            return;
        }
        let rows = decision.rules.iter().enumerate().map(|(at, rule)| Row {
            name: rule.name.text.clone(),
            span: rule.name.span,
            condition: table.conditions[at],
            fired: table.fired[at],
        });
        let dead = self.dead_rows(&rows.collect::<Vec<_>>(), "rule", decision.facts);
        for (_, rule) in decision.rules.iter().enumerate().filter(|(at, _)| !dead.contains(at)) {
            if let (&Type::Enum(of), &Outcome::Variant(variant)) = (&decision.result, &rule.outcome) {
                self.yielded.insert((of, variant));
            }
        }
        let given = self.logic.and([assumed, table.grounded]);
        if let Some(witness) = self.logic.witness(given, table.gap) {
            let notes = witness.notes(&mut self.logic, &mut self.frame, self.spec.reads(Root::Decision(id)));
            let error = Diagnostic::new(
                Code::Gap,
                decision.name.span,
                format!("some facts match no rule of `{}`", decision.name.text),
            );
            self.diagnostics.push(error.notes(notes).help("add a rule for this case, or end with an `otherwise` rule"));
        }
        if let Some(lifecycle) = decision.lifecycle {
            self.lifecycle(id, lifecycle, assumed);
        }
    }

    /// Reports each row that is never the first match, and gives their positions.
    pub(super) fn dead_rows(&mut self, rows: &[Row], what: &str, set: FactSetId) -> Vec<usize> {
        let (assumed, mut dead) = (self.frame.assumed(&mut self.logic, set), Vec::new());
        for (at, row) in rows.iter().enumerate() {
            if self.diagnostics.is_full() || self.logic.possible(&[assumed, row.fired]) {
                continue;
            }
            let error = Diagnostic::new(
                Code::DeadRule,
                row.span,
                format!("the {what} `{}` is never the first match", row.name),
            );
            let error = if !self.logic.possible(&[row.condition]) {
                error.notes(["its condition never holds".to_owned()])
            } else if !self.logic.possible(&[assumed, row.condition]) {
                self.blame_assumptions(error.label("ruled out by an assumption"), set, &[row.condition])
            } else {
                let misses: Vec<_> = rows[..at].iter().map(|earlier| !earlier.condition).collect();
                let hiding = self.logic.conflict(&[assumed, row.condition], &misses, MOST_BLAMED);
                let shown = hiding.iter().take(MOST_BLAMED).map(|&at| &rows[at]);
                let mut note = format!("it is hidden by {}", listed(shown.clone().map(|row| row.name.as_str()), "and"));
                if hiding.len() > MOST_BLAMED {
                    note += &format!(", with {} more", hiding.len() - MOST_BLAMED);
                }
                let label =
                    if hiding.len() == 1 { "this matches first" } else { "this matches some of its cases first" };
                let error = shown.fold(error, |error, earlier| error.related(earlier.span, label));
                error.notes([note]).help(format!("remove the {what}, or move it up"))
            };
            self.diagnostics.push(error);
            dead.push(at);
        }
        dead
    }

    fn lifecycle(&mut self, id: DecisionId, lifecycle: Lifecycle, assumed: Lit) {
        let Type::Enum(of) = self.spec[id].result else { return };
        let before = self.frame.fact(&mut self.logic, lifecycle.state);
        let after = self.frame.term(&mut self.logic, &Term::of(Root::Decision(id)));
        let (mut unreached, mut from): (Vec<_>, _) = ((1..before.len()).collect(), before[0]);
        loop {
            let targets: Vec<_> = unreached.iter().map(|&state| after[state]).collect();
            let to_any = self.logic.or(targets.iter().copied());
            let Some(found) = self.logic.example(&[assumed, from, to_any], &[&targets]) else { break };
            from = self.logic.or([from, before[unreached.remove(found[0])]]);
        }
        let (name, variants) = (&self.spec[id].name, &self.spec[of].variants);
        for state in unreached.into_iter().map(|state| &variants[state].name) {
            let message =
                format!("no events lead `{}` from `{}` to `{}`", name.text, variants[0].name.text, state.text);
            self.diagnostics
                .push(Diagnostic::new(Code::UnreachableState, name.span, message).related(state.span, "never reached"));
        }
    }
}
