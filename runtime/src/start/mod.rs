//! Starting a goal from inside an agent. Nothing here writes to a project: packets only say what to run.

mod gates;
mod hosts;
mod intent;
pub mod skills;

use std::path::PathBuf;
use std::rc::Rc;

pub use gates::{GoalGate, HostGate, IdentityGate};
pub use hosts::{Activation, task_body};
pub use intent::SelectedRoute;
use loopx_generated::cli::{Arriving, Globals};
use loopx_generated::*;
use serde::Serialize;

use crate::Result;
use crate::board::Seeker;
use crate::phrases::Phrases;
use crate::project::Place;
use crate::project::goals::{check_goal_id, default_goal_id};
use crate::project::registry::{self, Registry};

/// What a caller has named, beside what the project has.
pub struct Situation {
    project: PathBuf,
    host: Option<AgentType>,
    /// None if the project has several and the call names none.
    goal_id: Option<String>,
    /// The agent that the call names, if the goal has registered it.
    agent_id: Option<String>,
    agent_has_work: bool,
    registry: Rc<Registry>,
    /// They hold each flag of the call, so that a gate can print it again with one of them changed.
    pub phrases: Phrases,
}

/// How every packet begins.
#[derive(Serialize)]
pub struct Heading {
    read_only: bool,
    project: PathBuf,
    goal_id: Option<String>,
    agent_id: Option<String>,
    project_connection: Connection,
}

#[derive(Serialize)]
struct Connection {
    connection_state: ConnectionState,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum ConnectionState {
    Connected,
    NotConnected,
}

impl Situation {
    pub fn survey(globals: &Globals, args: &Arriving, host: Option<AgentType>) -> Result<Situation> {
        let place = Place::to_connect(globals, args.project.as_deref())?;
        let (folder, phrases) =
            (place.workspace.as_ref().unwrap_or(&place.start).clone(), Phrases::new(&place.global_args));
        let project = place.is_connected().then(|| place.open()).transpose()?;
        let registry = project.as_ref().map(|project| project.registry()).transpose()?.unwrap_or_default();
        let goal_id = match &args.of_goal.goal_id {
            Some(id) => check_goal_id(id).map(|()| Some(id.clone()))?,
            None => default_goal_id(&registry, &folder).ok(),
        };
        let named = args.agent_id.as_deref().map(registry::agent_id).transpose()?;
        let goal = registry.goals.iter().find(|goal| Some(&goal.id) == goal_id.as_ref());
        let agent_id = named.clone().filter(|id| goal.is_some_and(|goal| goal.agents().contains(id)));
        let capabilities = &args.capabilities.available_capability;
        let agent_has_work = match (&project, agent_id.as_deref()) {
            (Some(project), agent @ Some(_)) => project.read(goal_id.as_deref(), |board| {
                Ok(board.frontier(Seeker { agent, capabilities })?.selected.is_some())
            })?,
            _ => false,
        };
        let phrases = goal_id.iter().fold(phrases.with("goal", ""), |phrases, id| phrases.goal(id));
        let phrases = host
            .iter()
            .fold(phrases, |phrases, &host| hosts::phrases(phrases, host, host.profile()))
            .agent(agent_id.as_deref().unwrap_or(AGENT_PLACEHOLDER))
            .flag("agent", "--agent-id", named.as_deref())
            .flag("host", "--host-surface", host.map(AgentType::as_str))
            .capabilities(capabilities);
        Ok(Situation { project: folder, host, goal_id, agent_id, agent_has_work, registry, phrases })
    }

    pub fn arrival(&self) -> Arrival {
        Arrival {
            host_named: self.host.is_some(),
            goal_unclear: self.goal_id.is_none(),
            agent_named: self.agent_id.is_some(),
        }
    }

    fn goal(&self) -> Option<&registry::GoalEntry> {
        self.registry.goals.iter().find(|goal| Some(&goal.id) == self.goal_id.as_ref())
    }

    /// Whether the goal exists, or else several from which one is yet to be chosen.
    pub fn is_connected(&self) -> bool {
        self.goal_id.is_none() || self.goal().is_some()
    }

    pub fn heading(&self) -> Heading {
        let state = if self.is_connected() { ConnectionState::Connected } else { ConnectionState::NotConnected };
        Heading {
            read_only: true,
            project: self.project.clone(),
            goal_id: self.goal_id.clone(),
            agent_id: self.agent_id.clone(),
            project_connection: Connection { connection_state: state },
        }
    }

    pub fn offer(&self, step: StartStep, route: Option<CapabilityRoute>) -> StepOffer {
        let (route_switch, agent_has_work) = (route.is_some(), self.agent_has_work);
        Starting { arrival: self.arrival(), step, route_switch, agent_has_work }.step_offer().value
    }

    /// A step's command, if the spec lets it run now.
    pub fn runnable(&self, step: StartStep) -> Option<String> {
        (self.offer(step, None) == StepOffer::Runnable).then(|| self.phrases.json_command(step.command()))
    }
}
