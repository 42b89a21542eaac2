//! `turn managed-step`.

use loopx_generated::cli::{Globals, TurnManagedStep};
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::Result;
use crate::error::refuse;
use crate::output::Reply;
use crate::project::Project;
use crate::turn::Call;
use crate::turn::receipt::HostFailed;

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
