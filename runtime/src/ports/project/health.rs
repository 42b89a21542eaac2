//! What is wrong with a goal's registry entry, if anything.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use loopx_generated::{HARMLESS_FAULTS, HealthFault};

use super::Project;
use crate::model::{Finding, GoalEntry, GoalId, Misspelt, Registry, given};

impl Project {
    pub fn health(&self, registry: &Registry, goal: &GoalEntry) -> Vec<Finding> {
        let mut findings = Vec::new();
        let misspelt = goal.misspelt();
        let mut note = |fault: HealthFault, problem: String| {
            let about_fault = given!(AboutFault {
                about_goal: self.about().with_goal(&goal.id).goal(),
                registry: self.registry_path.display(),
                unset: misspelt.iter().map(|it| &it.key),
            });
            let command = fault.command().fill(&about_fault);
            let message =
                format!("{problem}; {}", fault.mend().fill(&given!(AboutMend { about_fault, command: &command })));
            findings.push(Finding { fault, message, command });
        };
        let twice = registry.goals.iter().filter(|other| other.id == goal.id).count() > 1;
        if twice || GoalId::checked(&goal.id).is_err() {
            note(HealthFault::UnsafeId, format!("the goal id `{}` is used twice or could escape its folder", goal.id));
        }
        let (root, shown) = (self.root_of(goal), goal.state_file.display());
        let named = resolved(&self.state_file(goal));
        let real = named.canonicalize().ok().filter(|path| path.is_file());
        if !named.starts_with(root) || real.as_ref().is_some_and(|real| !real.starts_with(root)) {
            note(HealthFault::StateFileEscapes, format!("the state file {shown} escapes the project"));
        } else if real.is_none() {
            note(HealthFault::StateFileMissing, format!("the state file {shown} is missing"));
        }
        let shares = |other: &&GoalEntry| {
            let theirs = resolved(&self.state_file(other));
            other.id != goal.id && (theirs == named || real.as_ref() == Some(&theirs))
        };
        if let Some(other) = registry.goals.iter().find(shares) {
            note(
                HealthFault::StateFileShared,
                format!("the state file {shown} is shared with the goal `{}`", other.id),
            );
        }
        if goal.adapter.as_ref().is_none_or(|adapter| adapter.kind.is_empty()) {
            note(HealthFault::AdapterMissing, "the goal's adapter is missing".to_owned());
        }
        for breach in goal.settings().clone().check(&|_| false).err().into_iter().flatten() {
            note(HealthFault::BadSetting, format!("the setting {breach}"));
        }
        for Misspelt { key, meant } in &misspelt {
            note(
                HealthFault::UnknownSetting,
                format!("the key `{key}` binds nothing, and the nearest name is `{meant}`"),
            );
        }
        findings
    }

    /// For each goal, a registry of it and the goals that clash with it, which is all that its health depends on.
    pub fn with_rivals(&self, registry: &Registry) -> impl Iterator<Item = Registry> {
        let (mut by_id, mut by_file) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, goal) in registry.goals.iter().enumerate() {
            by_id.entry(&goal.id).or_default().push(place);
            by_file.entry(resolved(&self.state_file(goal))).or_default().push(place);
        }
        registry.goals.iter().enumerate().map(move |(place, goal)| {
            let named = resolved(&self.state_file(goal));
            let real = named.canonicalize().ok().filter(|real| *real != named);
            let groups = [by_id.get(&goal.id), by_file.get(&named), real.and_then(|real| by_file.get(&real))];
            let rivals = groups.into_iter().filter_map(|group| group?.iter().find(|&&other| other != place));
            let goals = std::iter::once(goal).chain(rivals.map(|&other| &registry.goals[other])).cloned().collect();
            Registry { goals, ..Registry::default() }
        })
    }

    /// Whether loopx may write to the goal's state file without touching what is not its own.
    pub fn owns_state_file(&self, registry: &Registry, goal: &GoalEntry) -> bool {
        self.health(registry, goal).iter().all(|finding| HARMLESS_FAULTS.contains(&finding.fault))
    }
}

/// The path with its `..` parts applied.
fn resolved(path: &Path) -> PathBuf {
    let mut parts = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts
}
