//! Every row of a goal, a page at a time, so that memory does not grow with the goal.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Tx;
use super::sql::{Param, params};
use crate::state::{AgentState, Journal, Run, Todo};
use crate::{Error, Result};

const PAGE_ROWS: i64 = 256;

/// A stored value.
pub struct Row<T> {
    pub doc: T,
    /// The columns by which it is found say what it says.
    pub well_filed: bool,
}

/// The values of some columns, the key first, and the `doc` beside them.
type Page<T> = Vec<(Vec<Value>, T)>;

impl Tx<'_> {
    pub fn each_agent(&self, visit: impl FnMut(String, AgentState) -> Result<()>) -> Result<()> {
        self.each_named("agents", "agent", visit)
    }

    /// The receipts of a goal's capabilities, whose content is theirs alone.
    pub fn each_receipt(&self, visit: impl FnMut(String, Value) -> Result<()>) -> Result<()> {
        self.each_named("receipts", "name", visit)
    }

    /// By id.
    pub fn each_todo(&self, mut visit: impl FnMut(Row<Todo>) -> Result<()>) -> Result<()> {
        let columns = ["id", "seq", "role", "status", "rank", "standing", "claimant", "needs", "wake_at"];
        self.each_page("todos", &columns, json!(""), |page: Page<Todo>| {
            page.into_iter().try_for_each(|(stored, todo)| {
                let Todo { id, seq, class, status, priority, standing, .. } = &todo;
                let wake_at = todo.wake_at.map(|time| time.as_microsecond());
                let (role, rank) = (class.role(), priority.rank());
                let due = json!([id, seq, role, status, rank, standing, todo.claimant(), todo.needs(), wake_at]);
                visit(row(&stored, &due, todo)?)
            })
        })
    }

    /// Oldest first, each with the running sum that its row holds.
    pub fn each_run(&self, mut visit: impl FnMut(Row<Run>, Option<i64>) -> Result<()>) -> Result<()> {
        let columns = ["at", "kind", "agent", "instance", "unspent", "spent_before"];
        self.each_page("runs", &columns, json!(i64::MIN), |page: Page<Run>| {
            page.into_iter().try_for_each(|(mut stored, run)| {
                let spent_before = stored.pop().and_then(|sum| sum.as_i64());
                let (at, unspent) = (run.generated_at.as_microsecond(), i64::from(run.unspent));
                let due = json!([at, run.kind, run.agent_id, run.turn_instance_id, unspent]);
                visit(row(&stored, &due, run)?, spent_before)
            })
        })
    }

    /// Oldest first, each with the states whose effects are on record.
    pub fn each_turn(&self, mut visit: impl FnMut(Row<Journal>, Vec<String>) -> Result<()>) -> Result<()> {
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
                let Journal { seq, key, plan, .. } = &journal;
                let due = json!([seq, key, plan.agent, plan.instance, i64::from(journal.unsettled())]);
                let mut states = effects.remove(seq).unwrap_or_default();
                states.sort();
                visit(row(&stored, &due, journal)?, states)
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

    fn each_named<T: DeserializeOwned>(
        &self,
        table: &str,
        key: &str,
        mut visit: impl FnMut(String, T) -> Result<()>,
    ) -> Result<()> {
        self.each_page(table, &[key], json!(""), |page| {
            page.into_iter().try_for_each(|(key, doc)| visit(key[0].as_str().unwrap_or_default().to_owned(), doc))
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
            let from = after.as_str().map_or_else(|| Param::from(after.as_i64()), Param::from);
            let page: Page<T> = self.sql.docs(&sql, params![&self.goal, from, PAGE_ROWS])?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = last[0].clone();
            visit(page)?;
        }
    }
}

/// A value under another's key is not merely misfiled: there is no telling which of the two is right.
fn row<T>(stored: &[Value], due: &Value, doc: T) -> Result<Row<T>> {
    if stored[0] != due[0] {
        let (key, said) = (&stored[0], &due[0]);
        return Err(Error::Fault(format!("the store's row {key} holds the value of {said}; restore it from a backup")));
    }
    Ok(Row { doc, well_filed: due.as_array().is_some_and(|due| due == stored) })
}
