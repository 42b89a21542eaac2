//! Naming and creating goals.

use std::path::{Path, PathBuf};

use loopx_generated::{DEFAULT_APPROVALS, DEFAULT_GUARDS, GOAL_ID_MAX_CHARS};

use super::registry::{Adapter, GoalEntry, Registry, is_safe_goal_id, slug};
use super::{Project, locate, state_file};
use crate::Result;
use crate::error::refuse;

/// The id of a goal that nobody named: the project's only goal, or one named after its folder.
pub fn default_goal_id(registry: &Registry, root: &Path) -> Result<String> {
    if registry.goals.is_empty() {
        return Ok(format!("{}-goal", slug(&root.file_name().unwrap_or_default().to_string_lossy())));
    }
    Ok(registry.goal(None)?.id.clone())
}

pub fn check_goal_id(id: &str) -> Result<()> {
    if !is_safe_goal_id(id) {
        refuse!(
            "`{id}` is not a goal id, and could escape its folder; use up to {GOAL_ID_MAX_CHARS} \
             letters, digits, `.`, `_` and `-`"
        );
    }
    Ok(())
}

pub fn default_state_file(id: &str) -> PathBuf {
    PathBuf::from_iter([locate::STATE_FOLDER, "goals", id, "ACTIVE_GOAL_STATE.md"])
}

/// `name`, or else the first of `name-2`, `name-3` and so on that is free.
pub fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|id| !is_taken(id)).expect("the numbers do not end")
}

impl Project {
    /// Adds the goal if it is new, and restores its adapter and state file if they are missing. Says whether it is new.
    pub fn connect_goal(
        &self,
        registry: &mut Registry,
        root: &Path,
        id: &str,
        objective: Option<&str>,
    ) -> Result<bool> {
        let new = registry.goals.iter().all(|goal| goal.id != id);
        if new {
            check_goal_id(id)?;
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
            goal.adapter.take().filter(|adapter| !adapter.kind.is_empty()).or_else(|| Some(Adapter::generic()));
        let goal = registry.goal(Some(id))?;
        let path = self.state_file(goal);
        if !path.exists() && self.owns_state_file(registry, goal) {
            match self.store.state_file(id)? {
                Some(shared) => super::files::replace(&path, &shared)?,
                None => state_file::create(&path, &goal.display_name)?,
            }
        }
        Ok(new)
    }
}
