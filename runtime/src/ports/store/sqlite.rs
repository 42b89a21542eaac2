//! SQLite as the store: one file in the project's state folder.

use std::cell::{Cell, OnceCell};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loopx_generated::LOCK_TIMEOUT;
use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, Type, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql};

use super::Workload;
use super::sql::{Param, Sql};
use crate::model::{Error, Result, failure};

/// A writer leaves a log of fewer pages than this to the next process, which must read it as it starts.
const KEPT_LOG_PAGES: i64 = 64;
/// What a long loop or an import has grown the file to is cut back to this.
const LOG_FILE_MAX_BYTES: i64 = 1 << 20;
/// `LpX1`, as the file's application id.
const APPLICATION_ID: i32 = 0x4c70_5831;

impl ToSql for Param<'_> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        match self {
            Param::Int(number) => number.to_sql(target),
            Param::Text(text) => text.to_sql(target),
        }
    }
}

pub struct Sqlite {
    sqlite: rusqlite::Connection,
    path: PathBuf,
    /// The database and its log as they were opened. A file that is open keeps its number, so no other has it.
    identity: [OnceCell<(u64, u64)>; 2],
    has_written: Cell<bool>,
    has_committed: Cell<bool>,
}

/// The database, its log, and the log's index.
pub fn files_of(database: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"]
        .map(|ending| [database.as_os_str(), ending.as_ref()].join("".as_ref() as &std::ffi::OsStr).into())
}

impl Sqlite {
    pub fn open(path: &Path, create: bool) -> Result<Sqlite> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
        let open = || {
            let mut sqlite = rusqlite::Connection::open_with_flags(path, flags)?;
            sqlite.set_prepared_statement_cache_capacity(64);
            // Otherwise SQLite plans a statement again whenever a bound value could matter, as a LIMIT does.
            sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            // To fold the log in at every exit would cost a write more than the write itself.
            sqlite.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            sqlite.busy_handler(Some(wait_for_lock))?;
            Ok(sqlite)
        };
        let (identity, has_written, has_committed) = Default::default();
        let sqlite = open().map_err(|error| explain(path, &error))?;
        Ok(Sqlite { sqlite, path: path.to_owned(), identity, has_written, has_committed })
    }

    pub fn tune_for(&self, workload: Workload) -> Result<()> {
        self.batch(match workload {
            // A turn touches a few dozen pages, and a long loop should not collect the rest.
            Workload::Turns => "PRAGMA cache_size = 128",
            // Enough for the indexes of a large goal, which are visited in no order.
            Workload::WholeGoal => "PRAGMA cache_size = 4096",
        })
    }

    /// SQLite goes on writing to a file that was deleted or replaced, where nobody will find the change.
    fn still_in_place(&self) -> Result<()> {
        for (file, known) in files_of(&self.path).iter().zip(&self.identity) {
            let found = file.metadata().ok().map(|found| (found.dev(), found.ino()));
            let opened = found.map(|found| known.get_or_init(|| found)).or(known.get());
            if found.as_ref() != opened {
                return Err(failure!(
                    Fault,
                    "the store {} was deleted or replaced while this command ran, so its last change is not kept; \
                     put the folder back if it is gone, and run the command again",
                    self.path.display()
                ));
            }
        }
        Ok(())
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.check(self.sqlite.execute_batch(sql))
    }

    /// Folds a long log into the database, and starts it again. It waits for nobody.
    ///
    /// The file stays: to overwrite it is cheaper to sync than to extend it, and since every copy of the folder then has
    /// one, putting a copy back never leaves a newer log beside its database.
    fn shorten_log(&mut self) -> rusqlite::Result<()> {
        let pages: i64 = self.sqlite.query_row("PRAGMA wal_checkpoint(NOOP)", [], |row| row.get("log"))?;
        if pages < KEPT_LOG_PAGES {
            return Ok(());
        }
        self.sqlite.busy_timeout(Duration::ZERO)?;
        // Only the next write starts the log again, and only this process would know that it may.
        self.sqlite.execute_batch(&format!(
            "PRAGMA wal_checkpoint(PASSIVE); PRAGMA journal_size_limit = {LOG_FILE_MAX_BYTES};
             PRAGMA application_id = {APPLICATION_ID}"
        ))
    }

    fn column<T>(
        &self,
        sql: &str,
        params: &[Param],
        mut read: impl FnMut(ValueRef) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.check(self.sqlite.prepare_cached(sql))?;
        let rows = statement.query_map(rusqlite::params_from_iter(params), |row| read(row.get_ref(0)?));
        self.check(rows.and_then(Iterator::collect))
    }

    fn check<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| explain(&self.path, &error))
    }
}

impl Sql for Sqlite {
    fn version(&self) -> Result<i64> {
        Ok(self.int("PRAGMA user_version", &[])?.unwrap_or(0))
    }

    /// Readers then never wait for a writer, and a commit costs one sync.
    fn start(&self) -> Result<()> {
        self.batch("PRAGMA journal_mode = WAL")
    }

    fn migrate(&self, migration: &str, to_version: i64) -> Result<()> {
        self.batch(&format!("{migration}; PRAGMA user_version = {to_version}"))
    }

    fn begin(&self, to_write: bool) -> Result<()> {
        self.still_in_place()?;
        if to_write && !self.has_written.replace(true) {
            self.batch("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
        }
        self.execute(if to_write { "BEGIN IMMEDIATE" } else { "BEGIN" }, &[])
    }

    fn commit(&self) -> Result<()> {
        self.batch("COMMIT")?;
        self.still_in_place().inspect(|()| self.has_committed.set(true))
    }

    fn rollback(&self) {
        // It fails only if an error has already rolled the transaction back.
        let _ = self.batch("ROLLBACK");
    }

    fn execute(&self, sql: &str, params: &[Param]) -> Result<()> {
        let run = || self.sqlite.prepare_cached(sql)?.execute(rusqlite::params_from_iter(params));
        self.check(run().map(drop))
    }

    fn int(&self, sql: &str, params: &[Param]) -> Result<Option<i64>> {
        Ok(self.column(sql, params, |value| Ok(value.as_i64_or_null()?))?.into_iter().next().flatten())
    }

    fn texts(&self, sql: &str, params: &[Param], read: &mut dyn FnMut(&str) -> serde_json::Result<()>) -> Result<()> {
        let unreadable =
            |error: serde_json::Error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into());
        self.column(sql, params, |value| read(value.as_str()?).map_err(unreadable)).map(drop)
    }

    fn array_maker(&self) -> &'static str {
        "json_array"
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        if self.has_committed.get() {
            // All is committed either way, and the next writer tries again.
            let _ = self.shorten_log();
        }
    }
}

/// SQLite's own handler sleeps for up to 100 ms at a time, which starves a waiter beside busy writers.
fn wait_for_lock(tries: i32) -> bool {
    const PAUSE: Duration = Duration::from_millis(1);
    std::thread::sleep(PAUSE);
    PAUSE * tries.unsigned_abs() < LOCK_TIMEOUT
}

fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let (problem, way_out) = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            ("is locked by another process", "try again, or resume or end the loopx process that is stopped")
        }
        Some(ErrorCode::DiskFull) => ("cannot grow, because the disk is full", "free some space and try again"),
        Some(ErrorCode::SystemIoFailure) => ("cannot be read or written", "see whether the disk is full or failing"),
        Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied | ErrorCode::CannotOpen) => {
            ("is read-only or cannot be opened", "make the file and its folder writable")
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            ("is damaged", "replace its whole folder with a backup")
        }
        _ => (
            "holds what this loopx cannot use",
            "replace its whole folder with a backup, or use the loopx that wrote it",
        ),
    };
    failure!(Fault, "the store {} {problem} ({error}); {way_out}", path.display())
}
