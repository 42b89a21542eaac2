//! Ids, stored values, errors and events. A stored value is JSON, by names and never by ordinals.

mod about;
mod agent;
mod edits;
pub mod error;
mod event;
mod goal;
pub mod ids;
mod journal;
mod ledger;
mod link;
mod mask;
mod registry;
mod scope;
pub mod settings;
mod shell;
mod spelling;
mod text;
pub mod time;
mod todo;
mod usage;

pub use about::About;
pub(crate) use about::given;
pub use agent::{AgentState, CadenceRecord, Conversation, Limit, OpenTick, Rest, say_last};
pub use edits::Difference;
pub use error::{AtPath, Code, Error, Excused, Result};
pub(crate) use error::{failure, refuse};
pub use event::Event;
pub use goal::{Closeout, Finding, GoalState, Hold, Tally, count_on};
pub use ids::{AgentId, GoalId, InstanceId, TodoId, TurnKey, is_safe_name};
pub use journal::{
    Attempt, Checkpoint, HostAnswer, Journal, Schedule, TodoCompletion, TurnFailure, TurnGate, TurnPlan, Validation,
    WorkspaceChanges,
};
pub use ledger::{Check, LedgerRow, RowKind};
pub use link::Link;
pub use mask::Mask;
pub use registry::{AuthoritySource, GoalAdapter, GoalEntry, GoalStatus, QuotaSettings, Registry, Shared, Unknown};
pub use scope::{DecisionScope, WriteScope};
pub use shell::{Argv, command_line, shell, simple_commands};
pub use spelling::Misspelt;
pub use text::{
    clip, digest, flat, is_default, json_line, json_size, listed, one_line, printable, quoted, sha256_hex, shell_line,
    slug, steers, tail, to_value, unused, without_bom,
};
pub use todo::{Completion, GateTerms, Monitor, ResumeWhen, Todo, TodoRef};
pub use usage::{Consumption, Totals, UsageShown};
