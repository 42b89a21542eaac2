//! A turn's journal as its caller is told it.

use jiff::Timestamp;
use loopx_generated::settlement::State;
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::board::backoff;
use crate::state::Journal;

/// What this call did, as against the turn over its life.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Effects {
    pub host_invoked: bool,
    pub state_written: bool,
    pub quota_spent: bool,
    pub scheduler_acknowledged: bool,
}

#[derive(Serialize)]
pub struct Receipt {
    turn_key: String,
    status: JournalStatus,
    result_kind: Option<ResultKind>,
    pub completed_phases: Vec<String>,
    failed_phase: Option<String>,
    next_phase: Option<State>,
    lineage: Lineage,
}

#[derive(Serialize)]
struct Lineage {
    goal_id: String,
    agent_id: String,
    todo_id: Option<String>,
    turn_instance_id: String,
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
    pub fn of(goal: &str, journal: &Journal) -> Receipt {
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
                todo_id: journal.todo_id().map(str::to_owned),
                turn_instance_id: journal.plan.instance.clone(),
            },
        }
    }
}

impl HostFailed {
    pub fn of(journal: &Journal) -> Option<HostFailed> {
        let (kind, attempt) = (journal.host_failure()?, journal.attempts.len());
        let retry = Retry { max_attempts: kind.max_attempts(), backoff_seconds: backoff(kind, attempt).as_secs() };
        let retry_at = journal.attempts.last()?.retry_at;
        Some(HostFailed {
            kind,
            attempt,
            retryable: kind.retryable(),
            retry: kind.retryable().then_some(retry),
            retry_at,
        })
    }
}
