//! The registry and the state files in a store. A shared one holds both; a local one only seals the registry while turns run.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::postgres::Postgres;
use super::postgres::address::Address;
use super::sql::params;
use super::{Connection, Store, Tx, schema, to_json};
use crate::model::{AgentId, GoalId, Registry, Result, digest};
use crate::ports::Clock;

impl Store {
    pub fn connect(address: Address, project_id: &str, clock: Clock, create: bool) -> Result<Store> {
        let server = Postgres::open(address, project_id)?;
        let empty = "has no such project; check the address and the project's id";
        let was_migrated = schema::prepare(&server, &server.address.to_string(), create, empty)?;
        Ok(Store { connection: Connection::Shared(Rc::new(server)), clock, was_migrated })
    }

    fn server(&self) -> Option<&Postgres> {
        match &self.connection {
            Connection::Local(..) => None,
            Connection::Shared(server) => Some(server),
        }
    }

    /// None for a local store.
    pub fn address(&self) -> Option<&Address> {
        self.server().map(|server| &server.address)
    }

    /// Says whether this process has its connection and all its lanes again.
    pub fn reconnect(&self) -> Result<bool> {
        self.server().map_or(Ok(true), Postgres::reconnect)
    }

    /// As the open transaction found it, if there is one. None for a local store.
    pub fn registry_text(&self) -> Result<Option<String>> {
        let text =
            |server: &Postgres| server.head()?.registry.clone().ok_or_else(|| server.unusable("it has no registry"));
        self.server().map(text).transpose()
    }

    /// None for a local store too.
    pub fn state_file(&self, goal: &GoalId) -> Result<Option<String>> {
        let sql = "SELECT doc FROM state_files WHERE goal = ?1";
        self.server().map_or(Ok(None), |_| self.sql().doc(sql, params![goal]))
    }
}

impl Tx<'_> {
    pub fn put_registry(&self, registry: &Registry) -> Result<()> {
        self.sql.execute("UPDATE project SET registry = ?1", params![&to_json(registry)])
    }

    /// By goal.
    pub fn state_file_digests(&self) -> Result<BTreeMap<GoalId, String>> {
        let sql = "SELECT json_build_array(goal, digest)::TEXT FROM state_files";
        Ok(self.sql.docs(sql, &[])?.into_iter().collect())
    }

    pub fn put_state_file(&self, goal: &GoalId, text: &str) -> Result<()> {
        let sql = "INSERT INTO state_files VALUES (?1, ?2, ?3) ON CONFLICT (goal) DO UPDATE SET digest = ?2, doc = ?3";
        self.sql.execute(sql, params![goal, &digest(&[text]), &to_json(&text)])
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    /// The text of the file.
    pub registry: String,
    /// The goal and agent of each turn that it was kept for.
    pub lanes: BTreeSet<(GoalId, AgentId)>,
}

impl Store {
    pub fn seal(&self) -> Result<Option<Seal>> {
        if self.address().is_some() { Ok(None) } else { self.sql().doc("SELECT doc FROM seal", &[]) }
    }

    /// For use inside a write transaction. One that is kept for no turn is removed.
    pub fn put_seal(&self, seal: &Seal) -> Result<()> {
        self.sql().execute("DELETE FROM seal", &[])?;
        let insert = || self.sql().execute("INSERT INTO seal VALUES (?1)", params![&to_json(seal)]);
        if seal.lanes.is_empty() { Ok(()) } else { insert() }
    }
}
