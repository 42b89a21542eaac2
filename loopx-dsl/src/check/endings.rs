//! `never a when c` and `fail implies c`: what is true when a run ends, at a final or by a failure.
//!
//! A retry that goes back forgets facts, so a run may complete `a` on some facts and end on others. Each such attempt
//! has facts of its own, tied to those of the attempt before as far as they are kept. A retry that goes no further
//! back than the one before it leads nowhere new, so there are no more attempts than states to go back to.

use std::collections::BTreeSet;

use super::Checker;
use super::machines::Subject;
use super::runs::{ByState, Runs, START};
use crate::diagnostic::{Code, Diagnostic};
use crate::logic::{Frame, Lit, Logic, TRUE};
use crate::model::*;

/// The facts of a run's outcome when it ends by `failure`, as far as `roots` read them.
pub fn after_failure<'a>(logic: &mut Logic, frame: &mut Frame<'a>, failure: &Failure, roots: Vec<Root>) -> Frame<'a> {
    let (spec, mut outcome) = (frame.spec, Frame::new(frame.spec));
    for fact in spec.free_facts(roots) {
        let value = match failure.value {
            _ if fact != failure.fact => frame.fact(logic, fact),
            Value::Int(number) => [logic.constant(number)].into(),
            _ => spec.domain(spec.fact_type(fact)).iter().map(|it| Lit::from(*it == failure.value)).collect(),
        };
        outcome.bind(fact, value);
    }
    outcome
}

/// Ways for an attempt to end: at which state, by which failure if any, and when.
type Endings<'a> = Vec<(StateId, Option<&'a Failure>, Lit)>;

/// The endings among `entered` in whose outcome `condition` holds.
fn endings<'a>(
    logic: &mut Logic,
    frame: &mut Frame,
    runs: &Runs<'a>,
    entered: &ByState,
    condition: &Condition,
) -> Endings<'a> {
    let (mut endings, holds) = (Vec::new(), frame.condition(logic, condition));
    for (id, _) in runs.ids().filter(|(_, state)| state.role == StateRole::Final) {
        endings.push((id, None, logic.and([entered.at(id), holds])));
    }
    for (id, failure, fails) in runs.failures(logic, entered) {
        let holds = after_failure(logic, frame, failure, condition.roots()).condition(logic, condition);
        endings.push((id, Some(failure), logic.and([fails, holds])));
    }
    endings
}

/// The facts of the attempt after a retry, and the retries that lead to it from `entered`.
fn next_attempt<'a>(
    logic: &mut Logic,
    frame: &mut Frame<'a>,
    runs: &Runs<'a>,
    entered: &ByState,
    number: usize,
) -> (Frame<'a>, Endings<'a>) {
    let (spec, mut next, mut renewed) = (frame.spec, Frame::new(frame.spec), Vec::new());
    for fact in spec.free_facts(spec.facts_within(runs.machine.facts).into_iter().map(Root::Fact)) {
        let is_source = |&given: &FactId| given == fact || spec.reads(Root::Fact(fact)).contains(&Root::Fact(given));
        let sources: Vec<_> = runs.machine.given().filter(is_source).collect();
        let old = frame.fact(logic, fact);
        if sources.is_empty() {
            next.bind(fact, old);
            continue;
        }
        next.free(logic, fact, format!("{} in attempt {number}", spec[fact].name.text));
        let alike: Vec<_> =
            old.iter().zip(next.fact(logic, fact).iter()).map(|(&old, &new)| logic.same(old, new)).collect();
        renewed.push((sources, logic.and(alike)));
    }
    let mut retries = Vec::new();
    for (id, failure, fails) in
        runs.failures(logic, entered).into_iter().filter(|(id, failure, _)| failure.retry != *id)
    {
        let (mut before, mut parts) = (runs.entered_before(logic, &|state| state == failure.retry), vec![fails]);
        parts.push(!before.at(id));
        before.0.remove(&failure.retry);
        for (sources, unchanged) in &renewed {
            let given_before =
                |&source: &FactId| logic.or(before.0.iter().filter(|it| runs.gives(*it.0, source)).map(|it| *it.1));
            let forgotten: Vec<_> = sources.iter().map(given_before).map(|kept| !kept).collect();
            parts.push(logic.or(forgotten.into_iter().chain([*unchanged])));
        }
        retries.push((id, Some(failure), logic.and(parts)));
    }
    // Where several failures are possible, only one of them happens.
    let choices = logic.variable(None, 0, vec![String::new(); retries.len()]);
    retries.iter_mut().zip(choices).for_each(|(retry, chosen)| retry.2 = logic.and([retry.2, chosen]));
    (next, retries)
}

fn failing_text(spec: &Spec, failure: &Failure) -> String {
    format!(", which fails with {} = {}", spec[failure.fact].name.text, spec.value_text(&failure.value))
}

fn any(logic: &mut Logic, endings: &Endings) -> Lit {
    logic.or(endings.iter().map(|ending| ending.2))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn fail_implies(&mut self, subject: &Subject<'a>, condition: &Condition, span: Span) {
        let runs = &subject.runs;
        for (id, failure, fails) in runs.failures(&mut self.logic, &runs.entered) {
            let logic = &mut self.logic;
            let holds = after_failure(logic, &mut self.frame, failure, condition.roots()).condition(logic, condition);
            let bad = logic.and([fails, !holds]);
            if let Some((_, trace)) = runs.shortest(logic, subject.given, &[(id, bad)]) {
                let message = format!("`{}` fails with `{}` false", runs.name(id), self.spec.condition_text(condition));
                let error = Diagnostic::new(Code::ProofFailed, span, message).related(failure.span, "this failure");
                self.report_run(error, subject, &trace, bad, &failing_text(self.spec, failure));
            }
        }
    }

    pub(super) fn never(&mut self, subject: &Subject<'a>, named: StateId, condition: &Condition, span: Span) {
        let (logic, runs) = (&mut self.logic, &subject.runs);
        let everywhere = ByState(runs.ids().map(|(id, _)| (id, TRUE)).collect());
        let ever = endings(logic, &mut self.frame, runs, &everywhere, condition);
        let (ever, holds) = (any(logic, &ever), self.frame.condition(logic, condition));
        if !logic.possible(&[subject.assumed, holds]) && !logic.possible(&[subject.assumed, ever]) {
            return self.vacuous(span, format!("its condition never holds: {}", self.spec.condition_text(condition)));
        }
        _ = runs
            .machine
            .twins(named)
            .into_iter()
            .any(|state| self.ends_badly(subject, (state, named), condition, span));
    }

    /// Reports a run that completes `state`, a twin of `named`, and ends with `condition`. Returns whether there is one.
    fn ends_badly(
        &mut self,
        subject: &Subject<'a>,
        (state, named): (StateId, StateId),
        condition: &Condition,
        span: Span,
    ) -> bool {
        let (logic, runs, machine) = (&mut self.logic, &subject.runs, subject.runs.machine);
        let mut entered = match machine.states[state.0].role {
            StateRole::Final => ByState::one(state, runs.entered.at(state)),
            // After it, a retry can bring the run to the failing state again, and on from there.
            StateRole::Cleanup => {
                let fails = |id: StateId| (id, logic.and([runs.entered.at(id), runs.acts[id.0]]));
                let starts: Vec<_> = runs.failing_into(state).map(fails).collect();
                runs.entered_from(logic, starts.into_iter())
            }
            _ => runs.entered_after(logic, state, &|_| false),
        };
        let failures = runs.failures(logic, &entered).into_iter();
        let furthest: BTreeSet<_> = failures.filter(|(id, it, _)| it.retry != *id).map(|(_, it, _)| it.retry).collect();
        let (mut given, mut so_far, mut later_frame) = (subject.given, TRUE, None);
        let (mut later_runs, mut retries) = (Vec::new(), Vec::new());
        loop {
            let (frame, runs) = (later_frame.as_mut().unwrap_or(&mut self.frame), later_runs.last().unwrap_or(runs));
            let endings = endings(logic, frame, runs, &entered, condition);
            let bad = any(logic, &endings);
            if logic.possible(&[given, so_far, bad]) {
                let text = self.spec.condition_text(condition);
                let message = format!("a run completes {} and ends with `{text}` true", runs.name_for(state, named));
                let attempts = [&subject.runs].into_iter().chain(&later_runs).zip(retries.into_iter().chain([endings]));
                let error = Diagnostic::new(Code::ProofFailed, span, message);
                self.report_attempts(error, given, attempts.collect(), condition);
                return true;
            }
            if retries.len() == furthest.len() {
                return false;
            }
            let (mut next, leading) = next_attempt(logic, frame, runs, &entered, retries.len() + 2);
            let (assumed, leads) = (next.assumed(logic, machine.facts), any(logic, &leading));
            let decided = next.decided(logic, machine.conditions().flat_map(Condition::roots));
            (given, so_far) = (logic.and([given, assumed, decided]), logic.and([so_far, leads]));
            let next_runs = Runs::new(logic, &mut next, machine);
            let starts = leading.iter().filter_map(|&(_, failure, when)| Some((failure?.retry, when)));
            (entered, later_frame) = (next_runs.entered_from(logic, starts), Some(next));
            later_runs.push(next_runs);
            retries.push(leading);
        }
    }

    fn report_attempts(
        &mut self,
        mut error: Diagnostic,
        given: Lit,
        attempts: Vec<(&Runs, Endings)>,
        condition: &Condition,
    ) {
        let logic = &mut self.logic;
        let each: Vec<_> = attempts.iter().map(|(_, endings)| any(logic, endings)).collect();
        let (mut goal, mut roots, mut resumed_at) = (logic.and(each), Vec::new(), START);
        for (number, (runs, endings)) in attempts.iter().enumerate() {
            let (case, goals) = (logic.and([given, goal]), endings.iter().map(|it| (it.0, it.2)).collect::<Vec<_>>());
            let Some((at, trace)) = runs.shortest(logic, case, &goals) else { continue };
            let states = &trace.states[trace.states.iter().position(|&state| state == resumed_at).unwrap_or(0)..];
            let mut note = format!("{}: {}", if number == 0 { "the run" } else { "after a retry" }, runs.text(states));
            match endings[at].1 {
                Some(failure) => {
                    note += &failing_text(self.spec, failure);
                    (error, resumed_at) = (error.related(failure.span, "this failure"), failure.retry);
                }
                None if number == 0 => roots = condition.roots(),
                None => {}
            }
            (goal, error) = (logic.and([goal, goals[at].1, trace.taken]), error.notes([note]));
        }
        let facts = logic.witness(given, goal).map(|witness| witness.notes(logic, &mut self.frame, roots));
        self.diagnostics.push(error.notes(facts.unwrap_or_default()));
    }
}
