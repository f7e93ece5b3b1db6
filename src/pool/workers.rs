//! The queue as threads share it, and the threads that drain it.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::queue::{Lane, Queue};
use super::threads::{self, Threads};
use crate::load::Progress;
use crate::storage::NoHost;

#[derive(Default)]
pub struct State {
    pub queue: Queue,
    /// The workers that are draining the queue, or about to.
    busy: usize,
    is_stopping: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// A worker has checked a job in, or has run out of work.
    moved: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One step at a time, so that cancelling and a change of priority take effect between steps.
    fn drain(&self) {
        let mut state = self.lock();
        while !state.is_stopping
            && let Some(id) = state.queue.first(&[Lane::Worker])
            && let Some(Progress::Pending(load)) = state.queue.check_out(id)
        {
            drop(state);
            let progress = load.step(&NoHost);
            let is_for_lua = !matches!(&progress, Progress::Pending(load) if !load.needs_host());
            state = self.lock();
            state.queue.check_in(id, progress);
            if is_for_lua {
                self.moved.notify_all();
            }
        }
        state.busy -= 1;
        self.moved.notify_all();
    }
}

/// Everything that belongs to one process, and that a forked child must leave untouched.
pub struct Workers {
    shared: Arc<Shared>,
    setting: Option<usize>,
    /// `None` until first needed; then `Some(None)` if the Lua thread must do the work.
    threads: Option<Option<Threads>>,
}

impl Workers {
    pub fn new(setting: Option<usize>) -> Self {
        Self { shared: Arc::default(), setting, threads: None }
    }

    pub fn setting(&self) -> Option<usize> {
        self.setting
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.shared.lock()
    }

    /// Starts the threads if need be, sets idle ones to work, and returns how many there are.
    pub fn wake(&mut self) -> usize {
        let start = || Threads::start(threads::count(self.setting));
        let Some(threads) = self.threads.get_or_insert_with(start) else { return 0 };
        let count = threads.pool.current_num_threads();
        let mut state = self.shared.lock();
        let wanted = (count - state.busy).min(state.queue.count(Lane::Worker));
        state.busy += wanted;
        drop(state);
        for _ in 0..wanted {
            let shared = Arc::clone(&self.shared);
            threads.pool.spawn(move || shared.drain());
        }
        count
    }

    /// Blocks until `look` finds something, or no worker is left that could change its answer.
    pub fn wait_for<T>(&self, mut look: impl FnMut(&mut Queue) -> Option<T>) -> Option<T> {
        let mut state = self.lock();
        loop {
            let found = look(&mut state.queue);
            if found.is_some() || state.busy == 0 {
                return found;
            }
            state = self.shared.moved.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Joins the threads after their current steps. The jobs stay, for the next [`Self::wake`].
    pub fn reset(&mut self, setting: Option<usize>) {
        self.lock().is_stopping = true;
        self.threads = None;
        self.lock().is_stopping = false;
        self.setting = setting;
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.reset(None);
    }
}
