//! The `turn` commands.

mod abandon;
mod inspect;
mod managed_step;
mod plan;
mod run_once;

pub use abandon::abandon;
pub use inspect::inspect_journal;
use loopx_generated::cli::TurnChoice;
use loopx_generated::{ContextPolicy, SessionPlan, Settings};
pub use managed_step::managed_step;
pub use plan::plan;
pub use run_once::run_once;

use crate::project::Project;
use crate::turn::{Call, Which};

/// The call that the flags describe.
fn call<'a>(project: &'a Project, goal: &'a str, agent: &'a str, choice: &'a TurnChoice) -> Call<'a> {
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
