//! Todos and gates.

use loopx_generated::{SHOWN_TO_OWNER, TodoStatus};

use crate::app::todo::add::TodoAdded;
use crate::app::todo::show::{Changed, TodoRow, Todos};
use crate::front::output::{Reply, outline};
use crate::front::screen::{COMMAND, Cell, DIM, GOOD, PLAIN, Screen, WARN};
use crate::model::{flat, one_line, to_value};

impl Reply for TodoAdded {
    fn markdown(&self) -> String {
        format!("{} {}", if self.added { "Added" } else { "Already there:" }, self.todo.line())
    }
}

impl Reply for Todos {
    fn on_screen(&self, screen: Screen) -> String {
        let claims = if self.todos.iter().any(|todo| todo.claimed_by.is_some()) { "Claim" } else { "" };
        let row = |todo: &TodoRow| {
            let words = if todo.status == TodoStatus::Done { DIM } else { PLAIN };
            let claim = todo.claimed_by.as_deref().unwrap_or_default().to_owned();
            [(COMMAND, todo.todo_id.to_string()), todo.state(), (PLAIN, claim), (words, todo.text.clone())]
        };
        match &self.todos[..] {
            [] if self.filtered => self.paging.nothing("No todo matches."),
            [] => self.paging.nothing(&flat(&format!("No todos yet. Add one with `{}`", self.adding))),
            [todo] if self.in_full => outline(&to_value(todo)),
            todos => screen.table(["Id", "State", claims, "Todo"], todos.iter().map(row)) + &self.paging.footer(),
        }
    }
}

impl Reply for Changed {
    fn markdown(&self) -> String {
        let what = if self.changed { "Now" } else { "Unchanged, and" };
        let mut text = format!("{what} {}{}: {}", self.status, self.todo.relay(), self.todo.line());
        text.extend(self.successor_todo_ids.iter().map(|id| format!("\nIts successor: {id}")));
        text.extend(self.audit_failed.iter().map(|why| format!("\nThe goal has not ended: {why}")));
        text
    }
}

impl TodoRow {
    pub fn state(&self) -> Cell {
        let style = match self.standing {
            standing if SHOWN_TO_OWNER.contains(&standing) => WARN,
            standing if standing.offered() => GOOD,
            standing if standing.live() => PLAIN,
            _ => DIM,
        };
        let ended = self.decision_outcome.map(|outcome| format!("done: {outcome}"));
        let ended = ended.or(self.superseded_by.as_ref().map(|_| "superseded".to_owned()));
        (style, ended.unwrap_or_else(|| self.standing.words().to_owned()) + &self.relay())
    }

    fn relay(&self) -> String {
        self.relayed_by.as_ref().map(|agent| format!(" (relayed by {agent})")).unwrap_or_default()
    }

    pub fn line(&self) -> String {
        format!("{} {}", self.todo_id, one_line(&self.text))
    }
}
