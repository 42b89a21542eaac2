//! `status`, `quota status` and the bare `loopx`.

mod goal;
mod view;

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};

pub use goal::GoalStatus;
use jiff::Timestamp;
use loopx_generated::cli::{Globals, Status};
use loopx_generated::*;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Serialize;

use crate::Result;
use crate::output::{Output, to_value};
use crate::project::seal::UnconfirmedEdit;
use crate::project::sharing::Invitation;
use crate::project::{Place, Project};

#[derive(Serialize)]
pub struct Overview {
    summary: Summary,
    attention_queue: Items,
    stopped: Items,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared: Option<Invitation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unconfirmed_edit: Option<UnconfirmedEdit>,
    #[serde(skip)]
    now: Timestamp,
}

#[derive(Serialize)]
struct Summary {
    registered_goals: usize,
    states: BTreeMap<QuotaState, usize>,
}

#[derive(Serialize)]
struct Items {
    items: Vec<Item>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Read(Box<GoalStatus>),
    /// What is stored for it cannot be read.
    Unread {
        goal_id: String,
        reason: String,
        waiting_on: Party,
        quota: StateAlone,
    },
}

#[derive(Serialize)]
struct StateAlone {
    state: QuotaState,
}

/// The status, or the way in for someone who has no project here.
pub fn bare(globals: &Globals) -> Output {
    let is_new = globals.registry.is_none() && Place::find(globals, None).is_ok_and(|place| !place.is_connected());
    if is_new && globals.format == Format::Markdown {
        return Output::of(globals.format, Ok(view::Welcome));
    }
    Output::of(globals.format, status(globals, Status::default()))
}

pub fn status(globals: &Globals, args: Status) -> Result<Overview> {
    let project = Project::open(globals)?;
    let look = || overview(&project, args.of_goal.goal_id.as_deref());
    if args.watch {
        watch(globals.format, look)?;
    }
    look()
}

fn overview(project: &Project, only: Option<&str>) -> Result<Overview> {
    let item = |(goal_id, read): (String, Result<GoalStatus>)| match read {
        Ok(goal) => Item::Read(Box::new(goal)),
        Err(error) => {
            let quota = StateAlone { state: QuotaState::BlockedHealth };
            Item::Unread { goal_id, reason: error.to_string(), waiting_on: Party::UserOrController, quota }
        }
    };
    let goals: Vec<_> = match only {
        Some(_) => vec![Item::Read(Box::new(project.read(only, GoalStatus::of)?))],
        None => project.read_every_goal(GoalStatus::of)?.into_iter().map(item).collect(),
    };
    let state_of = |item: &Item| match item {
        Item::Read(goal) => goal.quota.state,
        Item::Unread { quota, .. } => quota.state,
    };
    let count = |&state: &QuotaState| (state, goals.iter().filter(|goal| state_of(goal) == state).count());
    let summary = Summary { registered_goals: goals.len(), states: QuotaState::ALL.iter().map(count).collect() };
    let (stopped, active) = goals.into_iter().partition(|item| matches!(item, Item::Read(goal) if goal.stopped));
    let (attention_queue, stopped) = (Items { items: active }, Items { items: stopped });
    Ok(Overview {
        summary,
        attention_queue,
        stopped,
        shared: project.invitation()?,
        unconfirmed_edit: project.unconfirmed_edit(),
        now: project.store.now()?,
    })
}

/// Redraws a terminal, and gives a pipe a new reply for each change, until nobody reads any more.
fn watch(format: Format, look: impl Fn() -> Result<Overview>) -> Result<()> {
    const CLEAR: &str = "\x1b[H\x1b[2J";
    let mut stdout = std::io::stdout();
    let redraws = format == Format::Markdown && stdout.is_terminal();
    let parting = match format {
        Format::Markdown if redraws => CLEAR,
        Format::Json => "",
        _ => "---\n",
    };
    let pause = Timespec::try_from(WAIT_POLL).expect("the spec's pause is short");
    let mut shown = String::new();
    loop {
        let overview = look()?;
        let facts = to_value(&overview).to_string();
        let text = Output::of(format, Ok(overview)).stdout;
        // A terminal also follows the ages of things.
        let present = if redraws { text.clone() } else { facts };
        if present != shown && write!(stdout, "{parting}{text}").is_err() {
            return Ok(());
        }
        shown = present;
        if poll(&mut [PollFd::new(&stdout, PollFlags::empty())], Some(&pause)).is_ok_and(|hung_up| hung_up > 0) {
            return Ok(());
        }
    }
}
