//! A turn's journal as its caller is told it, and `turn inspect-journal`.

use jiff::Timestamp;
use loopx_generated::settlement::State;
use loopx_generated::{HostFailure, JournalStatus, RecoveryAction, ResultKind, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::model::{AgentId, GoalId, InstanceId, Journal, Result, TodoId, TurnKey};
use crate::ports::{Context, Project};
use crate::rules::turn::journals;
use crate::rules::{Recovery, backoff};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct InspectedTurn {
    journal_status: JournalStatus,
    completed_phases: Vec<String>,
    journal_consistent: bool,
    running: bool,
    spec_fingerprint: String,
    recovery_decision: RecoveryDecision,
    host_failure: Option<HostFailed>,
    receipt: Receipt,
}

#[derive(Serialize)]
struct RecoveryDecision {
    action: RecoveryAction,
    resume_from: Option<State>,
    reinvoke_host: bool,
    reason: String,
}

pub fn inspect_journal(context: &Context, args: cli::TurnInspectJournal) -> Result<InspectedTurn> {
    Project::find(context)?.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let (agent, journal) = (board.agent(args.who.agent_id.as_deref())?, journals::find(board, &args.turn_key)?);
        let recovery = Recovery::assess(board, journal.clone(), &agent, args.retry_failed_turn)?;
        let (receipt, action) = (Receipt::of(&board.goal.id, &journal), recovery.verdict.action());
        Ok(InspectedTurn {
            journal_status: journal.status,
            completed_phases: receipt.completed_phases.clone(),
            journal_consistent: journal.plan.agent == agent && (journal.status.closed() || recovery.position.is_some()),
            running: board.running.has_turn(&journal.key),
            spec_fingerprint: journal.spec.clone(),
            recovery_decision: RecoveryDecision {
                action,
                resume_from: recovery
                    .position
                    .map(|position| position.state)
                    .filter(|_| action == RecoveryAction::Continue),
                reinvoke_host: recovery.needs_host(),
                reason: recovery.reason(board),
            },
            host_failure: HostFailed::of(&journal),
            receipt,
        })
    })
}

#[derive(Serialize)]
pub struct Receipt {
    turn_key: TurnKey,
    status: JournalStatus,
    result_kind: Option<ResultKind>,
    pub completed_phases: Vec<String>,
    failed_phase: Option<String>,
    next_phase: Option<State>,
    lineage: Lineage,
}

#[derive(Serialize)]
struct Lineage {
    goal_id: GoalId,
    agent_id: AgentId,
    todo_id: Option<TodoId>,
    turn_instance_id: InstanceId,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct HostFailed {
    kind: HostFailure,
    attempt: usize,
    retryable: bool,
    retry: Option<Retry>,
    retry_at: Option<Timestamp>,
}

#[derive(Serialize)]
struct Retry {
    max_attempts: i64,
    backoff_seconds: u64,
}

impl Receipt {
    pub fn of(goal: &GoalId, journal: &Journal) -> Receipt {
        let completed = journal.completed_phases();
        Receipt {
            turn_key: journal.key.clone(),
            status: journal.status,
            result_kind: journal.outcome,
            failed_phase: journal.failure.as_ref().map(|failure| failure.phase.clone()),
            next_phase: State::PHASES.get(completed.len()).copied().filter(|_| !journal.status.closed()),
            completed_phases: completed.into_iter().map(str::to_owned).collect(),
            lineage: Lineage {
                goal_id: goal.to_owned(),
                agent_id: journal.plan.agent.clone(),
                todo_id: journal.todo_id().cloned(),
                turn_instance_id: journal.plan.instance.clone(),
            },
        }
    }
}

impl HostFailed {
    pub fn of(journal: &Journal) -> Option<HostFailed> {
        let (kind, attempt) = (journal.host_failure()?, journal.attempts.len());
        let backoff_seconds = backoff::pause(kind.backoff(), attempt).as_secs();
        let retry = kind.retryable().then_some(Retry { max_attempts: kind.max_attempts(), backoff_seconds });
        Some(HostFailed {
            kind,
            attempt,
            retryable: retry.is_some(),
            retry,
            retry_at: journal.attempts.last()?.retry_at,
        })
    }
}
