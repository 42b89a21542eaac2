//! Every row of a goal, a page at a time, so that memory does not grow with the goal.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::GoalTx;
use super::schema::{row_columns, todo_columns, turn_columns};
use super::sql::params;
use crate::model::{AgentId, AgentState, Journal, LedgerRow, Result, Todo, failure};

const PAGE_ROWS: i64 = 256;

/// A stored value.
pub struct Filed<T> {
    pub doc: T,
    /// The columns by which it is found say what it says.
    pub well_filed: bool,
}

/// The values of some columns, the key first, and the `doc` beside them.
type Page<T> = Vec<(Vec<Value>, T)>;

impl GoalTx<'_> {
    pub fn each_agent(&self, visit: impl FnMut(AgentId, AgentState) -> Result<()>) -> Result<()> {
        self.each_named("agents", "agent", visit)
    }

    /// The receipts of a goal's capabilities, whose content is theirs alone.
    pub fn each_receipt(&self, visit: impl FnMut(String, Value) -> Result<()>) -> Result<()> {
        self.each_named("receipts", "name", visit)
    }

    /// By id.
    pub fn each_todo(&self, mut visit: impl FnMut(Filed<Todo>) -> Result<()>) -> Result<()> {
        let columns = ["id", "seq", "role", "status", "rank", "standing", "claimant", "needs", "wake_at"];
        self.each_page("todos", &columns, json!(""), |page: Page<Todo>| {
            page.into_iter().try_for_each(|(stored, todo)| visit(filed(&stored, &todo_columns(&todo), todo)?))
        })
    }

    /// Oldest first, each with the running sum that its row holds.
    pub fn each_ledger_row(&self, mut visit: impl FnMut(Filed<LedgerRow>, Option<i64>) -> Result<()>) -> Result<()> {
        let columns = ["at", "kind", "agent", "instance", "unspent", "spent_before"];
        self.each_page("runs", &columns, json!(i64::MIN), |page: Page<LedgerRow>| {
            page.into_iter().try_for_each(|(mut stored, row)| {
                let spent_before = stored.pop().and_then(|sum| sum.as_i64());
                visit(filed(&stored, &row_columns(&row), row)?, spent_before)
            })
        })
    }

    /// Oldest first, each with the states whose effects are on record.
    pub fn each_turn(&self, mut visit: impl FnMut(Filed<Journal>, Vec<String>) -> Result<()>) -> Result<()> {
        let pair = self.sql.json_array("turn, state");
        let receipts = format!("SELECT {pair} FROM effects WHERE goal = ?1 AND turn >= ?2 AND turn <= ?3");
        let columns = ["seq", "turn_key", "agent", "instance", "unsettled"];
        self.each_page("turns", &columns, json!(i64::MIN), |page: Page<Journal>| {
            let (first, last) = (page[0].1.seq, page[page.len() - 1].1.seq);
            let mut effects: BTreeMap<i64, Vec<String>> = BTreeMap::new();
            for (turn, state) in self.sql.docs(&receipts, params![&self.goal, first, last])? {
                effects.entry(turn).or_default().push(state);
            }
            page.into_iter().try_for_each(|(stored, journal)| {
                let mut states = effects.remove(&journal.seq).unwrap_or_default();
                states.sort();
                visit(filed(&stored, &turn_columns(&journal), journal)?, states)
            })
        })
    }

    /// Each link with the id of its todo.
    pub fn each_link(&self, mut visit: impl FnMut(&str, &str)) -> Result<()> {
        let pair = self.sql.json_array("link, id");
        let sql =
            format!("SELECT {pair} FROM links WHERE goal = ?1 AND (link, id) > (?2, ?3) ORDER BY link, id LIMIT ?4");
        let mut after = (String::new(), String::new());
        loop {
            let mut page: Vec<(String, String)> =
                self.sql.docs(&sql, params![&self.goal, &after.0, &after.1, PAGE_ROWS])?;
            page.iter().for_each(|(link, id)| visit(link, id));
            let Some(last) = page.pop() else { return Ok(()) };
            after = last;
        }
    }

    fn each_named<K: for<'k> From<&'k str>, T: DeserializeOwned>(
        &self,
        table: &str,
        key: &str,
        mut visit: impl FnMut(K, T) -> Result<()>,
    ) -> Result<()> {
        self.each_page(table, &[key], json!(""), |page| {
            page.into_iter().try_for_each(|(key, doc)| visit(key[0].as_str().unwrap_or_default().into(), doc))
        })
    }

    /// The first column is the table's key within a goal, and every key is above `after`. No page is empty.
    fn each_page<T: DeserializeOwned>(
        &self,
        table: &str,
        columns: &[&str],
        mut after: Value,
        mut visit: impl FnMut(Page<T>) -> Result<()>,
    ) -> Result<()> {
        let (key, array) = (columns[0], self.sql.json_array(&columns.join(", ")));
        let sql = format!(
            "SELECT '[' || {array} || ',' || doc || ']' FROM {table} WHERE goal = ?1 AND {key} > ?2 ORDER BY {key} LIMIT ?3"
        );
        loop {
            let page: Page<T> = self.sql.docs(&sql, params![&self.goal, &after, PAGE_ROWS])?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = last[0].clone();
            visit(page)?;
        }
    }
}

/// A value under another's key is not merely misfiled: there is no telling which of the two is right.
fn filed<T>(stored: &[Value], due: &[Value], doc: T) -> Result<Filed<T>> {
    if stored[0] != due[0] {
        let (key, said) = (&stored[0], &due[0]);
        return Err(failure!(Fault, "the store's row {key} holds the value of {said}; restore it from a backup"));
    }
    Ok(Filed { doc, well_filed: due == stored })
}
