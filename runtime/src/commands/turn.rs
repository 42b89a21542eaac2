//! The turn commands that start no host: `plan`, `inspect-journal`, `managed-step` and `abandon`.

use loopx_generated::cli::{Globals, TurnAbandon, TurnChoice, TurnInspectJournal, TurnManagedStep, TurnPlan};
use loopx_generated::settlement::State;
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::board::Access;
use crate::decision::{Detail, Explained, describe_questions};
use crate::error::refuse;
use crate::output::Reply;
use crate::project::Project;
use crate::state::RunKind;
use crate::text::one_line;
use crate::turn::receipt::{Effects, HostFailed, Receipt};
use crate::turn::recovery::Recovery;
use crate::turn::{Call, Which};
use crate::{Error, Result};

/// The call that the flags describe.
pub fn call<'a>(project: &'a Project, goal: &'a str, agent: &'a str, choice: &'a TurnChoice) -> Call<'a> {
    let usual = Call::new(project, goal, agent);
    Call {
        which: choice.in_turn.turn_instance_id.as_deref().map_or(Which::New, Which::Instance),
        todo: choice.in_turn.todo_id.as_deref(),
        capabilities: &choice.in_turn.capabilities.available_capability,
        settings: Settings { host: choice.host, ..Settings::default() },
        execution_mode: choice.execution_mode.unwrap_or(usual.execution_mode),
        session: SessionPlan {
            scope: choice.session_scope,
            context_policy: ContextPolicy { mode: choice.iteration_context },
        },
        ..usual
    }
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Plan {
    host: HostPlan,
    route: RoutePlan,
    turn_envelope: TurnEnvelope,
    effects: Effects,
    boundary: ReadOnly,
    session: Option<SessionPlan>,
    transaction: Option<Transaction>,
    error: Option<String>,
    explain: Option<Explained>,
}

#[derive(Serialize)]
struct HostPlan {
    kind: Host,
    execution_mode: ExecutionMode,
}

#[derive(Serialize)]
struct RoutePlan {
    kind: Route,
    effective_action: EffectiveAction,
    reason: String,
    would_invoke_host: bool,
    /// A plan is never leave to start a host.
    host_invocation_allowed: bool,
    selected_todo: Option<SelectedTodo>,
}

#[derive(Serialize)]
struct ReadOnly {
    read_only: bool,
}

#[derive(Serialize)]
struct Transaction {
    turn_key: String,
    phases: &'static [State],
}

pub fn plan(globals: &Globals, args: TurnPlan) -> Result<Plan> {
    let (project, choice) = (Project::open(globals)?, &args.turn_choice);
    project.read(choice.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent(choice.who.agent_id.as_deref())?;
        let mut call = call(&project, &board.goal.id, &agent, choice);
        let host = *call.settings.host.insert(call.settings_in(board).host.unwrap_or(PLAN_HOST));
        call.execution_mode = choice.execution_mode.unwrap_or(host.planned_as());
        // An id that has a journal keeps its key, though the decision shown is today's.
        let known_key = call.journal(board)?.map(|journal| journal.key);
        if known_key.is_some() {
            call.which = Which::New;
        }
        let planned = call.plan(board, None)?;
        let (decision, route) = (&planned.decision, planned.plan.route);
        let turn_envelope = Detail::fit(ENVELOPE_MAX_BYTES, |detail| decision.envelope(detail, Vec::new()))?;
        let detailed = args.include_transaction_detail;
        let phrases = board.phrases().with("host_name", host.as_str()).with("mode", call.execution_mode.as_str());
        let phrases = phrases.with("scope", call.session.scope.as_str());
        Ok(Plan {
            host: HostPlan { kind: host, execution_mode: call.execution_mode },
            route: RoutePlan {
                kind: route,
                effective_action: turn_envelope.effective_action,
                reason: decision.reason(),
                would_invoke_host: route.starts_host(),
                host_invocation_allowed: false,
                selected_todo: decision.selected_todo(RECOMMENDATION_MAX_BYTES as usize),
            },
            turn_envelope,
            effects: Effects::default(),
            boundary: ReadOnly { read_only: true },
            session: detailed.then(|| planned.plan.session.clone()),
            transaction: detailed
                .then(|| Transaction { turn_key: known_key.unwrap_or(planned.key.clone()), phases: State::PHASES }),
            error: planned.launch.planned().err().map(|refusal| phrases.fill(refusal.why)),
            explain: args.explain.then(|| Explained::new(planned.launch.facts(), planned.launch.explain())),
        })
    })
}

impl Reply for Plan {
    fn ok(&self) -> bool {
        self.error.is_none()
    }

    fn markdown(&self) -> String {
        let (route, envelope) = (&self.route, &self.turn_envelope);
        let mut text = format!("Route {}: {}\n\n", route.kind, self.error.as_ref().unwrap_or(&route.reason));
        let starts = if route.would_invoke_host { "would start" } else { "would not start" };
        text += &format!("- Host: {} ({}) {starts}\n", self.host.kind, self.host.execution_mode);
        text += &format!("- Do: {}\n", one_line(&envelope.action.primary_action));
        if let Some(Transaction { turn_key, phases }) = &self.transaction {
            let phases: Vec<_> = phases.iter().map(|phase| phase.as_str()).collect();
            text += &format!("- Key: {turn_key}\n- Phases: {}\n", phases.join(", "));
        }
        text += &describe_questions(&envelope.user.questions, envelope.user.omitted);
        text + &self.explain.as_ref().map(Explained::markdown).unwrap_or_default()
    }
}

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

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Step {
    disposition: Disposition,
    route: Route,
    result_kind: Option<ResultKind>,
    host_failure: Option<HostFailed>,
}

impl Reply for Step {}

pub fn managed_step(globals: &Globals, args: TurnManagedStep) -> Result<Step> {
    let project = Project::open(globals)?;
    project.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let journal = args.turn_key.as_deref().map(|key| board.journal(key)).transpose()?;
        let last = match &journal {
            Some(journal) if journal.plan.agent != agent => refuse!("the turn belongs to another agent"),
            Some(journal) if journal.outcome.is_none() => {
                refuse!("the turn has no receipt yet; finish it with `turn run-once --resume-turn-key`")
            }
            journal => journal.as_ref(),
        };
        let mut call = Call {
            capabilities: &args.capabilities.available_capability,
            ..Call::new(&project, &board.goal.id, &agent)
        };
        call.settings.host =
            args.host.or(last.map(|journal| journal.plan.host)).or(board.goal.settings().host).or(Some(PLAN_HOST));
        let planned = call.plan(board, None)?;
        let selected = planned.decision.subject();
        let selects = |id: &str| selected.is_some_and(|todo| todo.id == id);
        let (completion, failure) = (last.and_then(|it| it.completion.as_ref()), last.and_then(|it| it.host_failure()));
        let turns = last
            .and_then(|it| it.todo_id())
            .map(|id| board.todo(id))
            .transpose()?
            .map_or(0, |todo| board.state.progress_turns(&todo));
        let facts = Handover {
            launch: planned.launch,
            has_receipt: last.is_some(),
            last: last.and_then(|journal| journal.outcome).unwrap_or(ResultKind::Wait),
            continuation: completion.map_or(Continuation::ActiveGoal, |completion| completion.continuation),
            selects_successor: completion
                .is_some_and(|completion| completion.successor_todo_ids.iter().any(|id| selects(id))),
            selects_same: last.and_then(|journal| journal.todo_id()).is_some_and(selects),
            todo_budget_used: args.max_turns_per_todo.is_some_and(|budget| turns >= budget),
            host_attempts_remain: failure
                .zip(last)
                .is_some_and(|(kind, it)| (it.attempts.len() as i64) < kind.max_attempts()),
            recovery: last.and_then(|it| it.validation.as_ref()?.recovery_kind).unwrap_or(NO_VERDICT_RECOVERY),
        };
        facts.check()?;
        let disposition = facts.disposition().map_err(|refusal| board.phrases().refusal(refusal))?.value;
        Ok(Step {
            disposition,
            route: planned.plan.route,
            result_kind: last.and_then(|it| it.outcome),
            host_failure: last.and_then(HostFailed::of),
        })
    })
}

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
