//! What a caller has named, beside what the project has.

use std::path::PathBuf;
use std::rc::Rc;

use loopx_generated::{
    AGENT_PLACEHOLDER, AboutStart, AgentType, Arrival, BOUND_TODO_FIELDS, CapabilityRoute, RESOLVE_BINDING, StartStep,
    Starting, StepOffer, cli,
};
use serde::Serialize;

use super::body;
use crate::model::{About, AgentId, Code, Excused, GoalEntry, GoalId, Registry, Result, given, refuse};
use crate::ports::project::goals::default_goal_id;
use crate::ports::{Context, Place};
use crate::rules::{Seeker, frontier};

/// What a caller has named, beside what the project has.
pub struct Situation {
    project: PathBuf,
    pub host: Option<AgentType>,
    /// None if the project has several and the call names none.
    pub goal_id: Option<GoalId>,
    /// The agent that the call names, if the goal has registered it.
    pub agent_id: Option<AgentId>,
    agent_has_work: bool,
    pub registry: Rc<Registry>,
    pub about: About,
    /// For commands that print JSON.
    pub call: AboutStart,
}

/// How every packet begins.
#[derive(Serialize)]
pub struct Heading {
    read_only: bool,
    project: PathBuf,
    goal_id: Option<GoalId>,
    agent_id: Option<AgentId>,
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
    pub fn survey(context: &Context, args: &cli::Arriving, host: Option<AgentType>) -> Result<Situation> {
        let place = Place::to_connect(context, args.project.as_deref())?;
        let (folder, about) = (place.workspace.as_ref().unwrap_or(&place.start).clone(), place.about());
        let project = place.is_connected().then(|| place.open()).transpose()?;
        let registry = project.as_ref().map(|project| project.registry()).transpose()?.unwrap_or_default();
        let goal_id = match &args.of_goal.goal_id {
            Some(id) => Some(GoalId::checked(id)?),
            None => default_goal_id(&registry, &folder).except(Code::Refused)?.ok(),
        };
        let named = args.agent_id.as_deref().map(AgentId::checked).transpose()?;
        let goal = registry.goals.iter().find(|goal| Some(&goal.id) == goal_id.as_ref());
        let agent_id = named.clone().filter(|id| goal.is_some_and(|goal| goal.agents().contains(id)));
        let capabilities = &args.capabilities.available_capability;
        let agent_has_work = match (&project, agent_id.as_deref()) {
            (Some(project), agent @ Some(_)) => project.read(goal_id.as_deref(), |board| {
                Ok(frontier::of(board, Seeker { agent, capabilities })?.selected.is_some())
            })?,
            _ => false,
        };
        let agent = agent_id.clone().unwrap_or(AGENT_PLACEHOLDER.into());
        let about = goal_id.iter().fold(about, |about, id| about.with_goal(id)).with_agent(&agent);
        let about_seat = body::seat(&about.clone().in_json(), host.map(|host| (host, host.profile())), capabilities);
        // The rest is the intent's, if the command takes one.
        let (route, goal_text, objective) = (None::<&str>, None::<&str>, None::<&str>);
        let call = given!(AboutStart { about_seat, named, claim: [agent], host, route, goal_text, objective });
        Ok(Situation { project: folder, host, goal_id, agent_id, agent_has_work, registry, about, call })
    }

    pub fn arrival(&self) -> Arrival {
        Arrival {
            host_named: self.host.is_some(),
            goal_unclear: self.goal_id.is_none(),
            agent_named: self.agent_id.is_some(),
        }
    }

    pub fn goal(&self) -> Option<&GoalEntry> {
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
        (self.offer(step, None) == StepOffer::Runnable).then(|| step.command().fill(&self.call))
    }
}

#[derive(Serialize)]
pub struct SelectedRoute {
    capability_id: CapabilityRoute,
    implementation_admission: ImplementationAdmission,
}

#[derive(Serialize)]
struct ImplementationAdmission {
    durable_execution_binding: BindingContract,
}

#[derive(Serialize)]
struct BindingContract {
    todo_binding_ref_field: &'static str,
    bound_todo_fields: &'static [&'static str],
    resolve_command_template: String,
}

impl Situation {
    pub fn with_intent(context: &Context, arriving: &cli::Arriving, intent: &cli::GoalIntent) -> Result<Situation> {
        let text = intent.goal_text.as_deref().map(str::trim);
        if text.is_some_and(str::is_empty) {
            refuse!(
                "the goal's text is blank; say what is to be done, or just look with `loopx bootstrap-command-pack`"
            );
        }
        let mut situation = Situation::survey(context, arriving, intent.host_surface)?;
        let objective = text.filter(|_| !situation.is_connected());
        situation.call.goal_text.extend(text.map(String::from));
        situation.call.objective.extend(objective.map(String::from));
        situation.call.route.extend(intent.capability_route.map(|route| route.to_string()));
        Ok(situation)
    }

    pub fn selected_route(&self, capability_id: CapabilityRoute) -> SelectedRoute {
        let durable_execution_binding = BindingContract {
            todo_binding_ref_field: "capability_binding_ref",
            bound_todo_fields: BOUND_TODO_FIELDS,
            resolve_command_template: RESOLVE_BINDING.fill(&self.about.clone().in_json().goal()),
        };
        SelectedRoute { capability_id, implementation_admission: ImplementationAdmission { durable_execution_binding } }
    }
}
