//! What a capability has decided for a goal, each under a name of its own choosing.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::sql::params;
use super::{Tx, json};
use crate::Result;

impl Tx<'_> {
    pub fn receipt<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.sql.doc("SELECT doc FROM receipts WHERE goal = ?1 AND name = ?2", params![&self.goal, name])
    }

    pub fn put_receipt(&self, name: &str, receipt: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO receipts VALUES (?1, ?2, ?3) ON CONFLICT (goal, name) DO UPDATE SET doc = excluded.doc";
        self.sql.execute(sql, params![&self.goal, name, &json(receipt)])
    }
}
