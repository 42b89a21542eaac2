//! The host's word on its heartbeat: it has the proposed cadence, or could not take it.

use loopx_generated::cli::{CadenceReport, Globals, QuotaSchedulerAckCurrent, QuotaSchedulerFailCurrent};
use loopx_generated::{CadenceEvent, Convergence};
use serde::Serialize;

use crate::Result;
use crate::board::{Access, Seeker};
use crate::decision::cadence::Proposal;
use crate::decision::{Asking, Decision};
use crate::output::Reply;
use crate::project::Project;

#[derive(Serialize)]
pub struct Reported {
    state: Convergence,
    rrule: String,
    written: bool,
}

impl Reply for Reported {}

pub fn acknowledge(globals: &Globals, args: QuotaSchedulerAckCurrent) -> Result<Reported> {
    report(globals, args.cadence_report, CadenceEvent::Ack, args.applied_rrule)
}

pub fn note_failure(globals: &Globals, args: QuotaSchedulerFailCurrent) -> Result<Reported> {
    report(globals, args.cadence_report, CadenceEvent::Fail, args.failed_rrule)
}

fn report(globals: &Globals, args: CadenceReport, event: CadenceEvent, rrule: String) -> Result<Reported> {
    let written = args.preview.execute;
    Project::open(globals)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(written), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let seeker = Seeker { agent: Some(&agent), capabilities: &args.in_turn.capabilities.available_capability };
        let decision = Decision::take(board, Asking { seeker, ..Asking::default() })?;
        let proposal = Proposal::of(&decision, &agent, args.profile.app_automation_current_rrule.as_deref())?;
        let current = args.reset_token.as_ref() == Some(&proposal.reset_token)
            && args.identity_signature.as_ref() == Some(&proposal.identity);
        let record = proposal.after(event, Some(rrule.as_str()).filter(|_| current), board.now);
        let record = record.map_err(|refusal| board.phrases().refusal(refusal))?;
        let state = record.state;
        board.change_agent(&agent, |agent| agent.cadence = Some(record))?;
        Ok(Reported { state, rrule, written })
    })
}
