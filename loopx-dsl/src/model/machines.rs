//! Machines, with their states, effects and proofs.

use super::{Condition, EffectId, EnumId, FactId, FactSetId, Name, SettingId, Span, StateId, Value};

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Name,
    pub facts: FactSetId,
    /// The enum of which each final names a variant.
    pub result: Option<EnumId>,
    /// The first is the start.
    pub states: Vec<State>,
    pub effects: Vec<Effect>,
    pub proofs: Vec<MachineProof>,
}

/// What the states that share an effect agree on.
#[derive(Clone, Debug)]
pub struct Effect {
    pub name: Name,
    pub is_declared: bool,
    /// The effects that must have run before it.
    pub after: Vec<EffectId>,
    /// Those that its declaration allows, or else those that its states use.
    pub recoveries: Vec<Recover>,
    /// It puts a question, and the run is suspended until that is answered.
    pub waits: bool,
    /// The settings that its first user passes; the others pass settings of the same types.
    pub parameters: Vec<SettingId>,
    /// Empty if it waits: each state takes the answer into a fact of its own.
    pub gives: Vec<FactId>,
    /// Empty if it has at most one failure, which has no name.
    pub failure_names: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: Name,
    pub role: StateRole,
    pub run: Option<Run>,
    pub arrows: Vec<Arrow>,
    /// For a final, in a machine that has a result.
    pub result: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateRole {
    Phase,
    Step,
    /// Only failures lead to it, and the failure stands after it.
    Cleanup,
    Final,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub effect: EffectId,
    pub arguments: Vec<SettingId>,
    /// Set if its effect waits.
    pub question: Option<String>,
    pub guard: Condition,
    pub gives: Vec<FactId>,
    pub recover: Recover,
    pub failures: Vec<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recover {
    Repeat,
    Readback,
    Ask,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub name: Option<Name>,
    pub span: Span,
    pub fact: FactId,
    pub value: Value,
    pub cleanup: Option<StateId>,
    /// The failing state itself, unless the spec names an earlier one.
    pub retry: StateId,
    /// How often in one run it is retried without a request.
    pub unasked_retries: i64,
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub span: Span,
    pub to: StateId,
    pub guard: Condition,
}

#[derive(Clone, Debug)]
pub struct MachineProof {
    pub span: Span,
    pub doc: String,
    pub property: Property,
}

#[derive(Clone, Debug)]
pub enum Property {
    Before(StateId, StateId),
    Never(StateId, Condition),
    /// A run that reaches a final with the condition true, and has run `after` if that is named, has run `state`.
    Always {
        state: StateId,
        after: Option<StateId>,
        when: Condition,
    },
    AtMostOnce(StateId),
    /// What holds in the outcome of every failure.
    FailImplies(Condition),
}
