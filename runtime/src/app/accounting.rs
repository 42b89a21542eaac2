//! What a cooperative tick records beside its writeback: a spend, a void, a poll, and its host's word on the heartbeat.

use jiff::Timestamp;
use loopx_generated::{CadenceEvent, Convergence, Entry, Observation, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::as_agent;
use super::todo::finish::successors;
use crate::model::{GoalId, InstanceId, LedgerRow, Result, RowKind, TodoId, refuse};
use crate::ports::{Context, Project};
use crate::rules::{
    Access, Actor, Asking, Board, Decision, Proposal, Seeker, SpendRequest, ledger, lifecycle, todos, window,
};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Recorded {
    pub goal_id: GoalId,
    pub appended: bool,
    pub dry_run: bool,
    pub generated_at: Option<Timestamp>,
    pub classification: Option<String>,
    pub todo_id: Option<TodoId>,
    pub material_change: Option<bool>,
    pub successor_todo_ids: Option<Vec<TodoId>>,
    pub spent_slots: i64,
    pub allowed_slots: i64,
    pub audit_failed: Option<String>,
    #[serde(skip)]
    pub repeat: bool,
}

impl Recorded {
    pub(super) fn of(board: &Board, (entry, row): (Entry, Option<LedgerRow>), execute: bool) -> Result<Recorded> {
        let (quota, repeat) = (window::quota(board, None)?, entry == Entry::Repeat);
        let previewed = row.as_ref().filter(|_| !execute && !repeat);
        let signed = |row: &LedgerRow| row.slots.unwrap_or(0) * if row.kind == RowKind::Void { -1 } else { 1 };
        Ok(Recorded {
            goal_id: board.goal.id.clone(),
            appended: execute && !repeat,
            dry_run: !execute,
            generated_at: row.as_ref().filter(|_| previewed.is_none()).map(|row| row.generated_at),
            spent_slots: quota.spent_slots - previewed.map_or(0, signed),
            allowed_slots: quota.allowed_slots,
            material_change: row.as_ref().and_then(|row| row.material_change),
            todo_id: row.as_ref().and_then(|row| row.todo_id.clone()),
            classification: row.map(|row| row.classification),
            successor_todo_ids: None,
            audit_failed: None,
            repeat,
        })
    }
}

pub fn spend_slot(context: &Context, args: cli::QuotaSpendSlot) -> Result<Recorded> {
    let execute = args.preview.execute;
    as_agent(context, &args.who, Access::write_if(execute), |board, agent| {
        let todo = args.in_turn.todo_id.as_deref().map(|id| todos::get(board, id)).transpose()?;
        let instance = args.in_turn.turn_instance_id.clone().map(InstanceId::from);
        let (instance, todo_id) = (instance.as_ref(), todo.as_ref().map(|todo| &todo.id));
        let (entry, row) = ledger::spend(board, SpendRequest { agent: &agent, instance, todo_id, slots: args.slots })?;
        Recorded::of(board, (entry, Some(row)), execute)
    })
}

pub fn void_slot(context: &Context, args: cli::QuotaVoidSlot) -> Result<Recorded> {
    let execute = args.preview.execute;
    Project::find(context)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(execute), |board| {
        let agent = board.agent_if_named(args.who.agent_id.as_deref())?;
        let void = ledger::void(board, agent.as_ref(), args.void_generated_at, &args.reason_summary)?;
        Recorded::of(board, (void.as_ref().map_or(Entry::Repeat, |_| Entry::Append), void), execute)
    })
}

pub fn monitor_poll(context: &Context, args: cli::QuotaMonitorPoll) -> Result<Recorded> {
    let execute = args.preview.execute;
    as_agent(context, &args.who, Access::write_if(execute), |board, agent| {
        if !args.successor.next_agent_todo.is_empty() && !args.material_change {
            refuse!("only a material change leads to new work; add --material-change, or leave out --next-agent-todo");
        }
        let Some(id) = &args.in_turn.todo_id else { refuse!("name the monitor with --todo-id") };
        let seen = Observation { result_hash: args.result_hash.clone(), material_change: args.material_change };
        let row = lifecycle::poll(
            board,
            Some(todos::get(board, id)?),
            Actor { agent: Some(&agent), instance: None },
            Some(&seen),
        )?;
        let added = todos::add_all(board, successors(board, &args.successor, None)?)?;
        let successor_todo_ids = Some(if execute { added } else { Vec::new() });
        Ok(Recorded { successor_todo_ids, ..Recorded::of(board, (Entry::Append, Some(row)), execute)? })
    })
}

#[derive(Serialize)]
pub struct Reported {
    state: Convergence,
    rrule: String,
    written: bool,
}

pub fn acknowledge(context: &Context, args: cli::QuotaSchedulerAckCurrent) -> Result<Reported> {
    report(context, args.cadence_report, CadenceEvent::Ack, args.applied_rrule)
}

pub fn note_failure(context: &Context, args: cli::QuotaSchedulerFailCurrent) -> Result<Reported> {
    report(context, args.cadence_report, CadenceEvent::Fail, args.failed_rrule)
}

fn report(context: &Context, args: cli::CadenceReport, event: CadenceEvent, rrule: String) -> Result<Reported> {
    let written = args.preview.execute;
    as_agent(context, &args.who, Access::write_if(written), |board, agent| {
        let seeker = Seeker { agent: Some(&agent), capabilities: &args.in_turn.capabilities.available_capability };
        let decision = Decision::take(board, Asking { seeker, ..Asking::default() })?;
        let proposal = Proposal::of(&decision, &agent, args.profile.app_automation_current_rrule.as_deref())?;
        let current = args.reset_token.as_ref() == Some(&proposal.reset_token)
            && args.identity_signature.as_ref() == Some(&proposal.identity);
        let record = proposal.after(event, Some(rrule.as_str()).filter(|_| current), board.now)?;
        let state = record.state;
        board.change_agent(&agent, |agent| agent.cadence = Some(record))?;
        Ok(Reported { state, rrule, written })
    })
}
