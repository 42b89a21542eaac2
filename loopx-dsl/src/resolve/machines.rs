//! Machines: their states, arrows, failures and proofs.

use super::conditions::Scope;
use super::effects::ways;
use super::{Names, Resolver, every};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::components;
use crate::limits::{MAX_STATES, MAX_TANGLED_STATES};
use crate::model::*;
use crate::syntax::{Kind, Node};

/// The machine that is being resolved.
pub(super) struct Draft<'a> {
    facts: FactSetId,
    result: Option<EnumId>,
    states: Names<'a, StateId>,
    roles: Vec<StateRole>,
    pub effect_names: Names<'a, EffectId>,
    pub effects: Vec<Effect>,
    /// Where each effect is first run.
    pub first_runs: Names<'a, ()>,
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
        let mut draft = Draft {
            facts,
            result: every(node.all(Kind::ty).map(|ty| self.machine_result(ty)))?.pop(),
            states: Names::new(),
            roles: node.all(Kind::state).map(role).collect(),
            effect_names: Names::new(),
            effects: Vec::new(),
            first_runs: Names::new(),
        };
        if draft.roles[0] == StateRole::Cleanup {
            return self.mismatch(node.get(Kind::state).get(Kind::name).span, "a run cannot start at a `cleanup`");
        }
        self.declare_effects(node, &mut draft);
        for (at, state) in node.all(Kind::state).enumerate() {
            self.report.declare(&mut draft.states, state.get(Kind::name), StateId(at), "state");
        }
        self.report.distinct_in_rust(&draft.states);
        let states = node.all(Kind::state).enumerate();
        let states = every(states.map(|(at, state)| self.state(state, StateId(at), &mut draft)));
        let states = states.filter(|_| draft.states.len() == count);
        // In a proof, a result names the finals that give it.
        let mut provable = draft.states.clone();
        let finals = node.all(Kind::state).enumerate().filter_map(|(at, state)| Some((at, state.find(Kind::value)?)));
        for (at, result) in finals {
            provable.entry(result.text).or_insert((StateId(at), result.span));
        }
        let draft = Draft { states: provable, ..draft };
        let proofs = node.all(Kind::machine_proof).filter_map(|proof| self.machine_proof(proof, &draft)).collect();
        let states = states?;
        if is_too_tangled(&states) {
            let message =
                format!("more than the limit of {MAX_TANGLED_STATES} states lie on cycles through each other");
            self.report.error(Code::TooLarge, name.span, message);
            return None;
        }
        Some(Machine { name, facts, result: draft.result, states, effects: draft.effects, proofs })
    }

    fn state_named(&mut self, name: &Node, draft: &Draft) -> Option<StateId> {
        self.report.find(&draft.states, name, "a state of this machine")
    }

    fn machine_result(&mut self, node: &Node) -> Option<EnumId> {
        match self.field_type(node)? {
            Type::Enum(of) => Some(of),
            _ => self.mismatch(node.span, "the result of a machine is an enum"),
        }
    }

    /// Where an arrow or a retry leads.
    fn target(&mut self, name: &Node, draft: &Draft) -> Option<StateId> {
        match self.state_named(name, draft)? {
            id if draft.roles[id.0] != StateRole::Cleanup => Some(id),
            _ => self.mismatch(name.span, format!("`{}` is a cleanup, to which only `then` leads", name.text)),
        }
    }

    fn cleanup(&mut self, name: &Node, draft: &Draft) -> Option<StateId> {
        match self.state_named(name, draft)? {
            id if draft.roles[id.0] == StateRole::Cleanup => Some(id),
            _ => self.mismatch(name.span, format!("`then` leads to a `cleanup`, which `{}` is not", name.text)),
        }
    }

    fn whole_guard(&mut self, node: &Node, draft: &Draft) -> Option<Condition> {
        self.guard(node, Scope::Decisions(draft.facts)).filter(|guard| self.is_whole(guard))
    }

    fn state(&mut self, node: &Node<'a>, id: StateId, draft: &mut Draft<'a>) -> Option<State> {
        self.within_rule_limit(node.all(Kind::arrow).map(|arrow| arrow.span), "arrows")?;
        let (name, role) = (self.report.name(node), role(node));
        let runs = node.all(Kind::run).chain(node.all(Kind::wait));
        let run = every(runs.map(|run| self.run(run, id, draft)));
        let arrows = every(node.all(Kind::arrow).map(|arrow| {
            let (to, guard) = (self.target(arrow.get(Kind::name), draft), self.whole_guard(arrow, draft));
            Some(Arrow { span: arrow.span, to: to?, guard: guard? })
        }));
        let result = match (node.find(Kind::value), draft.result) {
            (Some(value), Some(of)) => Some(self.value(value, &Type::Enum(of))?),
            (Some(value), None) => return self.mismatch(value.span, "the machine has no result; add `-> Enum` to it"),
            (None, Some(of)) if role == StateRole::Final => {
                let message = format!("expected `=>` and a variant of `{}`", self.spec[of].name.text);
                return self.mismatch(name.span, message);
            }
            (None, _) => None,
        };
        Some(State { name, role, run: run?.pop(), arrows: arrows?, result })
    }

    /// A `run`, or a `wait`, which is read back: a question that was put before a crash is not put again.
    fn run(&mut self, node: &Node<'a>, state: StateId, draft: &mut Draft<'a>) -> Option<Run> {
        let names = |kind| node.all(kind).flat_map(|list| list.all(Kind::name));
        let arguments = every(names(Kind::arguments).map(|name| self.report.find(&self.settings, name, "a setting")));
        let mut given = Names::new();
        let gives = every(names(Kind::gives).map(|name| {
            self.report.declare(&mut given, name, (), "given fact");
            self.input(name, draft)
        }));
        let guard = self.whole_guard(node, draft);
        let question = every(node.all(Kind::text).map(|text| self.text(text))).map(|mut texts| texts.pop());
        let failures = every(node.all(Kind::failure).map(|failure| self.failure(failure, state, draft)));
        let recover = node.find(Kind::recovery).and_then(|it| ways(it).next()).unwrap_or(Recover::Readback);
        if recover == Recover::Ask && !node.has(Kind::failure) {
            let span = node.get(Kind::recovery).span;
            let error = Diagnostic::new(Code::Syntax, span, "expected `fail` after `recover ask`");
            self.report.diagnostics.push(error.help("`ask` stops with the state's failure: add `fail fact = value`"));
        }
        if let (Some(guard), true) = (node.find(Kind::guard), node.has(Kind::gives)) {
            let message = "an effect that `gives` facts cannot have a `when`: they would be missing when it is skipped";
            self.report.error(Code::Syntax, guard.span, message);
        }
        if draft.roles[state.0] == StateRole::Cleanup
            && let Some(extra) = node.find(Kind::gives).or(node.find(Kind::failure))
        {
            let message = "a cleanup has no `gives` or `fail`: the failure that led to it stands";
            self.report.error(Code::Syntax, extra.span, message);
        }
        let failure_names = self.failure_names(node, failures.as_ref()?);
        let (arguments, gives, question) = (arguments?, gives?, question?);
        let (waits, span) = (question.is_some(), node.find(Kind::text).unwrap_or(node).span);
        self.spec.texts.extend(question.clone().map(|text| Written { text, span, meaning: None }));
        if waits && !matches!(gives[..], [only] if *self.spec.fact_type(only) == Type::Bool) {
            return self.mismatch(node.get(Kind::gives).span, "a `wait` gives one `bool`: whether the answer was yes");
        }
        let used = Effect {
            name: Name { text: node.get(Kind::name).text.to_owned(), span: node.get(Kind::name).span, doc: node.doc() },
            is_declared: false,
            after: Vec::new(),
            recoveries: vec![recover],
            waits,
            parameters: arguments.clone(),
            gives: if waits { Vec::new() } else { gives.clone() },
            failure_names,
        };
        let effect = self.use_effect(node, used, draft)?;
        Some(Run { effect, arguments, question, guard: guard?, gives, recover, failures: failures? })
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

    fn input(&mut self, name: &Node, draft: &Draft) -> Option<FactId> {
        match self.root(name, Scope::Facts(draft.facts))? {
            Root::Fact(fact) if matches!(self.spec[fact].kind, FactKind::Input(_)) => Some(fact),
            _ => self.mismatch(name.span, format!("`{}` is computed, so an effect cannot set it", name.text)),
        }
    }

    fn failure(&mut self, node: &Node, state: StateId, draft: &Draft) -> Option<Failure> {
        let label = node.find(Kind::failure_name).map(|label| label.get(Kind::name));
        let name = label.map(|label| self.report.name_as(label.text.to_owned(), label.span, node));
        let cleanup = every(node.all(Kind::then).map(|then| self.cleanup(then.last(), draft)));
        let of_retry = |kind| node.find(Kind::retry).and_then(|retry| retry.find(kind));
        let retry = of_retry(Kind::name).map_or(Some(state), |name| self.target(name, draft));
        let bound = of_retry(Kind::bound).map_or(Some(0), |bound| self.bound(bound.get(Kind::value)));
        let fact = self.input(node.get(Kind::name), draft)?;
        let value = self.value(node.get(Kind::value), &self.spec.fact_type(fact).clone())?;
        Some(Failure {
            name,
            span: node.span,
            fact,
            value,
            cleanup: cleanup?.pop(),
            retry: retry?,
            unasked_retries: bound?,
        })
    }

    fn bound(&mut self, node: &Node) -> Option<i64> {
        match self.value(node, &Type::Int)? {
            Value::Int(times @ 1..) => Some(times),
            _ => self.mismatch(node.span, "the bound of a retry is at least 1"),
        }
    }

    fn machine_proof(&mut self, node: &Node, draft: &Draft) -> Option<MachineProof> {
        let states = every(node.all(Kind::name).map(|name| self.state_named(name, draft)));
        let (guard, states) = (self.whole_guard(node, draft)?, states?);
        let property = match states[..] {
            [] => {
                let holds = self.condition(node.get(Kind::condition), Scope::Decisions(draft.facts));
                Property::FailImplies(holds.filter(|holds| self.is_whole(holds))?)
            }
            [state, ..] if node.has(Kind::kw_always) => {
                Property::Always { state, after: states.get(1).copied(), when: guard }
            }
            [first, second] => Property::Before(first, second),
            _ if node.has(Kind::guard) => Property::Never(states[0], guard),
            _ => Property::AtMostOnce(states[0]),
        };
        Some(MachineProof { span: node.span, doc: node.doc(), property })
    }
}

fn role(state: &Node) -> StateRole {
    match state.children[0].kind {
        Kind::kw_phase => StateRole::Phase,
        Kind::kw_step => StateRole::Step,
        Kind::kw_cleanup => StateRole::Cleanup,
        _ => StateRole::Final,
    }
}

fn is_too_tangled(states: &[State]) -> bool {
    let next = |at: usize| states[at].arrows.iter().map(|arrow| arrow.to.0).collect::<Vec<_>>();
    components(states.len(), next).iter().filter(|part| part.len() > MAX_TANGLED_STATES).any(|part| {
        part.iter().flat_map(|&at| next(at)).filter(|to| part.binary_search(to).is_ok()).count() > part.len()
    })
}
