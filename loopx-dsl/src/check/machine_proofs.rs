//! `before` and `at most once`.
//!
//! Crashes need no search of their own, because each kind of recovery does the same wherever in its state the crash
//! falls. The worst place is after the effect and before its checkpoint, and a failure after the effect took place is
//! the same case. From there `repeat` runs the effect again, `readback` finds it, and `ask` waits for the request that
//! permits a repeat. What is left is a run that enters the state anew: round a cycle, or after a retry that goes back
//! and forgets its checkpoints.

use super::Checker;
use super::machines::Subject;
use super::runs::closes_cycle;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::*;

impl<'a> Checker<'a, '_> {
    pub(super) fn machine_proof(&mut self, subject: &Subject<'a>, proof: &MachineProof) {
        if self.diagnostics.is_full() {
            return;
        }
        let runs = &subject.runs;
        let failed = |message: String| Diagnostic::new(Code::ProofFailed, proof.span, message);
        match &proof.property {
            &Property::Before(first, second) => {
                let early = runs.entered_before(&mut self.logic, &|state| state == first).at(second);
                let message = format!("a run enters `{}` without completing `{}`", runs.name(second), runs.name(first));
                self.report_if_entered(failed(message), subject, second, early);
            }
            Property::Never(state, condition) => self.never(subject, *state, condition, proof.span),
            &Property::AtMostOnce(state) => {
                let error = failed(format!("the effect of `{}` can take place twice", runs.name(state)));
                self.at_most_once(subject, state, error);
            }
        }
    }

    pub(super) fn vacuous(&mut self, span: Span, why: String) {
        self.diagnostics.push(Diagnostic::new(Code::VacuousProof, span, "this proof says nothing").notes([why]));
    }

    fn at_most_once(&mut self, subject: &Subject, id: StateId, error: Diagnostic) {
        let (runs, name) = (&subject.runs, subject.runs.name(id));
        let recovery = |state: StateId| runs.machine.states[state.0].run.as_ref().map(|run| run.recover);
        let acts = self.logic.and([runs.entered.at(id), runs.acts[id.0]]);
        if !self.logic.possible(&[subject.assumed, acts]) {
            if self.logic.possible(&[subject.assumed, runs.entered.at(id)]) {
                self.vacuous(error.span, format!("`{name}` never runs an effect"));
            }
            return;
        }
        if recovery(id) == Some(Recover::Repeat)
            && let Some((_, trace)) = runs.shortest(&mut self.logic, subject.given, &[(id, acts)])
        {
            let ending = ", a crash after its effect and before its checkpoint, and `recover repeat` runs it again";
            return self.report_run(
                error.help("use `recover readback` or `recover ask`"),
                subject,
                &trace,
                acts,
                ending,
            );
        }
        let after = runs.entered_after(&mut self.logic, id, &|_| false);
        let again = self.logic.and([acts, after.at(id)]);
        if let Some((_, mut trace)) = runs.shortest(&mut self.logic, subject.given, &[(id, again)]) {
            let case = self.logic.and([subject.given, again]);
            runs.follow(&mut self.logic, case, &mut trace, &closes_cycle);
            return self.report_run(error, subject, &trace, again, "");
        }
        let (mut goals, mut retries) = (Vec::new(), Vec::new());
        for (failing, failure, fails) in runs.failures(&mut self.logic, &runs.entered) {
            let back = failure.retry;
            if back != failing && ![recovery(failing), recovery(back)].contains(&Some(Recover::Ask)) {
                let past_effect = if failing == id { acts } else { after.at(failing) };
                let undone =
                    if back == id { acts } else { runs.entered_after(&mut self.logic, back, &|_| false).at(id) };
                goals.push((failing, self.logic.and([fails, acts, past_effect, undone])));
                retries.push(failure);
            }
        }
        if let Some((at, trace)) = runs.shortest(&mut self.logic, subject.given, &goals) {
            let ending = format!(
                ", which fails; a retry goes back to `{}` and runs `{name}` again",
                runs.name(retries[at].retry)
            );
            self.report_run(error.related(retries[at].span, "this retry"), subject, &trace, goals[at].1, &ending);
        }
    }
}
