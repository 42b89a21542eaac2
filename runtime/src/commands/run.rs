//! `loopx run`: starts the loop, and reports how the loop ended.

use std::path::PathBuf;
use std::time::Instant;

use jiff::Timestamp;
use loopx_generated::cli::{Globals, Run};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::seat::{busy, take_seat};
use crate::decision::describe_questions;
use crate::looping::{self, Ended, Options, UsageShown};
use crate::output::Reply;
use crate::project::Place;
use crate::project::index::indexed;
use crate::screen::counted;
use crate::turn::Observer;
use crate::{Result, host};

/// The summary names this many of the todos that were done.
const DONE_SHOWN: usize = 10;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Stopped {
    goal_id: String,
    agent_id: String,
    workspace: PathBuf,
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

pub fn run(globals: &Globals, args: Run) -> Result<Stopped> {
    run_observed(globals, args, &mut |_, _| {})
}

pub fn run_observed(globals: &Globals, args: Run, observer: Observer) -> Result<Stopped> {
    let place = Place::find(globals, None)?;
    let root = place.start.clone();
    let project = if place.is_connected() || args.goal_text.is_none() {
        place.open()?
    } else {
        host::check_for_loop(&args.settings)?;
        place.create()?
    };
    let (seat, goal) = project.change_registry(true, |registry| take_seat(&project, registry, &root, &args))?;
    indexed(globals, &project, true);
    let (workspace, host) = (project.workspace(&goal).to_owned(), host::own_settings(goal.settings()));
    let lane = project.take_lane(&seat.goal, &seat.agent)?.ok_or_else(|| busy(&seat.agent))?;
    let access = if host.host_access() == HostAccess::Full { ", with full access" } else { "" };
    crate::output::note(&format!("{} works in {}{access}", host::named(&host)?, workspace.display()));
    let options = Options {
        host: &host,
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
        workspace,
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
