//! How many threads to start, and how: with room for any parser, and none of the host's signals.

use std::thread;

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

/// Has `spawn` start the thread with this number.
pub fn start<T>(number: usize, spawn: impl FnOnce(thread::Builder) -> T) -> T {
    let builder = thread::Builder::new().name(format!("resource-io-{number}"));
    with_signals_blocked(|| spawn(builder.stack_size(STACK_SIZE)))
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
