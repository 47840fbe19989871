//! Panics. One in a format's library becomes an error about the file, so only the others are worth printing.

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};

static LATEST: Mutex<String> = Mutex::new(String::new());

/// A panic that ends `work` is its error, so that the exit status is an error's too.
pub fn as_errors<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    set_hook(Box::new(move |panic| *latest() = panic.to_string()));
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("a fault in cordscan: it {}", latest())))
}
