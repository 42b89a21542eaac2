//! `turn inspect-journal`.

use loopx_generated::cli::{Globals, TurnInspectJournal};
use loopx_generated::settlement::State;
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::Result;
use crate::output::Reply;
use crate::project::Project;
use crate::turn::receipt::{HostFailed, Receipt};
use crate::turn::recovery::Recovery;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Inspection {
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

impl Reply for Inspection {}

pub fn inspect_journal(globals: &Globals, args: TurnInspectJournal) -> Result<Inspection> {
    Project::open(globals)?.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let (agent, journal) = (board.agent(args.who.agent_id.as_deref())?, board.journal(&args.turn_key)?);
        let recovery = Recovery::assess(board, journal.clone(), &agent, args.retry_failed_turn)?;
        let (receipt, action) = (Receipt::of(&board.goal.id, &journal), recovery.verdict.action());
        Ok(Inspection {
            journal_status: journal.status,
            completed_phases: receipt.completed_phases.clone(),
            journal_consistent: journal.plan.agent == agent && (journal.status.closed() || recovery.position.is_some()),
            running: board.is_running(&journal.key),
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
