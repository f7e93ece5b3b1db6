//! A rayon pool whose threads are joined when it is dropped and take none of the host's signals.

use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Room for the deepest nesting that any parser accepts. Untouched pages cost nothing.
const STACK_SIZE: usize = 8 << 20;
const MAX_DEFAULT_COUNT: usize = 8;
const MAX_COUNT: usize = 256;

/// The threads to start for a setting. By default a core is left to the host if there are over two.
pub fn count(setting: Option<usize>) -> usize {
    let by_cores = || match thread::available_parallelism().map_or(1, usize::from) {
        cores @ ..=2 => cores,
        cores => (cores - 1).min(MAX_DEFAULT_COUNT),
    };
    setting.unwrap_or_else(by_cores).min(MAX_COUNT)
}

pub struct Threads {
    /// Dropped first, which tells the threads to end.
    pub pool: ThreadPool,
    _handles: Handles,
}

struct Handles(Vec<JoinHandle<()>>);

impl Drop for Handles {
    fn drop(&mut self) {
        for handle in self.0.drain(..) {
            // A thread that panicked has ended too.
            let _ = handle.join();
        }
    }
}

impl Threads {
    /// `None` if `count` is zero or the system refuses a thread.
    pub fn start(count: usize) -> Option<Self> {
        if count == 0 {
            return None;
        }
        let mut handles = Handles(Vec::new());
        let builder = ThreadPoolBuilder::new()
            .num_threads(count)
            // Without a handler rayon aborts the process.
            .panic_handler(drop)
            .spawn_handler(|worker| {
                let name = format!("resource-io-{}", worker.index());
                let thread = thread::Builder::new().name(name).stack_size(STACK_SIZE);
                handles.0.push(thread.spawn(|| worker.run())?);
                Ok(())
            });
        let pool = with_signals_blocked(|| builder.build()).ok()?;
        // A starting thread takes process-wide locks, which a fork must not catch held.
        pool.broadcast(|_| ());
        Some(Self { pool, _handles: handles })
    }
}

/// Threads inherit the mask, so they are never without it. Faults stay open for crash reporters.
#[cfg(unix)]
fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal};
    let mut blocked = SigSet::all();
    for fault in [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGFPE, Signal::SIGILL] {
        blocked.remove(fault);
    }
    let before = blocked.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let spawned = spawn();
    // Neither call can fail: their only error is an unknown `how`.
    let _ = before.and_then(|mask| mask.thread_set_mask());
    spawned
}

#[cfg(not(unix))]
fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
    spawn()
}
