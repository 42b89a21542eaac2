//! What only a shared store holds: the registry and the state files, which a local project keeps as files.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::postgres::{Address, Postgres};
use super::sql::{Connection, params};
use super::{Store, Tx, json, schema};
use crate::Result;
use crate::project::registry::Registry;
use crate::text::digest;

impl Store {
    pub fn connect(address: Address, project_id: &str, create: bool) -> Result<Store> {
        let name = address.to_string();
        let connection = Connection::Shared(Rc::new(Postgres::open(address, project_id)?));
        let was_migrated = schema::prepare(&connection, &name, create)?;
        Ok(Store { connection, was_migrated })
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
    pub fn state_file(&self, goal: &str) -> Result<Option<String>> {
        let sql = "SELECT doc FROM state_files WHERE goal = ?1";
        self.server().map_or(Ok(None), |_| self.connection.doc(sql, params![goal]))
    }
}

impl Tx<'_> {
    pub fn put_registry(&self, registry: &Registry) -> Result<()> {
        self.sql.execute("UPDATE project SET registry = ?1", params![&json(registry)])
    }

    /// By goal.
    pub fn state_file_digests(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT json_build_array(goal, digest)::TEXT FROM state_files";
        Ok(self.sql.docs(sql, &[])?.into_iter().collect())
    }

    pub fn put_state_file(&self, goal: &str, text: &str) -> Result<()> {
        let sql = "INSERT INTO state_files VALUES (?1, ?2, ?3) ON CONFLICT (goal) DO UPDATE SET digest = ?2, doc = ?3";
        self.sql.execute(sql, params![goal, &digest(&[text]), &json(&text)])
    }
}
