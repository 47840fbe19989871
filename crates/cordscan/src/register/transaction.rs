//! Begins a transaction on a file, once that is known to be a register.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::error::{Error, Result, ensure, invalid};

/// In the file's header: "CSCR".
const APPLICATION_ID: i32 = 0x4353_4352;
const VERSION: i32 = 1;
/// How long to wait for another writer.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// Only to see that it is a register, or empty.
    Check,
    Read,
    Change,
    /// It may be made, too.
    Add,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, NotADatabase};
        match error.sqlite_error_code() {
            Some(NotADatabase) => invalid!("it isn't a register"),
            Some(DatabaseBusy) => {
                invalid!("another program has held it for a minute; try again once that is done")
            }
            _ => invalid!("{error}"),
        }
    }
}

pub(super) fn begin(path: &Path, access: Access) -> Result<Connection> {
    ensure!(!path.is_dir(), "it is a folder");
    if access != Access::Add {
        std::fs::metadata(path)?;
    }
    // Even a reader may have to roll back what a crash has left. A whole path is never one of SQLite's special names.
    let create =
        if access == Access::Add { OpenFlags::SQLITE_OPEN_CREATE } else { OpenFlags::empty() };
    let db = Connection::open_with_flags(
        std::path::absolute(path)?,
        OpenFlags::SQLITE_OPEN_READ_WRITE | create,
    )?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(
        "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA trusted_schema = OFF",
    )?;
    db.execute_batch(if matches!(access, Access::Check | Access::Read) {
        "BEGIN"
    } else {
        "BEGIN IMMEDIATE"
    })?;
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    if db.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))? {
        if access == Access::Check {
            return Ok(db);
        }
        ensure!(access == Access::Add, "it has no runs; add one with inspect --register");
        db.execute_batch(include_str!("v1.sql"))?;
        db.pragma_update(None, "application_id", APPLICATION_ID)?;
        db.pragma_update(None, "user_version", VERSION)?;
    }
    ensure!(
        pragma("application_id")? == APPLICATION_ID,
        "it is another program's database, not a register"
    );
    let version = pragma("user_version")?;
    ensure!(
        version == VERSION,
        "it is a register of format version {version}; this cordscan reads version {VERSION}"
    );
    Ok(db)
}
