//! One function for each command. It takes a context and typed arguments, and gives a typed reply or an error.

pub mod accept;
pub mod accounting;
pub mod configure;
pub mod doctor;
pub mod global;
pub mod history;
pub mod issue_fix;
pub mod run;
pub mod setup;
pub mod should_run;
pub mod start;
pub mod status;
pub mod story;
mod ticks;
pub mod todo;
pub mod transfer;
pub mod turn;
pub mod writeback;

use loopx_generated::cli;

use crate::model::error::Result;
use crate::model::ids::AgentId;
use crate::ports::context::Context;
use crate::ports::project::Project;
use crate::rules::board::{Access, Board};

/// Opens the goal that the flags name, for the registered agent that they name.
fn as_agent<T>(
    context: &Context,
    who: &cli::Who,
    access: Access,
    work: impl FnOnce(&mut Board, AgentId) -> Result<T>,
) -> Result<T> {
    let goal = who.of_goal.goal_id.as_deref();
    Project::find(context)?.transact(goal, access, |board| work(board, board.agent(who.agent_id.as_deref())?))
}
