//! `turn plan`.

use loopx_generated::cli::{Globals, TurnPlan};
use loopx_generated::settlement::State;
use loopx_generated::*;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::call;
use crate::Result;
use crate::decision::{Detail, Explained, describe_questions};
use crate::output::Reply;
use crate::project::Project;
use crate::text::one_line;
use crate::turn::Which;
use crate::turn::receipt::Effects;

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
