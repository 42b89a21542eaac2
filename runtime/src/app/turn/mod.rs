//! The `turn` commands.

pub mod abandon;
pub mod inspect;
pub mod managed_step;
pub mod plan;
pub mod run_once;

use loopx_generated::{ContextPolicy, SessionPlan, Settings, cli};

use crate::engine::{Call, Which};
use crate::model::{AgentId, GoalId};
use crate::ports::Project;

/// The call that the flags describe.
fn call<'a>(project: &'a Project, goal: &'a GoalId, agent: &'a AgentId, choice: &'a cli::TurnChoice) -> Call<'a> {
    let usual = Call::new(project, goal, agent);
    Call {
        which: choice.in_turn.turn_instance_id.clone().map_or(Which::New, |id| Which::Instance(id.into())),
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
