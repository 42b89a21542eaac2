//! The connection to either engine. Statements use `?1` placeholders and only the types `BIGINT` and `TEXT`.

use std::rc::Rc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;

use super::lanes::Lanes;
use super::postgres::Postgres;
use super::sqlite::Sqlite;
use crate::Result;

#[derive(Clone, Copy)]
pub enum Param<'a> {
    Int(Option<i64>),
    Text(Option<&'a str>),
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::store::sql::Param::from($value)),*] };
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
    Option<i64>: number => Param::Int(number),
    Timestamp: time => Param::Int(Some(time.as_microsecond())),
    Option<Timestamp>: time => Param::Int(time.map(|time| time.as_microsecond())),
    &'a str: text => Param::Text(Some(text)),
    &'a String: text => Param::Text(Some(text)),
    Option<&'a str>: text => Param::Text(text),
}

pub enum Connection {
    Local(Box<Sqlite>, Lanes),
    Shared(Rc<Postgres>),
}

macro_rules! on_either {
    ($connection:expr, $engine:ident => $call:expr) => {
        match $connection {
            Connection::Local($engine, _) => $call,
            Connection::Shared($engine) => $call,
        }
    };
}

impl Connection {
    /// The version of the schema; 0 if there is none.
    pub fn version(&self) -> Result<i64> {
        on_either!(self, engine => engine.version())
    }

    /// What a new store needs before its first transaction.
    pub fn start(&self) -> Result<()> {
        match self {
            Connection::Local(file, _) => file.use_write_ahead_log(),
            Connection::Shared(server) => server.create_schema(),
        }
    }

    pub fn migrate(&self, migration: &str, to_version: i64) -> Result<()> {
        match self {
            Connection::Local(file, _) => file.batch(&format!("{migration}; PRAGMA user_version = {to_version}")),
            Connection::Shared(server) => {
                // Queues and id prefixes rely on text being ordered by its bytes, as it is in SQLite.
                let migration = migration.replace(" TEXT", " TEXT COLLATE \"C\"");
                server.batch(&format!("{migration}; UPDATE project SET version = {to_version}"))
            }
        }
    }

    pub fn begin(&self, to_write: bool) -> Result<()> {
        on_either!(self, engine => engine.begin(to_write))
    }

    pub fn commit(&self) -> Result<()> {
        on_either!(self, engine => engine.commit())
    }

    pub fn rollback(&self) {
        on_either!(self, engine => engine.rollback())
    }

    /// Inside a transaction, its error may come from a later call, and at the latest from the commit.
    pub fn execute(&self, sql: &str, params: &[Param]) -> Result<()> {
        on_either!(self, engine => engine.execute(sql, params))
    }

    /// The one column of the first row, unless it is null.
    pub fn int(&self, sql: &str, params: &[Param]) -> Result<Option<i64>> {
        on_either!(self, engine => engine.int(sql, params))
    }

    /// The JSON in the one column of every row.
    pub fn docs<T: DeserializeOwned>(&self, sql: &str, params: &[Param]) -> Result<Vec<T>> {
        on_either!(self, engine => engine.docs(sql, params))
    }

    pub fn doc<T: DeserializeOwned>(&self, sql: &str, params: &[Param]) -> Result<Option<T>> {
        Ok(self.docs(sql, params)?.into_iter().next())
    }
}
