//! The registry as it stood before the turns that now run. A shared store holds the registry itself, and needs none.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::sql::params;
use super::{Store, Tx, json};
use crate::Result;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    /// The text of the file.
    pub registry: String,
    /// The goal and agent of each turn that it was kept for.
    pub lanes: BTreeSet<(String, String)>,
}

impl Store {
    pub fn seal(&self) -> Result<Option<Seal>> {
        if self.address().is_some() { Ok(None) } else { self.connection.doc("SELECT doc FROM seal", &[]) }
    }
}

impl Tx<'_> {
    /// One that is kept for no turn is removed.
    pub fn put_seal(&self, seal: &Seal) -> Result<()> {
        self.sql.execute("DELETE FROM seal", &[])?;
        if seal.lanes.is_empty() {
            Ok(())
        } else {
            self.sql.execute("INSERT INTO seal VALUES (?1)", params![&json(seal)])
        }
    }
}
