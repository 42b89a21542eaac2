//! The connection to either engine. Statements use `?1` placeholders and only the types `BIGINT` and `TEXT`.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{AgentId, GoalId, InstanceId, Result, TodoId, TurnKey};

#[derive(Clone, Copy)]
pub enum Param<'a> {
    Int(Option<i64>),
    Text(Option<&'a str>),
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::ports::store::sql::Param::from($value)),*] };
}
pub(super) use params;

macro_rules! into_param {
    ($($from:ty: $value:ident => $param:expr,)*) => {$(
        impl<'a> From<$from> for Param<'a> {
            fn from($value: $from) -> Self {
                $param
            }
        }
    )*};
}

into_param! {
    i64: number => Param::Int(Some(number)),
    &'a Value: value => value.as_str().map_or(Param::Int(value.as_i64()), Param::from),
    Timestamp: time => Param::Int(Some(time.as_microsecond())),

    &'a str: text => Param::Text(Some(text)),
    &'a String: text => Param::Text(Some(text)),
    &'a GoalId: id => Param::Text(Some(id)),
    &'a AgentId: id => Param::Text(Some(id)),
    &'a TodoId: id => Param::Text(Some(id)),
    &'a TurnKey: id => Param::Text(Some(id)),
    &'a InstanceId: id => Param::Text(Some(id)),

}

/// An index cannot find a null by `=`.
pub fn claimant_column(claimant: Option<&AgentId>) -> &str {
    claimant.map_or("", |agent| agent)
}

pub trait Sql {
    /// The version of the schema; 0 if there is none.
    fn version(&self) -> Result<i64>;
    /// What a new store needs before its first transaction.
    fn start(&self) -> Result<()>;
    fn migrate(&self, migration: &str, to_version: i64) -> Result<()>;
    fn begin(&self, to_write: bool) -> Result<()>;
    fn commit(&self) -> Result<()>;
    fn rollback(&self);
    /// Inside a transaction, its error may come from a later call, and at the latest from the commit.
    fn execute(&self, sql: &str, params: &[Param]) -> Result<()>;
    /// The one column of the first row, unless it is null.
    fn int(&self, sql: &str, params: &[Param]) -> Result<Option<i64>>;
    /// Hands `read` the one column of every row.
    fn texts(&self, sql: &str, params: &[Param], read: &mut dyn FnMut(&str) -> serde_json::Result<()>) -> Result<()>;
    /// The function that makes a JSON array of its arguments.
    fn array_maker(&self) -> &'static str;
}

impl dyn Sql {
    pub fn docs<T: DeserializeOwned>(&self, sql: &str, params: &[Param]) -> Result<Vec<T>> {
        let mut docs = Vec::new();
        self.texts(sql, params, &mut |text| serde_json::from_str(text).map(|doc| docs.push(doc))).map(|()| docs)
    }

    /// An expression for the values of some columns as the text of a JSON array.
    pub fn json_array(&self, columns: &str) -> String {
        format!("CAST({}({columns}) AS TEXT)", self.array_maker())
    }

    pub fn doc<T: DeserializeOwned>(&self, sql: &str, params: &[Param]) -> Result<Option<T>> {
        Ok(self.docs(sql, params)?.into_iter().next())
    }
}
