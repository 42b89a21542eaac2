//! The commands that work must pass. A governed turn, a tick and the owner's own commands all ask here.

use loopx_generated::{FAULTS_OF_SETTINGS, Judges, Role};

use super::Board;
use crate::model::{Argv, Result, Todo, refuse};

/// Refuses while a setting is wrong, since it may be the very check that the owner meant.
pub fn sound_settings(board: &Board) -> Result<()> {
    let health = board.health();
    match health.iter().find(|finding| FAULTS_OF_SETTINGS.contains(&finding.fault)) {
        Some(finding) => refuse!("{}", finding.message),
        None => Ok(()),
    }
}

pub fn facts(board: &Board, todo: Option<&Todo>) -> Judges {
    Judges {
        has_own_validator: todo.is_some_and(|todo| todo.validator.is_some()),
        validator_by_agent: todo.is_some_and(|todo| todo.validator_by_agent),
        has_check: !board.goal.checks().is_empty(),
    }
}

/// What must pass before a todo is done. The check judges the agents' work, and no gate or notice.
pub fn for_completion(board: &Board, todo: &Todo) -> Vec<Argv> {
    let checked = todo.class.role() == Role::Agent && facts(board, Some(todo)).check_stands();
    todo.validator.iter().cloned().chain(board.goal.check_commands().into_iter().filter(|_| checked)).collect()
}
