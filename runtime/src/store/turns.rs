//! Journals, and the receipts by which an effect is read back.

use super::sql::params;
use super::{Tx, json};
use crate::Result;
use crate::state::Journal;

impl Tx<'_> {
    pub fn put_journal(&self, journal: &Journal) -> Result<()> {
        self.sql.execute(
            "INSERT INTO turns VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (goal, seq) DO UPDATE SET unsettled = ?6, doc = ?7",
            params![
                &self.goal,
                journal.seq,
                &journal.key,
                &journal.plan.agent,
                &journal.plan.instance,
                i64::from(journal.unsettled()),
                &json(journal),
            ],
        )
    }

    pub fn journal(&self, key: &str) -> Result<Option<Journal>> {
        self.sql.doc("SELECT doc FROM turns WHERE goal = ?1 AND turn_key = ?2", params![&self.goal, key])
    }

    pub fn journal_of(&self, agent: &str, instance: &str) -> Result<Option<Journal>> {
        let sql = "SELECT doc FROM turns WHERE goal = ?1 AND agent = ?2 AND instance = ?3";
        self.sql.doc(sql, params![&self.goal, agent, instance])
    }

    /// Newest first, from the turn before the one of this number.
    pub fn journals_before(&self, seq: i64, limit: i64) -> Result<Vec<Journal>> {
        let sql = "SELECT doc FROM turns WHERE goal = ?1 AND seq < ?2 ORDER BY seq DESC LIMIT ?3";
        self.sql.docs(sql, params![&self.goal, seq, limit])
    }

    /// Oldest first, running ones included.
    pub fn unsettled_journals(&self) -> Result<Vec<Journal>> {
        self.sql.docs("SELECT doc FROM turns WHERE goal = ?1 AND unsettled = 1 ORDER BY seq", params![&self.goal])
    }

    /// The key is unique, so a second commit of one effect fails as a whole.
    pub fn put_effect(&self, turn: &Journal, state: &str) -> Result<()> {
        self.sql.execute("INSERT INTO effects VALUES (?1, ?2, ?3)", params![&self.goal, turn.seq, state])
    }

    pub fn has_effect(&self, turn: &Journal, state: &str) -> Result<bool> {
        let sql = "SELECT turn FROM effects WHERE goal = ?1 AND turn = ?2 AND state = ?3";
        Ok(self.sql.int(sql, params![&self.goal, turn.seq, state])?.is_some())
    }
}
