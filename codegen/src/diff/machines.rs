//! Changes to machines. An open journal keeps working only while its states and facts are still a path through one.

use std::collections::BTreeSet;

use loopx_dsl::compare::{Subject, lost_outcomes};
use loopx_dsl::model::*;

use super::change::{Breaks, Comparison, Pair, is_reordered, pairs};
use super::drawing;
use crate::graph::machine::{call_text, picture};
use crate::walk;

/// One version of a machine.
#[derive(Clone, Copy)]
struct Side<'a> {
    spec: &'a Spec,
    machine: &'a Machine,
}

impl<'a> Side<'a> {
    fn name(self, state: StateId) -> &'a str {
        &self.machine.states[state.0].name.text
    }

    fn targets(self, state: &'a State) -> impl Iterator<Item = &'a str> {
        state.arrows.iter().map(move |arrow| self.name(arrow.to)).collect::<BTreeSet<_>>().into_iter()
    }

    fn inputs(self) -> impl Iterator<Item = &'a Fact> {
        let facts = self.spec.facts_within(self.machine.facts).into_iter().map(move |fact| &self.spec[fact]);
        facts.filter(|fact| matches!(fact.kind, FactKind::Input(_)))
    }

    fn gives(self, run: &Run) -> String {
        let gives = run.gives.iter().map(|&fact| self.spec[fact].name.text.as_str());
        gives.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
    }

    fn failure(self, failure: &Failure) -> String {
        let (fact, value) = (&self.spec[failure.fact].name.text, self.spec.value_text(&failure.value));
        let cleanup = failure.cleanup.map(|state| format!(" then {}", self.name(state))).unwrap_or_default();
        let bound = (failure.unasked_retries > 0).then(|| format!(" up to {} times", failure.unasked_retries));
        format!("{fact} = {value}{cleanup} retry {}{}", self.name(failure.retry), bound.unwrap_or_default())
    }

    fn proofs(self) -> Vec<String> {
        // A final stands for its result, whatever it is called.
        let name = |state: &StateId| match &self.machine.states[state.0].result {
            Some(result) => self.spec.value_text(result),
            None => self.name(*state).to_owned(),
        };
        let written = |proof: &MachineProof| match &proof.property {
            Property::Before(first, then) => format!("{} before {}", name(first), name(then)),
            Property::Never(state, when) => format!("never {} when {}", name(state), self.spec.condition_text(when)),
            Property::Always { state, after, when } => {
                let after = after.iter().map(|after| format!(" after {}", name(after))).collect::<String>();
                format!("always {}{after} when {}", name(state), self.spec.condition_text(when))
            }
            Property::AtMostOnce(state) => format!("{} at most once", name(state)),
            Property::FailImplies(holds) => format!("fail implies {}", self.spec.condition_text(holds)),
        };
        let declared = self.machine.effects.iter().filter(|effect| effect.is_declared).flat_map(|effect| {
            let name = &effect.name.text;
            let order =
                effect.after.iter().map(move |it| format!("{name} after {}", self.machine.effects[it.0].name.text));
            let barred = Recover::ALL.into_iter().filter(|way| !effect.waits && !effect.recoveries.contains(way));
            order.chain(barred.map(move |way| format!("{name} never recovers by {}", way.word())))
        });
        self.machine.proofs.iter().map(written).chain(declared).collect()
    }
}

fn role(state: &State) -> &'static str {
    match state.role {
        StateRole::Phase => "phase",
        StateRole::Step => "step",
        StateRole::Cleanup => "cleanup",
        StateRole::Final => "final",
    }
}

impl Comparison<'_> {
    pub fn machines(&mut self) {
        for (name, pair) in pairs(&self.old.machines, &self.new.machines, |it| &it.name.text) {
            self.about("machine", name);
            match pair {
                Pair::Removed(_) => _ = self.note("removed").breaks(Breaks::OpenJournals),
                Pair::Added(new) => {
                    self.note("added");
                    self.pictures.push(("machine", picture(self.new, new)));
                }
                Pair::Both(old, new) => {
                    let noted = self.changes.len();
                    self.machine(Side { spec: self.old, machine: old }, Side { spec: self.new, machine: new });
                    let (before, after) = (picture(self.old, old), picture(self.new, new));
                    if self.changes.len() > noted && (&before.nodes, &before.edges) != (&after.nodes, &after.edges) {
                        self.pictures.push(("machine", drawing::merged(&before, after)));
                    }
                }
            }
        }
    }

    fn machine(&mut self, old: Side, new: Side) {
        if let Some(change) = self.differs("the start", old.name(StateId(0)), new.name(StateId(0))) {
            change.breaks(Breaks::OpenJournals);
        }
        let [before, after] = [old, new].map(|side| {
            let phases = side.machine.states.iter().filter(|state| state.role == StateRole::Phase);
            phases.map(|state| state.name.text.as_str()).collect::<Vec<_>>()
        });
        if is_reordered(&before, &after) {
            self.note(format!("the phases now come in the order `{}`", after.join(", "))).breaks(Breaks::OpenJournals);
        }
        for (name, pair) in pairs(walk::states(old.machine), walk::states(new.machine), |(_, it)| &it.name.text) {
            match pair {
                Pair::Added((_, state)) => {
                    let runs =
                        state.run.iter().map(|run| format!(", which runs `{}`", call_text(new.spec, new.machine, run)));
                    self.note(format!("{} `{name}` added{}", role(state), runs.collect::<String>()));
                    new.targets(state).for_each(|to| _ = self.note(format!("arrow `{name} -> {to}` added")));
                }
                Pair::Removed((_, state)) => {
                    _ = self.note(format!("{} `{name}` removed", role(state))).breaks(Breaks::OpenJournals)
                }
                Pair::Both((old_id, was), (new_id, is)) => {
                    self.differs(&format!("`{name}`"), role(was), role(is));
                    let [before, after] = [(old, was), (new, is)].map(|(side, state)| {
                        state.result.iter().map(|it| side.spec.value_text(it)).collect::<String>()
                    });
                    self.differs(&format!("the result of `{name}`"), &before, &after);
                    self.effect(name, (old, was.run.as_ref()), (new, is.run.as_ref()));
                    self.arrows(name, (old, old_id), (new, new_id));
                }
            }
        }
        for (name, pair) in pairs(old.inputs(), new.inputs(), |it| &it.name.text) {
            let ty = |side: Side, fact: &Fact| match &fact.kind {
                FactKind::Input(Type::Enum(_)) => "an enum".into(),
                FactKind::Input(other) => side.spec.type_text(other),
                _ => String::new(),
            };
            // What a state gives is compared with that state.
            let is_given = new.machine.given().any(|fact| new.spec[fact].name.text == *name);
            if matches!(pair, Pair::Added(_)) && !is_given
                || matches!(pair, Pair::Both(was, is) if ty(old, was) != ty(new, is))
            {
                self.note(format!("it needs the fact `{name}`, which no journal holds yet"))
                    .breaks(Breaks::OpenJournals);
            }
        }
        let (before, after) = (old.proofs(), new.proofs());
        for (proof, pair) in pairs(&before, &after, |it| it) {
            match pair {
                Pair::Removed(_) => _ = self.note(format!("proof `{proof}` dropped")).breaks(Breaks::Proofs),
                Pair::Added(_) => _ = self.note(format!("proof `{proof}` added")),
                Pair::Both(..) => {}
            }
        }
    }

    fn arrows(&mut self, name: &str, (old, old_id): (Side, StateId), (new, new_id): (Side, StateId)) {
        let (was, is) = (&old.machine.states[old_id.0], &new.machine.states[new_id.0]);
        for (to, pair) in pairs(old.targets(was), new.targets(is), |it| it) {
            match pair {
                Pair::Removed(_) => _ = self.note(format!("arrow `{name} -> {to}` removed")),
                Pair::Added(_) => _ = self.note(format!("arrow `{name} -> {to}` added")),
                Pair::Both(..) => {}
            }
        }
        let (before, after) =
            (Subject::Arrows(old.spec, old.machine, old_id), Subject::Arrows(new.spec, new.machine, new_id));
        if let Some(change) = self.shown_by(&format!("runs go elsewhere after `{name}`"), before, after) {
            // A run that went on to a final is over, so no open journal has taken that arrow.
            let is_open =
                |to: &String| old.machine.states.iter().any(|it| it.name.text == *to && it.role != StateRole::Final);
            change.breaks_if(lost_outcomes(before, after).iter().any(is_open), Breaks::OpenJournals);
        }
    }

    fn effect(&mut self, name: &str, (old, was): (Side, Option<&Run>), (new, is): (Side, Option<&Run>)) {
        let both = |text: fn(Side, &Run) -> String| {
            [(old, was), (new, is)].map(|(side, run)| run.map(|run| text(side, run)).unwrap_or_default())
        };
        let [before, after] = both(|side, run| call_text(side.spec, side.machine, run));
        if let Some(change) = self.differs(&format!("the effect of `{name}`"), &before, &after) {
            change.breaks_if(was.is_some(), Breaks::Effects);
        }
        let [before, after] = both(|_, run| run.question.clone().unwrap_or_default());
        self.differs(&format!("the question of `{name}`"), &before, &after);
        let [before, after] = both(|side, run| side.gives(run));
        if let Some(change) = self.differs(&format!("what `{name}` gives"), &before, &after) {
            change.breaks(Breaks::OpenJournals);
        }
        let [old_failures, new_failures] = [was, is].map(|run| run.into_iter().flat_map(|run| &run.failures));
        for (label, pair) in pairs(old_failures, new_failures, |it| it.name.as_ref().map(|name| &name.text)) {
            let what =
                format!("the failure{} of `{name}`", label.map(|label| format!(" `{label}`")).unwrap_or_default());
            match pair {
                Pair::Removed(_) => _ = self.note(format!("{what} removed")).breaks(Breaks::OpenJournals),
                Pair::Added(failure) => _ = self.note(format!("{what} added: `{}`", new.failure(failure))),
                Pair::Both(before, after) => {
                    let cleanup = before.cleanup.map(|state| old.name(state));
                    let drops_cleanup = cleanup.is_some() && cleanup != after.cleanup.map(|state| new.name(state));
                    if let Some(change) = self.differs(&what, &old.failure(before), &new.failure(after)) {
                        change.breaks_if(drops_cleanup, Breaks::Effects);
                    }
                }
            }
        }
        let (Some(was), Some(is)) = (was, is) else { return };
        self.differs(&format!("the recovery of `{name}`"), was.recover.word(), is.recover.word());
        let [before, after] =
            [(old, was), (new, is)].map(|(side, run)| Subject::Condition(side.spec, side.machine.facts, &run.guard));
        if let Some(change) = self.shown_by(&format!("`{name}` runs its effect for other facts"), before, after) {
            change.breaks_if(lost_outcomes(before, after).contains(&true.to_string()), Breaks::Effects);
        }
    }
}
