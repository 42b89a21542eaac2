//! What a goal remembers for one agent. None of it is public.

use std::collections::BTreeMap;

use jiff::Timestamp;
use loopx_generated::{Convergence, FEEDBACK_MAX_ITEMS, Host, Usage};
use serde::{Deserialize, Serialize};
use serde_with::{As, NoneAsEmptyString, skip_serializing_none};

use super::{InstanceId, TodoId, TodoRef, is_default};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentState {
    /// Governed turns begun; it names the next one that has no instance id.
    pub turns: i64,
    pub tick: Option<OpenTick>,
    pub cadence: Option<CadenceRecord>,
    pub vision: Option<String>,
    /// For the next host request.
    pub feedback: Vec<String>,
    /// The owner's answers, for every request until a turn has acted on them.
    pub answers: Vec<String>,
    /// The todo of the last writeback, and how many todos the goal had by then.
    pub last_todo: Option<TodoId>,
    pub todos_seen: i64,
    /// Idle turns in a row, and the goal's count of outside changes when the last one began.
    pub idle_turns: i64,
    pub idle_at_change: i64,
    pub idle_cause: Option<String>,
    pub limit: Option<Limit>,
    pub rest: Option<Rest>,
    /// Waits that named no time, since the last writeback.
    #[serde(skip_serializing_if = "is_default")]
    pub waits: usize,
    /// Paths outside the write scope that a turn left changed, each with a digest of what it held before.
    pub strays: BTreeMap<String, Option<String>>,
    /// The todo for which the workspace was changed since the last writeback. A failed turn's work is still there.
    pub changed_for: Option<TodoId>,
    /// The workspace's fingerprint before a planning turn changed it, until something is written back.
    pub before_plan: Option<String>,
    /// The most recent last.
    pub conversations: Vec<Conversation>,
}

/// A provider that turned the last attempts away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    pub host: Host,
    pub since: Timestamp,
    pub refusals: usize,
    pub until: Timestamp,
}

/// A pause after a turn that had to wait, and had no todo to defer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rest {
    pub since: Timestamp,
    pub until: Timestamp,
    /// The goal's count of changes then. Any other ends it.
    pub at_change: i64,
}

/// A cooperative turn that was offered a spend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenTick {
    pub instance: InstanceId,
    /// Each todo that a decision under this id selected, the latest last.
    pub todos: Vec<TodoRef>,
    /// The workspace's fingerprint when it began, if the goal has a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

/// The host's last word on its schedule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CadenceRecord {
    pub state: Convergence,
    pub identity: String,
    pub step: usize,
    pub minutes: u64,
    pub at: Timestamp,
    pub host_rrule: Option<String>,
}

/// A host's own conversation, which a later turn of the same scope resumes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub host: Host,
    /// None for the agent as a whole.
    #[serde(with = "As::<NoneAsEmptyString>")]
    pub scope: Option<TodoId>,
    pub id: String,
    /// The running totals that the host last reported for it.
    pub reported: Option<Usage>,
}

impl AgentState {
    pub fn tell(&mut self, feedback: String) {
        say_last(&mut self.feedback, feedback);
        self.feedback.drain(..self.feedback.len().saturating_sub(FEEDBACK_MAX_ITEMS as usize));
    }
}

/// Adds to the things that a host is told, none of them twice.
pub fn say_last(told: &mut Vec<String>, words: String) {
    told.retain(|known| *known != words);
    told.push(words);
}
