//! The shape of a machine's runs: `gap`, `dead-rule`, `unreachable-state`, `dead-end`, `phase-skip`, `not-yet-given`,
//! `given-twice` and `bad-retry`.

use std::collections::{BTreeMap, BTreeSet};

use super::Checker;
use super::runs::{ByState, Runs, START, Trace, closes_cycle};
use super::tables::Row;
use crate::diagnostic::{Code, Diagnostic};
use crate::logic::{Lit, TRUE};
use crate::model::*;

/// A machine's runs, and what may be taken for granted about their facts.
pub struct Subject<'a> {
    pub runs: Runs<'a>,
    pub assumed: Lit,
    /// The assumptions, and that no decision which the machine reads is in a gap.
    pub given: Lit,
}

impl<'a> Checker<'a, '_> {
    pub fn subject(&mut self, machine: &'a Machine) -> Subject<'a> {
        let (logic, frame) = (&mut self.logic, &mut self.frame);
        let (runs, assumed) = (Runs::new(logic, frame, machine), frame.assumed(logic, machine.facts));
        let decided = frame.decided(logic, machine.conditions().flat_map(Condition::roots));
        Subject { runs, assumed, given: logic.and([assumed, decided]) }
    }

    pub(super) fn machine(&mut self, machine: &'a Machine) {
        let subject = self.subject(machine);
        for (id, state) in subject.runs.ids() {
            if !self.logic.possible(&[subject.assumed, subject.runs.entered.at(id)]) {
                self.unreachable(&subject.runs, id);
            }
            if matches!(state.role, StateRole::Phase | StateRole::Step) && !self.diagnostics.is_full() {
                self.arrows(&subject, id, state);
            }
        }
        self.endless_runs(&subject);
        self.phase_order(&subject);
        self.early_uses(&subject);
        self.second_gifts(&subject);
        self.unheeded_answers(machine);
        self.retries(&subject);
        self.prerequisites(&subject);
        machine.proofs.iter().for_each(|proof| self.machine_proof(&subject, proof));
    }

    /// Else a refusal would go on as an approval does.
    fn unheeded_answers(&mut self, machine: &Machine) {
        let read = self.spec.free_facts(machine.guards().flat_map(Condition::roots).collect::<Vec<_>>());
        for state in &machine.states {
            let answers = state.run.iter().filter(|run| run.question.is_some()).flat_map(|run| &run.gives);
            for &answer in answers.filter(|answer| !read.contains(answer)) {
                let name = &self.spec[answer].name.text;
                let message = format!("the run goes on alike, whatever the answer to `{}` is", state.name.text);
                let error = Diagnostic::new(Code::Unheeded, state.name.span, message);
                self.diagnostics.push(error.help(format!("give an arrow the guard `when {name}`")));
            }
        }
    }

    /// Reports `error` with the facts that make a run take `trace` and meet `goal`. `ending` follows the states.
    pub(super) fn report_run(&mut self, error: Diagnostic, subject: &Subject, trace: &Trace, goal: Lit, ending: &str) {
        let goal = self.logic.and([goal, trace.taken]);
        let states = trace.states.iter().map(|state| &subject.runs.machine.states[state.0]);
        let roots = states.flat_map(|state| &state.arrows).flat_map(|arrow| arrow.guard.roots()).collect();
        let witness = self.logic.witness(subject.given, goal);
        let facts = witness.map(|witness| witness.notes(&mut self.logic, &mut self.frame, roots)).unwrap_or_default();
        let run = format!("the run: {}{ending}", subject.runs.text(&trace.states));
        self.diagnostics.push(error.notes([run]).notes(facts));
    }

    /// Reports `error` if some run enters `state` with `goal` true. Returns whether one does.
    pub(super) fn report_if_entered(
        &mut self,
        error: Diagnostic,
        subject: &Subject,
        state: StateId,
        goal: Lit,
    ) -> bool {
        let found = subject.runs.shortest(&mut self.logic, subject.given, &[(state, goal)]);
        found.map(|(_, trace)| self.report_run(error, subject, &trace, goal, "")).is_some()
    }

    fn unreachable(&mut self, runs: &Runs, id: StateId) {
        let name = &runs.machine.states[id.0].name;
        let arrows: Vec<_> = runs.ids().flat_map(|(_, state)| &state.arrows).filter(|arrow| arrow.to == id).collect();
        let error = Diagnostic::new(Code::UnreachableState, name.span, format!("no run reaches `{}`", name.text));
        let error = if arrows.is_empty() { error.label("no arrow leads here") } else { error };
        self.diagnostics
            .push(arrows.iter().take(8).fold(error, |error, arrow| error.related(arrow.span, "no run takes this")));
    }

    fn arrows(&mut self, subject: &Subject, id: StateId, state: &State) {
        let (runs, name) = (&subject.runs, &state.name);
        let exits = &runs.exits[id.0];
        let rows = state.arrows.iter().enumerate().map(|(at, arrow)| Row {
            name: format!("-> {}", runs.name(arrow.to)),
            span: arrow.span,
            condition: exits.conditions[at],
            fired: exits.taken[at],
        });
        self.dead_rows(&rows.collect::<Vec<_>>(), "arrow", runs.machine.facts);
        let stuck = self.logic.and([runs.entered.at(id), exits.none]);
        if state.arrows.is_empty() {
            let error =
                Diagnostic::new(Code::DeadEnd, name.span, format!("no final can be reached from `{}`", name.text));
            let error = error.label("it has no arrow").help("add an arrow, or make it a `final`");
            if !self.report_if_entered(error.clone(), subject, id, stuck) {
                self.diagnostics.push(error);
            }
        } else {
            let error = Diagnostic::new(Code::Gap, name.span, format!("some runs match no arrow of `{}`", name.text));
            self.report_if_entered(error.help("add an arrow for this case, or one with no `when`"), subject, id, stuck);
        }
    }

    fn endless_runs(&mut self, subject: &Subject) {
        let runs = &subject.runs;
        let mut left = runs.looping.clone();
        while let goals = left.0.iter().map(|(&state, &when)| (state, when)).collect::<Vec<_>>()
            && let Some((at, mut trace)) = runs.shortest(&mut self.logic, subject.given, &goals)
        {
            let case = self.logic.and([subject.given, goals[at].1]);
            runs.follow(&mut self.logic, case, &mut trace, &closes_cycle);
            left.0.retain(|state, _| !trace.states.contains(state));
            let name = &runs.machine.states[trace.states[trace.states.len() - 1].0].name;
            let error =
                Diagnostic::new(Code::DeadEnd, name.span, format!("no final can be reached from `{}`", name.text));
            let error =
                error.help("a fact keeps its value for a whole run, so a run that comes back goes round for ever");
            self.report_run(error, subject, &trace, TRUE, " -> ...");
        }
    }

    fn phase_order(&mut self, subject: &Subject) {
        let runs = &subject.runs;
        let is_phase = |state: StateId| runs.machine.states[state.0].role == StateRole::Phase;
        let phases: Vec<_> = runs.ids().map(|(id, _)| id).filter(|&id| is_phase(id)).collect();
        let before_all = (!is_phase(START)).then_some((START, 0));
        for (from, next) in before_all.into_iter().chain(phases.iter().copied().zip(1..)) {
            let (next, after) = (phases.get(next).copied(), runs.entered_after(&mut self.logic, from, &is_phase));
            for (to, skips) in after.0.into_iter().filter(|&(to, _)| is_phase(to) && Some(to) != next) {
                let Some((_, mut trace)) = runs.shortest(&mut self.logic, subject.given, &[(from, skips)]) else {
                    continue;
                };
                let (case, length) = (self.logic.and([subject.given, skips]), trace.states.len());
                runs.follow(&mut self.logic, case, &mut trace, &|states| {
                    states.len() > length && states.last() == Some(&to)
                });
                let last_but_one = &runs.machine.states[trace.states[trace.states.len() - 2].0];
                let span = last_but_one
                    .arrows
                    .iter()
                    .find(|arrow| arrow.to == to)
                    .map_or(last_but_one.name.span, |it| it.span);
                let expected = next
                    .map_or("it is the last phase".into(), |next| format!("the next phase is `{}`", runs.name(next)));
                let message = format!("a run goes from `{}` to `{}`, but {expected}", runs.name(from), runs.name(to));
                self.report_run(Diagnostic::new(Code::PhaseSkip, span, message), subject, &trace, TRUE, "");
            }
        }
    }

    fn early_uses(&mut self, subject: &Subject) {
        let (runs, spec) = (&subject.runs, self.spec);
        let given: BTreeSet<_> = runs.machine.given().collect();
        let mut without = BTreeMap::<FactId, ByState>::new();
        for (id, state) in runs.ids().filter(|_| !given.is_empty()) {
            let effect = state.run.iter().map(|run| (&run.guard, state.name.span, None));
            let arrows = state.arrows.iter().enumerate().map(|(at, arrow)| (&arrow.guard, arrow.span, Some(at)));
            for (guard, span, arrow) in effect.chain(arrows) {
                for root in spec.needs(guard.roots()) {
                    let Root::Fact(fact) = root else { continue };
                    if !given.contains(&fact) || (arrow.is_some() && runs.gives(id, fact)) {
                        continue;
                    }
                    let early = without
                        .entry(fact)
                        .or_insert_with(|| runs.entered_before(&mut self.logic, &|it| runs.gives(it, fact)));
                    let missed = runs.exits[id.0].conditions[..arrow.unwrap_or(0)].iter().map(|&earlier| !earlier);
                    let (goal, name) = (self.logic.and(missed.chain([early.at(id)])), &spec[fact].name.text);
                    let mut error =
                        Diagnostic::new(Code::NotYetGiven, span, format!("`{name}` is used before an effect gives it"));
                    if let Some((_, giver)) = runs.ids().find(|&(giver, _)| runs.gives(giver, fact)) {
                        error = error.related(giver.name.span, "given here");
                    }
                    self.report_if_entered(error, subject, id, goal);
                }
            }
        }
    }

    /// The arrows that a run has taken would no longer follow from its facts.
    fn second_gifts(&mut self, subject: &Subject) {
        let runs = &subject.runs;
        for (id, state) in runs.ids() {
            // A machine that declares no effects takes its author's word that they agree.
            let run =
                state.run.iter().filter(|run| runs.machine.effects[run.effect.0].is_declared || run.question.is_some());
            for &fact in run.flat_map(|run| &run.gives) {
                for (first, giver) in runs.ids().filter(|&(first, _)| first != id && runs.gives(first, fact)) {
                    let again = runs.entered_after(&mut self.logic, first, &|_| false).at(id);
                    let message = format!("`{}` is given twice in one run", self.spec[fact].name.text);
                    let error = Diagnostic::new(Code::GivenTwice, state.name.span, message);
                    self.report_if_entered(error.related(giver.name.span, "first given here"), subject, id, again);
                }
            }
        }
    }

    fn retries(&mut self, subject: &Subject) {
        let runs = &subject.runs;
        for (id, failure, fails) in runs.failures(&mut self.logic, &runs.entered) {
            if failure.retry != id {
                let early = runs.entered_before(&mut self.logic, &|state| state == failure.retry);
                let message =
                    format!("a retry would enter `{}`, which the run has not passed", runs.name(failure.retry));
                let goal = self.logic.and([fails, early.at(id)]);
                self.report_if_entered(Diagnostic::new(Code::BadRetry, failure.span, message), subject, id, goal);
            }
        }
    }
}
