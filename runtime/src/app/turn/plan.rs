//! `turn plan`.

use loopx_generated::settlement::State;
use loopx_generated::{
    ENVELOPE_MAX_BYTES, EffectiveAction, ExecutionMode, Host, PLAN_HOST, RECOMMENDATION_MAX_BYTES, Route, SelectedTodo,
    SessionPlan, TurnEnvelope, cli,
};
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::call;
use crate::app::should_run::Explained;
use crate::engine::{EffectsDone, Which};
use crate::model::{Result, TurnKey, given};
use crate::ports::{Context, Project};
use crate::rules::Detail;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct PlannedTurn {
    pub host: HostPlan,
    pub route: RoutePlan,
    pub turn_envelope: TurnEnvelope,
    effects: EffectsDone,
    boundary: ReadOnly,
    session: Option<SessionPlan>,
    pub transaction: Option<Transaction>,
    pub error: Option<String>,
    pub explain: Option<Explained>,
}

#[derive(Serialize)]
pub struct HostPlan {
    pub kind: Host,
    pub execution_mode: ExecutionMode,
}

#[derive(Serialize)]
pub struct RoutePlan {
    pub kind: Route,
    effective_action: EffectiveAction,
    pub reason: String,
    pub would_invoke_host: bool,
    /// A plan is never leave to start a host.
    host_invocation_allowed: bool,
    selected_todo: Option<SelectedTodo>,
}

#[derive(Serialize)]
struct ReadOnly {
    read_only: bool,
}

#[derive(Serialize)]
pub struct Transaction {
    pub turn_key: TurnKey,
    pub phases: &'static [State],
}

pub fn plan(context: &Context, args: cli::TurnPlan) -> Result<PlannedTurn> {
    let (project, choice) = (Project::find(context)?, &args.turn_choice);
    project.read(choice.who.of_goal.goal_id.as_deref(), |board| {
        let agent = board.agent(choice.who.agent_id.as_deref())?;
        let mut call = call(&project, &board.goal.id, &agent, choice);
        // An id that has a journal keeps its key, though the decision shown is today's.
        let known_key = call.journal(board)?.map(|journal| journal.key);
        let host = *call.settings.host.insert(call.settings_in(board).host.unwrap_or(PLAN_HOST));
        call.execution_mode = choice.execution_mode.unwrap_or(host.planned_as());
        if known_key.is_some() {
            call.which = Which::New;
        }
        let planned = call.plan(board, None)?;
        let (decision, route) = (&planned.decision, planned.plan.route);
        let turn_envelope = Detail::fit(ENVELOPE_MAX_BYTES, |detail| decision.envelope(detail, Vec::new(), None))?;
        let detailed = args.include_transaction_detail;
        let about_host = given!(AboutHost { host_name: host });
        let about = given!(AboutPlan { about_host, mode: call.execution_mode, scope: call.session.scope });
        Ok(PlannedTurn {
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
            effects: EffectsDone::default(),
            boundary: ReadOnly { read_only: true },
            session: detailed.then(|| planned.plan.session.clone()),
            transaction: detailed
                .then(|| Transaction { turn_key: known_key.unwrap_or(planned.key.clone()), phases: State::PHASES }),
            error: planned.launch.planned().err().map(|refusal| refusal.why.fill(&about)),
            explain: args.explain.then(|| Explained::new(planned.launch.facts(), planned.launch.explain())),
        })
    })
}
