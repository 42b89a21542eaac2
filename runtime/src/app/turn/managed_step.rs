//! `turn managed-step`.

use loopx_generated::{Continuation, Disposition, Handover, NO_VERDICT_RECOVERY, PLAN_HOST, ResultKind, Route, cli};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::inspect::HostFailed;
use crate::engine::Call;
use crate::model::{Result, TodoId, refuse};
use crate::ports::{Context, Project};
use crate::rules::todos;
use crate::rules::turn::journals;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct ManagedStep {
    disposition: Disposition,
    route: Route,
    result_kind: Option<ResultKind>,
    host_failure: Option<HostFailed>,
}

pub fn managed_step(context: &Context, args: cli::TurnManagedStep) -> Result<ManagedStep> {
    let project = Project::find(context)?;
    project.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent(args.who.agent_id.as_deref())?;
        let journal = args.turn_key.as_deref().map(|key| journals::find(board, key)).transpose()?;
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
        let selects = |id: &TodoId| selected.is_some_and(|todo| todo.id == *id);
        let (completion, failure) = (last.and_then(|it| it.completion.as_ref()), last.and_then(|it| it.host_failure()));
        let turns = last
            .and_then(|it| it.todo_id())
            .map(|id| todos::get(board, id))
            .transpose()?
            .map_or(0, |todo| board.state.progress_turns(&todo));
        let facts = Handover {
            launch: planned.launch,
            has_receipt: last.is_some(),
            last: last.and_then(|journal| journal.outcome).unwrap_or(ResultKind::Wait),
            continuation: completion.map_or(Continuation::ActiveGoal, |completion| completion.continuation),
            selects_successor: completion.is_some_and(|completion| completion.successor_todo_ids.iter().any(selects)),
            selects_same: last.and_then(|journal| journal.todo_id()).is_some_and(selects),
            todo_budget_used: args.max_turns_per_todo.is_some_and(|budget| turns >= budget),
            host_attempts_remain: failure
                .zip(last)
                .is_some_and(|(kind, it)| (it.attempts.len() as i64) < kind.max_attempts()),
            recovery: last.and_then(|it| it.validation.as_ref()?.recovery_kind).unwrap_or(NO_VERDICT_RECOVERY),
        };
        facts.check()?;
        let disposition = facts.disposition()?.value;
        Ok(ManagedStep {
            disposition,
            route: planned.plan.route,
            result_kind: last.and_then(|it| it.outcome),
            host_failure: last.and_then(HostFailed::of),
        })
    })
}
