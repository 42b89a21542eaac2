//! Scenarios that run a machine, perhaps with a failure or a crash.

use super::Scenario;
use super::terms::Vocabulary;
use crate::check::runs::{ByState, Runs, START, Trace};
use crate::check::{Checker, Subject, after_failure};
use crate::diagnostic::Code;
use crate::logic::{Lit, TRUE};
use crate::model::*;
use crate::yaml::{Fallible, Item};

const KEYS: [&str; 7] = ["completed", "ran", "ends", "outcome", "retry", "unasked_retries", "recover"];

/// The runs that a scenario describes.
struct Story<'s, 'a> {
    runs: &'s Runs<'a>,
    scenario: &'s Scenario<'s>,
    given: Lit,
    /// The state in which the run stops, and the failure that it stops with, if the state has one.
    stop: Option<(StateId, Option<&'a Failure>)>,
    entered: ByState,
}

fn state_named(runs: &Runs, item: &Item, name: &str) -> Fallible<StateId> {
    let states = runs.machine.states.iter().zip(0..).map(|(state, at)| (&*state.name.text, StateId(at)));
    item.find(name, &format!("a state of `{}`", runs.machine.name.text), states)
}

fn effect_of<'a>(runs: &Runs<'a>, item: &Item, state: StateId) -> Fallible<&'a Run> {
    let none = || item.error(Code::ScenarioFailed, format!("`{}` runs no effect", runs.name(state)));
    runs.machine.states[state.0].run.as_ref().map_or_else(none, Ok)
}

fn failure_named<'a>(runs: &Runs<'a>, item: &Item) -> Fallible<(StateId, Option<&'a Failure>)> {
    let text = item.text()?;
    let (state, name) = text.split_once('.').map_or((&*text, None), |(state, name)| (state, Some(name)));
    let state = state_named(runs, item, state)?;
    let failures = &effect_of(runs, item, state)?.failures;
    let named = failures.iter().filter_map(|failure| Some((&*failure.name.as_ref()?.text, failure)));
    match name {
        Some(name) => Ok((state, Some(item.find(name, &format!("a failure of `{}`", runs.name(state)), named)?))),
        None if failures.len() > 1 => {
            item.error(Code::Syntax, format!("`{text}` has several failures: write `{text}.name`"))
        }
        None => Ok((state, failures.first())),
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn run_machine(
        &mut self,
        subject: &Subject<'a>,
        words: &Vocabulary,
        scenario: &Scenario,
    ) -> Fallible<()> {
        let runs = &subject.runs;
        let fails = scenario.fails.as_ref().map(|item| failure_named(runs, item)).transpose()?;
        let crash =
            |item: &Item| state_named(runs, item, &item.text()?).and_then(|it| Ok((it, effect_of(runs, item, it)?)));
        let crash = scenario.crashes_in.as_ref().map(crash).transpose()?;
        let asks =
            crash.filter(|(_, run)| run.recover == Recover::Ask).map(|(state, run)| (state, run.failures.first()));
        let stop = asks.or(fails);
        let mut entered = runs.entered_before(&mut self.logic, &|state| stop.is_some_and(|stop| stop.0 == state));
        // Of all the failures that could happen, only the scenario's own does.
        entered.0.retain(|state, _| runs.machine.states[state.0].role != StateRole::Cleanup);
        let cleanup = stop.and_then(|(state, failure)| Some((failure?.cleanup?, entered.at(state))));
        entered.0.extend(cleanup);
        let story = Story { runs, scenario, given: self.logic.and([scenario.given, subject.given]), stop, entered };
        let mishaps = [(&scenario.fails, fails.map(|it| it.0)), (&scenario.crashes_in, crash.map(|it| it.0))];
        for (item, state) in mishaps.into_iter().filter_map(|(item, state)| item.as_ref().zip(state)) {
            let acts = self.logic.and([story.entered.at(state), runs.acts[state.0]]);
            self.expect(&story, item, acts, format!("the effect of `{}` does not run", runs.name(state)))?;
        }
        for (key, value) in &scenario.expect {
            let outcome = match key.find(&key.text()?, "something to expect of a run", KEYS.into_iter().zip(KEYS))? {
                "outcome" => self.expect_outcome(&story, words, value),
                "recover" => {
                    let expected = value.find(
                        &value.text()?,
                        "a way to recover",
                        Recover::ALL.into_iter().map(|it| (it.word(), it)),
                    )?;
                    let state = crash.map(|it| it.0).or(stop.map(|it| it.0));
                    let Some(state) = state else {
                        return key.error(Code::Syntax, "`recover` needs `crashes_in` or `fails`");
                    };
                    let what = format!("`{}` does not recover by `{}`", runs.name(state), value.text()?);
                    self.expect(&story, key, Lit::from(effect_of(runs, key, state)?.recover == expected), what)
                }
                "retry" => {
                    let Some((state, failure)) = stop else {
                        return key.error(Code::Syntax, "`retry` needs a run that fails");
                    };
                    let (retry, expected) =
                        (failure.map_or(state, |it| it.retry), state_named(runs, value, &value.text()?)?);
                    let what = format!("a retry enters `{}`, not `{}`", runs.name(retry), runs.name(expected));
                    self.expect(&story, key, Lit::from(retry == expected), what)
                }
                "unasked_retries" => {
                    let Some((_, failure)) = stop else {
                        return key.error(Code::Syntax, "`unasked_retries` needs a run that fails");
                    };
                    // Only a request goes on from a crash in a state that asks.
                    let times = failure.filter(|_| asks.is_none()).map_or(0, |it| it.unasked_retries);
                    let what = format!("it is retried unasked {times} times");
                    self.expect(&story, key, Lit::from(times.to_string() == value.text()?), what)
                }
                "ends" => {
                    let state = state_named(runs, value, &value.text()?)?;
                    let can_end =
                        stop.map_or(runs.machine.states[state.0].role == StateRole::Final, |stop| stop.0 == state);
                    let ends = self.logic.and([Lit::from(can_end), story.entered.at(state)]);
                    self.expect(&story, key, ends, format!("the run does not end at `{}`", runs.name(state)))
                }
                list => self.expect_states(&story, key, value, list == "ran"),
            };
            self.keep(outcome);
        }
        Ok(())
    }

    /// One of the runs of a story for which `case` holds.
    fn one_run(&mut self, story: &Story, case: Lit) -> Trace {
        let (mut trace, case) = (Trace { states: vec![START], taken: TRUE }, self.logic.and([story.given, case]));
        let stops = |states: &[StateId]| story.stop.is_some_and(|stop| states.last() == Some(&stop.0));
        story.runs.follow(&mut self.logic, case, &mut trace, &stops);
        let failure = story.stop.filter(|_| stops(&trace.states)).and_then(|stop| stop.1);
        trace.states.extend(failure.and_then(|failure| failure.cleanup));
        trace
    }

    fn expect(&mut self, story: &Story, at: &Item, holds: Lit, otherwise: String) -> Fallible<()> {
        if !self.logic.possible(&[story.given, !holds]) {
            return Ok(());
        }
        let trace = self.one_run(story, !holds);
        let goal = self.logic.and([!holds, trace.taken]);
        let open = self.logic.witness(story.given, goal).filter(|witness| !witness.facts.is_empty());
        let error =
            story.scenario.failed(at, otherwise).notes([format!("the run: {}", story.runs.text(&trace.states))]);
        Err(error.notes(open.map(|witness| format!("{}, which it leaves open", witness.text()))).into())
    }

    /// `completed`, in which the final may be left out, or `ran`, which counts an effect that failed.
    fn expect_states(&mut self, story: &Story, key: &Item, list: &Item, of_effects: bool) -> Fallible<()> {
        let runs = story.runs;
        let listed =
            list.list()?.iter().map(|item| state_named(runs, item, &item.text()?)).collect::<Fallible<Vec<_>>>()?;
        for (id, state) in runs.ids().filter(|(id, state)| state.role != StateRole::Final || listed.contains(id)) {
            let completes = Lit::from(story.stop.is_none_or(|stop| stop.0 != id));
            let counts = self.logic.and([story.entered.at(id), if of_effects { runs.acts[id.0] } else { completes }]);
            let what = match (listed.contains(&id), of_effects) {
                (true, true) => "does not run an effect",
                (true, false) => "does not complete",
                (false, true) => "runs its effect too",
                (false, false) => "completes too",
            };
            self.expect(
                story,
                key,
                if listed.contains(&id) { counts } else { !counts },
                format!("`{}` {what}", state.name.text),
            )?;
        }
        let mut order = self.one_run(story, TRUE).states;
        order.retain(|state| listed.contains(state));
        self.expect(story, key, Lit::from(order == listed), "the states come in another order".to_owned())
    }

    fn expect_outcome(&mut self, story: &Story, words: &Vocabulary, outcome: &Item) -> Fallible<()> {
        for (key, value) in outcome.entries()? {
            let (expected, logic) = (words.expectation(&key, &value)?, &mut self.logic);
            let failure = story.stop.and_then(|stop| stop.1);
            let mut failed =
                failure.map(|failure| after_failure(logic, &mut self.frame, failure, vec![expected.root()]));
            let frame = failed.as_mut().unwrap_or(&mut self.frame);
            expected.check(logic, frame, story.given, |what| story.scenario.failed(&key, what))?;
        }
        Ok(())
    }
}
