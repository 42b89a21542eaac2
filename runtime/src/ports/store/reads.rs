//! The indexed ways to a goal's rows. Each ledger row notes the slots spent before it, so a window's sum is one look-up.

use std::ops::Range;

use jiff::Timestamp;
use loopx_generated::{Role, Standing, TodoStatus};
use serde_json::Value;

use super::GoalTx;
use super::sql::{claimant_column, params};
use crate::model::time::{self, from_micros};
use crate::model::{
    AgentId, AgentState, GoalState, InstanceId, Journal, LedgerRow, Link, Result, RowKind, Todo, TodoId, TurnKey,
};
use crate::rules::Stored;

impl Stored for GoalTx<'_> {
    fn goal_state(&self) -> Result<GoalState> {
        Ok(self.sql.doc("SELECT doc FROM goals WHERE goal = ?1", params![&self.goal])?.unwrap_or_default())
    }

    fn agent(&self, agent: &AgentId) -> Result<AgentState> {
        let sql = "SELECT doc FROM agents WHERE goal = ?1 AND agent = ?2";
        self.agent.get_or_read(agent, || Ok(self.sql.doc(sql, params![&self.goal, agent])?.unwrap_or_default()))
    }

    fn todo(&self, id: &TodoId) -> Result<Option<Todo>> {
        let sql = "SELECT doc FROM todos WHERE goal = ?1 AND id = ?2";
        self.todo.get_or_read(id, || self.sql.doc(sql, params![&self.goal, id]))
    }

    fn todos_starting(&self, start: &str) -> Result<Vec<Todo>> {
        let sql = "SELECT doc FROM todos WHERE goal = ?1 AND id >= ?2 AND id < ?3 ORDER BY id LIMIT 2";
        self.sql.docs(sql, params![&self.goal, start, &format!("{start}~")])
    }

    fn linked(&self, link: Link) -> Result<Vec<Todo>> {
        let sql = "SELECT (SELECT doc FROM todos WHERE todos.goal = links.goal AND todos.id = links.id)
                   FROM links WHERE goal = ?1 AND link = ?2";
        let mut todos: Vec<Todo> = self.sql.docs(sql, params![&self.goal, &link.key()])?;
        todos.sort_by_key(|todo| todo.seq);
        Ok(todos)
    }

    fn queue(
        &self,
        of: Standing,
        claimant: Option<&AgentId>,
        past: Option<&Todo>,
        rows: Range<i64>,
    ) -> Result<Vec<Todo>> {
        let from = past.map(|todo| todo.needs() + "\u{1}").unwrap_or_default();
        self.sql.docs(
            "SELECT doc FROM todos WHERE goal = ?1 AND standing = ?2 AND claimant = ?3 AND needs >= ?4
             ORDER BY needs, rank, seq LIMIT ?5 OFFSET ?6",
            params![&self.goal, of.as_str(), claimant_column(claimant), &from, rows.end - rows.start, rows.start],
        )
    }

    fn todos_standing(&self, standing: Standing) -> Result<Vec<Todo>> {
        self.sql.docs("SELECT doc FROM todos WHERE goal = ?1 AND standing = ?2", params![&self.goal, standing.as_str()])
    }

    fn shelf(&self, status: TodoStatus, role: Role, skip: i64, limit: i64) -> Result<Vec<Todo>> {
        self.sql.docs(
            "SELECT doc FROM todos WHERE goal = ?1 AND status = ?2 AND role = ?3 ORDER BY rank, seq LIMIT ?4 OFFSET ?5",
            params![&self.goal, status.as_str(), role.as_str(), limit, skip],
        )
    }

    fn todos_waking_by(&self, now: Timestamp) -> Result<Vec<Todo>> {
        self.sql.docs("SELECT doc FROM todos WHERE goal = ?1 AND wake_at <= ?2", params![&self.goal, now])
    }

    fn first_wake_after(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        let sql = "SELECT wake_at FROM todos WHERE goal = ?1 AND wake_at > ?2 ORDER BY wake_at LIMIT 1";
        Ok(self.sql.int(sql, params![&self.goal, now])?.map(time::from_micros))
    }

    fn row_at(&self, at: Timestamp) -> Result<Option<LedgerRow>> {
        self.sql.doc("SELECT doc FROM runs WHERE goal = ?1 AND at = ?2", params![&self.goal, at])
    }

    fn row_of_turn(&self, agent: &AgentId, instance: &InstanceId, kind: RowKind) -> Result<Option<LedgerRow>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND agent = ?2 AND instance = ?3 AND kind = ?4";
        self.sql.doc(sql, params![&self.goal, agent, instance, &kind.to_string()])
    }

    fn unspent_rows(&self, agent: &AgentId) -> Result<Vec<LedgerRow>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND agent = ?2 AND unspent = 1 ORDER BY at DESC";
        self.sql.docs(sql, params![&self.goal, agent])
    }

    fn slots_spent_by(&self, time: Timestamp) -> Result<Option<i64>> {
        let sql = "SELECT spent_before FROM runs WHERE goal = ?1 AND at > ?2 ORDER BY at LIMIT 1";
        self.sql.int(sql, params![&self.goal, time])
    }

    fn spends_between(&self, after: Timestamp, until: Timestamp) -> Result<Vec<LedgerRow>> {
        let dated = "SELECT doc FROM runs WHERE goal = ?1 AND at > ?2 AND at <= ?3 AND kind = 'spend'";
        let misdated = "SELECT runs.doc FROM misdated JOIN runs ON runs.goal = misdated.goal AND runs.at = misdated.at
                        WHERE misdated.goal = ?1 AND clock > ?2 AND clock <= ?3";
        let mut spends: Vec<LedgerRow> = self.sql.docs(dated, params![&self.goal, after, until])?;
        spends.retain(|spend| spend.clock.is_none());
        spends.extend(self.sql.docs::<LedgerRow>(misdated, params![&self.goal, after, until])?);
        spends.retain(|spend| !spend.voided);
        spends.sort_by_key(LedgerRow::time);
        Ok(spends)
    }

    fn spend_reaching(&self, after: Timestamp, total: i64) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM runs WHERE goal = ?1 AND at < COALESCE(
                     (SELECT at FROM runs WHERE goal = ?1 AND at > ?2 AND spent_before >= ?3 ORDER BY at LIMIT 1), ?4)
                   ORDER BY at DESC LIMIT 1";
        Ok(self.sql.int(sql, params![&self.goal, after, total, i64::MAX])?.map(from_micros))
    }

    fn ledger(&self, skip: i64, limit: i64) -> Result<Vec<LedgerRow>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 ORDER BY at DESC LIMIT ?2 OFFSET ?3";
        self.sql.docs(sql, params![&self.goal, limit, skip])
    }

    fn ledger_before(&self, at: Timestamp, limit: i64) -> Result<Vec<LedgerRow>> {
        let sql = "SELECT doc FROM runs WHERE goal = ?1 AND at < ?2 ORDER BY at DESC LIMIT ?3";
        self.sql.docs(sql, params![&self.goal, at, limit])
    }

    fn journal(&self, key: &TurnKey) -> Result<Option<Journal>> {
        self.sql.doc("SELECT doc FROM turns WHERE goal = ?1 AND turn_key = ?2", params![&self.goal, key])
    }

    fn journal_of(&self, agent: &AgentId, instance: &InstanceId) -> Result<Option<Journal>> {
        let sql = "SELECT doc FROM turns WHERE goal = ?1 AND agent = ?2 AND instance = ?3";
        self.sql.doc(sql, params![&self.goal, agent, instance])
    }

    fn journals_before(&self, seq: i64, limit: i64) -> Result<Vec<Journal>> {
        let sql = "SELECT doc FROM turns WHERE goal = ?1 AND seq < ?2 ORDER BY seq DESC LIMIT ?3";
        self.sql.docs(sql, params![&self.goal, seq, limit])
    }

    fn unsettled_journals(&self) -> Result<Vec<Journal>> {
        self.sql.docs("SELECT doc FROM turns WHERE goal = ?1 AND unsettled = 1 ORDER BY seq", params![&self.goal])
    }

    fn has_effect(&self, turn: &Journal, state: &str) -> Result<bool> {
        let sql = "SELECT turn FROM effects WHERE goal = ?1 AND turn = ?2 AND state = ?3";
        Ok(self.sql.int(sql, params![&self.goal, turn.seq, state])?.is_some())
    }

    fn receipt(&self, name: &str) -> Result<Option<Value>> {
        self.sql.doc("SELECT doc FROM receipts WHERE goal = ?1 AND name = ?2", params![&self.goal, name])
    }
}
