//! Machines: their states, effects, failures and proofs.

use std::collections::BTreeSet;

use super::conditions::Scope;
use super::{Names, Resolver, every};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::components;
use crate::limits::{MAX_STATES, MAX_TANGLED_STATES};
use crate::model::*;
use crate::syntax::{Kind, Node};

/// The machine that is being resolved.
struct Draft<'a> {
    facts: FactSetId,
    states: Names<'a, StateId>,
    effect_names: Names<'a, EffectId>,
    effects: Vec<Effect>,
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn machines(&mut self, nodes: &[&Node<'a>]) {
        let mut names = Names::new();
        for node in nodes {
            self.report.declare(&mut names, node.get(Kind::name), (), "machine");
            let machine = self.machine(node);
            self.spec.machines.extend(machine);
        }
    }

    fn machine(&mut self, node: &Node<'a>) -> Option<Machine> {
        let (name, facts) = (self.report.name(node), self.over(node)?);
        let count = node.all(Kind::state).count();
        if count == 0 {
            self.report.error(Code::Syntax, name.span, "expected a `phase`, `step` or `final` in the machine");
            return None;
        } else if count > MAX_STATES {
            self.report.error(Code::TooLarge, name.span, format!("more than the limit of {MAX_STATES} states"));
            return None;
        }
        let mut draft = Draft { facts, states: Names::new(), effect_names: Names::new(), effects: Vec::new() };
        for (at, state) in node.all(Kind::state).enumerate() {
            self.report.declare(&mut draft.states, state.get(Kind::name), StateId(at), "state");
        }
        self.report.distinct_in_rust(&draft.states);
        let states = node.all(Kind::state).enumerate();
        let states = every(states.map(|(at, state)| self.state(state, StateId(at), &mut draft)));
        let proofs = node.all(Kind::machine_proof).filter_map(|proof| self.machine_proof(proof, &draft)).collect();
        let states = states.filter(|_| draft.states.len() == count)?;
        if is_too_tangled(&states) {
            let message =
                format!("more than the limit of {MAX_TANGLED_STATES} states lie on cycles through each other");
            self.report.error(Code::TooLarge, name.span, message);
            return None;
        }
        Some(Machine { name, facts, states, effects: draft.effects, proofs })
    }

    fn state_named(&mut self, name: &Node, draft: &Draft) -> Option<StateId> {
        self.report.find(&draft.states, name, "a state of this machine")
    }

    fn whole_guard(&mut self, node: &Node, draft: &Draft) -> Option<Condition> {
        self.guard(node, Scope::Decisions(draft.facts)).filter(|guard| self.is_whole(guard))
    }

    fn state(&mut self, node: &Node<'a>, id: StateId, draft: &mut Draft<'a>) -> Option<State> {
        self.within_rule_limit(node.all(Kind::arrow).map(|arrow| arrow.span), "arrows")?;
        let name = self.report.name(node);
        let role = match node.children[0].kind {
            Kind::kw_phase => StateRole::Phase,
            Kind::kw_step => StateRole::Step,
            _ => StateRole::Final,
        };
        let run = every(node.all(Kind::run).map(|run| self.run(run, id, draft)));
        let arrows = every(node.all(Kind::arrow).map(|arrow| {
            let (to, guard) = (self.state_named(arrow.get(Kind::name), draft), self.whole_guard(arrow, draft));
            Some(Arrow { span: arrow.span, to: to?, guard: guard? })
        }));
        Some(State { name, role, run: run?.pop(), arrows: arrows? })
    }

    fn run(&mut self, node: &Node<'a>, state: StateId, draft: &mut Draft<'a>) -> Option<Run> {
        let names = |kind| node.all(kind).flat_map(|list| list.all(Kind::name));
        let arguments = every(names(Kind::arguments).map(|name| self.report.find(&self.settings, name, "a setting")));
        let mut given = Names::new();
        let gives = every(names(Kind::gives).map(|name| {
            self.report.declare(&mut given, name, (), "given fact");
            self.input(name, draft)
        }));
        let guard = self.whole_guard(node, draft);
        let failures = every(node.all(Kind::failure).map(|failure| self.failure(failure, state, draft)));
        let recovery = node.get(Kind::recovery);
        let recover = match recovery.last().kind {
            Kind::kw_repeat => Recover::Repeat,
            Kind::kw_readback => Recover::Readback,
            _ => Recover::Ask,
        };
        if recover == Recover::Ask && !node.has(Kind::failure) {
            let error = Diagnostic::new(Code::Syntax, recovery.span, "expected `fail` after `recover ask`");
            self.report.diagnostics.push(error.help("`ask` stops with the state's failure: add `fail fact = value`"));
        }
        if let (Some(guard), true) = (node.find(Kind::guard), node.has(Kind::gives)) {
            let message = "an effect that `gives` facts cannot have a `when`: they would be missing when it is skipped";
            self.report.error(Code::Syntax, guard.span, message);
        }
        let failure_names = self.failure_names(node, failures.as_ref()?);
        let name = node.get(Kind::name);
        let name = self.report.name_as(name.text.to_owned(), name.span, node);
        let effect = Effect { name, parameters: arguments.clone()?, gives: gives?, failure_names };
        let effect = self.share(node.get(Kind::name), effect, draft);
        Some(Run { effect, arguments: arguments?, guard: guard?, recover, failures: failures? })
    }

    fn failure_names(&mut self, run: &Node<'a>, failures: &[Failure]) -> Vec<Name> {
        let mut names = Names::new();
        for failure in run.all(Kind::failure) {
            if let Some(label) = failure.find(Kind::failure_name) {
                self.report.declare(&mut names, label.get(Kind::name), (), "failure");
            } else if failures.len() > 1 {
                let message = "expected a name for each of several failures: `fail name: fact = value`";
                self.report.error(Code::Syntax, failure.span, message);
            }
        }
        self.report.distinct_in_rust(&names);
        failures.iter().filter_map(|failure| failure.name.clone()).collect()
    }

    /// The id of the effect, which must agree with its first use.
    fn share(&mut self, name: &Node<'a>, effect: Effect, draft: &mut Draft<'a>) -> EffectId {
        let Some(id) = self.report.peek(&draft.effect_names, name) else {
            let id = EffectId(draft.effects.len());
            draft.effect_names.insert(name.text, (id, name.span));
            draft.effects.push(effect);
            return id;
        };
        let first = &draft.effects[id.0];
        let types = |effect: &Effect| {
            let settings = effect.parameters.iter().map(|&setting| &self.spec[setting]);
            settings.map(|setting| (&setting.ty, setting.optional)).collect::<Vec<_>>()
        };
        let gives = |effect: &Effect| effect.gives.iter().copied().collect::<BTreeSet<_>>();
        let failures = |effect: &Effect| effect.failure_names.iter().map(|name| name.text.clone()).collect::<Vec<_>>();
        let differences = [
            (types(first) != types(&effect), "the types of its arguments"),
            (gives(first) != gives(&effect), "what it gives"),
            (failures(first) != failures(&effect), "the names of its failures"),
        ];
        if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
            let message = format!("the states that run `{}` disagree on {what}", name.text);
            let error = Diagnostic::new(Code::TypeMismatch, name.span, message);
            self.report.diagnostics.push(error.related(first.name.span, "first run here"));
        }
        id
    }

    fn input(&mut self, name: &Node, draft: &Draft) -> Option<FactId> {
        match self.root(name, Scope::Facts(draft.facts))? {
            Root::Fact(fact) if matches!(self.spec[fact].kind, FactKind::Input(_)) => Some(fact),
            _ => self.mismatch(name.span, format!("`{}` is computed, so an effect cannot set it", name.text)),
        }
    }

    fn failure(&mut self, node: &Node, state: StateId, draft: &Draft) -> Option<Failure> {
        let label = node.find(Kind::failure_name).map(|label| label.get(Kind::name));
        let name = label.map(|label| self.report.name_as(label.text.to_owned(), label.span, node));
        let retry = node.find(Kind::retry).map_or(Some(state), |retry| self.state_named(retry.last(), draft));
        let fact = self.input(node.get(Kind::name), draft)?;
        let value = self.value(node.get(Kind::value), &self.spec.fact_type(fact).clone())?;
        Some(Failure { name, span: node.span, fact, value, retry: retry? })
    }

    fn machine_proof(&mut self, node: &Node, draft: &Draft) -> Option<MachineProof> {
        let states = every(node.all(Kind::name).map(|name| self.state_named(name, draft)));
        let (guard, states) = (self.whole_guard(node, draft)?, states?);
        let property = match states[..] {
            [first, second] => Property::Before(first, second),
            _ if node.has(Kind::guard) => Property::Never(states[0], guard),
            _ => Property::AtMostOnce(states[0]),
        };
        Some(MachineProof { span: node.span, doc: node.doc(), property })
    }
}

fn is_too_tangled(states: &[State]) -> bool {
    let next = |at: usize| states[at].arrows.iter().map(|arrow| arrow.to.0).collect::<Vec<_>>();
    components(states.len(), next).iter().filter(|part| part.len() > MAX_TANGLED_STATES).any(|part| {
        part.iter().flat_map(|&at| next(at)).filter(|to| part.binary_search(to).is_ok()).count() > part.len()
    })
}
