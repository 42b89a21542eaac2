//! The database of one project. All SQL is in this module.

mod lanes;
mod runs;
mod schema;
mod sql;
mod todos;
mod turns;
mod walk;

use std::path::Path;

use jiff::Timestamp;
pub use lanes::Lane;
use serde::Serialize;
use sql::{Connection, params};

use crate::state::{AgentState, GoalState};
use crate::{Error, Result, clock};

const FILE: &str = "loopx.sqlite";

pub struct Store {
    connection: Connection,
    lanes: lanes::Lanes,
}

/// A transaction, seen from one goal. Dropping it rolls it back.
pub struct Tx<'a> {
    sql: &'a Connection,
    goal: String,
    open: bool,
}

impl Store {
    /// Opens the store in a project's state folder.
    pub fn open(folder: &Path, create: bool) -> Result<Store> {
        let path = folder.join(FILE);
        if !create && !path.exists() {
            return Err(Error::Fault(format!(
                "the store {} is missing; restore it from a backup, or start an empty one with `loopx bootstrap`",
                path.display()
            )));
        }
        let connection = Connection::open(&path, create)?;
        schema::prepare(&connection, &path.to_string_lossy(), create)?;
        Ok(Store { connection, lanes: lanes::Lanes::new(folder) })
    }

    /// Writers take turns: one that begins holds the whole store until it ends.
    pub fn begin(&self, goal: &str, to_write: bool) -> Result<Tx<'_>> {
        self.connection.begin(to_write)?;
        Ok(Tx { sql: &self.connection, goal: goal.to_owned(), open: true })
    }

    pub fn now(&self) -> Result<Timestamp> {
        Ok(clock::from_micros(clock::pinned()?.unwrap_or_else(Timestamp::now).as_microsecond()))
    }

    /// The right to run turns as an agent, or none if a live process has it.
    pub fn take_lane(&self, goal: &str, agent: &str) -> Result<Option<Lane>> {
        self.lanes.take(goal, agent)
    }

    pub fn lane_is_taken(&self, goal: &str, agent: &str) -> Result<bool> {
        self.lanes.is_taken(goal, agent)
    }
}

impl Tx<'_> {
    /// Narrows a transaction that began before its goal was known.
    pub fn of_goal(mut self, goal: &str) -> Self {
        goal.clone_into(&mut self.goal);
        self
    }

    pub fn commit(mut self) -> Result<()> {
        self.sql.batch("COMMIT")?;
        self.open = false;
        Ok(())
    }

    pub fn goal_state(&self) -> Result<GoalState> {
        Ok(self.sql.doc("SELECT doc FROM goals WHERE goal = ?1", params![&self.goal])?.unwrap_or_default())
    }

    pub fn put_goal_state(&self, state: &GoalState) -> Result<()> {
        let sql = "INSERT INTO goals VALUES (?1, ?2) ON CONFLICT (goal) DO UPDATE SET doc = excluded.doc";
        self.sql.execute(sql, params![&self.goal, &json(state)])
    }

    pub fn agent(&self, agent: &str) -> Result<AgentState> {
        let sql = "SELECT doc FROM agents WHERE goal = ?1 AND agent = ?2";
        Ok(self.sql.doc(sql, params![&self.goal, agent])?.unwrap_or_default())
    }

    pub fn put_agent(&self, agent: &str, state: &AgentState) -> Result<()> {
        let sql = "INSERT INTO agents VALUES (?1, ?2, ?3) ON CONFLICT (goal, agent) DO UPDATE SET doc = excluded.doc";
        self.sql.execute(sql, params![&self.goal, agent, &json(state)])
    }
}

impl Drop for Tx<'_> {
    fn drop(&mut self) {
        if self.open {
            // It fails only if an error has already rolled the transaction back.
            let _ = self.sql.batch("ROLLBACK");
        }
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have text keys")
}
