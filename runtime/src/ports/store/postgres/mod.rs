//! PostgreSQL as the store: one schema for each project, and advisory locks for writers and lanes.
//!
//! A lane is held by the one connection that also writes, so a process that has lost its lane cannot commit.

pub mod address;
mod options;
mod session;
mod tls;

use std::cell::RefCell;
use std::rc::Rc;

use loopx_generated::{CUT_OFF_TIMEOUT, SHARED_LOCK_TIMEOUT, SILENT_TRANSACTION_TIMEOUT};
use sha2::{Digest, Sha256};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::FromSqlOwned;

use self::address::Address;
use self::session::{Failure, Session};
use super::sql::{Param, Sql, params};
use crate::model::{Code, Error, Result, failure, refuse};

/// What SQLite keeps in its header, and a local project in its files.
const OWN_TABLES: &str = "
CREATE TABLE IF NOT EXISTS project (version BIGINT NOT NULL, registry TEXT);
CREATE TABLE IF NOT EXISTS state_files (goal TEXT PRIMARY KEY, digest TEXT NOT NULL, doc TEXT NOT NULL);
INSERT INTO project SELECT 0 WHERE NOT EXISTS (SELECT FROM project)";

const HEAD: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::BIGINT, registry,
    ARRAY(SELECT classid::BIGINT << 32 | objid::BIGINT FROM pg_locks
          WHERE locktype = 'advisory' AND objsubid = 1 AND granted
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())),
    current_setting('loopx.session', true)
    FROM project";

pub struct Postgres {
    pub address: Address,
    schema: String,
    /// Set in the session, by which every transaction sees that it has this process's schema and locks.
    mark: String,
    /// Once the connection is lost, why. Only [`Postgres::reconnect`] makes another.
    session: RefCell<Result<Session, String>>,
    /// Of the open transaction.
    head: RefCell<Option<Rc<Head>>>,
    lanes: RefCell<Vec<i64>>,
}

/// What every transaction needs, fetched in the round trip that begins it.
pub struct Head {
    pub now_micros: i64,
    pub registry: Option<String>,
    locks: Vec<i64>,
}

/// Held until it is dropped, or the connection is lost.
pub struct LaneLock {
    server: Rc<Postgres>,
    key: i64,
}

impl Postgres {
    pub fn open(address: Address, project_id: &str) -> Result<Postgres> {
        // It names the schema.
        if project_id.len() != 32 || !project_id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
            let how = "`loopx status` shows it in a checkout that has the project";
            refuse!("a shared project's id is 32 hexadecimal digits; {how}");
        }
        let (session, schema) = (RefCell::new(Err(String::new())), format!("loopx_{project_id}"));
        let mark = format!("{:032x}", fastrand::u128(..));
        let server = Postgres { address, schema, mark, session, head: RefCell::default(), lanes: RefCell::default() };
        server.connect()?;
        Ok(server)
    }

    fn connect(&self) -> Result<()> {
        *self.session.borrow_mut() = Ok(Session::connect(&self.address).map_err(|failure| self.explain(failure))?);
        if self.with(|session| session::shares_sessions(session, &self.address))? {
            return Err(self.pooled());
        }
        let [lock, transaction, cut_off] =
            [SHARED_LOCK_TIMEOUT, SILENT_TRANSACTION_TIMEOUT, CUT_OFF_TIMEOUT].map(|span| span.as_millis());
        let probe = CUT_OFF_TIMEOUT.as_secs() / 4;
        // Every statement has an index made for it, which a planner with no statistics yet might pass over.
        let settings = format!(
            "SET search_path = {}; SET loopx.session = '{}'; SET lock_timeout = {lock}; SET client_min_messages = error;
             SET idle_in_transaction_session_timeout = {transaction}; SET idle_session_timeout = {cut_off};
             SET tcp_user_timeout = {cut_off}; SET tcp_keepalives_idle = {probe};
             SET tcp_keepalives_interval = {probe}; SET tcp_keepalives_count = 3;
             SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;
             SET plan_cache_mode = force_generic_plan;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
            self.schema, self.mark
        );
        self.with(|session| session.queue_batch(&settings))
    }

    /// Connects anew, and says whether this process has all its lanes again. Without them it stays disconnected.
    pub fn reconnect(&self) -> Result<bool> {
        self.hang_up("the connection was lost");
        let lanes = self.lanes.borrow().clone();
        let regained =
            self.connect().and_then(|()| lanes.iter().try_fold(true, |all, &key| Ok(all && self.try_lock(key)?)));
        if !matches!(regained, Ok(true)) {
            self.hang_up("the connection was lost");
        }
        regained
    }

    fn hang_up(&self, why: &str) {
        self.head.take();
        *self.session.borrow_mut() = Err(why.to_owned());
    }

    /// Each statement of a writer sees all that was committed before it got the lock, and nobody else commits.
    fn locking(&self) -> String {
        format!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({})", self.key(&[]))
    }

    /// For what a lost connection does by itself.
    fn send(&self, sql: &str) {
        let _ = self.with(|session| session.queue_batch(sql).map(|()| session.send()));
    }

    pub fn head(&self) -> Result<Rc<Head>> {
        if let Some(head) = self.head.borrow().clone() {
            return Ok(head);
        }
        let row = self.rows(HEAD, &[])?.pop().ok_or_else(|| self.unusable("its table `project` is empty"))?;
        if self.get::<Option<String>>(&row, 3)?.as_ref() != Some(&self.mark) {
            return Err(self.pooled());
        }
        Ok(Rc::new(Head { now_micros: self.get(&row, 0)?, registry: self.get(&row, 1)?, locks: self.get(&row, 2)? }))
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.with(|session| session.queue_batch(sql).and_then(|()| session.wait())).map(drop)
    }

    pub fn take_lane(self: &Rc<Self>, goal: &str, agent: &str) -> Result<Option<LaneLock>> {
        let key = self.key(&[goal, agent]);
        // The server grants a session the lock that it already has.
        if self.lanes.borrow().contains(&key) || !self.try_lock(key)? {
            return Ok(None);
        }
        self.lanes.borrow_mut().push(key);
        Ok(Some(LaneLock { server: self.clone(), key }))
    }

    pub fn lane_is_taken(&self, goal: &str, agent: &str) -> Result<bool> {
        Ok(self.head()?.locks.contains(&self.key(&[goal, agent])))
    }

    fn try_lock(&self, key: i64) -> Result<bool> {
        Ok(self.int("SELECT pg_try_advisory_lock(?1)::INT::BIGINT", params![key])? == Some(1))
    }

    /// Advisory locks are numbers, shared by the whole database.
    fn key(&self, names: &[&str]) -> i64 {
        let hash = Sha256::digest([&[self.schema.as_str()], names].concat().join("\0"));
        hash[..8].iter().fold(0, |key: i64, &byte| key << 8 | i64::from(byte)) & i64::MAX
    }

    fn rows(&self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        self.with(|session| session.queue(sql, params).and_then(|()| session.wait()))
    }

    fn get<T: FromSqlOwned>(&self, row: &Row, column: usize) -> Result<T> {
        row.try_get(column).map_err(|error| self.unusable(error))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Session) -> Result<T, Failure>) -> Result<T> {
        let done = self.session.borrow_mut().as_mut().map_err(|why| Failure::Gone(why.clone())).and_then(work);
        if let Err(Failure::Gone(why)) = &done {
            self.hang_up(why);
        }
        done.map_err(|failure| self.explain(failure))
    }

    fn pooled(&self) -> Error {
        failure!(
            Fault,
            "the store {} is behind a pooler in transaction mode, which shares a session between clients; connect \
             straight to the server, or set the pooler to session mode",
            self.address
        )
    }

    pub fn unusable(&self, why: impl std::fmt::Display) -> Error {
        let way_out = "restore it from a backup, or use the loopx that wrote it";
        failure!(Fault, "the store {} holds what this loopx cannot use ({why}); {way_out}", self.address)
    }

    fn explain(&self, failure: Failure) -> Error {
        let address = &self.address;
        let (said, code) = match &failure {
            Failure::Gone(why) => {
                let way_out = "try again when the server is up";
                return failure!(Unreachable, "the store {address} is down or out of reach ({why}); {way_out}");
            }
            Failure::Rejected(why) | Failure::Unknown(why) => {
                // The driver's error for a password that it lacks has no code.
                let way_out = if matches!(failure, Failure::Unknown(_)) || address.config.get_password().is_none() {
                    "check the address and whom the server lets in, and give any password in LOOPX_STORE, in PGPASSWORD \
                     beside it, or in ~/.pgpass (hosts and checks get neither variable)"
                } else {
                    "check the address, and whom the server lets in"
                };
                return failure!(Fault, "cannot connect to the store {address} ({why}); {way_out}");
            }
            // Several silent writers in a row can outlast the wait, and a loop should ride that out too.
            Failure::Statement(said) if *said.code() == SqlState::LOCK_NOT_AVAILABLE => {
                return failure!(Unreachable, "the store {address} is locked by another process; try again");
            }
            Failure::Statement(said) => (said.message(), said.code().clone()),
        };
        let (problem, way_out) = match code {
            SqlState::DISK_FULL => ("cannot grow, because the disk is full", "free some space and try again"),
            SqlState::INSUFFICIENT_PRIVILEGE => {
                ("denies this role", "grant it CREATE on the database, or the role that made the project")
            }
            SqlState::READ_ONLY_SQL_TRANSACTION => ("is read-only", "name the primary server"),
            SqlState::UNDEFINED_OBJECT => ("lacks a feature", "use PostgreSQL 14 or later"),
            SqlState::UNTRANSLATABLE_CHARACTER => ("cannot hold this text", "use a database whose encoding is UTF8"),
            _ => ("failed", "see the server's log"),
        };
        failure!(Fault, "the store {address} {problem} ({said}); {way_out}")
    }
}

impl Sql for Postgres {
    fn version(&self) -> Result<i64> {
        let rows =
            self.with(|session| match session.queue("SELECT version FROM project", &[]).and(session.wait()) {
                Err(Failure::Statement(said)) if *said.code() == SqlState::UNDEFINED_TABLE => Ok(Vec::new()),
                rows => rows,
            })?;
        rows.first().map_or(Ok(0), |row| self.get(row, 0))
    }

    fn start(&self) -> Result<()> {
        let (begin, schema) = (self.locking(), &self.schema);
        self.batch(&format!(
            "{begin}; CREATE SCHEMA IF NOT EXISTS {schema}; SET LOCAL search_path = {schema}; {OWN_TABLES}; COMMIT"
        ))
    }

    fn migrate(&self, migration: &str, to_version: i64) -> Result<()> {
        // Queues and id prefixes rely on text being ordered by its bytes, as it is in SQLite.
        let migration = migration.replace(" TEXT", " TEXT COLLATE \"C\"");
        self.batch(&format!("{migration}; UPDATE project SET version = {to_version}"))
    }

    fn begin(&self, to_write: bool) -> Result<()> {
        let begin = if to_write { &self.locking() } else { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" };
        self.with(|session| session.queue_batch(begin))?;
        let head = self.head().inspect_err(|_| self.rollback())?;
        self.head.replace(Some(head));
        Ok(())
    }

    fn commit(&self) -> Result<()> {
        self.head.take();
        self.batch("COMMIT").map_err(|mut error| {
            if error.code == Code::Unreachable {
                error.message += ". The change may have been made, so look before you repeat it";
            }
            error
        })
    }

    fn rollback(&self) {
        self.head.take();
        self.send("ROLLBACK");
    }

    fn execute(&self, sql: &str, params: &[Param]) -> Result<()> {
        let in_transaction = self.head.borrow().is_some();
        if in_transaction { self.with(|session| session.queue(sql, params)) } else { self.rows(sql, params).map(drop) }
    }

    fn int(&self, sql: &str, params: &[Param]) -> Result<Option<i64>> {
        self.rows(sql, params)?.first().map_or(Ok(None), |row| self.get(row, 0))
    }

    fn texts(&self, sql: &str, params: &[Param], read: &mut dyn FnMut(&str) -> serde_json::Result<()>) -> Result<()> {
        self.rows(sql, params)?
            .iter()
            .try_for_each(|row| read(&self.get::<String>(row, 0)?).map_err(|why| self.unusable(why)))
    }

    fn array_maker(&self) -> &'static str {
        "json_build_array"
    }
}

impl Drop for LaneLock {
    fn drop(&mut self) {
        self.server.lanes.borrow_mut().retain(|&key| key != self.key);
        // It is waited for, so that the lane is free when the command has ended. A lost connection has freed it too.
        let _ = self.server.batch(&format!("SELECT pg_advisory_unlock({})", self.key));
    }
}
