//! `status` and `quota status`.

use std::collections::BTreeMap;

use loopx_generated::cli::{Globals, Status};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::should_run::QuotaView;
use crate::Result;
use crate::board::Board;
use crate::decision::{Asking, Decision, Detail, describe_questions};
use crate::output::Reply;
use crate::project::Project;
use crate::project::health::Finding;
use crate::text::{clip, one_line};

#[derive(Serialize)]
pub struct Overview {
    summary: Summary,
    attention_queue: Items,
    stopped: Items,
}

#[derive(Serialize)]
struct Summary {
    registered_goals: usize,
    states: BTreeMap<QuotaState, usize>,
}

#[derive(Serialize)]
struct Items {
    items: Vec<GoalStatus>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct GoalStatus {
    goal_id: String,
    objective: String,
    mode: Mode,
    reason: String,
    waiting_on: Party,
    quota: QuotaView,
    questions: Vec<Question>,
    questions_omitted: Option<i64>,
    health: Vec<Finding>,
    #[serde(skip)]
    stopped: bool,
}

pub fn status(globals: &Globals, args: Status) -> Result<Overview> {
    let project = Project::open(globals)?;
    let ids = args.of_goal.goal_id.map_or_else(
        || project.registry().map(|it| it.goals.into_iter().map(|goal| goal.id).collect()),
        |id| Ok(vec![id]),
    )?;
    let goals: Vec<_> = ids.iter().map(|id| project.read(Some(id), describe)).collect::<Result<_>>()?;
    let count = |&state: &QuotaState| (state, goals.iter().filter(|goal| goal.quota.state == state).count());
    let summary = Summary { registered_goals: goals.len(), states: QuotaState::ALL.iter().map(count).collect() };
    let (stopped, active) = goals.into_iter().partition(|goal| goal.stopped);
    Ok(Overview { summary, attention_queue: Items { items: active }, stopped: Items { items: stopped } })
}

fn describe(board: &Board) -> Result<GoalStatus> {
    let decision = Decision::take(board, Asking::default())?;
    Detail::fit(GOAL_STATUS_MAX_BYTES, |detail| {
        let (questions, total) = decision.questions(detail)?;
        Ok(GoalStatus {
            goal_id: board.goal.id.clone(),
            objective: clip(&board.goal.display_name, detail.text_bytes).into_owned(),
            mode: decision.mode(),
            reason: decision.reason(),
            waiting_on: decision.facts.awaited().value,
            quota: QuotaView::of(&decision),
            questions_omitted: Some(total - questions.len() as i64).filter(|&omitted| omitted > 0),
            questions,
            health: decision.health.clone(),
            stopped: decision.facts.quota.stopped,
        })
    })
}

impl Reply for Overview {
    fn markdown(&self) -> String {
        let goal = |goal: &GoalStatus| {
            let QuotaView { state, spent_slots, allowed_slots, .. } = &goal.quota;
            let questions = describe_questions(&goal.questions, goal.questions_omitted);
            format!(
                "## {}: {}\n\n{state}: {}\n{spent_slots} of {allowed_slots} slots spent\n{questions}\n",
                goal.goal_id,
                one_line(&goal.objective),
                goal.reason
            )
        };
        self.attention_queue.items.iter().chain(&self.stopped.items).map(goal).collect()
    }
}
