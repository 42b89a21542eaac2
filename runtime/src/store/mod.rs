//! The database of one project. All SQL is in this module.

mod lanes;
mod latest;
mod postgres;
mod receipts;
mod runs;
mod schema;
mod seal;
mod shared;
mod sql;
mod sqlite;
mod todos;
mod turns;
mod upkeep;
mod walk;

use std::any::Any;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use latest::Latest;
pub use postgres::{Address, PASSWORD_VARIABLE, without_addresses};
pub use seal::Seal;
use serde::Serialize;
use sql::{Connection, params};
pub use upkeep::read_peer_store;
pub use walk::Row;

use crate::state::{AgentState, GoalState, Todo};
use crate::{Error, Result, clock};

const FILE: &str = "loopx.sqlite";

pub struct Store {
    connection: Connection,
    pub was_migrated: bool,
}

/// The right to run turns as an agent. It is held until it is dropped.
pub struct Lane {
    _lock: Rc<dyn Any>,
}

/// What a process will ask of the store.
#[derive(Clone, Copy)]
pub enum Workload {
    Turns,
    WholeGoal,
}

/// A transaction, seen from one goal. Dropping it rolls it back.
pub struct Tx<'a> {
    sql: &'a Connection,
    goal: String,
    open: bool,
    todo: Latest<Option<Todo>>,
    agent: Latest<AgentState>,
}

impl Store {
    /// Opens the store in a project's state folder.
    pub fn open(folder: &Path, create: bool) -> Result<Store> {
        let path = folder.join(FILE);
        if !create && !path.exists() {
            return Err(Error::Fault(format!(
                "the store {} is missing; replace its whole folder with a backup, or start an empty one with `loopx bootstrap`",
                path.display()
            )));
        }
        let connection = Connection::Local(Box::new(sqlite::Sqlite::open(&path, create)?), lanes::Lanes::new(folder));
        sqlite::files_of(&path).iter().for_each(|file| crate::project::files::make_private(file));
        let was_migrated = schema::prepare(&connection, &path.to_string_lossy(), create)?;
        Ok(Store { connection, was_migrated })
    }

    /// A server sizes its own caches.
    pub fn tune_for(&self, workload: Workload) -> Result<()> {
        match &self.connection {
            Connection::Local(file, _) => file.tune_for(workload),
            Connection::Shared(_) => Ok(()),
        }
    }

    /// Writers take turns: one that begins holds the whole store until it ends.
    pub fn begin(&self, goal: &str, to_write: bool) -> Result<Tx<'_>> {
        self.connection.begin(to_write)?;
        Ok(Tx { sql: &self.connection, goal: goal.to_owned(), open: true, todo: Latest::none(), agent: Latest::none() })
    }

    /// A shared store's time is its server's, so that no machine's clock matters.
    pub fn now(&self) -> Result<Timestamp> {
        Ok(clock::from_micros(match (clock::pinned()?, &self.connection) {
            (None, Connection::Shared(server)) => server.head()?.now_micros,
            (pinned, _) => pinned.unwrap_or_else(Timestamp::now).as_microsecond(),
        }))
    }

    /// The right to run turns as an agent, or none if a live process has it.
    pub fn take_lane(&self, goal: &str, agent: &str) -> Result<Option<Lane>> {
        Ok(match &self.connection {
            Connection::Local(_, lanes) => lanes.take(goal, agent)?.map(|lock| Lane { _lock: lock }),
            Connection::Shared(server) => server.take_lane(goal, agent)?.map(|lock| Lane { _lock: Rc::new(lock) }),
        })
    }

    pub fn lane_is_taken(&self, goal: &str, agent: &str) -> Result<bool> {
        match &self.connection {
            Connection::Local(_, lanes) => lanes.is_taken(goal, agent),
            Connection::Shared(server) => server.lane_is_taken(goal, agent),
        }
    }
}

impl Tx<'_> {
    /// Narrows a transaction that began before its goal was known.
    pub fn of_goal(mut self, goal: &str) -> Self {
        goal.clone_into(&mut self.goal);
        self
    }

    pub fn commit(mut self) -> Result<()> {
        self.sql.commit()?;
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
        self.agent.get_or_read(agent, || Ok(self.sql.doc(sql, params![&self.goal, agent])?.unwrap_or_default()))
    }

    pub fn put_agent(&self, agent: &str, state: &AgentState) -> Result<()> {
        let sql = "INSERT INTO agents VALUES (?1, ?2, ?3) ON CONFLICT (goal, agent) DO UPDATE SET doc = excluded.doc";
        self.agent.written(agent, || state.clone());
        self.sql.execute(sql, params![&self.goal, agent, &json(state)])
    }
}

impl Drop for Tx<'_> {
    fn drop(&mut self) {
        if self.open {
            self.sql.rollback();
        }
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have text keys")
}
