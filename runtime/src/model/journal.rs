//! The recovery ledger of one governed turn.

use std::collections::BTreeMap;

use jiff::Timestamp;
use loopx_generated::{
    Continuation, Host, HostFailure, HostResult, IterationContext, JournalStatus, Owing, RecoveryKind, ResultKind,
    Route, SchedulerAction, SessionPlan, SessionScope, Task, Usage, ValidationStatus,
};
use serde::{Deserialize, Serialize};
use serde_with::{apply, skip_serializing_none};

use super::{AgentId, Check, Consumption, Conversation, InstanceId, TodoId, TodoRef, TurnKey, is_default};

#[apply(bool => #[serde(default, skip_serializing_if = "is_default")])]
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journal {
    pub key: TurnKey,
    /// Its place among the goal's turns.
    pub seq: i64,
    /// The fingerprint of the spec that last wrote it.
    pub spec: String,
    pub plan: TurnPlan,
    pub status: JournalStatus,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// States and facts are kept as plain names, so that a journal still opens when the machine has changed.
    pub checkpoints: Vec<Checkpoint>,
    pub state: String,
    pub facts: serde_json::Value,
    /// An outside program was started in the present state.
    pub program_started: bool,
    /// The state in which the host runs, once it has.
    pub host_state: Option<String>,
    /// The kind that it ended with.
    pub outcome: Option<ResultKind>,
    pub failure: Option<TurnFailure>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub retries: i64,
    /// For each failure that has a bound, how much of it is used.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unasked_retries: BTreeMap<String, i64>,
    /// The failure that stands once the present state, its cleanup, is done.
    pub cleaning_up: Option<TurnFailure>,
    /// The last gate at which it waited.
    pub gate: Option<TurnGate>,
    /// It claimed its todo in order to wait, and frees it when it ends.
    pub claimed: bool,
    pub attempts: Vec<Attempt>,
    pub answer: Option<HostAnswer>,
    pub changes: Option<WorkspaceChanges>,
    /// The validator that the call named.
    pub validator: Option<Vec<String>>,
    pub validation: Option<Validation>,
    pub completion: Option<TodoCompletion>,
    pub schedule: Option<Schedule>,
    pub written: bool,
    pub spent: bool,
    pub changed_todos: bool,
}

/// What a turn was admitted to do.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnPlan {
    pub agent: AgentId,
    pub instance: InstanceId,
    pub todo: Option<TodoRef>,
    pub task: Task,
    pub route: Route,
    pub host: Host,
    pub session: SessionPlan,
    pub in_loop: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub state: String,
    pub is_phase: bool,
    pub took_ms: u64,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnFailure {
    /// The name that receipts give to where it failed.
    pub phase: String,
    /// Which of the state's failures it was, if they have names.
    pub name: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnGate {
    pub state: String,
    pub id: TodoId,
}

/// One start of the host.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// Its place among the goal's attempts, which names its log.
    pub number: i64,
    pub charged: Consumption,
    pub usage: Option<Usage>,
    /// `unknown` until the host has answered.
    pub failure: Option<HostFailure>,
    /// When the provider says that its limit lifts.
    pub retry_at: Option<Timestamp>,
}

/// A rejected result is not kept, since it may hold private text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostAnswer {
    Accepted(Box<HostResult>),
    Rejected(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkspaceChanges {
    pub any: bool,
    /// Changed paths outside the write scope, each with a digest of what it held before.
    pub strays: BTreeMap<String, Option<String>>,
    /// For a planning turn that leaves a change of its own or of a failed one, the fingerprint before that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before_plan: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub status: ValidationStatus,
    #[serialize_always]
    pub recovery_kind: Option<RecoveryKind>,
    pub exit_code: Option<i32>,
    pub check: Option<Check>,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TodoCompletion {
    pub todo_id: TodoId,
    pub continuation: Continuation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub successor_todo_ids: Vec<TodoId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub action: SchedulerAction,
    pub acknowledged: bool,
}

impl TurnPlan {
    pub fn keeps_conversation(&self) -> bool {
        self.session.context_policy.mode == IterationContext::Resume
    }

    /// The todo that the host's conversation spans, unless it spans all of the agent's.
    pub fn conversation_scope(&self) -> Option<&TodoId> {
        self.todo.as_ref().filter(|_| self.session.scope == SessionScope::Todo).map(|todo| &todo.id)
    }

    pub fn resumes(&self, known: &Conversation) -> bool {
        self.keeps_conversation() && known.host == self.host && known.scope.as_ref() == self.conversation_scope()
    }
}

impl Validation {
    pub fn of(status: ValidationStatus) -> Validation {
        Validation { status, recovery_kind: None, exit_code: None, check: None, commit: None }
    }
}

impl Journal {
    pub fn result(&self) -> Option<&HostResult> {
        match &self.answer {
            Some(HostAnswer::Accepted(result)) => Some(result),
            _ => None,
        }
    }

    pub fn todo_id(&self) -> Option<&TodoId> {
        self.plan.todo.as_ref().map(|todo| &todo.id)
    }

    pub fn is_waiting(&self) -> bool {
        self.status == JournalStatus::Waiting
    }

    /// Whether going on from here would start the host.
    pub fn needs_host(&self) -> bool {
        self.answer.is_none() && self.cleaning_up.is_none()
    }

    pub fn unsettled(&self) -> bool {
        Owing { status: self.status, failed: self.failure.is_some(), written: self.written }.unsettled().value
    }

    pub fn completed_phases(&self) -> Vec<&str> {
        self.checkpoints.iter().filter(|done| done.is_phase).map(|done| done.state.as_str()).collect()
    }

    /// The failure of the last attempt, if the turn ended in it.
    pub fn host_failure(&self) -> Option<HostFailure> {
        self.attempts.last()?.failure.filter(|_| self.failure.is_some() && self.answer.is_none())
    }
}
