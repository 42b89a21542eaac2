//! `turn abandon`.

use loopx_generated::{Abandoning, Abandonment, JournalStatus, SPEND_TICK, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::app::as_agent;
use crate::model::{Code, Excused, InstanceId, Result, RowKind, failure, given};
use crate::ports::Context;
use crate::rules::turn::{journals, settle, waiting};
use crate::rules::{Access, ledger};

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Abandoned {
    turn_instance_id: InstanceId,
    changed: bool,
    written: bool,
    /// The command that pays for a writeback which could not be paid for now.
    unspent: Option<String>,
}

pub fn abandon(context: &Context, args: cli::TurnAbandon) -> Result<Abandoned> {
    let execute = args.preview.execute;
    as_agent(context, &args.who, Access::write_if(execute), |board, agent| {
        let (instance, mut journal) = match (&args.turn_key, &args.turn_instance_id) {
            (Some(key), None) => {
                journals::find(board, key).map(|journal| (journal.plan.instance.clone(), Some(journal)))?
            }
            (None, Some(instance)) => {
                (instance.as_str().into(), board.stored().journal_of(&agent, &instance.as_str().into())?)
            }
            _ => return Err(failure!(Usage, "name the turn with either --turn-key or --turn-instance-id")),
        };
        let about_tick = board.about().with_agent(&agent).tick(&instance);
        let spending = SPEND_TICK.fill(&about_tick);
        let holder = journal.as_ref().map_or(&agent, |journal| &journal.plan.agent);
        let writeback = board.stored().row_of_turn(&agent, &instance, RowKind::Writeback)?;
        let facts = Abandoning {
            has_journal: journal.is_some(),
            same_agent: *holder == agent,
            running: journal.as_ref().is_some_and(|journal| board.running.has_turn(&journal.key)),
            status: journal.as_ref().map_or(JournalStatus::InProgress, |journal| journal.status),
            written: journal.as_ref().map_or(writeback.is_some(), |journal| journal.written),
            unspent: writeback.is_some_and(|row| row.unspent),
            is_open_tick: board.stored().agent(&agent)?.tick.is_some_and(|tick| tick.instance == instance),
            abandoned: board.stored().row_of_turn(&agent, &instance, RowKind::Abandon)?.is_some(),
        };
        let about = given!(AboutAbandoning { about_tick, agent_id: &agent, holder });
        let mut reply = Abandoned { turn_instance_id: instance.clone(), changed: false, written: false, unspent: None };
        match facts.abandonment().map_err(|refusal| refusal.fill(&about))?.value {
            Abandonment::Nothing => return Ok(reply),
            Abandonment::Close => {}
            Abandonment::PayAndClose => {
                let paid = journal.as_mut().map(|journal| settle::pay_for(board, journal)).transpose();
                reply.unspent = paid.except(Code::Refused)?.is_err().then_some(spending);
            }
        }
        if let Some(journal) = &mut journal {
            journal.status = JournalStatus::Abandoned;
            waiting::end(board, journal)?;
            journals::store(board, journal)?;
        }
        ledger::abandon(board, &agent, &instance, journal.as_ref().map(|journal| &journal.key))?;
        Ok(Abandoned { changed: true, written: execute, ..reply })
    })
}
