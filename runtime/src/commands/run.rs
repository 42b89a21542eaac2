//! `loopx run`: settles which goal and agent are meant, stores the settings, and reports how the loop ended.

use std::path::PathBuf;
use std::time::Instant;

use jiff::Timestamp;
use loopx_generated::cli::{Globals, Run};
use loopx_generated::*;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::configure::indexed;
use crate::decision::describe_questions;
use crate::error::refuse;
use crate::looping::{self, Ended, Options, UsageShown};
use crate::output::Reply;
use crate::project::goals::unused;
use crate::project::registry::{Registry, agent_id, slug};
use crate::project::{Place, Project, files};
use crate::screen::counted;
use crate::turn::Observer;
use crate::{Error, Result, host};

/// The summary names this many of the todos that were done.
const DONE_SHOWN: usize = 10;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Stopped {
    goal_id: String,
    agent_id: String,
    stop_reason: StopReason,
    reason: String,
    turns: i64,
    todos_completed: usize,
    /// The latest of them.
    completed_todo_ids: Vec<String>,
    #[serde(skip)]
    completed: Vec<String>,
    slots_spent: i64,
    seconds: i64,
    usage: UsageShown,
    wake_at: Option<Timestamp>,
    questions: Vec<Question>,
    continue_command: Option<String>,
}

/// Which agent a checkout last ran a goal as, the latest first. It is local, like the checkout.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Seat {
    /// Empty for the project's own folder, which may move.
    checkout: PathBuf,
    goal: String,
    agent: String,
}

pub fn run(globals: &Globals, args: Run) -> Result<Stopped> {
    run_observed(globals, args, &mut |_, _| {})
}

pub fn run_observed(globals: &Globals, args: Run, observer: Observer) -> Result<Stopped> {
    let place = Place::find(globals, None)?;
    let root = place.start.clone();
    let project = if place.is_connected() || args.goal_text.is_none() {
        place.open()?
    } else {
        host::named(&args.settings).and(host::check_caps(&args.settings))?;
        place.create()?
    };
    let (seat, new_goal) = project.change_registry(true, |registry| take_seat(&project, registry, &root, &args))?;
    if new_goal {
        indexed(globals, &project, true);
    }
    let lane = project.take_lane(&seat.goal, &seat.agent)?.ok_or_else(|| busy(&seat.agent))?;
    let options = Options {
        max_turns: args.max_turns,
        patient: args.wait,
        retry: args.retry,
        capabilities: &args.capabilities.available_capability,
    };
    let began = Instant::now();
    let Ended { stop, tally } = looping::run(&project, &seat.goal, &seat.agent, &lane, options, observer)?;
    let todos_completed = tally.completed_earlier + tally.completed.len();
    let (completed_todo_ids, completed) = tally.completed.into_iter().unzip();
    let phrases = project.phrases().goal(&seat.goal).agent(&seat.agent).with("higher_caps", stop.higher_caps);
    let phrases = phrases.capabilities(options.capabilities);
    Ok(Stopped {
        continue_command: Some(phrases.fill(stop.reason.carry_on())).filter(|command| !command.is_empty()),
        goal_id: seat.goal,
        agent_id: seat.agent,
        stop_reason: stop.reason,
        reason: stop.why,
        turns: tally.turns,
        todos_completed,
        completed_todo_ids,
        completed,
        seconds: began.elapsed().as_secs() as i64,
        slots_spent: tally.slots,
        usage: stop.usage,
        wake_at: stop.wake_at,
        questions: stop.questions,
    })
}

fn busy(agent: &str) -> Error {
    Error::Refused(format!(
        "the agent {agent} has a turn or a loop running; wait for it, or name another with --agent-id"
    ))
}

/// Finds or creates the goal and the agent, and stores the settings. Says whether the goal is new.
fn take_seat(project: &Project, registry: &mut Registry, root: &std::path::Path, args: &Run) -> Result<(Seat, bool)> {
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
        host::named(&args.settings).and(host::check_caps(&args.settings))?;
        project.connect_goal(registry, root, &goal_id, text)?;
    }
    let goal = registry.goal_mut(Some(&goal_id))?;
    if text.is_some_and(|text| text != goal.display_name) {
        refuse!(
            "the goal `{goal_id}` has another objective; leave out the text to resume it, or --goal-id to start a new goal"
        );
    }
    host::overlay(&mut goal.settings.known, &args.settings);
    host::named(goal.settings()).and(host::check_caps(goal.settings()))?;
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
    Ok((seat, new_goal))
}

impl Reply for Stopped {
    fn exit_code(&self) -> u8 {
        self.stop_reason.exit_code() as u8
    }

    fn markdown(&self) -> String {
        let mut text = format!("Stopped ({}): {}\n\n", self.stop_reason, crate::text::flat(&self.reason));
        let earlier = self.todos_completed.saturating_sub(DONE_SHOWN);
        text.extend((earlier > 0).then(|| format!("- Done: {}\n", counted(earlier as i64, "earlier todo"))));
        text.extend(
            self.completed[self.completed.len().saturating_sub(DONE_SHOWN)..]
                .iter()
                .map(|todo| format!("- Done: {todo}\n")),
        );
        let (turns, slots) = (counted(self.turns, "turn"), counted(self.slots_spent, "slot"));
        text += &format!("- This run: {turns}, {slots}, {:#}\n", jiff::SignedDuration::from_secs(self.seconds));
        text += &format!("- The goal so far: {}\n", self.usage);
        text.extend(self.wake_at.iter().map(|at| format!("- Next wake: {at:.0}\n")));
        text += &describe_questions(&self.questions, None);
        text.extend(self.continue_command.iter().map(|command| format!("\nTo go on: `{command}`\n")));
        text
    }
}
