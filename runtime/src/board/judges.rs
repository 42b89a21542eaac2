//! The commands that work must pass. A governed turn, a tick and the owner's own commands all ask here.

use loopx_generated::{FAULTS_OF_SETTINGS, Judges, Role};

use super::Board;
use crate::Result;
use crate::error::refuse;
use crate::process::shell;
use crate::state::Todo;

impl Board<'_> {
    /// Refuses while a setting is wrong, since it may be the very check that the owner meant.
    pub fn sound_settings(&self) -> Result<()> {
        let health = self.project.health(&self.registry, &self.goal);
        match health.iter().find(|finding| FAULTS_OF_SETTINGS.contains(&finding.fault)) {
            Some(finding) => refuse!("{}", finding.message),
            None => Ok(()),
        }
    }

    pub fn judges_of(&self, todo: Option<&Todo>) -> Judges {
        Judges {
            has_own_validator: todo.is_some_and(|todo| todo.validator.is_some()),
            validator_by_agent: todo.is_some_and(|todo| todo.validator_by_agent),
            has_check: !self.goal.checks().is_empty(),
        }
    }

    pub fn checks(&self) -> Vec<Vec<String>> {
        self.goal.checks().iter().map(|line| shell(line)).collect()
    }

    /// What must pass before a todo is done. The check judges the agents' work, and no gate or notice.
    pub fn completion_judges(&self, todo: &Todo) -> Vec<Vec<String>> {
        let checked = todo.class.role() == Role::Agent && self.judges_of(Some(todo)).check_stands();
        todo.validator.iter().cloned().chain(self.checks().into_iter().filter(|_| checked)).collect()
    }
}
