//! An asset's register: all its runs, in one SQLite file.

mod adding;
mod file;
mod store;
mod transaction;
mod v1;

pub use self::adding::Added;
pub(crate) use self::file::Contents;
pub use self::file::Register;
