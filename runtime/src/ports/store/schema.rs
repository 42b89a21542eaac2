//! The tables. A row's `doc` is its typed value as JSON; the other columns are derived from it for the indexes.

use serde_json::Value;

use super::sql::{Sql, claimant_column};
use crate::model::{Journal, LedgerRow, Result, Todo, failure, to_value};

/// Applied in order. A store's version is the number that it has had. A released migration never changes.
const MIGRATIONS: &[&str] = &[
    "
CREATE TABLE goals (goal TEXT PRIMARY KEY, doc TEXT NOT NULL);
CREATE TABLE agents (goal TEXT, agent TEXT, doc TEXT NOT NULL, PRIMARY KEY (goal, agent));
CREATE TABLE todos (goal TEXT, id TEXT, seq BIGINT, role TEXT, status TEXT, rank BIGINT, standing TEXT,
  claimant TEXT, needs TEXT, wake_at BIGINT, doc TEXT NOT NULL, PRIMARY KEY (goal, id));
CREATE INDEX todos_queued ON todos (goal, standing, claimant, needs, rank, seq);
CREATE INDEX todos_shelved ON todos (goal, status, role, rank, seq);
CREATE INDEX todos_waking ON todos (goal, wake_at) WHERE wake_at IS NOT NULL;
CREATE TABLE links (goal TEXT, link TEXT, id TEXT, PRIMARY KEY (goal, link, id));
CREATE TABLE runs (goal TEXT, at BIGINT, kind TEXT, agent TEXT, instance TEXT, unspent BIGINT,
  spent_before BIGINT, doc TEXT NOT NULL, PRIMARY KEY (goal, at));
CREATE UNIQUE INDEX runs_of_turn ON runs (goal, agent, instance, kind) WHERE instance IS NOT NULL;
CREATE INDEX runs_unspent ON runs (goal, agent, at) WHERE unspent = 1;
CREATE TABLE turns (goal TEXT, seq BIGINT, turn_key TEXT, agent TEXT, instance TEXT, unsettled BIGINT,
  doc TEXT NOT NULL, PRIMARY KEY (goal, seq), UNIQUE (goal, turn_key), UNIQUE (goal, agent, instance));
CREATE INDEX turns_unsettled ON turns (goal, seq) WHERE unsettled = 1;
CREATE TABLE effects (goal TEXT, turn BIGINT, state TEXT, PRIMARY KEY (goal, turn, state));
CREATE TABLE receipts (goal TEXT, name TEXT, doc TEXT NOT NULL, PRIMARY KEY (goal, name));
",
    "
CREATE TABLE seal (doc TEXT NOT NULL);
CREATE TABLE misdated (goal TEXT, clock BIGINT, at BIGINT, PRIMARY KEY (goal, clock, at));
",
];

macro_rules! columns {
    ($($value:expr),*) => { [$(to_value(&$value)),*] };
}

pub const VERSION: i64 = MIGRATIONS.len() as i64;

/// Brings the schema up to date, and says whether it was not. Without `create`, a store that has none is `empty`.
pub fn prepare(connection: &dyn Sql, name: &str, create: bool, empty: &str) -> Result<bool> {
    match connection.version()? {
        VERSION => return Ok(false),
        0 if create => connection.start()?,
        ..=0 => return Err(failure!(Fault, "the store {name} {empty}")),
        1..VERSION => {}
        newer @ VERSION.. => {
            return Err(failure!(
                Fault,
                "the store {name} has version {newer}, from a newer loopx (this one reads {VERSION}); upgrade loopx"
            ));
        }
    }
    connection.begin(true)?;
    // Another process may have migrated while this one waited for the lock.
    for (version, migration) in (1..).zip(MIGRATIONS).skip(connection.version()? as usize) {
        connection.migrate(migration, version)?;
    }
    connection.commit().map(|()| true)
}

pub fn todo_columns(todo: &Todo) -> [Value; 9] {
    let Todo { id, class, status, standing, .. } = todo;
    let (role, (rank, seq), wake_at) = (class.role(), todo.place(), todo.wake_at.map(|time| time.as_microsecond()));
    let (claimant, needs) = (claimant_column(todo.claimant()), todo.needs());
    columns![id, seq, role, status, rank, standing, claimant, needs, wake_at]
}

pub fn row_columns(row: &LedgerRow) -> [Value; 5] {
    columns![row.generated_at.as_microsecond(), row.kind, row.agent_id, row.turn_instance_id, i64::from(row.unspent)]
}

pub fn turn_columns(journal: &Journal) -> [Value; 5] {
    columns![journal.seq, journal.key, journal.plan.agent, journal.plan.instance, i64::from(journal.unsettled())]
}
