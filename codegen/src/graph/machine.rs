//! The picture of a machine, and what has happened by the time that each of its runs ends.

use loopx_dsl::model::*;
use petgraph::algo::dominators;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::picture::{Edge, Exit, Happened, Node, Picture, Shape, Style};
use crate::walk;

pub fn picture(spec: &Spec, machine: &Machine) -> Picture {
    let is_once =
        |&id: &StateId| machine.proofs.iter().any(|it| matches!(it.property, Property::AtMostOnce(of) if of == id));
    let milestones: Vec<_> = walk::states(machine).map(|(id, _)| id).filter(is_once).collect();
    let history = History::new(machine, &milestones);
    let name = |id: StateId| machine.states[id.0].name.text.clone();
    let mut phases = 0;
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for (id, state) in walk::states(machine) {
        phases += usize::from(state.role == StateRole::Phase);
        let exit = |failure: &Failure| Exit {
            name: failure.name.as_ref().map(|name| name.text.clone()),
            outcome: format!("{} = {}", spec[failure.fact].name.text, spec.value_text(&failure.value)),
            retry: (failure.retry != id).then(|| name(failure.retry)),
            cleanup: failure.cleanup.map(name),
            unasked_retries: failure.unasked_retries,
            happened: history.at(id),
            ..Exit::default()
        };
        nodes.push(Node {
            title: name(id),
            shape: match state.role {
                StateRole::Phase => Shape::Phase(phases),
                StateRole::Step => Shape::Step,
                StateRole::Cleanup => Shape::Failure,
                StateRole::Final => Shape::Final,
            },
            is_start: id.0 == 0,
            waits: state.run.as_ref().is_some_and(|run| run.question.is_some()),
            lines: lines(spec, machine, state),
            exits: state.run.iter().flat_map(|run| &run.failures).map(exit).collect(),
            happened: if state.role == StateRole::Final { history.at(id) } else { Vec::new() },
            ..Node::default()
        });
        let cleanups = state.run.iter().flat_map(|run| &run.failures).filter_map(|it| Some((it, it.cleanup?)));
        edges.extend(cleanups.map(|(failure, cleanup)| {
            let label = failure.name.as_ref().map_or("on failure".into(), |name| format!("on {}", name.text));
            Edge { from: id.0, to: cleanup.0, label, is_dashed: true, ..Edge::default() }
        }));
        let guarded = state.arrows.iter().filter(|arrow| arrow.guard != Condition::Always(true)).count();
        for (index, arrow) in state.arrows.iter().enumerate() {
            let label = match (&arrow.guard, guarded) {
                (Condition::Always(true), 0) => String::new(),
                (Condition::Always(true), _) => "otherwise".into(),
                (guard, 1) => format!("when {}", spec.condition_text(guard)),
                (guard, _) => format!("{}. when {}", index + 1, spec.condition_text(guard)),
            };
            edges.push(Edge { from: id.0, to: arrow.to.0, label, ..Edge::default() });
        }
    }
    Picture {
        name: machine.name.text.clone(),
        caption: format!("machine over {}", spec[machine.facts].name.text),
        style: Style::Machine,
        nodes,
        edges,
        milestones: milestones.iter().copied().map(name).collect(),
        rules: Vec::new(),
    }
}

/// The effect with its arguments: `run_command(done_when)`.
pub fn call_text(spec: &Spec, machine: &Machine, run: &Run) -> String {
    let effect = &machine.effects[run.effect.0].name.text;
    let arguments: Vec<_> = run.arguments.iter().map(|&setting| spec[setting].name.text.as_str()).collect();
    if arguments.is_empty() { effect.clone() } else { format!("{effect}({})", arguments.join(", ")) }
}

fn lines(spec: &Spec, machine: &Machine, state: &State) -> Vec<String> {
    let Some(run) = &state.run else {
        return state.result.iter().map(|result| format!("=> {}", spec.value_text(result))).collect();
    };
    let gives: Vec<_> = run.gives.iter().map(|&fact| spec[fact].name.text.as_str()).collect();
    let call = call_text(spec, machine, run);
    let lines = [
        Some(match &run.question {
            Some(question) => format!("wait {call} {question:?}"),
            None => format!("run {call} · recover {}", run.recover.word()),
        }),
        (run.guard != Condition::Always(true)).then(|| format!("when {}", spec.condition_text(&run.guard))),
        (!gives.is_empty()).then(|| format!("gives {}", gives.join(", "))),
        (state.role == StateRole::Cleanup).then(|| "cleanup: then the failure stands".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// Follows arrows without their guards, so "done" and "not done" are certain, and the rest is "on some paths".
struct History<'a> {
    machine: &'a Machine,
    milestones: &'a [StateId],
    dominators: dominators::Dominators<StateId>,
    /// For each milestone, the states that a run can enter after completing it, by retries too.
    later: Vec<Vec<StateId>>,
}

impl<'a> History<'a> {
    fn new(machine: &'a Machine, milestones: &'a [StateId]) -> Self {
        let mut graph = DiGraphMap::<StateId, ()>::new();
        for (id, state) in walk::states(machine) {
            graph.add_node(id);
            graph.extend(state.arrows.iter().map(|arrow| (id, arrow.to)));
        }
        let dominators = dominators::simple_fast(&graph, StateId(0));
        for (id, state) in walk::states(machine) {
            graph.extend(state.run.iter().flat_map(|run| &run.failures).map(|failure| (id, failure.retry)));
        }
        let later = |milestone: &StateId| {
            let mut search = Dfs::empty(&graph);
            search.stack.extend(machine.states[milestone.0].arrows.iter().map(|arrow| arrow.to));
            let mut found: Vec<_> = search.iter(&graph).collect();
            found.sort();
            found
        };
        Self { machine, milestones, dominators, later: milestones.iter().map(later).collect() }
    }

    fn at(&self, end: StateId) -> Vec<Happened> {
        let happened = |(&milestone, later): (&StateId, &Vec<StateId>)| {
            let always_runs =
                self.machine.states[milestone.0].run.iter().all(|run| run.guard == Condition::Always(true));
            if milestone == end {
                Happened::Failed
            } else if always_runs
                && self.dominators.dominators(end).is_some_and(|mut all| all.any(|it| it == milestone))
            {
                Happened::Yes
            } else if later.binary_search(&end).is_ok() {
                Happened::OnSomePaths
            } else {
                Happened::No
            }
        };
        self.milestones.iter().zip(&self.later).map(happened).collect()
    }
}
