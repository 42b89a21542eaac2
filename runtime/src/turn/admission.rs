//! Opens a turn in one transaction: finds or plans it, admits its host, and takes its todo and slot.

use loopx_generated::settlement::{Start, State};
use loopx_generated::support::Recover;
use loopx_generated::*;

use super::plan::Planned;
use super::receipt::Effects;
use super::recovery::{Position, Recovery};
use super::watching::Before;
use super::{Call, Taken};
use crate::board::Board;
use crate::error::refuse;
use crate::output::to_value;
use crate::process::Surroundings;
use crate::project::registry::GoalEntry;
use crate::state::{Attempt, Conversation, Hold, Journal};
use crate::workspace::Snapshot;
use crate::{Result, host};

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
    pub read_back: bool,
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
                    board.tx.put_journal(&recovery.journal)?;
                }
                let (journal, replayed) = (Box::new(recovery.journal.clone()), !recovery.found_uncertain);
                return Ok(Opened::Answered(Taken::Journaled { journal, effects: Effects::default(), replayed }));
            }
            RecoveryAction::Continue => {}
        }
    }
    let mut settings = call.settings_in(board);
    // A turn keeps its host, whichever the goal or the call names by now.
    let own_host = recovery.as_ref().map(|recovery| recovery.journal.plan.host);
    host::overlay(&mut settings, &Settings { host: own_host, ..Settings::default() });
    let needs_host = recovery.as_ref().is_none_or(Recovery::needs_host);
    let read_back = recovery.as_ref().is_some_and(|recovery| recovery.read_back);
    let mut turn = recovery.and_then(|recovery| Some((recovery.journal, recovery.position?)));
    let mut admitted = None;
    if needs_host {
        let earlier = turn.as_ref().map(|(journal, _)| journal);
        let planned = call.plan(board, earlier)?;
        if let Some(refused) = refusal(&planned, earlier, &settings, &surroundings(board, call, &planned.key)) {
            return Ok(Opened::Answered(refused));
        }
        if before.is_none() && call.watches(&board.goal, &planned.plan) {
            return Ok(Opened::NeedsLook);
        }
        if let Some(why) = before.as_ref().and_then(|before| before.objection(board)) {
            return Ok(Opened::Answered(Taken::Unavailable(why)));
        }
        admitted = Some(admit(&planned, call, before)?);
        let Planned { plan, key, .. } = planned;
        let (mut journal, position) = match turn {
            Some(turn) => turn,
            None => begin(board, key, &plan)?,
        };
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
    hold(board, &journal)?;
    board.project.seal_registry(&board.tx, call.goal, call.agent)?;
    journal.validator = call.validator.as_ref().map(|validator| validator.argv.clone());
    journal.spec = FINGERPRINT.to_owned();
    board.tx.put_journal(&journal)?;
    let surroundings = surroundings(board, call, &journal.key);
    Ok(Opened::ToRun(Box::new(Ready {
        goal: board.goal.clone(),
        settings,
        surroundings,
        journal,
        position,
        read_back,
        admitted,
    })))
}

fn surroundings(board: &Board, call: &Call, key: &str) -> Surroundings {
    let usual = board.project.surroundings(&board.goal, key);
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
    if earlier.is_some_and(|journal| journal.todo_id() != planned.plan.todo.as_ref().map(|todo| todo.id.as_str())) {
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
        let refusal = self.launch.admission().err()?;
        let phrases = self.decision.phrases().flag("host", "--host", [self.plan.host.as_str()]);
        Some(phrases.with("reason", self.decision.reason()).fill(refusal.why))
    }
}

fn admit(planned: &Planned, call: &Call, before: Option<Before>) -> Result<Admitted> {
    let own = planned.decision.subject().and_then(|todo| todo.validator.clone());
    let goal = &planned.decision.board.goal;
    let owners = goal.checks().iter().chain(goal.audits()).map(|line| crate::process::shell(line));
    let checks = call.validator.iter().map(|validator| validator.argv.clone()).chain(own).chain(owners).collect();
    let (plan, scope) = (&planned.plan, planned.plan.conversation_scope());
    let known = planned.decision.board.tx.agent(&plan.agent)?.conversations;
    let conversation = known.into_iter().find(|known| known.host == plan.host && Some(known.scope.as_str()) == scope);
    let before = before.map(|before| before.snapshot);
    Ok(Admitted { request: planned.request()?, launch: planned.launch, checks, conversation, before })
}

fn begin(board: &mut Board, key: String, plan: &crate::state::TurnPlan) -> Result<(Journal, Position)> {
    board.change_agent(&plan.agent, |agent| agent.turns += 1)?;
    board.state.turns += 1;
    let facts = Start { task: plan.task, has_audit: board.ending().has_audit }.into_facts();
    let journal = Journal {
        key,
        seq: board.state.turns,
        spec: String::new(),
        plan: plan.clone(),
        status: JournalStatus::InProgress,
        started_at: board.now,
        updated_at: board.now,
        checkpoints: Vec::new(),
        state: State::START.as_str().to_owned(),
        facts: to_value(&facts),
        program_started: false,
        host_state: None,
        outcome: None,
        failure: None,
        retries: 0,
        attempts: Vec::new(),
        answer: None,
        changes: None,
        validator: None,
        validation: None,
        completion: None,
        schedule: None,
        written: false,
        spent: false,
        changed_todos: false,
    };
    Ok((journal, Position { state: State::START, facts }))
}

/// A resumed turn takes back only what nobody else took while it held nothing.
fn hold(board: &mut Board, journal: &Journal) -> Result<()> {
    let agent = Some(journal.plan.agent.as_str());
    let hold = Hold {
        turn_key: journal.key.clone(),
        todo_id: journal.todo_id().filter(|id| !board.in_other_turn(id, agent)).map(str::to_owned),
        slot: !journal.spent && board.quota(agent)?.has_slot(),
    };
    board.state.holds.retain(|holder, _| board.running.iter().any(|(alive, _)| alive == holder));
    board.state.holds.insert(journal.plan.agent.clone(), hold);
    Ok(())
}
