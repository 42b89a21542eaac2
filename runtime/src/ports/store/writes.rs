//! Storing a goal's rows, each with the columns and links by which it is found.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::schema::{row_columns, todo_columns, turn_columns};
use super::sql::{Param, params};
use super::walk::Filed;
use super::{GoalTx, to_json};
use crate::model::{AgentId, AgentState, GoalState, Journal, LedgerRow, Result, RowKind, Todo};
use crate::rules::Storing;

impl Storing for GoalTx<'_> {
    fn sweep_todos(&self, refile: bool, visit: &mut dyn FnMut(Todo, bool) -> Result<()>) -> Result<()> {
        self.each_todo(|Filed { doc, well_filed }| {
            (refile && !well_filed).then(|| self.refile_todo(&doc)).transpose()?;
            visit(doc, well_filed)
        })
    }

    fn put_goal_state(&self, state: &GoalState) -> Result<()> {
        let sql = "INSERT INTO goals VALUES (?1, ?2) ON CONFLICT (goal) DO UPDATE SET doc = excluded.doc";
        self.sql.execute(sql, params![&self.goal, &to_json(state)])
    }

    fn put_agent(&self, agent: &AgentId, state: &AgentState) -> Result<()> {
        let sql = "INSERT INTO agents VALUES (?1, ?2, ?3) ON CONFLICT (goal, agent) DO UPDATE SET doc = excluded.doc";
        self.agent.written(agent, || state.clone());
        self.sql.execute(sql, params![&self.goal, agent, &to_json(state)])
    }

    fn put_todo(&self, before: Option<&Todo>, todo: &Todo) -> Result<()> {
        self.todo.written(&todo.id, || Some(todo.clone()));
        let sql = "INSERT INTO todos VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT (goal, id) DO UPDATE SET
               role = ?4, status = ?5, rank = ?6, standing = ?7, claimant = ?8, needs = ?9, wake_at = ?10, doc = ?11";
        self.file(sql, todo_columns(todo), todo)?;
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

    fn append_row(&self, row: &LedgerRow, spent_before: i64) -> Result<()> {
        if let Some(clock) = row.clock.filter(|_| row.kind == RowKind::Spend) {
            let sql = "INSERT INTO misdated VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            self.sql.execute(sql, params![&self.goal, clock, row.generated_at])?;
        }
        let columns = [&row_columns(row)[..], &[spent_before.into()]].concat();
        self.file("INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", columns, row)
    }

    fn update_row(&self, row: &LedgerRow) -> Result<()> {
        let sql = "UPDATE runs SET unspent = ?3, doc = ?4 WHERE goal = ?1 AND at = ?2";
        self.sql.execute(sql, params![&self.goal, row.generated_at, i64::from(row.unspent), &to_json(row)])
    }

    fn refund_after(&self, spent_at: Timestamp, slots: i64) -> Result<()> {
        let sql = "UPDATE runs SET spent_before = spent_before - ?3 WHERE goal = ?1 AND at > ?2";
        self.sql.execute(sql, params![&self.goal, spent_at, slots])
    }

    fn put_journal(&self, journal: &Journal) -> Result<()> {
        let sql = "INSERT INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (goal, seq) DO UPDATE SET unsettled = ?6, doc = ?7";
        self.file(sql, turn_columns(journal), journal)
    }

    fn put_effect(&self, turn: &Journal, state: &str) -> Result<()> {
        self.sql.execute("INSERT INTO effects VALUES (?1, ?2, ?3)", params![&self.goal, turn.seq, state])
    }

    fn put_receipt(&self, name: &str, receipt: &Value) -> Result<()> {
        let sql = "INSERT INTO receipts VALUES (?1, ?2, ?3) ON CONFLICT (goal, name) DO UPDATE SET doc = excluded.doc";
        self.sql.execute(sql, params![&self.goal, name, &to_json(receipt)])
    }
}

impl GoalTx<'_> {
    /// The statement takes the goal, the columns and the document.
    fn file(&self, sql: &str, columns: impl AsRef<[Value]>, doc: &impl Serialize) -> Result<()> {
        let (goal, doc) = (Param::from(&self.goal), to_json(doc));
        let columns = columns.as_ref().iter().map(Param::from);
        self.sql.execute(sql, &Vec::from_iter([goal].into_iter().chain(columns).chain([Param::from(&doc)])))
    }
}
