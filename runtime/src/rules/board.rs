//! One goal inside one transaction. The other modules of `rules` are what can be done with it.

pub use super::holds::Seeker;

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use loopx_generated::REGISTER_AGENT;
use serde::Serialize;

use super::{LiveHolds, Stored, Storing};
use crate::model::{
    About, AgentId, AgentState, Finding, GoalEntry, GoalState, Mask, Registry, Result, Todo, TodoId, listed, refuse,
    to_value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Changes are made and then rolled back, so a preview is refused exactly when the real thing would be.
    Preview,
    Write,
    /// A write by a governed turn, as against one by the owner or another caller.
    Turn,
}

impl Access {
    pub fn write_if(execute: bool) -> Access {
        if execute { Access::Write } else { Access::Preview }
    }

    pub fn commits(self) -> bool {
        matches!(self, Access::Write | Access::Turn)
    }
}

/// What the rules ask about the project that a goal is in.
pub trait Site: Mask {
    /// The global flags without which another call would not find the project.
    fn global_args(&self) -> &[String];
    fn health(&self, registry: &Registry, goal: &GoalEntry) -> Vec<Finding>;
    /// As an agent in the workspace names it.
    fn state_file_for_agent(&self, goal: &GoalEntry) -> PathBuf;
}

pub struct Board<'a> {
    pub site: &'a dyn Site,
    pub goal: &'a GoalEntry,
    pub state: GoalState,
    pub now: Timestamp,
    pub running: LiveHolds,
    pub(super) store: &'a dyn Storing,
    pub(super) access: Access,
    /// The todos whose stored standing a reader cannot trust, as they stand now.
    pub(super) drift: BTreeMap<TodoId, Todo>,
    pub(super) listing_changed: bool,
    registry: &'a Registry,
}

impl<'a> Board<'a> {
    /// `is_alive` tells whether a process has an agent's lane.
    pub fn open(
        (site, store): (&'a dyn Site, &'a dyn Storing),
        (registry, goal): (&'a Registry, &'a GoalEntry),
        access: Access,
        now: Timestamp,
        is_alive: impl Fn(&AgentId) -> Result<bool>,
    ) -> Result<Board<'a>> {
        let state = store.goal_state()?;
        let running = LiveHolds::among(&state.holds, is_alive)?;
        let (drift, listing_changed) = Default::default();
        Ok(Board { site, goal, state, now, running, store, access, drift, listing_changed, registry })
    }

    pub fn stored(&self) -> &dyn Stored {
        self.store
    }

    /// Whether the state file would now list other todos.
    pub fn listing_changed(&self) -> bool {
        self.listing_changed
    }

    pub fn health(&self) -> Vec<Finding> {
        self.site.health(self.registry, self.goal)
    }

    pub fn about(&self) -> About {
        About::new(self.site.global_args()).with_goal(&self.goal.id)
    }

    /// The stored id of a registered agent.
    pub fn agent(&self, typed: Option<&str>) -> Result<AgentId> {
        let id = match (typed, self.goal.agents()) {
            (Some(typed), _) => AgentId::checked(typed)?,
            (None, []) => {
                refuse!(
                    "name an agent with --agent-id; register one with `{}`",
                    REGISTER_AGENT.fill(&self.about().with_agent(&"worker".into()).agent())
                )
            }
            (None, agents) => refuse!("name an agent with --agent-id: {}", listed(agents.iter().take(20))),
        };
        if !self.goal.agents().contains(&id) {
            return Err(self.about().unregistered(&id));
        }
        Ok(id)
    }

    pub fn agent_if_named(&self, typed: Option<&str>) -> Result<Option<AgentId>> {
        typed.map(|typed| self.agent(Some(typed))).transpose()
    }

    pub fn change_agent<T>(&self, agent: &AgentId, change: impl FnOnce(&mut AgentState) -> T) -> Result<T> {
        let before = self.store.agent(agent)?;
        let mut state = before.clone();
        let outcome = change(&mut state);
        if state != before {
            self.store.put_agent(agent, &state)?;
        }
        Ok(outcome)
    }

    pub fn put_receipt(&self, name: &str, receipt: &impl Serialize) -> Result<()> {
        self.store.put_receipt(name, &to_value(receipt))
    }
}
