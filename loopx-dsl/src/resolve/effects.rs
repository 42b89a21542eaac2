//! A machine's effects: what is declared of them, and what the states that run them must agree on.

use std::collections::BTreeSet;

use super::Resolver;
use super::machines::Draft;
use crate::diagnostic::{Code, Diagnostic, listed};
use crate::model::*;
use crate::syntax::{Kind, Node};

/// The ways to recover that a node names.
pub(super) fn ways(node: &Node) -> impl Iterator<Item = Recover> {
    node.children.iter().filter_map(|word| match word.kind {
        Kind::kw_repeat => Some(Recover::Repeat),
        Kind::kw_readback | Kind::kw_waits => Some(Recover::Readback),
        Kind::kw_ask => Some(Recover::Ask),
        _ => None,
    })
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn declare_effects(&mut self, machine: &Node<'a>, draft: &mut Draft<'a>) {
        for (at, node) in machine.all(Kind::effect).enumerate() {
            self.report.declare(&mut draft.effect_names, node.get(Kind::name), EffectId(at), "effect");
        }
        for node in machine.all(Kind::effect) {
            let earlier = node.all(Kind::after).flat_map(|after| after.all(Kind::name));
            let after = earlier.filter_map(|name| self.declared_effect(name, draft)).collect();
            draft.effects.push(Effect {
                name: self.report.name(node),
                is_declared: true,
                after,
                recoveries: ways(node).collect(),
                waits: node.has(Kind::kw_waits),
                parameters: Vec::new(),
                gives: Vec::new(),
                failure_names: Vec::new(),
            });
        }
    }

    fn declared_effect(&mut self, name: &Node, draft: &Draft) -> Option<EffectId> {
        self.report.find(&draft.effect_names, name, "an effect that this machine declares")
    }

    /// The id of the effect that `run` uses so. A machine declares all of its effects, or none.
    pub(super) fn use_effect(&mut self, run: &Node<'a>, used: Effect, draft: &mut Draft<'a>) -> Option<EffectId> {
        let name = run.get(Kind::name);
        let id = if draft.effects.first().is_some_and(|effect| effect.is_declared) {
            self.declared_effect(name, draft)?
        } else if let Some(id) = self.report.peek(&draft.effect_names, name) {
            id
        } else {
            let id = EffectId(draft.effects.len());
            draft.effect_names.insert(name.text, (id, name.span));
            draft.effects.push(Effect { name: self.report.name(run), ..used.clone() });
            id
        };
        let effect = &mut draft.effects[id.0];
        if let Some(error) = misuse(effect, &used, run) {
            self.report.diagnostics.push(error);
        } else if !effect.recoveries.contains(&used.recoveries[0]) {
            effect.recoveries.push(used.recoveries[0]);
        }
        if let Some(&(_, first)) = draft.first_runs.get(name.text) {
            if let Some(what) = self.disagreement(effect, &used) {
                let message = format!("the states that run `{}` disagree on {what}", name.text);
                let error = Diagnostic::new(Code::TypeMismatch, name.span, message);
                self.report.diagnostics.push(error.related(first, "first run here"));
            }
        } else {
            draft.first_runs.insert(name.text, ((), name.span));
            (effect.parameters, effect.gives, effect.failure_names) = (used.parameters, used.gives, used.failure_names);
        }
        Some(id)
    }

    fn disagreement(&self, first: &Effect, used: &Effect) -> Option<&'static str> {
        let types = |effect: &Effect| {
            let settings = effect.parameters.iter().map(|&setting| &self.spec[setting]);
            settings.map(|setting| (&setting.ty, setting.optional)).collect::<Vec<_>>()
        };
        let gives = |effect: &Effect| effect.gives.iter().copied().collect::<BTreeSet<_>>();
        let failures = |effect: &Effect| effect.failure_names.iter().map(|name| name.text.clone()).collect::<Vec<_>>();
        let differences = [
            (types(first) != types(used), "the types of its arguments"),
            (gives(first) != gives(used), "what it gives"),
            (failures(first) != failures(used), "the names of its failures"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }
}

fn misuse(effect: &Effect, used: &Effect, run: &Node) -> Option<Diagnostic> {
    let (name, recover) = (&effect.name.text, used.recoveries[0]);
    let error = if effect.waits != used.waits {
        let (does, word) = if effect.waits { ("waits", "wait") } else { ("does not wait", "run") };
        Diagnostic::new(
            Code::TypeMismatch,
            used.name.span,
            format!("`{name}` {does}, so a state uses it with `{word}`"),
        )
    } else if effect.is_declared && !effect.recoveries.contains(&recover) {
        let allowed = listed(effect.recoveries.iter().map(|way| way.word()), "or");
        let message = format!("`{name}` recovers by {allowed}, and not by `{}`", recover.word());
        let crash = match recover {
            Recover::Repeat => "it would take place again",
            Recover::Readback => "no probe could tell that it took place",
            Recover::Ask => "the run would stop, though it need not",
        };
        let note = format!("after a crash between the effect and its checkpoint, {crash}");
        Diagnostic::new(Code::TypeMismatch, run.get(Kind::recovery).span, message).notes([note])
    } else {
        return None;
    };
    Some(error.related(effect.name.span, "the effect"))
}
