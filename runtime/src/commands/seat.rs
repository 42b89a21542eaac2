//! Which goal and agent a `loopx run` means.

use std::path::{Path, PathBuf};

use loopx_generated::LOOP_AGENT_NAME;
use loopx_generated::cli::Run;
use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::project::goals::unused;
use crate::project::registry::{GoalEntry, Registry, agent_id, slug};
use crate::project::{Project, files};
use crate::{Error, Result, host};

/// Which agent a checkout last ran a goal as, the latest first. It is local, like the checkout.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// Empty for the project's own folder, which may move.
    checkout: PathBuf,
    pub goal: String,
    pub agent: String,
}

pub fn busy(agent: &str) -> Error {
    Error::Refused(format!(
        "the agent {agent} has a turn or a loop running; wait for it, or name another with --agent-id"
    ))
}

/// Finds or creates the goal and the agent, and stores the settings. Gives the goal as it then stands.
pub fn take_seat(project: &Project, registry: &mut Registry, root: &Path, args: &Run) -> Result<(Seat, GoalEntry)> {
    let path = project.folder().join("runs.json");
    // It only saves typing, so one that cannot be read is begun again.
    let known: Vec<Seat> =
        std::fs::read_to_string(&path).ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let checkout = project.linked_checkout().map(PathBuf::from).unwrap_or_default();
    let exists = |id: &str| registry.goals.iter().any(|goal| goal.id == id);
    let mine = || known.iter().filter(|seat| seat.checkout == checkout && exists(&seat.goal));
    let text = args.goal_text.as_deref().map(str::trim);
    let goal_id = match (&args.who.of_goal.goal_id, text) {
        (Some(id), _) => id.clone(),
        (None, Some(text)) => registry
            .goals
            .iter()
            .find(|goal| goal.display_name == text)
            .map_or_else(|| unused(&slug(text), exists), |goal| goal.id.clone()),
        (None, None) => mine()
            .next()
            .map_or_else(|| registry.goal(None).map(|goal| goal.id.clone()), |seat| Ok(seat.goal.clone()))?,
    };
    let remembered = mine().find(|seat| seat.goal == goal_id).map(|seat| seat.agent.clone());
    let new_goal = text.is_some() && !exists(&goal_id);
    if new_goal {
        host::check_for_loop(&args.settings)?;
        project.connect_goal(registry, root, &goal_id, text)?;
    }
    let goal = registry.goal_mut(Some(&goal_id))?;
    if text.is_some_and(|text| text != goal.display_name) {
        refuse!(
            "the goal `{goal_id}` has another objective; leave out the text to resume it, or --goal-id to start a new goal"
        );
    }
    host::overlay(&mut goal.settings.known, &args.settings);
    host::check_for_loop(goal.settings())?;
    let is_registered = |id: &str| goal.agents().iter().any(|agent| agent == id);
    let agent = match args.who.agent_id.as_deref().map(agent_id).transpose()? {
        Some(id) if !new_goal && !is_registered(&id) => return Err(project.phrases().goal(&goal_id).unregistered(&id)),
        named => named
            .or(remembered.filter(|id| is_registered(id)))
            .unwrap_or_else(|| unused(LOOP_AGENT_NAME, is_registered)),
    };
    if !is_registered(&agent) {
        goal.coordination.registered_agents.push(agent.clone());
    }
    // Asked here too, so that a refused call stores nothing.
    if project.store.lane_is_taken(&goal_id, &agent)? {
        return Err(busy(&agent));
    }
    let seat = Seat { checkout, goal: goal_id, agent };
    let others = known.iter().filter(|other| other.checkout != seat.checkout || other.goal != seat.goal);
    let seats: Vec<_> = std::iter::once(&seat).chain(others).cloned().collect();
    if seats != known {
        files::replace(&path, &crate::output::to_value(&seats).to_string())?;
    }
    Ok((seat, goal.clone()))
}
