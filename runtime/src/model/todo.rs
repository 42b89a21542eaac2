//! A todo, gate or monitor.

use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::support::{Decided, Refusal, parse_time};
use loopx_generated::{
    ASSUMED_CAPABILITIES, AgeOrder, AgentShell, CAPABILITY_SCOPE_GRANULARITY, CAPABILITY_SCOPE_KIND, Closing,
    DEFAULT_PRIORITY, DEFAULT_TASK_CLASS, Finished, GateOutcome, GateRequest, OWNER_CAPABILITIES, Priority,
    PriorityOrder, Reach, Standing, THEN_BY_AGE, THEN_BY_PRIORITY, TaskClass, TodoStatus,
};
use serde::{Deserialize, Serialize};
use serde_with::{As, DeserializeFromStr, OneOrMany, Same, SerializeDisplay, apply, skip_serializing_none};
use smart_default::SmartDefault;

use super::{AgentId, Argv, DecisionScope, Error, Result, TodoId, TurnKey, failure, is_default};

#[apply(Vec => #[serde(default, skip_serializing_if = "is_default")], bool => #[serde(default, skip_serializing_if = "is_default")])]
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
pub struct Todo {
    pub id: TodoId,
    /// Its place in the order of writing.
    pub seq: i64,
    /// The text without its priority.
    pub title: String,
    #[default(DEFAULT_PRIORITY)]
    pub priority: Priority,
    #[default(DEFAULT_TASK_CLASS)]
    pub class: TaskClass,
    #[default(TodoStatus::Open)]
    pub status: TodoStatus,
    /// Derived by the spec whenever the todo is saved.
    #[default(Standing::Ready)]
    pub standing: Standing,
    /// When time alone may next change its standing.
    pub wake_at: Option<Timestamp>,
    /// Rises with each change that outdates earlier decisions.
    pub revision: i64,
    pub claimed_by: Option<AgentId>,
    pub action_kind: Option<String>,
    pub target_key: Option<String>,
    pub capability_binding_ref: Option<String>,
    pub required_capabilities: Vec<String>,
    pub required_scopes: Vec<DecisionScope>,
    pub approved_scopes: Vec<DecisionScope>,
    pub required_write_scopes: Vec<String>,
    pub validator: Option<Argv>,
    pub validator_by_agent: bool,
    /// It waits for all of these.
    #[serde(with = "As::<OneOrMany<Same>>")]
    pub resume_when: Vec<ResumeWhen>,
    pub reason: Option<String>,
    pub note: Option<String>,
    /// A gate's refusal blocked it, so a later approval releases it.
    pub refused: bool,
    pub no_followup: bool,
    pub successor_ids: Vec<TodoId>,
    pub gate: Option<GateTerms>,
    pub monitor: Option<Monitor>,
    /// A poll found a material change, which no writeback has delivered yet.
    pub found_change: bool,
    pub completion: Option<Completion>,
    /// Progress turns, counted since the goal's replan of this number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub progress: (i64, i64),
    /// The owner's answers, for the agent that works on it. Never public.
    pub answers: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateTerms {
    pub reach: Reach,
    pub blocks_agent: Option<AgentId>,
    pub scope: Option<DecisionScope>,
    pub todo_id: Option<TodoId>,
    /// The turn that waits for its outcome.
    pub turn: Option<TurnKey>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Monitor {
    pub cadence: Duration,
    pub next_due_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub watch_only: bool,
    pub handle: String,
    pub material_change_rule: String,
    pub last_result_hash: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub at: Timestamp,
    /// The agent, or none for the owner.
    pub by: Option<AgentId>,
    /// For a gate: the agent from whose shell it was closed.
    pub shell: Option<AgentShell>,
    /// The fingerprint of the workspace that its judges passed, if a command finished it.
    pub workspace: Option<String>,
    /// A digest of the request, by which an exact repeat is known.
    pub request: String,
    pub evidence: Option<String>,
    pub outcome: Option<GateOutcome>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub superseded: bool,
    pub superseded_by: Option<TodoId>,
}

/// A todo as a decision saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TodoRef {
    pub id: TodoId,
    pub revision: i64,
}

#[derive(Clone, Debug, PartialEq, SerializeDisplay, DeserializeFromStr, derive_more::Display)]
pub enum ResumeWhen {
    #[display("resume_at:{_0}")]
    At(Timestamp),
    #[display("todo_done:{_0}")]
    TodoDone(TodoId),
}

impl Todo {
    /// The two keys by which the spec orders todos. The least comes first.
    pub fn place(&self) -> (i64, i64) {
        let by_priority = match THEN_BY_PRIORITY {
            PriorityOrder::MostUrgentFirst => self.priority.rank(),
            PriorityOrder::LeastUrgentFirst => -self.priority.rank(),
            PriorityOrder::Unsorted => 0,
        };
        let by_age = match THEN_BY_AGE {
            AgeOrder::OldestFirst => self.seq,
            AgeOrder::NewestFirst => -self.seq,
        };
        (by_priority, by_age)
    }

    /// An open todo that has no place yet.
    pub fn draft(title: String, class: TaskClass, now: Timestamp) -> Todo {
        let (id, priority) = (TodoId::random(), class.priority());
        Todo { id, title, priority, class, created_at: now, updated_at: now, ..Todo::default() }
    }

    pub fn text(&self) -> String {
        format!("[{}] {}", self.priority, self.title)
    }

    pub fn reference(&self) -> TodoRef {
        TodoRef { id: self.id.clone(), revision: self.revision }
    }

    /// The ids of the todos that it waits for.
    pub fn awaited(&self) -> impl Iterator<Item = &TodoId> {
        self.resume_when.iter().filter_map(|condition| match condition {
            ResumeWhen::TodoDone(id) => Some(id),
            ResumeWhen::At(_) => None,
        })
    }

    /// The one agent that it concerns, if it does not concern all.
    pub fn claimant(&self) -> Option<&AgentId> {
        self.gate.as_ref().and_then(|gate| gate.blocks_agent.as_ref()).or(self.claimed_by.as_ref())
    }

    /// The required capabilities that an agent may declare itself.
    pub fn runtime_capabilities(&self) -> impl Iterator<Item = &str> {
        let required = self.required_capabilities.iter().map(String::as_str);
        required.filter(|name| !ASSUMED_CAPABILITIES.contains(name) && !OWNER_CAPABILITIES.contains(name))
    }

    /// Todos that need the same capabilities lie together in a queue, so an agent can skip each group in one step.
    pub fn needs(&self) -> String {
        let mut names: Vec<_> = self.runtime_capabilities().collect();
        names.sort_unstable();
        names.join(",")
    }

    /// The scopes through which the owner grants its other capabilities.
    pub fn capability_scopes(&self) -> impl Iterator<Item = DecisionScope> {
        self.required_capabilities.iter().filter(|name| OWNER_CAPABILITIES.contains(&name.as_str())).map(|name| {
            DecisionScope { kind: CAPABILITY_SCOPE_KIND, granularity: CAPABILITY_SCOPE_GRANULARITY, key: name.clone() }
        })
    }

    /// Everything that a gate can decide for it.
    pub fn scopes(&self) -> impl Iterator<Item = DecisionScope> {
        self.required_scopes.iter().cloned().chain(self.capability_scopes())
    }

    pub fn missing_scope(&self) -> Option<DecisionScope> {
        self.scopes().find(|scope| !self.approved_scopes.contains(scope))
    }

    /// None until it is finished.
    pub fn finished(&self) -> Option<Finished> {
        self.completion.as_ref().map(|end| Finished {
            role: self.class.role(),
            superseded: end.superseded,
            has_outcome: end.outcome.is_some(),
            outcome: end.outcome.unwrap_or(GateOutcome::Cancel),
            no_followup: self.no_followup,
        })
    }

    /// For a closed gate: the agent that passed the answer on, unless the owner gave it directly.
    pub fn relayed_by(&self) -> Option<&str> {
        let end = self.completion.as_ref().filter(|_| self.gate.is_some())?;
        end.by.as_deref().or(end.shell.map(|shell| shell.as_str()))
    }

    pub fn satisfies_followers(&self) -> bool {
        self.finished().is_some_and(|facts| facts.satisfies().value)
    }

    pub fn has_last_word(&self) -> bool {
        self.finished().is_some_and(|facts| facts.has_last_word().value)
    }
}

impl GateTerms {
    /// The spec gives a new gate its reach, in a goal of so many `agents`.
    pub fn reaching(
        mut self,
        global: bool,
        asked_about_todo: bool,
        agents: usize,
    ) -> Result<Decided<GateTerms>, Refusal> {
        let (names_agent, has_scope) = (self.blocks_agent.is_some(), self.scope.is_some());
        let reach = GateRequest { asked_about_todo, global, names_agent, has_scope, agents: agents as i64 }.reach()?;
        self.reach = reach.value;
        Ok(reach.rule.gives(self))
    }

    pub fn closing(&self, outcome: GateOutcome) -> Closing {
        Closing {
            outcome,
            reach: self.reach,
            has_scope: self.scope.is_some(),
            names_todo: self.todo_id.is_some(),
            holds_turn: self.turn.is_some(),
        }
    }
}

impl FromStr for ResumeWhen {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (form, value) = text.split_once(':').unwrap_or_default();
        match form.trim().to_ascii_lowercase().as_str() {
            "resume_at" => parse_time(value.trim()).map(ResumeWhen::At).map_err(|why| failure!(Refused, "{why}")),
            "todo_done" => Ok(ResumeWhen::TodoDone(value.trim().into())),
            _ => Err(failure!(Refused, "write the resume condition as resume_at:TIME or todo_done:ID")),
        }
    }
}
