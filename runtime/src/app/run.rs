//! `loopx run`: finds the goal and the agent that it means, starts the loop, and reports how that ended.

use std::path::{Path, PathBuf};
use std::time::Instant;

use loopx_generated::{LOOP_AGENT_NAME, cli};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::engine::{Call, Halt, LoopOptions, looping};
use crate::model::{
    AgentId, Error, Event, GoalEntry, GoalId, Registry, Result, TodoId, failure, refuse, settings, slug, to_value,
    unused,
};
use crate::ports::project::index::indexed;
use crate::ports::{Context, Place, Project, files};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct LoopEnded {
    goal_id: GoalId,
    agent_id: AgentId,
    workspace: PathBuf,
    #[serde(flatten)]
    pub halt: Halt,
    pub turns: i64,
    pub todos_completed: usize,
    /// The latest of them.
    completed_todo_ids: Vec<TodoId>,
    #[serde(skip)]
    pub completed: Vec<String>,
    pub slots_spent: i64,
    pub seconds: i64,

    pub continue_command: Option<String>,
}

pub fn run(context: &Context, args: cli::Run) -> Result<LoopEnded> {
    let place = Place::find(context, None)?;
    let root = place.start.clone();
    let project = if place.is_connected() || args.goal_text.is_none() {
        place.open()?
    } else {
        settings::check_for_loop(&args.settings)?;
        place.create()?
    };
    let (seat, goal) = project.change_registry(true, |registry| take_seat(&project, registry, &root, &args))?;
    indexed(&project, true);
    let (workspace, host) = (project.workspace(&goal).to_owned(), settings::of_host(goal.settings()));
    let lane = project.take_lane(&seat.goal, &seat.agent)?.ok_or_else(|| busy(&seat.agent))?;
    context.tell(Event::Cancellable);
    context.tell(Event::LoopBegan(settings::host(&host)?, host.host_access(), &workspace));
    let capabilities = &args.capabilities.available_capability;
    let call = Call { settings: host, capabilities, in_loop: true, ..Call::new(&project, &seat.goal, &seat.agent) };
    let options = LoopOptions { max_turns: args.max_turns, patient: args.wait, afresh: args.retry };
    let began = Instant::now();
    let (halt, achieved) = looping::run(call, &lane, options)?;
    let todos_completed = achieved.completed_earlier + achieved.completed.len();
    let (completed_todo_ids, completed) = achieved.completed.into_iter().unzip();
    let about = project.about().with_goal(&seat.goal).with_agent(&seat.agent).run(capabilities, &halt.higher_caps);
    Ok(LoopEnded {
        continue_command: halt.stop_reason.carry_on().fill_if_any(&about),
        goal_id: seat.goal,
        agent_id: seat.agent,
        workspace,
        halt,
        turns: achieved.turns,
        todos_completed,
        completed_todo_ids,
        completed,
        seconds: began.elapsed().as_secs() as i64,
        slots_spent: achieved.slots,
    })
}

/// Which agent a checkout last ran a goal as, the latest first. It is local, like the checkout.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// Empty for the project's own folder, which may move.
    checkout: PathBuf,
    pub goal: GoalId,
    pub agent: AgentId,
}

pub fn busy(agent: &AgentId) -> Error {
    failure!(Refused, "the agent {agent} has a turn or a loop running; wait for it, or name another with --agent-id")
}

/// Finds or creates the goal and the agent, and stores the settings. Gives the goal as it then stands.
pub fn take_seat(
    project: &Project,
    registry: &mut Registry,
    root: &Path,
    args: &cli::Run,
) -> Result<(Seat, GoalEntry)> {
    let path = project.folder().join("runs.json");
    // It only saves typing, so one that is damaged is begun again.
    let known: Vec<Seat> = files::read_json(&path)?.unwrap_or_default();
    let checkout = project.linked_checkout().map(PathBuf::from).unwrap_or_default();
    let exists = |id: &str| registry.goals.iter().any(|goal| *goal.id == *id);
    let mine = || known.iter().filter(|seat| seat.checkout == checkout && exists(&seat.goal));
    let text = args.goal_text.as_deref().map(str::trim);
    let goal_id = match (&args.who.of_goal.goal_id, text) {
        (Some(id), _) => id.as_str().into(),
        (None, Some(text)) => registry
            .goals
            .iter()
            .find(|goal| goal.display_name == text)
            .map_or_else(|| unused(&slug(text), exists).into(), |goal| goal.id.clone()),
        (None, None) => mine()
            .next()
            .map_or_else(|| registry.goal(None).map(|goal| goal.id.clone()), |seat| Ok(seat.goal.clone()))?,
    };
    let remembered = mine().find(|seat| seat.goal == goal_id).map(|seat| seat.agent.clone());
    let new_goal = text.is_some() && !exists(&goal_id);
    if new_goal {
        settings::check_for_loop(&args.settings)?;
        project.connect_goal(registry, root, &goal_id, text)?;
    }
    let goal = registry.goal_mut(Some(&goal_id))?;
    if text.is_some_and(|text| text != goal.display_name) {
        refuse!(
            "the goal `{goal_id}` has another objective; leave out the text to resume it, or --goal-id to start a new goal"
        );
    }
    settings::overlay(&mut goal.settings.known, &args.settings);
    settings::check_for_loop(goal.settings())?;
    let is_registered = |id: &str| goal.agents().iter().any(|agent| **agent == *id);
    let agent = match args.who.agent_id.as_deref().map(AgentId::checked).transpose()? {
        Some(id) if !new_goal && !is_registered(&id) => {
            return Err(project.about().with_goal(&goal_id).unregistered(&id));
        }
        named => named
            .or(remembered.filter(|id| is_registered(id)))
            .unwrap_or_else(|| unused(LOOP_AGENT_NAME, is_registered).into()),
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
        files::replace(&path, &to_value(&seats).to_string())?;
    }
    Ok((seat, goal.clone()))
}
