//! Following long work from another thread, and ending it.
//!
//! It ends by unwinding, so that no search can take that for a failed candidate and go on.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

thread_local! {
    static WATCH: OnceCell<Watch> = const { OnceCell::new() };
}

/// Counts the steps of the work on some threads, and can interrupt it.
///
/// ```
/// use cordscan_core::{Interrupted, Watch, checkpoint};
///
/// let watch = Watch::default();
/// let own = watch.clone();
/// let pool = rayon::ThreadPoolBuilder::new().start_handler(move |_| own.attend()).build()?;
/// pool.install(|| checkpoint(3));
/// assert_eq!(watch.steps(), 3);
///
/// watch.interrupt();
/// let ended = pool.install(|| std::panic::catch_unwind(|| checkpoint(1)));
/// assert!(ended.is_err_and(|cause| cause.is::<Interrupted>()));
/// # Ok::<(), rayon::ThreadPoolBuildError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Watch(Arc<State>);

#[derive(Debug, Default)]
struct State {
    steps: AtomicU64,
    interrupted: AtomicBool,
}

/// What interrupted work unwinds with.
#[derive(Debug)]
pub struct Interrupted;

impl Watch {
    /// Watches the calling thread from now on, unless another does already.
    pub fn attend(&self) {
        WATCH.with(|watch| _ = watch.set(self.clone()));
    }

    /// The steps so far: an SVM's iterations, the sizes that an ELM has tried, or a recording's rows.
    pub fn steps(&self) -> u64 {
        self.0.steps.load(Ordering::Relaxed)
    }

    /// Has each later [`checkpoint`] on its threads unwind with [`Interrupted`].
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::Relaxed);
    }
}

/// A place where work may end, after so many more steps. It does nothing on a thread without a [`Watch`].
pub fn checkpoint(steps: u64) {
    WATCH.with(|watch| {
        let Some(Watch(state)) = watch.get() else { return };
        if state.interrupted.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(Interrupted));
        } else if steps > 0 {
            state.steps.fetch_add(steps, Ordering::Relaxed);
        }
    });
}
