//! What the rules need of a store. Every look-up has an index, so none reads more as a goal grows.

use std::ops::Range;

use jiff::Timestamp;
use loopx_generated::{Role, Standing, TodoStatus};
use serde_json::Value;

use crate::model::{
    AgentId, AgentState, GoalState, InstanceId, Journal, LedgerRow, Link, Result, RowKind, Todo, TodoId, TurnKey,
};

/// One goal's rows, as one transaction sees them.
pub trait Stored {
    fn goal_state(&self) -> Result<GoalState>;
    fn agent(&self, agent: &AgentId) -> Result<AgentState>;
    fn todo(&self, id: &TodoId) -> Result<Option<Todo>>;
    /// Up to two, which is enough to tell whether the start is unique.
    fn todos_starting(&self, start: &str) -> Result<Vec<Todo>>;
    /// In written order.
    fn linked(&self, link: Link) -> Result<Vec<Todo>>;
    /// One claimant's queue, by needed capabilities, then by [`Todo::place`]; after the group of `past`.
    fn queue(
        &self,
        of: Standing,
        claimant: Option<&AgentId>,
        past: Option<&Todo>,
        rows: Range<i64>,
    ) -> Result<Vec<Todo>>;
    fn todos_standing(&self, standing: Standing) -> Result<Vec<Todo>>;
    /// By [`Todo::place`].
    fn shelf(&self, status: TodoStatus, role: Role, skip: i64, limit: i64) -> Result<Vec<Todo>>;
    fn todos_waking_by(&self, now: Timestamp) -> Result<Vec<Todo>>;
    fn first_wake_after(&self, now: Timestamp) -> Result<Option<Timestamp>>;
    fn row_at(&self, at: Timestamp) -> Result<Option<LedgerRow>>;
    fn row_of_turn(&self, agent: &AgentId, instance: &InstanceId, kind: RowKind) -> Result<Option<LedgerRow>>;
    /// Newest first.
    fn unspent_rows(&self, agent: &AgentId) -> Result<Vec<LedgerRow>>;
    /// The slots spent up to a time, or none if the ledger ends by then.
    fn slots_spent_by(&self, time: Timestamp) -> Result<Option<i64>>;
    /// The spends that count and happened between two times, whatever their dates. Earliest first.
    fn spends_between(&self, after: Timestamp, until: Timestamp) -> Result<Vec<LedgerRow>>;
    /// The first spend after a time that takes the goal's lifetime total to at least `total`.
    fn spend_reaching(&self, after: Timestamp, total: i64) -> Result<Option<Timestamp>>;
    /// Newest first.
    fn ledger(&self, skip: i64, limit: i64) -> Result<Vec<LedgerRow>>;
    /// Newest first.
    fn ledger_before(&self, at: Timestamp, limit: i64) -> Result<Vec<LedgerRow>>;
    fn journal(&self, key: &TurnKey) -> Result<Option<Journal>>;
    fn journal_of(&self, agent: &AgentId, instance: &InstanceId) -> Result<Option<Journal>>;
    /// Newest first, from the turn before the one of this number.
    fn journals_before(&self, seq: i64, limit: i64) -> Result<Vec<Journal>>;
    /// Oldest first, running ones included.
    fn unsettled_journals(&self) -> Result<Vec<Journal>>;
    fn has_effect(&self, turn: &Journal, state: &str) -> Result<bool>;
    /// What a capability has decided for the goal, under a name of its own choosing.
    fn receipt(&self, name: &str) -> Result<Option<Value>>;
}

/// Above `rules`, only an import and a repair write rows themselves.
pub trait Storing: Stored {
    /// Visits every todo, and says whether its columns were right. With `refile`, they are made right.
    fn sweep_todos(&self, refile: bool, visit: &mut dyn FnMut(Todo, bool) -> Result<()>) -> Result<()>;
    fn put_goal_state(&self, state: &GoalState) -> Result<()>;
    fn put_agent(&self, agent: &AgentId, state: &AgentState) -> Result<()>;
    /// `before` is the stored row, if there is one.
    fn put_todo(&self, before: Option<&Todo>, todo: &Todo) -> Result<()>;
    fn append_row(&self, row: &LedgerRow, spent_before: i64) -> Result<()>;
    fn update_row(&self, row: &LedgerRow) -> Result<()>;
    /// Takes a voided spend out of the running sums that follow it.
    fn refund_after(&self, spent_at: Timestamp, slots: i64) -> Result<()>;
    fn put_journal(&self, journal: &Journal) -> Result<()>;
    /// The key is unique, so a second commit of one effect fails as a whole.
    fn put_effect(&self, turn: &Journal, state: &str) -> Result<()>;
    fn put_receipt(&self, name: &str, receipt: &Value) -> Result<()>;
}
