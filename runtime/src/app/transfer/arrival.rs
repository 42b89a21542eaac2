//! What an import says of each goal, before and after.

use std::collections::BTreeSet;
use std::path::PathBuf;

use loopx_generated::DEFAULT_ROWS;
use serde::Serialize;
use serde_json::Value;

use super::format::Line;
use crate::model::{GoalEntry, GoalId, Todo, clip, digest, shell_line, to_value};

#[derive(Debug, Default, Serialize)]
pub struct Intake {
    pub goal_id: GoalId,
    pub objective: String,
    /// It was already here, and nothing changes.
    pub already_imported: bool,
    #[serde(flatten)]
    pub counts: Counts,
    pub state_file: PathBuf,
    /// What loopx will run on this machine if the goal is run.
    pub commands: Vec<StoredCommand>,
    /// Different validators beyond those that are listed.
    pub commands_omitted: usize,
    /// What did not come along as it was.
    pub notes: Vec<String>,
    #[serde(skip)]
    validators: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct StoredCommand {
    pub of: String,
    pub command: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub agents: usize,
    pub todos: usize,
    pub runs: usize,
    pub turns: usize,
}

impl Intake {
    pub(super) fn of(goal: &GoalEntry) -> Intake {
        let mut arrival = Intake {
            goal_id: goal.id.clone(),
            objective: clip(&goal.display_name, 400).into_owned(),
            counts: Counts { agents: goal.agents().len(), ..Counts::default() },
            state_file: goal.state_file.clone(),
            ..Intake::default()
        };
        // Every setting that is not a number is shown, so that a command which the spec gains is never hidden.
        for (name, value) in to_value(goal.settings()).as_object().into_iter().flatten() {
            let words = || serde_json::from_value::<Vec<String>>(value.clone()).unwrap_or_default();
            let commands = match value {
                Value::String(line) => vec![line.clone()],
                Value::Array(_) if name.ends_with("_json") => vec![shell_line(&words())],
                _ => words(),
            };
            let of = name.replace('_', "-");
            arrival.commands.extend(commands.into_iter().map(|command| StoredCommand { of: of.clone(), command }));
        }
        arrival
    }

    pub(super) fn already(goal: &GoalEntry) -> Intake {
        Intake { already_imported: true, ..Intake::of(goal) }
    }

    pub(super) fn row(&mut self, row: &Line) {
        self.counts.add(row);
        match row {
            Line::Todo(todo) => self.validator_of(todo),
            Line::Turn { journal, .. } if !journal.status.closed() => {
                self.validator(&journal.plan.instance, journal.validator.as_deref());
            }
            _ => {}
        }
    }

    pub(super) fn validator_of(&mut self, todo: &Todo) {
        self.validator(&todo.id, todo.validator.as_deref().filter(|_| todo.completion.is_none()));
    }

    fn validator(&mut self, owner: &str, argv: Option<&[String]>) {
        let Some(command) = argv.map(shell_line) else { return };
        if !self.validators.insert(digest(&[&command])) {
            return;
        }
        if self.validators.len() as i64 > DEFAULT_ROWS {
            self.commands_omitted += 1;
        } else {
            self.commands.push(StoredCommand { of: format!("validator of {owner}"), command });
        }
    }
}

impl Counts {
    pub(super) fn add(&mut self, row: &Line) {
        match row {
            Line::Todo(_) => self.todos += 1,
            Line::Run(_) => self.runs += 1,
            Line::Turn { .. } => self.turns += 1,
            _ => {}
        }
    }
}
