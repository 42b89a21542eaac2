//! `todo list`.

use loopx_generated::cli::{Globals, TodoList};
use loopx_generated::{Role, TodoStatus};
use serde::Serialize;

use super::TodoRow;
use crate::Result;
use crate::commands::paging::Paging;
use crate::output::{Reply, outline, to_value};
use crate::project::Project;
use crate::screen::*;
use crate::text::flat;

#[derive(Serialize)]
pub struct Todos {
    goal_id: String,
    todos: Vec<TodoRow>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(skip)]
    in_full: bool,
    #[serde(skip)]
    filtered: bool,
    #[serde(skip)]
    adding: String,
}

pub fn list(globals: &Globals, args: TodoList) -> Result<Todos> {
    Project::open(globals)?.read(args.who.of_goal.goal_id.as_deref(), |board| {
        let roles = if args.role.is_some() { args.role.as_slice() } else { Role::ALL };
        let statuses = if args.status.is_some() { args.status.as_slice() } else { TodoStatus::ALL };
        let (todos, total) = match &args.todo_id {
            Some(id) => (vec![TodoRow::new(board.todo(id)?, usize::MAX)], 1),
            None => {
                let (page, total) = board.list(roles, statuses, args.page.offset, args.page.limit)?;
                (page.into_iter().map(TodoRow::brief).collect(), total)
            }
        };
        let paging = Paging::of(&args.page, todos.len(), total);
        Ok(Todos {
            goal_id: board.goal.id.clone(),
            todos,
            paging,
            in_full: args.todo_id.is_some(),
            filtered: args.role.is_some() || args.status.is_some(),
            adding: board.phrases().fill("{loopx} todo add 'What to do' {goal}"),
        })
    })
}

impl Reply for Todos {
    fn on_screen(&self, screen: Screen) -> String {
        let claims = if self.todos.iter().any(|todo| todo.claimed_by.is_some()) { "Claim" } else { "" };
        let row = |todo: &TodoRow| {
            let words = if todo.status == TodoStatus::Done { DIM } else { PLAIN };
            let claim = todo.claimed_by.clone().unwrap_or_default();
            [(COMMAND, todo.todo_id.clone()), todo.state(), (PLAIN, claim), (words, todo.text.clone())]
        };
        match &self.todos[..] {
            [] if self.filtered => self.paging.nothing("No todo matches."),
            [] => self.paging.nothing(&flat(&format!("No todos yet. Add one with `{}`", self.adding))),
            [todo] if self.in_full => outline(&to_value(todo)),
            todos => screen.table(["Id", "State", claims, "Todo"], todos.iter().map(row)) + &self.paging.footer(),
        }
    }
}
