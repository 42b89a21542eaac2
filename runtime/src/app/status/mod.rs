//! `status` and `quota status`.

pub mod goal;

use std::collections::BTreeMap;

use jiff::Timestamp;
use loopx_generated::{Party, QuotaState, cli};
use serde::Serialize;

use self::goal::GoalView;
use crate::model::{GoalId, Result};
use crate::ports::{Context, Invitation, Project, UnconfirmedEdit};
use crate::rules::Board;

#[derive(Serialize)]
pub struct Overview {
    pub summary: Summary,
    pub attention_queue: Items,
    pub stopped: Items,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Invitation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed_edit: Option<UnconfirmedEdit>,
    #[serde(skip)]
    pub now: Timestamp,
}

#[derive(Serialize)]
pub struct Summary {
    pub registered_goals: usize,
    states: BTreeMap<QuotaState, usize>,
}

#[derive(Serialize)]
pub struct Items {
    pub items: Vec<Item>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Item {
    Read(Box<GoalView>),
    /// What is stored for it cannot be read.
    Unread {
        goal_id: GoalId,
        reason: String,
        waiting_on: Party,
        quota: StateAlone,
    },
}

#[derive(Serialize)]
pub struct StateAlone {
    state: QuotaState,
}

pub fn status(context: &Context, args: cli::Status) -> Result<Overview> {
    overview(&Project::find(context)?, args.of_goal.goal_id.as_deref())
}

pub fn quota_status(context: &Context, args: cli::QuotaStatus) -> Result<Overview> {
    overview(&Project::find(context)?, args.of_goal.goal_id.as_deref())
}

pub fn overview(project: &Project, only: Option<&str>) -> Result<Overview> {
    let item = |(goal_id, read): (GoalId, Result<GoalView>)| match read {
        Ok(goal) => Item::Read(Box::new(goal)),
        Err(error) => {
            let quota = StateAlone { state: QuotaState::BlockedHealth };
            Item::Unread { goal_id, reason: error.to_string(), waiting_on: Party::UserOrController, quota }
        }
    };
    let look = |board: &Board| GoalView::of(project, board);
    let goals: Vec<_> = match only {
        Some(_) => vec![Item::Read(Box::new(project.read(only, look)?))],
        None => project.read_every_goal(look)?.into_iter().map(item).collect(),
    };
    let state_of = |item: &Item| match item {
        Item::Read(goal) => goal.quota.state,
        Item::Unread { quota, .. } => quota.state,
    };
    let count = |&state: &QuotaState| (state, goals.iter().filter(|goal| state_of(goal) == state).count());
    let summary = Summary { registered_goals: goals.len(), states: QuotaState::ALL.iter().map(count).collect() };
    let (stopped, active) = goals.into_iter().partition(|item| matches!(item, Item::Read(goal) if goal.stopped));
    let (attention_queue, stopped) = (Items { items: active }, Items { items: stopped });
    let (shared, unconfirmed_edit) = (project.invitation()?, project.unconfirmed_edit());
    Ok(Overview { summary, attention_queue, stopped, shared, unconfirmed_edit, now: project.store.now()? })
}
