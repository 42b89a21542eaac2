//! `bootstrap` and `register-agent`.

use std::path::PathBuf;

use loopx_generated::cli::{Bootstrap, Globals, RegisterAgent};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::configure::extend_boundary;
use crate::Result;
use crate::error::refuse;
use crate::output::Reply;
use crate::project::goals::{check_goal_id, default_goal_id};
use crate::project::index::{Synced, indexed};
use crate::project::sharing::Invitation;
use crate::project::{Place, Project, registry};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Connected {
    goal_id: String,
    created: bool,
    objective: String,
    registry: PathBuf,
    state_file: PathBuf,
    global_sync: Synced,
    /// An existing goal keeps its boundary. This adds what the call named.
    boundary_command: Option<String>,
    shared: Option<Invitation>,
    next: String,
}

pub fn bootstrap(globals: &Globals, args: Bootstrap) -> Result<Connected> {
    let place = Place::to_connect(globals, args.project.as_deref())?;
    args.of_goal.goal_id.as_deref().map(check_goal_id).transpose()?;
    if !place.is_connected() && args.objective.as_deref().is_none_or(|text| text.trim().is_empty()) {
        refuse!("a new goal needs its objective in words; give --objective");
    }
    let root = place.start.clone();
    let project = place.create()?;
    let mut left_out = None;
    let (goal, created) = project.change_registry(true, |registry| {
        let id = args.of_goal.goal_id.clone().map_or_else(|| default_goal_id(registry, &root), Ok)?;
        let created = project.connect_goal(registry, &root, &id, args.objective.as_deref())?;
        let goal = registry.goal_mut(Some(&id))?;
        let mut asked = goal.clone();
        extend_boundary(&mut asked, &args.write_scope, &[], &args.goal_doc)?;
        if created {
            *goal = asked;
        } else if asked != *goal {
            let configuring =
                project.phrases().goal(&id).flag("scope", "--write-scope", args.write_scope.iter().map(String::as_str));
            let configuring = configuring.flag("docs", "--authority-source", args.goal_doc.iter().map(String::as_str));
            left_out = Some(configuring.fill("{loopx} configure-goal {goal} {scope} {docs} --execute"));
        }
        Ok((goal.clone(), created))
    })?;
    project.list_todos_in_state_file(&goal.id)?;
    Ok(Connected {
        created,
        boundary_command: left_out,
        state_file: project.state_file(&goal),
        registry: project.registry_path.clone(),
        global_sync: indexed(globals, &project, !args.no_global_sync),
        shared: project.invitation()?,
        next: project.phrases().goal(&goal.id).fill("{loopx} status {goal}"),
        objective: crate::text::clip(&goal.display_name, 400).into_owned(),
        goal_id: goal.id,
    })
}

impl Reply for Connected {
    fn markdown(&self) -> String {
        let Connected { goal_id, objective, next, .. } = self;
        let what = if self.created { "Created the goal" } else { "Kept the existing goal" };
        format!(
            "{what} {goal_id}: {}\nIts acceptance and non-goals go in {}\n{}{}Next: `{next}`",
            crate::text::one_line(objective),
            self.state_file.display(),
            (self
                .boundary_command
                .as_ref()
                .map(|command| format!("It keeps its boundary too; add to that with `{command}`\n")))
            .unwrap_or_default(),
            self.shared.as_ref().map(Invitation::line).unwrap_or_default()
        )
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Registered {
    goal_id: String,
    agent_id: String,
    changed: bool,
    written: bool,
    global_sync: Option<Synced>,
    registration_readback: Option<Readback>,
    error_kind: Option<&'static str>,
    error: Option<String>,
}

#[derive(Serialize)]
struct Readback {
    verified: bool,
}

pub fn register_agent(globals: &Globals, args: RegisterAgent) -> Result<Registered> {
    let project = Project::open(globals)?;
    let (agent_id, execute) = (registry::agent_id(&args.agent_id)?, args.preview.execute);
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
        global_sync: proves.then(|| indexed(globals, &project, !args.preview.no_global_sync)),
        registration_readback: proves.then_some(Readback { verified }),
        error_kind: taken.then_some("agent_identity_already_registered"),
        error: taken.then(|| format!("the agent `{agent_id}` is already registered; choose another id")),
        goal_id,
        agent_id,
    })
}

impl Reply for Registered {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let Registered { goal_id, agent_id, .. } = self;
        match (&self.error, &self.global_sync, &self.registration_readback) {
            (Some(error), ..) => format!("Not registered: {error}"),
            (_, Some(sync), Some(readback)) => {
                let what = if self.written { "Registered" } else { "Already registered:" };
                let doubts = [
                    (readback.verified, " (it could not be read back)"),
                    (sync.ok, " (the global commands do not list this project yet)"),
                ];
                let doubts: String = doubts.into_iter().filter(|(well, _)| !well).map(|(_, doubt)| doubt).collect();
                format!("{what} {agent_id} for {goal_id}{doubts}")
            }
            _ if self.changed => format!("Would register {agent_id} for {goal_id}. Add --execute to do it."),
            _ => format!("Already registered: {agent_id} for {goal_id}"),
        }
    }
}
