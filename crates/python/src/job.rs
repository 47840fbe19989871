//! Runs work on threads of its own, while the caller waits without the GIL and answers signals.
//!
//! Each job has a pool to itself, so that an interrupt ends no other. rayon's global pool is never used, as it
//! doesn't survive a fork.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cordscan_core::Watch;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Result, of_panic};

/// How often the caller looks for signals, and reports progress.
const TICK: Duration = Duration::from_millis(100);
const MOST_THREADS: usize = 1024;
/// The pools that are kept for later jobs.
const MOST_IDLE: usize = 8;
/// As a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The process that started them, and the pools. It is only locked with the GIL, so never during a fork.
static IDLE: Mutex<(u32, Vec<Pool>)> = Mutex::new((0, Vec::new()));
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, Into::into));

/// `n_jobs`, and what to call with the steps so far.
#[derive(FromPyObject)]
pub struct Job(Option<isize>, Option<Py<PyAny>>);

type Finished<T> = std::thread::Result<Result<T>>;

impl Job {
    /// For work that borrows. After an interrupt, it waits for the work's next checkpoint.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.on_pool(py, |pool| {
            let (task, finished) = reporting(work);
            pool.threads.in_place_scope(|scope| {
                scope.spawn(|_| task());
                self.wait(pool, finished)
            })
        })
    }

    /// For work whose checkpoints may be far apart. After an interrupt, it is left to reach the next alone.
    pub fn run_apart<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.on_pool(py, |pool| {
            let (task, finished) = reporting(work);
            pool.threads.spawn(task);
            self.wait(pool, finished)
        })
    }

    fn on_pool<T: Send>(
        &self,
        py: Python,
        run: impl FnOnce(&Pool) -> Result<Finished<T>> + Send,
    ) -> Result<T> {
        let pool = Pool::take(py, self.threads()?)?;
        // One that was interrupted is dropped, and its threads end.
        let finished = py.detach(|| run(&pool))?;
        self.report(py, &pool)?;
        pool.put_back(py);
        finished.map_err(of_panic)?
    }

    fn wait<T>(&self, pool: &Pool, finished: Receiver<T>) -> Result<T> {
        loop {
            match finished.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => {}
                ended => return Ok(ended?),
            }
            let tick = |py: Python| py.check_signals().and_then(|()| self.report(py, pool));
            Python::try_attach(tick).transpose().inspect_err(|_| pool.watch.interrupt())?;
        }
    }

    fn report(&self, py: Python, pool: &Pool) -> PyResult<()> {
        let steps = pool.watch.steps() - pool.earlier_steps;
        self.1.iter().try_for_each(|progress| progress.call1(py, (steps,)).map(drop))
    }

    fn threads(&self) -> Result<usize> {
        // joblib tells its workers their share of the cores in this way.
        let share = || std::env::var("OMP_NUM_THREADS").ok()?.parse().ok();
        let threads = match self.0 {
            None => share().unwrap_or(*CORES).min(*CORES),
            Some(0) => return Err(anyhow::anyhow!("n_jobs can't be 0").into()),
            Some(fewer @ ..0) => CORES.saturating_add_signed(fewer + 1),
            Some(threads) => threads.unsigned_abs(),
        };
        Ok(threads.clamp(1, MOST_THREADS))
    }
}

fn reporting<T>(work: impl FnOnce() -> Result<T>) -> (impl FnOnce(), Receiver<Finished<T>>) {
    let (sender, receiver) = sync_channel(1);
    (move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))), receiver)
}

struct Pool {
    threads: ThreadPool,
    watch: Watch,
    earlier_steps: u64,
}

impl Pool {
    fn take(py: Python, count: usize) -> Result<Self> {
        let pools = &mut idle(py).1;
        if let Some(at) = pools.iter().rposition(|it| it.threads.current_num_threads() == count) {
            return Ok(pools.remove(at));
        }
        let watch = Watch::default();
        let own = watch.clone();
        let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
        let threads = builder
            .thread_name(|_| "cordscan".into())
            .start_handler(move |_| own.attend())
            .build()?;
        Ok(Self { threads, watch, earlier_steps: 0 })
    }

    fn put_back(self, py: Python) {
        let pools = &mut idle(py).1;
        pools.push(Self { earlier_steps: self.watch.steps(), ..self });
        pools.drain(..pools.len().saturating_sub(MOST_IDLE));
    }
}

fn idle(_: Python) -> MutexGuard<'static, (u32, Vec<Pool>)> {
    let (mut idle, process) =
        (IDLE.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if idle.0 != process {
        // Their threads are the parent's, and may have held any of their locks.
        std::mem::forget(std::mem::replace(&mut *idle, (process, Vec::new())));
    }
    idle
}
