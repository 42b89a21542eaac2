//! Who looks for work, and what others' running turns have taken.

use std::collections::BTreeMap;

use crate::model::{AgentId, Hold, Result, TodoId, TurnKey};

/// With no agent it is the owner, to whom every claim is as good as none.
#[derive(Clone, Copy, Default)]
pub struct Seeker<'a> {
    pub agent: Option<&'a str>,
    pub capabilities: &'a [String],
}

impl Seeker<'_> {
    pub fn id(&self) -> Option<AgentId> {
        self.agent.map(AgentId::from)
    }

    pub fn concerns(&self, claimant: Option<&AgentId>) -> bool {
        claimant.zip(self.agent).is_none_or(|(claimant, agent)| **claimant == *agent)
    }
}

/// The holds whose processes are alive.
pub struct LiveHolds(Vec<(AgentId, Hold)>);

impl LiveHolds {
    pub fn among(holds: &BTreeMap<AgentId, Hold>, is_alive: impl Fn(&AgentId) -> Result<bool>) -> Result<LiveHolds> {
        let mut live = Vec::new();
        for (agent, hold) in holds {
            live.extend(is_alive(agent)?.then(|| (agent.clone(), hold.clone())));
        }
        Ok(LiveHolds(live))
    }

    /// Those of everyone but `agent`.
    pub fn others<'a>(&'a self, agent: Option<&'a AgentId>) -> impl Iterator<Item = &'a Hold> {
        self.0.iter().filter(move |(holder, _)| Some(holder) != agent).map(|(_, hold)| hold)
    }

    pub fn another_has(&self, todo: &TodoId, agent: Option<&AgentId>) -> bool {
        self.others(agent).any(|hold| hold.todo_id.as_ref() == Some(todo))
    }

    pub fn has_turn(&self, key: &TurnKey) -> bool {
        self.0.iter().any(|(_, hold)| hold.turn_key == *key)
    }

    pub fn has_agent(&self, agent: &AgentId) -> bool {
        self.0.iter().any(|(holder, _)| holder == agent)
    }
}
