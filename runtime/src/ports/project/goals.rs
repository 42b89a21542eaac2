//! Naming and creating goals.

use std::path::{Path, PathBuf};

use loopx_generated::{DEFAULT_APPROVALS, DEFAULT_GUARDS};

use super::{Project, state_file};
use crate::model::{GoalAdapter, GoalEntry, GoalId, Registry, Result, refuse, slug};
use crate::ports::{files, locate};

/// The id of a goal that nobody named: the project's only goal, or one named after its folder.
pub fn default_goal_id(registry: &Registry, root: &Path) -> Result<GoalId> {
    if registry.goals.is_empty() {
        return Ok(format!("{}-goal", slug(&root.file_name().unwrap_or_default().to_string_lossy())).into());
    }
    Ok(registry.goal(None)?.id.clone())
}

pub fn default_state_file(id: &str) -> PathBuf {
    PathBuf::from_iter([locate::STATE_FOLDER, "goals", id, "ACTIVE_GOAL_STATE.md"])
}

impl Project {
    /// Adds the goal if it is new, and restores its adapter and state file if they are missing. Says whether it is new.
    pub fn connect_goal(
        &self,
        registry: &mut Registry,
        root: &Path,
        id: &GoalId,
        objective: Option<&str>,
    ) -> Result<bool> {
        let new = registry.goals.iter().all(|goal| goal.id != *id);
        if new {
            GoalId::checked(id)?;
            let Some(objective) = objective.map(str::trim).filter(|text| !text.is_empty()) else {
                refuse!("a new goal needs its objective in words; give --objective");
            };
            let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect();
            let mut goal = GoalEntry {
                id: id.to_owned(),
                display_name: objective.to_owned(),
                repo: root.to_owned(),
                state_file: default_state_file(id),
                guards: owned(DEFAULT_GUARDS),
                ..GoalEntry::default()
            };
            goal.coordination.requires_parent_approval = owned(DEFAULT_APPROVALS);
            registry.goals.push(goal);
        }
        let goal = registry.goal_mut(Some(id))?;
        goal.adapter =
            goal.adapter.take().filter(|adapter| !adapter.kind.is_empty()).or_else(|| Some(GoalAdapter::generic()));
        let goal = registry.goal(Some(id))?;
        let path = self.state_file(goal);
        if !path.exists() && self.owns_state_file(registry, goal) {
            match self.store.state_file(id)? {
                Some(shared) => files::replace(&path, &shared)?,
                None => state_file::create(&path, &goal.display_name)?,
            }
        }
        Ok(new)
    }
}
