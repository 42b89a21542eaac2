//! `before`, `always`, an effect's `after`, and `at most once`.
//!
//! Crashes need no search of their own, because each kind of recovery does the same wherever in its state the crash
//! falls. The worst place is after the effect and before its checkpoint, and a failure after the effect took place is
//! the same case. From there `repeat` runs the effect again, `readback` finds it, and `ask` waits for the request that
//! permits a repeat. A wait is read back, so being suspended is one more such crash. What is left is a run that makes
//! the call anew: in a twin of the state, round a cycle, in a cleanup, or after a retry that nobody had to permit.

use super::Checker;
use super::machines::Subject;
use super::runs::Runs;
use crate::diagnostic::{Code, Diagnostic};
use crate::logic::{Lit, TRUE};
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
                let firsts = runs.machine.twins(first);
                let (early, skips) = (runs.entered_without(&mut self.logic, &firsts), is_guarded(runs, &firsts));
                let missing = if skips { "running the effect of" } else { "completing" };
                _ = runs.machine.twins(second).into_iter().any(|twin| {
                    let (entered, first) = (runs.name_for(twin, second), runs.name(first));
                    let error = failed(format!("a run enters {entered} without {missing} `{first}`"));
                    self.report_if_early(error, subject, &firsts, (twin, early.at(twin)))
                });
            }
            Property::Always { state, after, when } => self.always(subject, (*state, *after), when, proof.span),
            Property::Never(state, condition) => self.never(subject, *state, condition, proof.span),
            &Property::AtMostOnce(state) => {
                let error = failed(format!("the effect of `{}` can take place twice", runs.name(state)));
                self.at_most_once(subject, &runs.machine.twins(state), error);
            }
            Property::FailImplies(condition) => self.fail_implies(subject, condition, proof.span),
        }
    }

    fn always(&mut self, subject: &Subject, (state, after): (StateId, Option<StateId>), when: &Condition, span: Span) {
        let (runs, logic) = (&subject.runs, &mut self.logic);
        let (owed, holds) = (runs.machine.twins(state), self.frame.condition(logic, when));
        let lacks = runs.entered_without(logic, &owed);
        let spared = after.map(|after| runs.entered_without(logic, &runs.machine.twins(after))).unwrap_or_default();
        let finals = runs.ids().filter(|(_, state)| state.role == StateRole::Final);
        let due: Vec<_> =
            finals.map(|(end, _)| (end, logic.and([holds, runs.entered.at(end), !spared.at(end)]))).collect();
        let ever = logic.or(due.iter().map(|it| it.1));
        if !logic.possible(&[subject.assumed, ever]) {
            return self.vacuous(span, "no run ends in that way".to_owned());
        }
        _ = due.into_iter().filter(|(end, _)| !owed.contains(end)).any(|(end, due)| {
            let message = format!("a run ends at `{}`, and `{}` has not run", runs.name(end), runs.name(state));
            let goal = self.logic.and([due, lacks.at(end)]);
            self.report_if_early(Diagnostic::new(Code::ProofFailed, span, message), subject, &owed, (end, goal))
        });
    }

    /// Each effect runs only after those that its declaration names.
    pub(super) fn prerequisites(&mut self, subject: &Subject) {
        let (runs, effects) = (&subject.runs, &subject.runs.machine.effects);
        let users = |effect: usize| {
            let users = runs.ids().filter(|(_, state)| state.run.as_ref().is_some_and(|run| run.effect.0 == effect));
            users.map(|(id, _)| id).collect::<Vec<_>>()
        };
        for (at, effect) in effects.iter().enumerate() {
            for needed in &effect.after {
                let (firsts, name) = (users(needed.0), &effect.name);
                let early = runs.entered_without(&mut self.logic, &firsts);
                for user in users(at) {
                    let (state, needed) = (&runs.machine.states[user.0].name, &effects[needed.0].name.text);
                    let message = format!("`{}` runs `{}` before `{needed}` has run", state.text, name.text);
                    let error =
                        Diagnostic::new(Code::ProofFailed, name.span, message).related(state.span, "it runs here");
                    let goal = self.logic.and([early.at(user), runs.acts[user.0]]);
                    self.report_if_early(error, subject, &firsts, (user, goal));
                }
            }
        }
    }

    /// Reports a run that meets `goal`, and says which of `firsts` it passed without their effect.
    fn report_if_early(
        &mut self,
        error: Diagnostic,
        subject: &Subject,
        firsts: &[StateId],
        goal: (StateId, Lit),
    ) -> bool {
        let runs = &subject.runs;
        let Some((_, trace)) = runs.shortest(&mut self.logic, subject.given, &[goal]) else { return false };
        let passed = &trace.states[..trace.states.len() - 1];
        let skipped = passed.iter().find(|&&state| firsts.contains(&state) && is_guarded(runs, &[state]));
        let ending = skipped.map(|&state| format!(", where the `when` of `{}` skips its effect", runs.name(state)));
        self.report_run(error, subject, &trace, goal.1, &ending.unwrap_or_default());
        true
    }

    pub(super) fn vacuous(&mut self, span: Span, why: String) {
        self.diagnostics.push(Diagnostic::new(Code::VacuousProof, span, "this proof says nothing").notes([why]));
    }

    fn at_most_once(&mut self, subject: &Subject, twins: &[StateId], error: Diagnostic) {
        let runs = &subject.runs;
        let entered = self.logic.or(twins.iter().map(|&id| runs.entered.at(id)));
        let acts: Vec<_> = twins.iter().map(|&id| self.logic.and([runs.entered.at(id), runs.acts[id.0]])).collect();
        let any_acts = self.logic.or(acts.iter().copied());
        if self.logic.possible(&[subject.assumed, any_acts]) {
            _ = twins.iter().zip(acts).any(|(&id, acts)| self.report_if_twice(&error, subject, twins, (id, acts)));
        } else if self.logic.possible(&[subject.assumed, entered]) {
            self.vacuous(error.span, format!("`{}` never runs an effect", runs.name(twins[0])));
        }
    }

    /// Reports a run in which the effect takes place in `id`, where `acts`, and then again.
    fn report_if_twice(
        &mut self,
        error: &Diagnostic,
        subject: &Subject,
        twins: &[StateId],
        (id, acts): (StateId, Lit),
    ) -> bool {
        let (runs, name, mut error) = (&subject.runs, subject.runs.name(id), error.clone());
        let recovery = |state: StateId| runs.machine.states[state.0].run.as_ref().map(|run| run.recover);
        let is_cleanup = runs.machine.states[id.0].role == StateRole::Cleanup;
        if (is_cleanup || recovery(id) == Some(Recover::Repeat))
            && let Some((_, trace)) = runs.shortest(&mut self.logic, subject.given, &[(id, acts)])
        {
            let ending = if is_cleanup {
                ", and after a retry the same failure runs this cleanup again"
            } else {
                error = error.help("use `recover readback` or `recover ask`");
                ", a crash after its effect and before its checkpoint, and `recover repeat` runs it again"
            };
            self.report_run(error, subject, &trace, acts, ending);
            return true;
        }
        let after = runs.entered_after(&mut self.logic, id, &|_| false);
        for &twin in twins.iter().filter(|twin| runs.machine.states[twin.0].role != StateRole::Cleanup) {
            let again = self.logic.and([acts, after.at(twin), runs.acts[twin.0]]);
            if let Some((_, mut trace)) = runs.shortest(&mut self.logic, subject.given, &[(id, again)]) {
                let (case, length) = (self.logic.and([subject.given, again]), trace.states.len());
                runs.follow(&mut self.logic, case, &mut trace, &|states| {
                    states.len() > length && states.last() == Some(&twin)
                });
                let ending = (twin != id).then(|| format!(", where `{name}` and `{}` both run it", runs.name(twin)));
                self.report_run(error, subject, &trace, again, &ending.unwrap_or_default());
                return true;
            }
        }
        let (mut goals, mut retries) = (Vec::new(), Vec::new());
        for (failing, failure, fails) in runs.failures(&mut self.logic, &runs.entered) {
            let back = failure.retry;
            let asks = [recovery(failing), recovery(back)].contains(&Some(Recover::Ask));
            let is_permitted = asks && failure.unasked_retries == 0;
            // In place, only the failing state runs again, and it is read back unless it asks.
            if !is_permitted && (back != failing || failing == id && asks) {
                let past_effect = if failing == id { acts } else { after.at(failing) };
                let undone =
                    if back == id { acts } else { runs.entered_after(&mut self.logic, back, &|_| false).at(id) };
                goals.push((failing, self.logic.and([fails, acts, past_effect, undone])));
                retries.push(failure);
            }
        }
        let Some((at, trace)) = runs.shortest(&mut self.logic, subject.given, &goals) else { return false };
        let (back, retry) =
            (runs.name(retries[at].retry), if retries[at].unasked_retries > 0 { "an unasked" } else { "a" });
        let ending = format!(", which fails; {retry} retry goes back to `{back}` and runs `{name}` again");
        self.report_run(error.related(retries[at].span, "this retry"), subject, &trace, goals[at].1, &ending);
        true
    }
}

/// Whether a guard can skip the effect of one of `states`.
fn is_guarded(runs: &Runs, states: &[StateId]) -> bool {
    states.iter().any(|state| runs.machine.states[state.0].run.is_some() && runs.acts[state.0] != TRUE)
}
