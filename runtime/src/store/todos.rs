//! Todos, and the indexed ways to find them.

use jiff::Timestamp;
use loopx_generated::{Role, Standing, TodoStatus};

use super::sql::params;
use super::{Tx, json};
use crate::state::{Link, Todo};
use crate::{Result, clock};

impl Tx<'_> {
    pub fn todo(&self, id: &str) -> Result<Option<Todo>> {
        let sql = "SELECT doc FROM todos WHERE goal = ?1 AND id = ?2";
        self.todo.get_or_read(id, || self.sql.doc(sql, params![&self.goal, id]))
    }

    /// Up to two, which is enough to tell whether the start is unique.
    pub fn todos_starting(&self, start: &str) -> Result<Vec<Todo>> {
        let sql = "SELECT doc FROM todos WHERE goal = ?1 AND id >= ?2 AND id < ?3 ORDER BY id LIMIT 2";
        self.sql.docs(sql, params![&self.goal, start, &format!("{start}~")])
    }

    /// `before` is the stored row, if there is one.
    pub fn put_todo(&self, before: Option<&Todo>, todo: &Todo) -> Result<()> {
        self.todo.written(&todo.id, || Some(todo.clone()));
        self.sql.execute(
            "INSERT INTO todos VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT (goal, id) DO UPDATE SET
               role = ?4, status = ?5, rank = ?6, standing = ?7, claimant = ?8, needs = ?9, wake_at = ?10, doc = ?11",
            params![
                &self.goal,
                &todo.id,
                todo.seq,
                todo.class.role().as_str(),
                todo.status.as_str(),
                todo.priority.rank(),
                todo.standing.as_str(),
                todo.claimant(),
                &todo.needs(),
                todo.wake_at,
                &json(todo),
            ],
        )?;
        let (old, new) = (before.map(Todo::link_keys).unwrap_or_default(), todo.link_keys());
        for link in old.iter().filter(|link| !new.contains(link)) {
            let sql = "DELETE FROM links WHERE goal = ?1 AND link = ?2 AND id = ?3";
            self.sql.execute(sql, params![&self.goal, link, &todo.id])?;
        }
        for link in new.iter().filter(|link| !old.contains(link)) {
            let sql = "INSERT INTO links VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            self.sql.execute(sql, params![&self.goal, link, &todo.id])?;
        }
        Ok(())
    }

    /// In written order.
    pub fn linked(&self, link: Link) -> Result<Vec<Todo>> {
        let sql = "SELECT (SELECT doc FROM todos WHERE todos.goal = links.goal AND todos.id = links.id)
                   FROM links WHERE goal = ?1 AND link = ?2";
        let mut todos: Vec<Todo> = self.sql.docs(sql, params![&self.goal, &link.key()])?;
        todos.sort_by_key(|todo| todo.seq);
        Ok(todos)
    }

    /// One claimant's queue, by needed capabilities, then priority, then as written; after the group of `past`.
    pub fn queue(
        &self,
        standing: Standing,
        claimant: &str,
        past: Option<&Todo>,
        skip: i64,
        limit: i64,
    ) -> Result<Vec<Todo>> {
        let from = past.map(|todo| todo.needs() + "\u{1}").unwrap_or_default();
        self.sql.docs(
            "SELECT doc FROM todos WHERE goal = ?1 AND standing = ?2 AND claimant = ?3 AND needs >= ?4
             ORDER BY needs, rank, seq LIMIT ?5 OFFSET ?6",
            params![&self.goal, standing.as_str(), claimant, &from, limit, skip],
        )
    }

    pub fn todos_standing(&self, standing: Standing) -> Result<Vec<Todo>> {
        self.sql.docs("SELECT doc FROM todos WHERE goal = ?1 AND standing = ?2", params![&self.goal, standing.as_str()])
    }

    /// By priority, then as written.
    pub fn shelf(&self, status: TodoStatus, role: Role, skip: i64, limit: i64) -> Result<Vec<Todo>> {
        self.sql.docs(
            "SELECT doc FROM todos WHERE goal = ?1 AND status = ?2 AND role = ?3 ORDER BY rank, seq LIMIT ?4 OFFSET ?5",
            params![&self.goal, status.as_str(), role.as_str(), limit, skip],
        )
    }

    pub fn todos_waking_by(&self, now: Timestamp) -> Result<Vec<Todo>> {
        self.sql.docs("SELECT doc FROM todos WHERE goal = ?1 AND wake_at <= ?2", params![&self.goal, now])
    }

    pub fn first_wake_after(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        let sql = "SELECT wake_at FROM todos WHERE goal = ?1 AND wake_at > ?2 ORDER BY wake_at LIMIT 1";
        Ok(self.sql.int(sql, params![&self.goal, now])?.map(clock::from_micros))
    }
}
