//! The database of one project. All SQL is in this module.

mod lanes;
mod latest;
pub mod postgres;
mod reads;
pub mod registry;
mod schema;
mod sql;
mod sqlite;
pub mod upkeep;
pub mod walk;
mod writes;

use std::any::Any;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use serde::Serialize;

use self::latest::Latest;
use self::postgres::Postgres;
use self::sql::Sql;
use super::{Clock, files};
use crate::model::{AgentId, AgentState, GoalId, Result, Todo, failure, time};

const FILE: &str = "loopx.sqlite";

pub struct Store {
    connection: Connection,
    clock: Clock,
    pub was_migrated: bool,
}

enum Connection {
    Local(Box<sqlite::Sqlite>, lanes::Lanes),
    Shared(Rc<Postgres>),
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

/// A transaction. Dropping it rolls it back.
pub struct Tx<'a> {
    sql: &'a (dyn Sql + 'static),
    open: bool,
}

/// A transaction, seen from one goal.
pub struct GoalTx<'a> {
    sql: &'a (dyn Sql + 'static),
    goal: GoalId,
    todo: Latest<Option<Todo>>,
    agent: Latest<AgentState>,
}

impl Store {
    /// Opens the store in a project's state folder.
    pub fn open(folder: &Path, clock: Clock, create: bool) -> Result<Store> {
        let path = folder.join(FILE);
        if !create && !path.exists() {
            return Err(failure!(
                Fault,
                "the store {} is missing; replace its whole folder with a backup, or start an empty one with `loopx bootstrap`",
                path.display()
            ));
        }
        let file = Box::new(sqlite::Sqlite::open(&path, create)?);
        sqlite::files_of(&path).iter().for_each(|file| files::make_private(file));
        let empty = "is empty or damaged; replace its whole folder with a backup";
        let was_migrated = schema::prepare(&*file, &path.to_string_lossy(), create, empty)?;
        Ok(Store { connection: Connection::Local(file, lanes::Lanes::new(folder)), clock, was_migrated })
    }

    fn sql(&self) -> &(dyn Sql + 'static) {
        match &self.connection {
            Connection::Local(file, _) => &**file,
            Connection::Shared(server) => &**server,
        }
    }

    /// A server sizes its own caches.
    pub fn tune_for(&self, workload: Workload) -> Result<()> {
        match &self.connection {
            Connection::Local(file, _) => file.tune_for(workload),
            Connection::Shared(_) => Ok(()),
        }
    }

    /// Writers take turns: one that begins holds the whole store until it ends.
    pub fn begin(&self, to_write: bool) -> Result<Tx<'_>> {
        self.sql().begin(to_write).map(|()| Tx { sql: self.sql(), open: true })
    }

    /// A shared store's time is its server's, so that no machine's clock matters.
    pub fn now(&self) -> Result<Timestamp> {
        match &self.connection {
            Connection::Shared(server) if self.clock.pinned.is_none() => {
                Ok(time::from_micros(server.head()?.now_micros))
            }
            _ => Ok(self.clock.now()),
        }
    }

    /// The right to run turns as an agent, or none if a live process has it.
    pub fn take_lane(&self, goal: &GoalId, agent: &AgentId) -> Result<Option<Lane>> {
        Ok(match &self.connection {
            Connection::Local(_, lanes) => lanes.take(goal, agent)?.map(|lock| Lane { _lock: lock }),
            Connection::Shared(server) => server.take_lane(goal, agent)?.map(|lock| Lane { _lock: Rc::new(lock) }),
        })
    }

    pub fn lane_is_taken(&self, goal: &GoalId, agent: &AgentId) -> Result<bool> {
        match &self.connection {
            Connection::Local(_, lanes) => lanes.is_taken(goal, agent),
            Connection::Shared(server) => server.lane_is_taken(goal, agent),
        }
    }
}

impl Tx<'_> {
    pub fn of_goal(&self, goal: &GoalId) -> GoalTx<'_> {
        GoalTx { sql: self.sql, goal: goal.clone(), todo: Latest::none(), agent: Latest::none() }
    }

    pub fn commit(mut self) -> Result<()> {
        self.sql.commit()?;
        self.open = false;
        Ok(())
    }
}

impl Drop for Tx<'_> {
    fn drop(&mut self) {
        if self.open {
            self.sql.rollback();
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored types have text keys")
}
