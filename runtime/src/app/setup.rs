//! `bootstrap`, `join` and `register-agent`.

use std::path::PathBuf;

use loopx_generated::{SHOW_GOAL, SHOW_PROJECT, WIDEN_GOAL, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::configure::extend_boundary;
use crate::model::{AgentId, GoalId, Result, clip, given, refuse};
use crate::ports::project::goals::default_goal_id;
use crate::ports::project::index::indexed;
use crate::ports::{Context, Invitation, Place, Project, Synced};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Connected {
    pub goal_id: GoalId,
    pub created: bool,
    pub objective: String,
    registry: PathBuf,
    pub state_file: PathBuf,
    global_sync: Synced,
    /// An existing goal keeps its boundary. This adds what the call named.
    pub boundary_command: Option<String>,
    pub shared: Option<Invitation>,
    pub next: String,
}

pub fn bootstrap(context: &Context, args: cli::Bootstrap) -> Result<Connected> {
    let place = Place::to_connect(context, args.project.as_deref())?;
    let named = args.of_goal.goal_id.as_deref().map(GoalId::checked).transpose()?;
    if !place.is_connected() && args.objective.as_deref().is_none_or(|text| text.trim().is_empty()) {
        refuse!("a new goal needs its objective in words; give --objective");
    }
    let root = place.start.clone();
    let project = place.create()?;
    let mut left_out = None;
    let (goal, created) = project.change_registry(true, |registry| {
        let id = named.map_or_else(|| default_goal_id(registry, &root), Ok)?;
        let created = project.connect_goal(registry, &root, &id, args.objective.as_deref())?;
        let goal = registry.goal_mut(Some(&id))?;
        let mut asked = goal.clone();
        extend_boundary(&mut asked, &args.write_scope, &[], &args.goal_doc)?;
        if created {
            *goal = asked;
        } else if asked != *goal {
            let about_goal = project.about().with_goal(&id).goal();
            let about = given!(AboutBoundary { about_goal, write_scope: args.write_scope, sources: args.goal_doc });
            left_out = Some(WIDEN_GOAL.fill(&about));
        }
        Ok((goal.clone(), created))
    })?;
    project.list_todos_in_state_file(&goal.id)?;
    Ok(Connected {
        created,
        boundary_command: left_out,
        state_file: project.state_file(&goal),
        registry: project.registry_path.clone(),
        global_sync: indexed(&project, !args.no_global_sync),
        shared: project.invitation()?,
        next: SHOW_GOAL.fill(&project.about().with_goal(&goal.id).goal()),
        objective: clip(&goal.display_name, 400).into_owned(),
        goal_id: goal.id,
    })
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Registered {
    pub goal_id: GoalId,
    pub agent_id: AgentId,
    pub changed: bool,
    pub written: bool,
    pub global_sync: Option<Synced>,
    pub registration_readback: Option<Readback>,
    error_kind: Option<&'static str>,
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Readback {
    pub verified: bool,
}

pub fn register_agent(context: &Context, args: cli::RegisterAgent) -> Result<Registered> {
    let project = Project::find(context)?;
    let (agent_id, execute) = (AgentId::checked(&args.agent_id)?, args.preview.execute);
    let (goal_id, changed) = project.change_registry(execute, |registry| {
        let goal = registry.goal_mut(args.of_goal.goal_id.as_deref())?;
        let new = !goal.agents().contains(&agent_id);
        goal.coordination.registered_agents.extend(new.then(|| agent_id.clone()));
        Ok((goal.id.clone(), new))
    })?;
    let taken = args.require_new && !changed;
    let proves = execute && !taken;
    let verified = proves && project.read(Some(&goal_id), |board| Ok(board.goal.agents().contains(&agent_id)))?;
    Ok(Registered {
        changed,
        written: changed && execute,
        global_sync: proves.then(|| indexed(&project, !args.preview.no_global_sync)),
        registration_readback: proves.then_some(Readback { verified }),
        error_kind: taken.then_some("agent_identity_already_registered"),
        error: taken.then(|| format!("the agent `{agent_id}` is already registered; choose another id")),
        goal_id,
        agent_id,
    })
}

#[derive(Serialize)]
pub struct Joined {
    pub project_id: String,
    pub goal_ids: Vec<GoalId>,
    global_sync: Synced,
    pub next: String,
}

pub fn join(context: &Context, args: cli::Join) -> Result<Joined> {
    let project_id = args.project_id.trim().to_ascii_lowercase();
    let project = Place::to_connect(context, args.project.as_deref())?.join(&project_id)?;
    Ok(Joined {
        project_id,
        goal_ids: project.registry()?.goals.iter().map(|goal| goal.id.clone()).collect(),
        global_sync: indexed(&project, true),
        next: SHOW_PROJECT.fill(&project.about().project()),
    })
}
