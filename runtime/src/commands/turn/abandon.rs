//! `turn abandon`.

use loopx_generated::cli::{Globals, TurnAbandon};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::board::Access;
use crate::output::Reply;
use crate::project::Project;
use crate::state::RunKind;
use crate::{Error, Result};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Abandoned {
    turn_instance_id: String,
    changed: bool,
    written: bool,
    /// The command that pays for a writeback which could not be paid for now.
    unspent: Option<String>,
}

impl Reply for Abandoned {}

pub fn abandon(globals: &Globals, args: TurnAbandon) -> Result<Abandoned> {
    let execute = args.preview.execute;
    Project::open(globals)?.transact(args.who.of_goal.goal_id.as_deref(), Access::write_if(execute), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let (instance, mut journal) = match (&args.turn_key, &args.turn_instance_id) {
            (Some(key), None) => board.journal(key).map(|journal| (journal.plan.instance.clone(), Some(journal)))?,
            (None, Some(instance)) => (instance.clone(), board.tx.journal_of(&agent, instance)?),
            _ => return Err(Error::Usage("name the turn with either --turn-key or --turn-instance-id".into())),
        };
        let phrases = board.phrases().agent(&agent).flag("turn", "--turn-instance-id", [instance.as_str()]);
        let spending = phrases.fill("{loopx} quota spend-slot {who} {turn} --execute");
        let holder = journal.as_ref().map_or(&agent, |journal| &journal.plan.agent);
        let writeback = board.tx.run_of_turn(&agent, &instance, RunKind::Writeback)?;
        let facts = Abandoning {
            has_journal: journal.is_some(),
            same_agent: *holder == agent,
            running: journal.as_ref().is_some_and(|journal| board.is_running(&journal.key)),
            status: journal.as_ref().map_or(JournalStatus::InProgress, |journal| journal.status),
            written: journal.as_ref().map_or(writeback.is_some(), |journal| journal.written),
            unspent: writeback.is_some_and(|run| run.unspent),
            is_open_tick: board.tx.agent(&agent)?.tick.is_some_and(|tick| tick.instance == instance),
            abandoned: board.tx.run_of_turn(&agent, &instance, RunKind::Abandon)?.is_some(),
        };
        let phrases = phrases
            .with("holder", holder)
            .with("agent_id", &agent)
            .with("instance", &instance)
            .with("spending", &spending);
        let mut reply = Abandoned { turn_instance_id: instance.clone(), changed: false, written: false, unspent: None };
        match facts.abandonment().map_err(|refusal| phrases.refusal(refusal))?.value {
            Abandonment::Nothing => return Ok(reply),
            Abandonment::Close => {}
            Abandonment::PayAndClose => match journal.as_mut().map(|journal| board.pay_for(journal)) {
                Some(Err(Error::Refused(_))) => reply.unspent = Some(spending),
                paid => drop(paid.transpose()?),
            },
        }
        if let Some(journal) = &mut journal {
            journal.status = JournalStatus::Abandoned;
            board.tx.put_journal(journal)?;
        }
        board.abandon(&agent, &instance, journal.as_ref().map(|journal| journal.key.as_str()))?;
        Ok(Abandoned { changed: true, written: execute, ..reply })
    })
}
