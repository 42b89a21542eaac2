//! Every row of a goal, a page at a time, so that memory does not grow with the goal.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::Tx;
use super::sql::params;
use crate::Result;
use crate::state::{AgentState, Journal, Run, Todo};

const PAGE_ROWS: i64 = 256;

impl Tx<'_> {
    pub fn agents(&self) -> Result<Vec<(String, AgentState)>> {
        let sql = r#"SELECT '["' || agent || '",' || doc || ']' FROM agents WHERE goal = ?1 ORDER BY agent"#;
        self.sql.docs(sql, params![&self.goal])
    }

    /// By id.
    pub fn each_todo(&self, mut visit: impl FnMut(Todo) -> Result<()>) -> Result<()> {
        let sql =
            r#"SELECT '["' || id || '",' || doc || ']' FROM todos WHERE goal = ?1 AND id > ?2 ORDER BY id LIMIT ?3"#;
        let mut after = String::new();
        loop {
            let page: Vec<(String, Todo)> = self.sql.docs(sql, params![&self.goal, &after, PAGE_ROWS])?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            after.clone_from(last);
            page.into_iter().try_for_each(|(_, todo)| visit(todo))?;
        }
    }

    /// Oldest first, each with the running sum that its row holds.
    pub fn each_run(&self, mut visit: impl FnMut(Run, i64) -> Result<()>) -> Result<()> {
        let sql = "SELECT '[' || at || ',[' || doc || ',' || spent_before || ']]' FROM runs
                   WHERE goal = ?1 AND at > ?2 ORDER BY at LIMIT ?3";
        self.each_page(sql, |page| page.into_iter().try_for_each(|(_, (run, spent_before))| visit(run, spent_before)))
    }

    /// Oldest first, each with the states whose effects are on record.
    pub fn each_turn(&self, mut visit: impl FnMut(Journal, Vec<String>) -> Result<()>) -> Result<()> {
        let sql =
            "SELECT '[' || seq || ',' || doc || ']' FROM turns WHERE goal = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3";
        let receipts = r#"SELECT '[' || turn || ',"' || state || '"]' FROM effects
                          WHERE goal = ?1 AND turn >= ?2 AND turn <= ?3 ORDER BY turn, state"#;
        self.each_page(sql, |page: Vec<(i64, Journal)>| {
            let (first, last) = (page[0].0, page[page.len() - 1].0);
            let mut effects: BTreeMap<i64, Vec<String>> = BTreeMap::new();
            for (turn, state) in self.sql.docs(receipts, params![&self.goal, first, last])? {
                effects.entry(turn).or_default().push(state);
            }
            page.into_iter().try_for_each(|(seq, journal)| visit(journal, effects.remove(&seq).unwrap_or_default()))
        })
    }

    /// `sql` gives pairs of a rising number and a value. No page is empty.
    fn each_page<T: DeserializeOwned>(
        &self,
        sql: &str,
        mut visit: impl FnMut(Vec<(i64, T)>) -> Result<()>,
    ) -> Result<()> {
        let mut after = i64::MIN;
        loop {
            let page: Vec<(i64, T)> = self.sql.docs(sql, params![&self.goal, after, PAGE_ROWS])?;
            let Some(&(last, _)) = page.last() else { return Ok(()) };
            after = last;
            visit(page)?;
        }
    }
}
