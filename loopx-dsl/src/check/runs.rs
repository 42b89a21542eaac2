//! All runs of a machine at once.
//!
//! A fact has one value for a whole run, so each state has one successor for given facts, and "the run enters this
//! state" is a formula over the facts: it enters a state before it and takes an arrow from there. Those formulas are
//! built in topological order. A cycle of n states is unrolled n times; a run that is still in it then never leaves.
//!
//! The answer that ends a wait is a fact like any other. A cleanup has no arrows, and counts as entered wherever the
//! effect of a state that leads to it runs, since any effect may fail.

use std::collections::BTreeMap;

use crate::graph::components;
use crate::logic::{FALSE, Frame, Lit, Logic, TRUE};
use crate::model::*;

pub const START: StateId = StateId(0);

/// For some states, when something is true of them. It is false of the others.
#[derive(Clone, Default)]
pub struct ByState(pub BTreeMap<StateId, Lit>);

impl ByState {
    pub fn one(state: StateId, when: Lit) -> Self {
        Self([(state, when)].into())
    }

    pub fn at(&self, state: StateId) -> Lit {
        self.0.get(&state).copied().unwrap_or(FALSE)
    }

    fn add(&mut self, logic: &mut Logic, state: StateId, when: Lit) {
        if when != FALSE {
            let either = logic.or([self.at(state), when]);
            self.0.insert(state, either);
        }
    }
}

pub struct Exits {
    /// For each arrow, that its guard holds.
    pub conditions: Vec<Lit>,
    /// For each arrow, that it is the first to match.
    pub taken: Vec<Lit>,
    pub none: Lit,
}

pub struct Runs<'a> {
    pub machine: &'a Machine,
    pub exits: Vec<Exits>,
    /// For each state, that it has an effect whose guard holds.
    pub acts: Vec<Lit>,
    /// When a run enters each state.
    pub entered: ByState,
    /// When a run that is in a cycle for ever is at each state, at one moment of it.
    pub looping: ByState,
    /// Each state that has a failure with a cleanup, and that cleanup.
    cleanups: Vec<(StateId, StateId)>,
    /// For each state, the topological position and the size of its strongly connected part.
    parts: Vec<(usize, usize)>,
}

/// One way through a machine, and that a run takes it.
pub struct Trace {
    pub states: Vec<StateId>,
    pub taken: Lit,
}

impl<'a> Runs<'a> {
    pub fn new(logic: &mut Logic, frame: &mut Frame, machine: &'a Machine) -> Self {
        let (mut exits, mut acts) = (Vec::new(), Vec::new());
        for state in &machine.states {
            let conditions: Vec<_> = state.arrows.iter().map(|arrow| frame.condition(logic, &arrow.guard)).collect();
            let (taken, none) = logic.first_match(&conditions);
            exits.push(Exits { conditions, taken, none });
            acts.push(state.run.as_ref().map_or(FALSE, |run| frame.condition(logic, &run.guard)));
        }
        let next = |at: usize| machine.states[at].arrows.iter().map(|arrow| arrow.to.0).collect();
        let mut parts = vec![(0, 0); machine.states.len()];
        for (position, part) in components(parts.len(), next).iter().rev().enumerate() {
            part.iter().for_each(|&state| parts[state] = (position, part.len()));
        }
        let cleanups = failures(machine).filter_map(|(id, failure)| Some((id, failure.cleanup?))).collect();
        let (entered, looping) = Default::default();
        let mut runs = Self { machine, exits, acts, entered, looping, cleanups, parts };
        (runs.entered, runs.looping) = runs.unroll(logic, ByState::one(START, TRUE), &|_| FALSE);
        runs
    }

    pub fn ids(&self) -> impl Iterator<Item = (StateId, &'a State)> + use<'a> {
        self.machine.states.iter().enumerate().map(|(at, state)| (StateId(at), state))
    }

    pub fn name(&self, state: StateId) -> &'a str {
        &self.machine.states[state.0].name.text
    }

    /// A state in backticks, and why it counts if a proof names a twin of it.
    pub fn name_for(&self, state: StateId, named: StateId) -> String {
        let twin = (state != named).then(|| format!(" (which does what `{}` does)", self.name(named)));
        format!("`{}`{}", self.name(state), twin.unwrap_or_default())
    }

    /// Where runs are after one more arrow.
    pub fn advance(&self, logic: &mut Logic, from: &ByState) -> ByState {
        let mut next = ByState::default();
        for (state, &here) in &from.0 {
            for (arrow, &taken) in self.machine.states[state.0].arrows.iter().zip(&self.exits[state.0].taken) {
                let moves = logic.and([here, taken]);
                next.add(logic, arrow.to, moves);
            }
        }
        next
    }

    /// When each state is entered before any state that `stops` has completed.
    pub fn entered_before(&self, logic: &mut Logic, stops: &dyn Fn(StateId) -> bool) -> ByState {
        self.unroll(logic, ByState::one(START, TRUE), &|state| stops(state).into()).0
    }

    /// When each state is entered before the effect of any of `states` has really run. One with none need only complete.
    pub fn entered_without(&self, logic: &mut Logic, states: &[StateId]) -> ByState {
        let has_run = |state: StateId| match self.machine.states[state.0].run {
            _ if !states.contains(&state) => FALSE,
            Some(_) => self.acts[state.0],
            None => TRUE,
        };
        self.unroll(logic, ByState::one(START, TRUE), &has_run).0
    }

    /// When each state is entered after `state` has completed, and before any state that `stops` has completed then.
    pub fn entered_after(&self, logic: &mut Logic, state: StateId, stops: &dyn Fn(StateId) -> bool) -> ByState {
        let next = self.advance(logic, &ByState::one(state, self.entered.at(state)));
        self.unroll(logic, next, &|state| stops(state).into()).0
    }

    /// When each state is entered by runs that begin at `starts`.
    pub fn entered_from(&self, logic: &mut Logic, starts: impl Iterator<Item = (StateId, Lit)>) -> ByState {
        let mut first = ByState::default();
        starts.for_each(|(state, when)| first.add(logic, state, when));
        self.unroll(logic, first, &|_| FALSE).0
    }

    fn unroll(&self, logic: &mut Logic, starts: ByState, stops: &dyn Fn(StateId) -> Lit) -> (ByState, ByState) {
        let (mut entered, mut looping) = (ByState::default(), ByState::default());
        let mut waiting: BTreeMap<(usize, usize), ByState> = BTreeMap::new();
        starts
            .0
            .into_iter()
            .for_each(|(state, when)| waiting.entry(self.parts[state.0]).or_default().add(logic, state, when));
        while let Some((part @ (_, size), mut here)) = waiting.pop_first() {
            for _ in 0..size {
                here.0.iter().for_each(|(&state, &when)| entered.add(logic, state, when));
                here.0.iter_mut().for_each(|(&state, when)| *when = logic.and([*when, !stops(state)]));
                for (state, when) in self.advance(logic, &here).0 {
                    waiting.entry(self.parts[state.0]).or_default().add(logic, state, when);
                }
                here = waiting.remove(&part).unwrap_or_default();
            }
            looping.0.extend(here.0);
        }
        for &(failing, cleanup) in &self.cleanups {
            let fails = logic.and([entered.at(failing), self.acts[failing.0]]);
            entered.add(logic, cleanup, fails);
        }
        (entered, looping)
    }

    /// The states that lead to a cleanup by a failure.
    pub fn failing_into(&self, cleanup: StateId) -> impl Iterator<Item = StateId> {
        self.cleanups.iter().filter(move |(_, to)| *to == cleanup).map(|(failing, _)| *failing)
    }

    /// The shortest way to any of `goals` for which its formula holds too, with the position of that goal.
    pub fn shortest(&self, logic: &mut Logic, given: Lit, goals: &[(StateId, Lit)]) -> Option<(usize, Trace)> {
        let any = logic.or(goals.iter().map(|goal| goal.1));
        if !logic.possible(&[given, any]) {
            return None;
        }
        let mut here = ByState::one(START, TRUE);
        for _ in 0..self.machine.states.len() {
            for (at, &(state, goal)) in goals.iter().enumerate() {
                let by_failure = self.failing_into(state).map(|failing| (failing, self.acts[failing.0]));
                for (last, taken) in by_failure.chain([(state, TRUE)]) {
                    if logic.possible(&[given, goal, here.at(last), taken]) {
                        let mut trace = Trace { states: vec![START], taken };
                        let case = logic.and([given, goal, here.at(last)]);
                        self.follow(logic, case, &mut trace, &|states| states.last() == Some(&last));
                        trace.states.extend((last != state).then_some(state));
                        return Some((at, trace));
                    }
                }
            }
            here = self.advance(logic, &here);
        }
        None
    }

    /// Extends a trace by arrows that `case` allows, until `done`, the end of the run, or a second lap of a cycle.
    pub fn follow(&self, logic: &mut Logic, case: Lit, trace: &mut Trace, done: &dyn Fn(&[StateId]) -> bool) {
        while let [.., last] = trace.states[..]
            && !done(&trace.states)
            && trace.states.len() <= 2 * self.machine.states.len()
        {
            let taken = &self.exits[last.0].taken;
            let Some(arrow) = taken.iter().position(|&arrow| logic.possible(&[case, trace.taken, arrow])) else {
                return;
            };
            trace.taken = logic.and([trace.taken, taken[arrow]]);
            trace.states.push(self.machine.states[last.0].arrows[arrow].to);
        }
    }

    /// "a -> b -> c".
    pub fn text(&self, states: &[StateId]) -> String {
        states.iter().map(|&state| self.name(state)).collect::<Vec<_>>().join(" -> ")
    }

    /// Each failure with its state, and that a run can fail so.
    pub fn failures(&self, logic: &mut Logic, entered: &ByState) -> Vec<(StateId, &'a Failure, Lit)> {
        failures(self.machine)
            .map(|(id, failure)| (id, failure, logic.and([entered.at(id), self.acts[id.0]])))
            .collect()
    }

    pub fn gives(&self, state: StateId, fact: FactId) -> bool {
        let run = self.machine.states[state.0].run.as_ref();
        run.is_some_and(|run| run.gives.contains(&fact))
    }
}

fn failures(machine: &Machine) -> impl Iterator<Item = (StateId, &Failure)> {
    let runs = machine.states.iter().enumerate().filter_map(|(at, state)| Some((StateId(at), state.run.as_ref()?)));
    runs.flat_map(|(id, run)| run.failures.iter().map(move |failure| (id, failure)))
}

/// Whether the last state has been seen before.
pub fn closes_cycle(states: &[StateId]) -> bool {
    states.split_last().is_some_and(|(last, earlier)| earlier.contains(last))
}
