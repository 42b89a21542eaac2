//! `registry.json`: the goals of a project and their owner's settings. Unknown keys are kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use loopx_generated::{
    DEFAULT_COMPUTE, DEFAULT_SURFACE_STREAK_THRESHOLD, DEFAULT_WINDOW_HOURS, SLOTS_PER_HOUR, Settings, WaitingOn,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{AgentId, Argv, GoalId, Result, WriteScope, failure, one_line, refuse, shell, without_bom};

pub type Unknown = Map<String, Value>;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Registry {
    #[serde(default)]
    pub schema_version: String,
    /// LoopX 2.1.1 writes none.
    pub project_id: Option<String>,
    /// Set in a checkout of a shared project, where the goals are a copy of the store's.
    pub shared: Option<Shared>,
    pub updated_at: Option<String>,
    pub goals: Vec<GoalEntry>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoalEntry {
    pub id: GoalId,
    /// The objective.
    pub display_name: String,
    pub status: GoalStatus,
    pub stop_reason: Option<String>,
    pub repo: PathBuf,
    pub state_file: PathBuf,
    pub adapter: Option<GoalAdapter>,
    pub authority_sources: Vec<AuthoritySource>,
    pub guards: Vec<String>,
    pub coordination: Coordination,
    pub execution_profile: Option<Value>,
    pub quota: QuotaSettings,
    pub waiting_on: Option<WaitingOn>,
    pub settings: StoredSettings,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum GoalStatus {
    #[default]
    Active,
    Stopped,
}

impl TryFrom<String> for GoalStatus {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match word.trim().to_lowercase().as_str() {
            "active" => Ok(GoalStatus::Active),
            "stopped" => Ok(GoalStatus::Stopped),
            _ => Err("a goal's status must be active or stopped"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoalAdapter {
    pub kind: String,
    pub status: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum AuthoritySource {
    Path(String),
    Described {
        path: String,
        #[serde(flatten)]
        unknown: Unknown,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coordination {
    pub registered_agents: Vec<AgentId>,
    pub write_scope: Vec<String>,
    pub requires_parent_approval: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QuotaSettings {
    pub compute: Option<f64>,
    pub window_hours: Option<f64>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredSettings {
    #[serde(flatten)]
    pub known: Settings,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Registry {
    pub fn new() -> Registry {
        let project_id = Some(format!("{:032x}", fastrand::u128(..)));
        Registry { schema_version: "0.1".into(), project_id, ..Registry::default() }
    }

    pub fn parse(text: &str, path: &Path) -> Result<Registry> {
        serde_json::from_str(without_bom(text)).map_err(|error| {
            failure!(Fault, "the registry {} is damaged: {error}; mend it or restore it", path.display())
        })
    }

    /// A registry of LoopX 2.1.1, which may hold values that ours cannot.
    pub fn saved_by_peer(text: &str) -> Option<Map<String, Value>> {
        let saved: Map<String, Value> = serde_json::from_str(without_bom(text)).ok()?;
        (saved.contains_key("goals") && saved.get("project_id").is_none_or(Value::is_null)).then_some(saved)
    }

    pub fn to_text(&self, now: Timestamp) -> Result<String> {
        let stamped = Registry { updated_at: Some(format!("{now:.0}")), ..self.clone() };
        let text = serde_json::to_string_pretty(&stamped);
        Ok(text.map_err(|error| failure!(Refused, "the registry cannot hold this: {error}"))? + "\n")
    }

    /// The named goal, or the only one.
    pub fn position(&self, id: Option<&str>) -> Result<usize> {
        let ids = || self.goals.iter().take(20).map(|goal| one_line(&goal.id)).collect::<Vec<_>>().join(", ");
        match (id, self.goals.len()) {
            (_, 0) => refuse!("this project has no goal; create one with `loopx bootstrap --objective 'Your goal'`"),
            (None, 1) => Ok(0),
            (None, _) => refuse!("this project has several goals; name one with --goal-id: {}", ids()),
            (Some(id), _) => match self.goals.iter().position(|goal| *goal.id == *id) {
                Some(position) => Ok(position),
                None => refuse!("there is no goal `{id}`; the goals are: {}", ids()),
            },
        }
    }

    pub fn goal(&self, id: Option<&str>) -> Result<&GoalEntry> {
        Ok(&self.goals[self.position(id)?])
    }

    pub fn goal_mut(&mut self, id: Option<&str>) -> Result<&mut GoalEntry> {
        let position = self.position(id)?;
        Ok(&mut self.goals[position])
    }
}

impl GoalEntry {
    pub fn settings(&self) -> &Settings {
        &self.settings.known
    }

    /// The owner's `--check` lines.
    pub fn checks(&self) -> &[String] {
        self.settings().check_.as_deref().unwrap_or_default()
    }

    pub fn check_commands(&self) -> Vec<Argv> {
        self.checks().iter().map(|line| shell(line)).collect()
    }

    /// What must pass before the goal ends.
    pub fn closing_commands(&self) -> impl Iterator<Item = Argv> {
        self.checks().iter().chain(self.audits()).map(|line| shell(line))
    }

    /// The owner's `--done-when` lines.
    pub fn audits(&self) -> &[String] {
        self.settings().done_when.as_deref().unwrap_or_default()
    }

    pub fn agents(&self) -> &[AgentId] {
        &self.coordination.registered_agents
    }

    pub fn write_scope(&self) -> WriteScope<'_> {
        WriteScope(&self.coordination.write_scope)
    }

    pub fn surface_streak_threshold(&self) -> i64 {
        let stated =
            self.execution_profile.as_ref().and_then(|it| it.pointer("/outcome_floor/surface_streak_threshold"));
        stated.and_then(Value::as_i64).filter(|&runs| runs > 0).unwrap_or(DEFAULT_SURFACE_STREAK_THRESHOLD)
    }
}

impl GoalAdapter {
    pub fn generic() -> GoalAdapter {
        GoalAdapter { kind: "generic_project_goal_v0".into(), status: "connected".into(), unknown: Unknown::new() }
    }
}

impl AuthoritySource {
    pub fn path(&self) -> &str {
        match self {
            AuthoritySource::Path(path) | AuthoritySource::Described { path, .. } => path,
        }
    }
}

impl QuotaSettings {
    pub fn compute_percent(&self) -> i64 {
        (self.compute.unwrap_or(DEFAULT_COMPUTE).clamp(0.0, 1.0) * 100.0).round() as i64
    }

    pub fn compute(&self) -> f64 {
        self.compute_percent() as f64 / 100.0
    }

    pub fn window_hours(&self) -> f64 {
        self.window_hours.unwrap_or(DEFAULT_WINDOW_HOURS).max(0.0)
    }

    pub fn window(&self) -> Duration {
        Duration::try_from_secs_f64(self.window_hours() * 3600.0).unwrap_or(Duration::MAX)
    }

    pub fn slots(&self) -> i64 {
        (self.window_hours() * SLOTS_PER_HOUR as f64 * self.compute()).round() as i64
    }
}

/// What the copy of the registry knows beside the goals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shared {
    /// The address, without its password.
    pub store: String,
    /// Of the goals as loopx wrote them, by which an edit is noticed.
    pub goals_digest: String,
    pub state_file_digests: BTreeMap<GoalId, String>,
}
