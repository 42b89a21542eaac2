//! The ledger. Each row notes the slots spent before it, so a window's sum is one look-up however long it is.

use jiff::Timestamp;

use super::sql::params;
use super::{Tx, json};
use crate::Result;
use crate::state::{Run, RunKind};

impl Tx<'_> {
    pub fn append_run(&self, run: &Run, spent_before: i64) -> Result<()> {
        if let Some(clock) = run.clock.filter(|_| run.kind == RunKind::Spend) {
            let sql = "INSERT INTO misdated VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            self.sql.execute(sql, params![&self.goal, clock, run.generated_at])?;
        }
        self.sql.execute(
            "INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            params![
                &self.goal,
                run.generated_at,
                run.kind.as_str(),
                run.agent_id.as_deref(),
                run.turn_instance_id.as_deref(),
                i64::from(run.unspent),
                spent_before,
                &json(run),
            ],
        )
    }

    pub fn update_run(&self, run: &Run) -> Result<()> {
        let sql = "UPDATE runs SET unspent = ?3, doc = ?4 WHERE goal = ?1 AND at = ?2";
        self.sql.execute(sql, params![&self.goal, run.generated_at, i64::from(run.unspent), &json(run)])
    }

    /// Takes a voided spend out of the running sums that follow it.
    pub fn refund_after(&self, spent_at: Timestamp, slots: i64) -> Result<()> {
        let sql = "UPDATE runs SET spent_before = spent_before - ?3 WHERE goal = ?1 AND at > ?2";
        self.sql.execute(sql, params![&self.goal, spent_at, slots])
    }

    pub fn run_at(&self, at: Timestamp) -> Result<Option<Run>> {
        self.sql.doc("SELECT doc FROM runs WHERE goal = ?1 AND at = ?2", params![&self.goal, at])
    }

    pub fn run_of_turn(&self, agent: &str, instance: &str, kind: RunKind) -> Result<Option<Run>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND agent = ?2 AND instance = ?3 AND kind = ?4";
        self.sql.doc(sql, params![&self.goal, agent, instance, kind.as_str()])
    }

    /// Newest first.
    pub fn unspent_runs(&self, agent: &str) -> Result<Vec<Run>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND agent = ?2 AND unspent = 1 ORDER BY at DESC";
        self.sql.docs(sql, params![&self.goal, agent])
    }

    /// The slots spent up to a time, or none if the ledger ends by then.
    pub fn slots_spent_by(&self, time: Timestamp) -> Result<Option<i64>> {
        let sql = "SELECT spent_before FROM runs WHERE goal = ?1 AND at > ?2 ORDER BY at LIMIT 1";
        self.sql.int(sql, params![&self.goal, time])
    }

    /// The spends that count and happened between two times, whatever their dates. Earliest first.
    pub fn spends_between(&self, after: Timestamp, until: Timestamp) -> Result<Vec<Run>> {
        let dated = "SELECT doc FROM runs WHERE goal = ?1 AND at > ?2 AND at <= ?3 AND kind = 'spend'";
        let misdated = "SELECT runs.doc FROM misdated JOIN runs ON runs.goal = misdated.goal AND runs.at = misdated.at
                        WHERE misdated.goal = ?1 AND clock > ?2 AND clock <= ?3";
        let mut spends: Vec<Run> = self.sql.docs(dated, params![&self.goal, after, until])?;
        spends.retain(|spend| spend.clock.is_none());
        spends.extend(self.sql.docs::<Run>(misdated, params![&self.goal, after, until])?);
        spends.retain(|spend| !spend.voided);
        spends.sort_by_key(Run::time);
        Ok(spends)
    }

    /// The first spend after a time that takes the goal's lifetime total to at least `total`.
    pub fn spend_reaching(&self, after: Timestamp, total: i64) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM runs WHERE goal = ?1 AND at < COALESCE(
                     (SELECT at FROM runs WHERE goal = ?1 AND at > ?2 AND spent_before >= ?3 ORDER BY at LIMIT 1), ?4)
                   ORDER BY at DESC LIMIT 1";
        Ok(self.sql.int(sql, params![&self.goal, after, total, i64::MAX])?.map(crate::clock::from_micros))
    }

    /// Newest first.
    pub fn runs(&self, skip: i64, limit: i64) -> Result<Vec<Run>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 ORDER BY at DESC LIMIT ?2 OFFSET ?3";
        self.sql.docs(sql, params![&self.goal, limit, skip])
    }

    /// Newest first.
    pub fn runs_before(&self, at: Timestamp, limit: i64) -> Result<Vec<Run>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND at < ?2 ORDER BY at DESC LIMIT ?3";
        self.sql.docs(sql, params![&self.goal, at, limit])
    }
}
