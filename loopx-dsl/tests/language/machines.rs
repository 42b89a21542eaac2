//! The checker against an interpreter that runs a machine on every value of its facts, with every crash and retry.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use loopx_dsl::Code;
use loopx_dsl::eval::Facts;
use loopx_dsl::model::*;

use crate::compile;
use crate::random::*;

/// The facts that effects give.
const GIVEN: [FactId; 2] = [FactId(4), FactId(5)];

/// A wild machine may have cycles, gaps, early uses and bad retries. A tame one is there for its proofs.
fn machine_text(rng: &mut Rng) -> String {
    let (count, is_wild, mut has_cleanup) = (rng.usize(3..7), rng.usize(..3) == 0, false);
    let mut text = header(rng, "g: bool, h: bool,") + "machine M(F) {\n";
    let guard = |rng: &mut Rng, at: usize| {
        let known = &["g", "not g", "h", "not h"][..if at > 0 || is_wild { 4 } else { 2 }];
        if rng.bool() { pick(rng, known).to_owned() } else { condition(rng, 1, known) }
    };
    for at in 0..count {
        text += &format!("  {} s{at} {{", pick(rng, &["phase", "step"]));
        if at == 1 && rng.usize(..4) == 0 {
            text += " wait f1 \"Yes?\" gives h";
        } else if at < 2 || rng.usize(..5) > 0 {
            // States that share an effect must agree on the names of its failures.
            let is_twin = at >= 2 && rng.bool();
            text += &if is_twin { " run shared".to_owned() } else { format!(" run f{at}") };
            if at < 2 {
                text += [" gives g", " gives h"][at];
            } else if rng.usize(..3) == 0 {
                text += &format!(" when {}", guard(rng, at));
            }
            let recovery = pick(rng, &["repeat", "readback", "readback", "ask"]);
            text += &format!(" recover {recovery}");
            for failure in 0..if is_twin { 1 } else { rng.usize(usize::from(recovery == "ask")..3) } {
                text += &format!(" fail n{failure}: {}", pick(rng, &["e = x", "e = z", "a = true", "g = false"]));
                if rng.usize(..4) == 0 {
                    (text, has_cleanup) = (text + " then undo", true);
                }
                if rng.usize(..3) == 0 {
                    text += &format!(" retry s{}", rng.usize(..if is_wild { count } else { at.min(2) + 1 }));
                    text += pick(rng, &["", "", " up to 2 times"]);
                } else if rng.usize(..5) == 0 {
                    text += " retry up to 1 times";
                }
            }
        }
        for _ in 0..if at > 0 || is_wild { rng.usize(..3) } else { 0 } {
            text += &format!(" -> s{} when {}", rng.usize(if is_wild { 0 } else { at + 1 }..count + 2), guard(rng, at));
        }
        if !is_wild || rng.usize(..4) > 0 {
            text += &format!(" -> s{}", at + 1);
        }
        text += " }\n";
    }
    let mut any = || rng.usize(..count + 2);
    text += &format!("  final s{count}\n  final s{}\n  prove s{} before s{}\n", count + 1, any(), any());
    for at in 0..count {
        let bad = format!("{} and {}", guard(rng, 1), pick(rng, &["g", "not h", "true", "true", "e == y"]));
        text += &format!("  prove s{at} at most once\n  prove never s{at} when {bad}\n");
        let (owed, after) = (rng.usize(..count + 2), rng.usize(..count));
        text += &format!("  prove always s{at} when {bad}\n  prove always s{owed} after s{after}\n");
    }
    if has_cleanup {
        let (bad, other) = (guard(rng, 1), rng.usize(..count));
        text += &format!("  cleanup undo {{ run undo recover repeat }}\n  prove never undo when {bad} and e == y\n");
        text += &format!("  prove s{other} before undo\n  prove undo before s{other}\n  prove undo at most once\n");
    }
    text + &format!("  prove fail implies e != y or {}\n}}\n", guard(rng, 1))
}

struct Oracle<'a> {
    spec: &'a Spec,
    machine: &'a Machine,
    all: Vec<Facts>,
}

/// A moment of a run, just before the effect of the last state of `path`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Moment {
    facts: usize,
    path: Vec<usize>,
    /// The effect took place before a crash or failure in this state.
    landed: bool,
    /// How often the watched state's effect has taken place since a repeat was last permitted.
    times: u8,
    has_completed: bool,
}

impl Oracle<'_> {
    fn arrow(&self, state: usize, facts: &Facts) -> Option<usize> {
        self.machine.states[state].arrows.iter().position(|arrow| holds(self.spec, &arrow.guard, facts))
    }

    fn next(&self, state: usize, facts: &Facts) -> Option<usize> {
        Some(self.machine.states[state].arrows[self.arrow(state, facts)?].to.0)
    }

    fn effect(&self, state: usize, facts: &Facts) -> Option<&Run> {
        self.machine.states[state].run.as_ref().filter(|run| holds(self.spec, &run.guard, facts))
    }

    fn cleanups(&self, state: usize, facts: &Facts) -> Vec<usize> {
        let failures = self.effect(state, facts).into_iter().flat_map(|run| &run.failures);
        failures.filter_map(|failure| Some(failure.cleanup?.0)).collect()
    }

    fn stands_for(&self, named: StateId, state: usize) -> bool {
        let effect = |state: usize| self.machine.states[state].run.as_ref().map(|run| run.effect);
        named.0 == state || effect(state).is_some() && effect(state) == effect(named.0)
    }

    /// The facts that effects give, less those that `states` do.
    fn lacking(&self, states: &[usize]) -> Vec<FactId> {
        let runs = || states.iter().flat_map(|&state| &self.machine.states[state].run);
        GIVEN.into_iter().filter(|fact| !runs().any(|run| run.gives.contains(fact))).collect()
    }

    fn is_early(&self, guard: &Condition, completed: &[usize]) -> bool {
        self.lacking(completed).into_iter().any(|fact| guard.roots().contains(&Root::Fact(fact)))
    }

    fn longest(&self) -> usize {
        2 * self.machine.states.len() + 1
    }

    fn path(&self, facts: &Facts) -> Vec<usize> {
        std::iter::successors(Some(0), |&state| self.next(state, facts)).take(self.longest()).collect()
    }

    fn shape(&self) -> BTreeSet<(Code, Option<Span>)> {
        let (states, mut found) = (&self.machine.states, BTreeSet::new());
        let phases: Vec<_> = (0..states.len()).filter(|&at| states[at].role == StateRole::Phase).collect();
        for facts in &self.all {
            let path = self.path(facts);
            let last = &states[path[path.len() - 1]];
            if path.len() == self.longest() {
                found.insert((Code::DeadEnd, None));
            } else if !last.arrows.is_empty() {
                found.insert((Code::Gap, Some(last.name.span)));
            }
            let passed: Vec<_> = path.iter().copied().filter(|state| phases.contains(state)).collect();
            found.extend((!phases.starts_with(&passed)).then_some((Code::PhaseSkip, None)));
            for (step, &at) in path.iter().enumerate() {
                let state = &states[at];
                let early = state.run.iter().filter(|run| self.is_early(&run.guard, &path[..step]));
                found.extend(early.map(|_| (Code::NotYetGiven, Some(state.name.span))));
                let tried = state.arrows.iter().take(self.arrow(at, facts).map_or(usize::MAX, |taken| taken + 1));
                let early = tried.filter(|arrow| self.is_early(&arrow.guard, &path[..=step]));
                found.extend(early.map(|arrow| (Code::NotYetGiven, Some(arrow.span))));
                let failures = self.effect(at, facts).into_iter().flat_map(|run| &run.failures);
                found.extend(
                    failures
                        .filter(|it| !path[..=step].contains(&it.retry.0))
                        .map(|it| (Code::BadRetry, Some(it.span))),
                );
            }
        }
        for (at, state) in states.iter().enumerate() {
            let enters = |facts| self.path(facts).iter().any(|&it| it == at || self.cleanups(it, facts).contains(&at));
            if !self.all.iter().any(enters) {
                found.insert((Code::UnreachableState, Some(state.name.span)));
            }
            let goes_on = matches!(state.role, StateRole::Phase | StateRole::Step);
            found.extend((state.arrows.is_empty() && goes_on).then_some((Code::DeadEnd, None)));
            let is_dead =
                |(arrow, _): &(usize, &Arrow)| !self.all.iter().any(|facts| self.arrow(at, facts) == Some(*arrow));
            found
                .extend(state.arrows.iter().enumerate().filter(is_dead).map(|(_, it)| (Code::DeadRule, Some(it.span))));
        }
        found
    }

    fn breaks(&self, property: &Property) -> bool {
        let is_watched = |state: usize| match *property {
            Property::Before(it, _) | Property::Never(it, _) | Property::AtMostOnce(it) => self.stands_for(it, state),
            Property::Always { state: it, .. } => self.stands_for(it, state),
            Property::FailImplies(_) => false,
        };
        let is_bad_end =
            |outcome: &Facts| matches!(property, Property::Never(_, bad) if holds(self.spec, bad, outcome));
        let start = |facts| Moment { facts, path: vec![0], landed: false, times: 0, has_completed: false };
        let (mut pending, mut seen): (Vec<_>, _) = ((0..self.all.len()).map(start).collect(), HashSet::new());
        while let Some(now) = pending.pop() {
            if now.path.len() > self.longest() || !seen.insert(now.clone()) {
                continue;
            }
            let (facts, at) = (&self.all[now.facts], now.path[now.path.len() - 1]);
            let mut done = now.clone();
            let has_run =
                |&state: &usize| self.machine.states[state].run.is_none() || self.effect(state, facts).is_some();
            let is_early = !now.path[..now.path.len() - 1].iter().any(|state| is_watched(*state) && has_run(state));
            if let Some(run) = self.effect(at, facts) {
                let is_found = now.landed && run.recover == Recover::Readback;
                (done.landed, done.times) = (true, (now.times + u8::from(is_watched(at) && !is_found)).min(2));
                pending.extend([now.clone(), done.clone()].into_iter().filter(|_| run.recover != Recover::Ask));
                for failure in &run.failures {
                    let outcome = facts.clone().into_iter().chain([(failure.fact, failure.value.clone())]).collect();
                    let cleans = failure.cleanup.is_some_and(|cleanup| is_watched(cleanup.0));
                    let has_completed = now.has_completed || cleans;
                    let is_broken = match property {
                        Property::Before(_, later) => is_early && failure.cleanup == Some(*later),
                        Property::Never(..) => has_completed && is_bad_end(&outcome),
                        Property::Always { .. } => false,
                        Property::AtMostOnce(_) => cleans,
                        Property::FailImplies(good) => !holds(self.spec, good, &outcome),
                    };
                    if is_broken {
                        return true;
                    }
                    for stopped in [&now, &done] {
                        pending.extend(self.retries(&Moment { has_completed, ..stopped.clone() }, failure));
                    }
                }
            }
            done.has_completed |= is_watched(at);
            let is_broken = match *property {
                Property::Before(_, later) => is_early && self.stands_for(later, at),
                Property::FailImplies(_) => false,
                Property::Never(..) => {
                    self.machine.states[at].role == StateRole::Final && done.has_completed && is_bad_end(facts)
                }
                Property::Always { after, ref when, .. } => {
                    let follows = |after| now.path.iter().any(|state| self.stands_for(after, *state) && has_run(state));
                    let is_due = after.is_none_or(follows) && holds(self.spec, when, facts);
                    self.machine.states[at].role == StateRole::Final && is_due && is_early && !is_watched(at)
                }
                Property::AtMostOnce(_) => done.times > 1,
            };
            if is_broken {
                return true;
            }
            pending.extend(self.next(at, facts).map(|next| Moment {
                path: [&now.path[..], &[next]].concat(),
                landed: false,
                ..done
            }));
        }
        false
    }

    fn retries(&self, failed: &Moment, failure: &Failure) -> Vec<Moment> {
        let (at, back) = (failed.path[failed.path.len() - 1], failure.retry.0);
        let asks = |state: usize| self.machine.states[state].run.iter().any(|run| run.recover == Recover::Ask);
        let times = if (asks(at) || asks(back)) && failure.unasked_retries == 0 { 0 } else { failed.times };
        if back == at {
            return vec![Moment { times, ..failed.clone() }];
        }
        let kept = failed.path.iter().position(|&state| state == back).expect("bad retries are left out");
        let forgotten = self.lacking(&failed.path[..kept]);
        let follows = |&facts: &usize| {
            self.all[facts]
                .iter()
                .zip(&self.all[failed.facts])
                .all(|(new, old)| new == old || forgotten.contains(new.0))
        };
        let again =
            |facts| Moment { facts, path: failed.path[..=kept].to_vec(), landed: false, times, ..failed.clone() };
        (0..self.all.len()).filter(follows).map(again).collect()
    }
}

#[test]
fn the_checker_agrees_with_an_interpreter_on_machines() {
    let (mut seen, mut after_retry, mut sound_proofs) = (BTreeSet::new(), 0, 0);
    for seed in 0..400 {
        let text = machine_text(&mut Rng::with_seed(seed));
        let compiled = compile(&text);
        let spec = compiled.spec.as_ref().unwrap_or_else(|| panic!("{text}{:?}", compiled.diagnostics));
        let oracle = Oracle { spec, machine: &spec.machines[0], all: all_facts(spec) };
        let mut expected = oracle.shape();
        let has_meaning = !expected.iter().any(|(code, _)| [Code::BadRetry, Code::NotYetGiven].contains(code));
        for proof in oracle.machine.proofs.iter().filter(|_| has_meaning) {
            if oracle.breaks(&proof.property) {
                expected.insert((Code::ProofFailed, Some(proof.span)));
            } else {
                sound_proofs += 1;
            }
        }
        let found = compiled.diagnostics.iter().filter_map(|it| match it.code {
            Code::Unused | Code::Unheeded | Code::VacuousProof => None,
            Code::ProofFailed if !has_meaning => None,
            Code::DeadEnd | Code::PhaseSkip => Some((it.code, None)),
            _ => Some((it.code, Some(it.span))),
        });
        assert_eq!(found.collect::<BTreeSet<_>>(), expected, "seed {seed}\n{text}");
        seen.extend(expected.into_iter().map(|(code, _)| code));
        after_retry +=
            compiled.diagnostics.iter().filter(|it| has_meaning && it.full_message().contains("after a retry")).count();
    }
    assert!(seen.len() == 8 && after_retry > 0 && sound_proofs > 300, "{seen:?}, {after_retry}, {sound_proofs}");
}
