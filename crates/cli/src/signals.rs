//! Ctrl-C, and other requests to end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use crate::exit::Exit;

/// What the next interrupt sets, instead of ending the program.
static STOP_FLAG: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);

/// Has an interrupt end the program, and leave no half-written file.
pub fn handle_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if let Some(flag) = STOP_FLAG.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return flag.store(true, Ordering::SeqCst);
        }
        cordscan::discard_unfinished();
        std::process::exit(Exit::Interrupted as i32);
    })?)
}

/// Has the first interrupt end only a live recording.
pub fn stop_first(flag: Arc<AtomicBool>) {
    *STOP_FLAG.lock().unwrap_or_else(PoisonError::into_inner) = Some(flag);
}
