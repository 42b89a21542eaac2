//! What the commands of a cooperative tick share.

use loopx_generated::cli;

use crate::model::{AgentId, Result};
use crate::ports::Project;

/// The workspace's fingerprint, by which a tick that calls itself a plan is seen to have changed files.
///
/// None for a goal without a check, which has nothing to run either way.
pub fn tick_workspace(project: &Project, who: &cli::Who, may_write: bool) -> Result<Option<String>> {
    may_write.then(|| project.forbid_writes_in_turn()).transpose()?;
    let registry = project.registry()?;
    let goal = registry.goal(who.of_goal.goal_id.as_deref())?;
    let watch = || project.watch(&goal.id, who.agent_id.clone().map(AgentId::from).as_ref(), project.workspace(goal));
    (!goal.checks().is_empty()).then(|| watch().fingerprint(may_write)).transpose()
}
