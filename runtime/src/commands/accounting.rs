//! The cooperative tick's entries in the ledger: spend, void, poll.

use jiff::Timestamp;
use loopx_generated::cli::*;
use loopx_generated::{Entry, Observation, PollRequest};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::todo::successors;
use crate::Result;
use crate::board::{Access, Actor, Board, SpendRequest};
use crate::error::refuse;
use crate::output::Reply;
use crate::project::Project;
use crate::state::Run;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Recorded {
    goal_id: String,
    appended: bool,
    dry_run: bool,
    generated_at: Option<Timestamp>,
    classification: Option<String>,
    todo_id: Option<String>,
    material_change: Option<bool>,
    successor_todo_ids: Option<Vec<String>>,
    spent_slots: i64,
    allowed_slots: i64,
    audit_failed: Option<String>,
    #[serde(skip)]
    repeat: bool,
}

impl Recorded {
    pub(super) fn with_audit(self, audit_failed: Option<String>) -> Recorded {
        Recorded { audit_failed, ..self }
    }

    pub(super) fn of(board: &Board, (entry, run): (Entry, Option<Run>), execute: bool) -> Result<Recorded> {
        let (quota, repeat) = (board.quota(None)?, entry == Entry::Repeat);
        let previewed = run.as_ref().filter(|_| !execute && !repeat);
        let signed = |run: &Run| run.slots.unwrap_or(0) * if run.kind == crate::state::RunKind::Void { -1 } else { 1 };
        Ok(Recorded {
            goal_id: board.goal.id.clone(),
            appended: execute && !repeat,
            dry_run: !execute,
            generated_at: run.as_ref().filter(|_| previewed.is_none()).map(|run| run.generated_at),
            spent_slots: quota.spent_slots - previewed.map_or(0, signed),
            allowed_slots: quota.allowed_slots,
            material_change: run.as_ref().and_then(|run| run.material_change),
            todo_id: run.as_ref().and_then(|run| run.todo_id.clone()),
            classification: run.map(|run| run.classification),
            successor_todo_ids: None,
            audit_failed: None,
            repeat,
        })
    }
}

pub fn spend_slot(globals: &Globals, args: QuotaSpendSlot) -> Result<Recorded> {
    let execute = args.preview.execute;
    Project::open(globals)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(execute), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let todo = args.in_turn.todo_id.as_deref().map(|id| board.todo(id)).transpose()?;
        let (instance, todo_id) =
            (args.in_turn.turn_instance_id.as_deref(), todo.as_ref().map(|todo| todo.id.as_str()));
        let (entry, run) = board.spend(SpendRequest { agent: &agent, instance, todo_id, slots: args.slots })?;
        Recorded::of(board, (entry, Some(run)), execute)
    })
}

pub fn void_slot(globals: &Globals, args: QuotaVoidSlot) -> Result<Recorded> {
    let execute = args.preview.execute;
    Project::open(globals)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(execute), |board| {
        let agent = board.agent_if_named(args.who.agent_id.as_deref())?;
        let void = board.void(agent.as_deref(), args.void_generated_at, &args.reason_summary)?;
        Recorded::of(board, (void.as_ref().map_or(Entry::Repeat, |_| Entry::Append), void), execute)
    })
}

pub fn monitor_poll(globals: &Globals, args: QuotaMonitorPoll) -> Result<Recorded> {
    let execute = args.preview.execute;
    Project::open(globals)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(execute), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let adds_todos = !args.successor.next_agent_todo.is_empty();
        let request = PollRequest { material_change: args.material_change, adds_todos };
        request.may_poll().map_err(|refusal| board.phrases().refusal(refusal))?;
        let Some(id) = &args.in_turn.todo_id else { refuse!("name the monitor with --todo-id") };
        let seen = Observation { result_hash: args.result_hash.clone(), material_change: args.material_change };
        let run = board.poll(Some(board.todo(id)?), Actor { agent: Some(&agent), instance: None }, Some(&seen))?;
        let added = board.add_all(successors(board, &args.successor, None)?)?;
        let successor_todo_ids = Some(if execute { added } else { Vec::new() });
        Ok(Recorded { successor_todo_ids, ..Recorded::of(board, (Entry::Append, Some(run)), execute)? })
    })
}

impl Reply for Recorded {
    fn markdown(&self) -> String {
        let what = crate::text::flat(self.classification.as_deref().unwrap_or("the void"));
        let mut text = match (self.repeat, self.generated_at) {
            (true, _) => format!("Already recorded: {what}."),
            (false, Some(at)) => format!("Recorded {what} at {at}."),
            (false, None) => format!("Would record {what}. Add --execute to do it."),
        };
        text += &format!(" {} of {} slots are spent.", self.spent_slots, self.allowed_slots);
        text.extend(self.successor_todo_ids.iter().flatten().map(|id| format!("\nAdded {id}")));
        text.extend(self.audit_failed.iter().map(|why| format!("\nThe goal has not ended: {why}")));
        text
    }
}
