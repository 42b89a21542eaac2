//! What `doctor` and `import` need of the store beyond reading and adding rows.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::sql::params;
use super::{FILE, GoalTx, Store};
use crate::model::{GoalId, Journal, LedgerRow, Result, Todo};
use crate::rules::Storing;

impl Store {
    /// Whether a project's state folder has a store of its own.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// The first thing that the engine finds wrong with its own files. A server looks after its own.
    pub fn damage(&self) -> Result<Option<String>> {
        if self.address().is_some() {
            return Ok(None);
        }
        let found = self.sql().doc("SELECT json_quote(integrity_check) FROM pragma_integrity_check(1)", &[])?;
        Ok(found.filter(|verdict| verdict != "ok"))
    }

    /// The goals that it has counters for.
    pub fn goals(&self) -> Result<Vec<GoalId>> {
        let sql = format!("SELECT {} FROM goals ORDER BY goal", self.sql().json_array("goal"));
        Ok(self.sql().docs(&sql, &[])?.into_iter().map(|(goal,)| goal).collect())
    }
}

impl GoalTx<'_> {
    pub fn remove_todos(&self) -> Result<()> {
        self.todo.forget();
        self.remove_links()?;
        self.sql.execute("DELETE FROM todos WHERE goal = ?1", params![&self.goal])
    }

    pub fn remove_links(&self) -> Result<()> {
        self.sql.execute("DELETE FROM links WHERE goal = ?1", params![&self.goal])
    }

    /// Stores it anew, with all its columns and links.
    pub fn refile_todo(&self, todo: &Todo) -> Result<()> {
        self.sql.execute("DELETE FROM todos WHERE goal = ?1 AND id = ?2", params![&self.goal, &todo.id])?;
        self.put_todo(None, todo)
    }

    pub fn refile_row(&self, row: &LedgerRow, spent_before: i64) -> Result<()> {
        self.sql.execute("DELETE FROM runs WHERE goal = ?1 AND at = ?2", params![&self.goal, row.generated_at])?;
        self.append_row(row, spent_before)
    }

    pub fn refile_journal(&self, journal: &Journal) -> Result<()> {
        self.sql.execute("DELETE FROM turns WHERE goal = ?1 AND seq = ?2", params![&self.goal, journal.seq])?;
        self.put_journal(journal)
    }
}

/// A store of LoopX 2.1.1: its identity, how many changes it has had, and its goal as it now stands.
pub fn read_peer_store<T: DeserializeOwned>(path: &Path) -> Result<(String, i64, T), Box<dyn std::error::Error>> {
    let sql = "SELECT store_identity, cursor, projection FROM metadata, head";
    let (identity, cursor, projection): (_, _, String) =
        rusqlite::Connection::open(path)?.query_row(sql, [], |row| row.try_into())?;
    Ok((identity, cursor, serde_json::from_str(&projection)?))
}
