//! `turn run-once`.

use loopx_generated::cli::{Globals, TurnRunOnce};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::Result;
use crate::board::Board;
use crate::error::refuse;
use crate::output::Reply;
use crate::project::{Place, existing_folder};
use crate::state::{Journal, Schedule, TodoCompletion, Validation};
use crate::turn::receipt::{Effects, HostFailed, Receipt};
use crate::turn::recovery::Recovery;
use crate::turn::{Call, Taken, Validator, Which};

const LANE_BUSY: &str = "turn_lane_in_flight";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Preview,
    Refused,
    Unavailable,
    #[serde(untagged)]
    Journaled(JournalStatus),
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Execution {
    schema_version: &'static str,
    status: Status,
    #[serialize_always]
    result_kind: Option<ResultKind>,
    dry_run: bool,
    replayed: bool,
    resume_turn_key: Option<String>,
    route: Option<RouteKind>,
    reason: Option<String>,
    error: Option<String>,
    #[serialize_always]
    validation: Option<Validation>,
    #[serialize_always]
    validation_stage: Option<String>,
    #[serialize_always]
    host_failure: Option<HostFailed>,
    #[serialize_always]
    todo_completion: Option<TodoCompletion>,
    scheduler: Option<Schedule>,
    quota_slot_spend_count: u8,
    effects: Effects,
    receipt: Option<Receipt>,
}

#[derive(Serialize)]
struct RouteKind {
    kind: Route,
}

pub fn run_once(globals: &Globals, args: TurnRunOnce) -> Result<Execution> {
    let choice = &args.turn_choice;
    if args.resume_turn_key.is_some() && (choice.in_turn.turn_instance_id.is_some() || choice.in_turn.todo_id.is_some())
    {
        refuse!("--resume-turn-key names the turn and its todo; leave out --turn-instance-id and --todo-id");
    }
    let folder = args.project.as_deref().map(existing_folder).transpose()?;
    let here = Place::find(globals, None)?;
    let project = if here.is_connected() { here } else { Place::find(globals, folder.as_deref())? }.open()?;
    let (goal, agent, unsettled, quota) = project.read(choice.who.of_goal.goal_id.as_deref(), |board| {
        Ok((
            board.goal.id.clone(),
            board.agent(choice.who.agent_id.as_deref())?,
            board.tx.unsettled_journals()?,
            board.quota(None)?,
        ))
    })?;
    let mut call = super::call(&project, &goal, &agent, choice);
    call.which = args.resume_turn_key.as_deref().map_or(call.which, Which::Key);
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
    crate::process::interrupt::catch()?;
    let owed = |journal: &&Journal| {
        let arrears =
            Arrears { quota, written: journal.written, spent: journal.spent, failed: journal.failure.is_some() };
        journal.plan.agent == agent && !call.names(journal) && arrears.settles_first().value
    };
    for journal in unsettled.iter().filter(owed) {
        if let Err(error) = call.resuming(journal).take(&lane, &mut |_, _| {}) {
            crate::output::note(&format!("warning: an earlier turn is still unsettled: {error}"));
        }
    }
    Ok(match call.take(&lane, &mut |_, _| {})? {
        Taken::Journaled { journal, effects, replayed } => {
            Execution { effects, replayed, ..Execution::of(&goal, &journal) }
        }
        Taken::NotAdmitted { route, why } => Execution::refusal(route, why),
        Taken::Unavailable(why) => {
            Execution { reason: Some(why.clone()), error: Some(why), ..Execution::blank(Status::Unavailable) }
        }
    })
}

fn preview(board: &Board, call: &Call) -> Result<Execution> {
    let (key, route) = match call.journal(board)? {
        Some(journal) if journal.plan.agent != call.agent => refuse!("the turn belongs to another agent"),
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
        ..Execution::blank(Status::Preview)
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
    Ok(Execution { reason: Some(LANE_BUSY.to_owned()), error, ..Execution::blank(Status::Unavailable) })
}

impl Execution {
    fn blank(status: Status) -> Execution {
        Execution {
            schema_version: "loopx_turn_execution_v0",
            status,
            result_kind: None,
            dry_run: false,
            replayed: false,
            resume_turn_key: None,
            route: None,
            reason: None,
            error: None,
            validation: None,
            validation_stage: None,
            host_failure: None,
            todo_completion: None,
            scheduler: None,
            quota_slot_spend_count: 0,
            effects: Effects::default(),
            receipt: None,
        }
    }

    fn refusal(route: Route, why: String) -> Execution {
        Execution { route: Some(RouteKind { kind: route }), error: Some(why), ..Execution::blank(Status::Refused) }
    }

    fn of(goal: &str, journal: &Journal) -> Execution {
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
            ..Execution::blank(Status::Journaled(journal.status))
        }
    }
}

impl Reply for Execution {
    fn ok(&self) -> bool {
        self.status == Status::Preview || matches!(self.status, Status::Journaled(status) if status.ok())
    }

    fn markdown(&self) -> String {
        let key = self.resume_turn_key.as_deref().unwrap_or_default();
        let (Status::Journaled(status), Some(receipt)) = (self.status, &self.receipt) else {
            return self.error.as_ref().map_or(format!("The turn {key} would run. Add --execute to run it."), |why| {
                format!("No turn ran: {why}")
            });
        };
        let kind = self.result_kind.map(|kind| format!(": {kind}")).unwrap_or_default();
        let mut text = format!("The turn {}{status}{kind}\n\n", if self.replayed { "had already " } else { "" });
        text.extend(self.reason.iter().map(|why| format!("- Why: {}\n", crate::text::flat(why))));
        text.extend(
            self.validation.iter().flat_map(|it| &it.check).map(|check| format!("- Checked: {}\n", check.says)),
        );
        text.extend(
            self.todo_completion.iter().map(|done| format!("- Done: {} ({})\n", done.todo_id, done.continuation)),
        );
        let phases =
            if receipt.completed_phases.is_empty() { "none".to_owned() } else { receipt.completed_phases.join(", ") };
        text + &format!("- Phases: {phases}\n- Slots spent: {}\n- Key: {key}\n", self.quota_slot_spend_count)
    }
}
