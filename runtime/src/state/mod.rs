//! What the store keeps about a goal. Each type is stored as JSON, by names and never by ordinals.

mod agent;
mod goal;
mod journal;
mod link;
mod run;
mod scope;
mod tally;
mod todo;

pub use agent::{AgentState, CadenceRecord, Conversation, Limit, OpenTick, Rest, say_last};
pub use goal::{Closeout, Consumption, GoalState, Hold, Totals, Unmeasured};
pub use journal::*;
pub use link::Link;
use loopx_generated::Streak;
pub use run::{Check, Run, RunKind};
pub use scope::{DecisionScope, WriteScope};
pub use tally::Tally;
pub use todo::{Completion, GateTerms, Monitor, ResumeWhen, Todo, TodoRef};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Whether an id from outside can stand in a printed command as it is.
pub fn is_safe_name(name: &str) -> bool {
    name.len() <= 128
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// The length of a streak after one more event.
pub fn count_on(length: i64, streak: Streak) -> i64 {
    match streak {
        Streak::Grows => length + 1,
        Streak::Ends => 0,
        Streak::Stays => length,
    }
}
