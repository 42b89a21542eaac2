//! Opens a turn in one transaction: finds or plans it, admits its host, and takes its todo and slot.

use loopx_generated::support::Recover;
use loopx_generated::{FINGERPRINT, HostFailure, HostRequest, Launch, RecoveryAction, Settings};

use super::plan::Planned;
use super::watching::Before;
use super::{Call, EffectsDone, Taken};
use crate::model::{Attempt, Conversation, GoalEntry, Journal, Result, refuse, settings, to_value};
use crate::ports::{Snapshot, Surroundings, host};
use crate::rules::turn::{journals, waiting};
use crate::rules::{Board, Position, Recovery};

pub enum Opened {
    /// A host would start, and nothing was changed: the workspace must be looked at first.
    NeedsLook,
    Answered(Taken),
    ToRun(Box<Ready>),
}

pub struct Ready {
    pub goal: GoalEntry,
    pub settings: Settings,
    pub surroundings: Surroundings,
    pub journal: Journal,
    pub position: Position,
    pub resumed: bool,
    /// None if the host's result is already on record.
    pub admitted: Option<Admitted>,
}

/// Leave to start the host once.
pub struct Admitted {
    pub request: HostRequest,
    pub launch: Launch,
    pub checks: Vec<Vec<String>>,
    pub conversation: Option<Conversation>,
    /// None if the turn is not watched.
    pub before: Option<Snapshot>,
}

pub fn open(board: &mut Board, call: &Call, before: Option<Before>) -> Result<Opened> {
    let recovery =
        call.journal(board)?.map(|journal| Recovery::assess(board, journal, call.agent, call.retry)).transpose()?;
    if let Some(recovery) = &recovery {
        match recovery.verdict.action() {
            RecoveryAction::Blocked => refuse!("{}", recovery.reason(board)),
            RecoveryAction::ReturnExisting => {
                if recovery.found_uncertain {
                    journals::store(board, &recovery.journal)?;
                }
                let (journal, replayed) = (Box::new(recovery.journal.clone()), !recovery.found_uncertain);
                return Ok(Opened::Answered(Taken::Journaled { journal, effects: EffectsDone::default(), replayed }));
            }
            RecoveryAction::Continue => {}
        }
    }
    let mut settings = call.settings_in(board);
    // A turn keeps its host, whichever the goal or the call names by now.
    let own_host = recovery.as_ref().map(|recovery| recovery.journal.plan.host);
    settings::overlay(&mut settings, &Settings { host: own_host, ..Settings::default() });
    let needs_host = recovery.as_ref().is_none_or(Recovery::needs_host);
    let resumed = recovery.is_some();
    let mut turn = recovery.and_then(|recovery| Some((recovery.journal, recovery.position?)));
    let mut admitted = None;
    if needs_host {
        let earlier = turn.as_ref().map(|(journal, _)| journal);
        let planned = call.plan(board, earlier)?;
        if let Some(refused) = refusal(&planned, earlier, &settings, &surroundings(board, call, &planned.key)) {
            return Ok(Opened::Answered(refused));
        }
        // Its gate was answered after this call had looked for turns to carry on.
        let todo_id = planned.plan.todo.as_ref().map(|todo| &todo.id);
        if waiting::turns_of(board, call.agent)?.iter().any(|waiting| waiting.todo_id() == todo_id) {
            let why = "an earlier turn at this work goes on first; run the command again".to_owned();
            return Ok(Opened::Answered(Taken::NotAdmitted { route: planned.plan.route, why }));
        }
        if before.is_none() && call.watches(board.goal, &planned.plan) {
            return Ok(Opened::NeedsLook);
        }
        if let Some(why) = before.as_ref().and_then(|before| before.objection(board)) {
            return Ok(Opened::Answered(Taken::Unavailable(why)));
        }
        admitted = Some(admit(&planned, call, before)?);
        let Planned { plan, key, .. } = planned;
        let (mut journal, mut position) = match turn {
            Some(turn) => turn,
            None => journals::begin(board, key, &plan)?,
        };
        // The todo or the settings may have changed since the last attempt.
        if resumed && journal.checkpoints.is_empty() {
            position.facts = journals::start(board, &plan)?;
            journal.facts = to_value(&position.facts);
        }
        let charged = board.state.usage.start_attempt();
        let number = board.state.usage.attempts;
        journal.attempts.push(Attempt {
            number,
            charged,
            usage: None,
            failure: Some(HostFailure::Unknown),
            retry_at: None,
        });
        // Marking the start here saves the commit that would otherwise come just before the host.
        (journal.plan, journal.program_started) = (plan, position.state.recover() == Some(Recover::Ask));
        turn = Some((journal, position));
    }
    let Some((mut journal, position)) = turn else { refuse!("the turn has no place in the settlement") };
    journals::hold(board, &journal)?;
    call.project.seal_registry(call.goal, call.agent)?;
    journal.validator = call.validator.as_ref().map(|validator| validator.argv.clone());
    journal.spec = FINGERPRINT.to_owned();
    journals::store(board, &journal)?;
    let surroundings = surroundings(board, call, &journal.key);
    Ok(Opened::ToRun(Box::new(Ready {
        goal: board.goal.clone(),
        settings,
        surroundings,
        journal,
        position,
        resumed,
        admitted,
    })))
}

fn surroundings(board: &Board, call: &Call, key: &str) -> Surroundings {
    let usual = call.project.surroundings(board.goal, key);
    Surroundings { folder: call.folder.clone().unwrap_or(usual.folder), ..usual }
}

/// Why the host may not start, if it may not.
fn refusal(
    planned: &Planned,
    earlier: Option<&Journal>,
    settings: &Settings,
    surroundings: &Surroundings,
) -> Option<Taken> {
    let route = planned.plan.route;
    if let Some(why) = planned.refusal() {
        return Some(Taken::NotAdmitted { route, why });
    }
    if earlier.is_some_and(|journal| journal.todo_id() != planned.plan.todo.as_ref().map(|todo| &todo.id)) {
        return Some(Taken::NotAdmitted {
            route,
            why: "the decision is now about other work; take a new turn".to_owned(),
        });
    }
    host::unavailable(planned.plan.host, settings, surroundings).map(Taken::Unavailable)
}

impl Planned<'_> {
    /// Why admission refuses the host, if it does.
    pub fn refusal(&self) -> Option<String> {
        self.decision.why_not_admitted(&self.launch)
    }
}

fn admit(planned: &Planned, call: &Call, before: Option<Before>) -> Result<Admitted> {
    let own = planned.decision.subject().and_then(|todo| todo.validator.clone());
    let owners = planned.decision.board.goal.closing_commands();
    let checks = call.validator.iter().map(|validator| validator.argv.clone()).chain(own).chain(owners).collect();
    let known = planned.decision.board.stored().agent(call.agent)?.conversations;
    let conversation = known.into_iter().find(|known| planned.plan.resumes(known));
    let before = before.map(|before| before.snapshot);
    Ok(Admitted { request: planned.request()?, launch: planned.launch, checks, conversation, before })
}
