//! What the store keeps about a goal. Each type is stored as JSON, by names and never by ordinals.

mod agent;
mod goal;
mod journal;
mod run;
mod scope;
mod todo;

pub use agent::{AgentState, CadenceRecord, Conversation, OpenTick};
pub use goal::{Closeout, Consumption, GoalState, Hold, Totals};
pub use journal::*;
pub use run::{Check, Run, RunKind};
pub use scope::{DecisionScope, WriteScope};
pub use todo::{Completion, GateTerms, Link, Monitor, ResumeWhen, Todo, TodoRef};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
