//! `turn run-once`.

use loopx_generated::{JournalStatus, Question, RecoveryAction, ResultKind, Route, Settings, ValidationStatus, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::call;
use super::inspect::{HostFailed, Receipt};
use crate::engine::{Call, EffectsDone, Taken, Validator, Which};
use crate::model::{Event, GoalId, Journal, Result, Schedule, TodoCompletion, TurnKey, Validation, refuse};
use crate::ports::project::place::existing_folder;
use crate::ports::{Context, Place};
use crate::rules::turn::waiting;
use crate::rules::{Asking, Board, Decision, Detail, Recovery};

const LANE_BUSY: &str = "turn_lane_in_flight";

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    #[default]
    Preview,
    Refused,
    Unavailable,
    #[serde(untagged)]
    Journaled(JournalStatus),
}

#[skip_serializing_none]
#[derive(Default, Serialize)]
pub struct Execution {
    schema_version: &'static str,
    pub status: TurnStatus,
    #[serialize_always]
    pub result_kind: Option<ResultKind>,
    dry_run: bool,
    pub replayed: bool,
    pub resume_turn_key: Option<TurnKey>,
    route: Option<RouteKind>,
    pub reason: Option<String>,
    pub error: Option<String>,
    #[serialize_always]
    pub validation: Option<Validation>,
    #[serialize_always]
    validation_stage: Option<String>,
    #[serialize_always]
    host_failure: Option<HostFailed>,
    #[serialize_always]
    pub todo_completion: Option<TodoCompletion>,
    scheduler: Option<Schedule>,
    pub quota_slot_spend_count: u8,
    effects: EffectsDone,
    pub receipt: Option<Receipt>,
    /// What the agent's turns are waiting for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

#[derive(Serialize)]
struct RouteKind {
    kind: Route,
}

pub fn run_once(context: &Context, args: cli::TurnRunOnce) -> Result<Execution> {
    let choice = &args.turn_choice;
    if args.resume_turn_key.is_some() && (choice.in_turn.turn_instance_id.is_some() || choice.in_turn.todo_id.is_some())
    {
        refuse!("--resume-turn-key names the turn and its todo; leave out --turn-instance-id and --todo-id");
    }
    let folder = args.project.as_deref().map(|folder| existing_folder(context, folder)).transpose()?;
    let here = Place::find(context, None)?;
    let project = if here.is_connected() { here } else { Place::find(context, folder.as_deref())? }.open()?;
    let cli::Who { of_goal, agent_id } = &choice.who;
    let (goal, agent) = project
        .read(of_goal.goal_id.as_deref(), |board| Ok((board.goal.id.clone(), board.agent(agent_id.as_deref())?)))?;
    let mut call = call(&project, &goal, &agent, choice);
    call.which = args.resume_turn_key.clone().map_or(call.which, |key| Which::Key(key.into()));
    call.settings = Settings {
        host_command_json: args.host_command_json.clone(),
        host_executable: args.host_executable.clone(),
        model: args.model.clone(),
        host_args_json: args.host_args_json.clone(),
        host_access: args.host_access,
        timeout_seconds: args.timeout_seconds,
        ..call.settings
    };
    call.validator =
        args.validation_command_json.clone().map(|argv| Validator { argv, timeout: args.validation_timeout_seconds });
    (call.folder, call.failure_kind, call.retry) = (folder, args.validation_failure_kind, args.retry_failed_turn);
    if !args.preview.execute {
        return project.read(Some(&goal), |board| preview(board, &call));
    }
    let Some(lane) = project.take_lane(&goal, &agent)? else {
        return project.read(Some(&goal), |board| while_busy(board, &call));
    };
    // A host that is ended in good order still says what it used.
    context.tell(Event::Cancellable);
    let mut carried_on = None;
    call.settle_leftovers(|earlier, journal| {
        match earlier.take(&lane, &mut |_, _| {}) {
            // A call that names no turn came back for the one that the owner has answered.
            Ok(taken) if journal.gate.is_some() && matches!(call.which, Which::New) => carried_on = Some(taken),
            Ok(_) => {}
            Err(error) => context.warn(format!("an earlier turn is still unsettled: {error}")),
        }
        Ok(())
    })?;
    let mut execution = match carried_on.map_or_else(|| call.take(&lane, &mut |_, _| {}), Ok)? {
        Taken::Journaled { journal, effects, replayed } => {
            Execution { effects, replayed, ..Execution::of(&goal, &journal) }
        }
        Taken::NotAdmitted { route, why } => Execution::refusal(route, why),
        Taken::Unavailable(why) => {
            Execution { reason: Some(why.clone()), error: Some(why), ..Execution::blank(TurnStatus::Unavailable) }
        }
    };
    if matches!(execution.status, TurnStatus::Refused | TurnStatus::Journaled(JournalStatus::Waiting)) {
        execution.questions = call.read(|board| open_questions(board, &call))?;
    }
    Ok(execution)
}

fn open_questions(board: &Board, call: &Call) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    for journal in waiting::turns_of(board, call.agent)? {
        if let Some(gate) = waiting::gate(board, &journal)?.filter(|gate| waiting::answer(gate).is_none()) {
            let decision = Decision::take(board, Asking { seeker: call.seeker(), ..Asking::default() })?;
            questions.push(decision.question(&gate, Detail::FULL));
        }
    }
    Ok(questions)
}

fn preview(board: &Board, call: &Call) -> Result<Execution> {
    let (key, route) = match call.journal(board)? {
        Some(journal) if journal.plan.agent != *call.agent => refuse!("the turn belongs to another agent"),
        Some(journal) => (journal.key, journal.plan.route),
        None => {
            let planned = call.plan(board, None)?;
            if let Some(why) = planned.refusal() {
                return Ok(Execution { dry_run: true, ..Execution::refusal(planned.plan.route, why) });
            }
            (planned.key, planned.plan.route)
        }
    };
    Ok(Execution {
        dry_run: true,
        resume_turn_key: Some(key),
        route: Some(RouteKind { kind: route }),
        ..Execution::blank(TurnStatus::Preview)
    })
}

/// A turn that is over can be replayed even while its agent runs another.
fn while_busy(board: &Board, call: &Call) -> Result<Execution> {
    let recovery =
        call.journal(board)?.map(|journal| Recovery::assess(board, journal, call.agent, call.retry)).transpose()?;
    if let Some(over) =
        recovery.filter(|it| it.verdict.action() == RecoveryAction::ReturnExisting && !it.found_uncertain)
    {
        return Ok(Execution { replayed: true, ..Execution::of(&board.goal.id, &over.journal) });
    }
    let error = Some(format!("the agent {} has a turn running; wait for it, or use another agent", call.agent));
    Ok(Execution { reason: Some(LANE_BUSY.to_owned()), error, ..Execution::blank(TurnStatus::Unavailable) })
}

impl Execution {
    fn blank(status: TurnStatus) -> Execution {
        Execution { schema_version: "loopx_turn_execution_v0", status, ..Execution::default() }
    }

    fn refusal(route: Route, why: String) -> Execution {
        Execution { route: Some(RouteKind { kind: route }), error: Some(why), ..Execution::blank(TurnStatus::Refused) }
    }

    fn of(goal: &GoalId, journal: &Journal) -> Execution {
        let unneeded = journal.status.ok().then(|| Validation::of(ValidationStatus::NotRequired));
        Execution {
            result_kind: journal.outcome,
            resume_turn_key: Some(journal.key.clone()),
            route: Some(RouteKind { kind: journal.plan.route }),
            reason: journal.failure.as_ref().map(|failure| failure.reason.clone()),
            validation: journal.validation.clone().or(unneeded),
            validation_stage: journal.failure.as_ref().and_then(|failure| failure.name.clone()),
            host_failure: HostFailed::of(journal),
            todo_completion: journal.completion.clone(),
            scheduler: journal.schedule.clone(),
            quota_slot_spend_count: journal.spent.into(),
            receipt: Some(Receipt::of(goal, journal)),
            ..Execution::blank(TurnStatus::Journaled(journal.status))
        }
    }
}
