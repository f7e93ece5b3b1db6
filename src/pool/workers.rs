//! The queue as threads share it, and this pool's turns on the threads.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::crew::{Member, StayLoaded, Task};
use super::queue::{Lane, Queue};
use super::threads;
use crate::load::Progress;
use crate::per_process::lock;
use crate::storage::NoHost;

#[derive(Default)]
pub struct State {
    pub queue: Queue,
    /// The workers that are draining the queue, or about to.
    busy: usize,
    /// How many there may be.
    limit: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// A worker has checked a job in, or has run out of work.
    moved: Condvar,
}

impl Task for Shared {
    /// One step of one load, so that cancelling and a change of priority take effect between steps.
    fn step(&self) -> bool {
        let mut state = lock(&self.state);
        if state.busy <= state.limit
            && let Some(id) = state.queue.first(&[Lane::Worker])
            && let Some(Progress::Pending(load)) = state.queue.check_out(id)
        {
            drop(state);
            let progress = load.step(&NoHost);
            let is_for_lua = !matches!(&progress, Progress::Pending(load) if !load.needs_host());
            lock(&self.state).queue.check_in(id, progress);
            if is_for_lua {
                self.moved.notify_all();
            }
            return true;
        }
        state.busy -= 1;
        self.moved.notify_all();
        false
    }
}

/// Everything that belongs to one process, and that a forked child must leave untouched.
pub struct Workers {
    shared: Arc<Shared>,
    setting: Option<usize>,
    stay_loaded: StayLoaded,
    /// `None` until first needed; then `Some(None)` if the Lua thread must do the work.
    member: Option<Option<Member>>,
}

impl Workers {
    pub fn new(setting: Option<usize>, stay_loaded: StayLoaded) -> Self {
        Self { shared: Arc::default(), setting, stay_loaded, member: None }
    }

    /// With the same settings, and no jobs.
    pub fn fresh(&self) -> Self {
        Self::new(self.setting, self.stay_loaded)
    }

    pub fn setting(&self) -> Option<usize> {
        self.setting
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.shared.state)
    }

    /// Starts the threads if need be, sets idle ones to work, and returns how many there are.
    pub fn wake(&mut self) -> usize {
        let join = || Member::join(threads::count(self.setting), self.stay_loaded);
        let Some(member) = self.member.get_or_insert_with(join) else { return 0 };
        let mut state = lock(&self.shared.state);
        state.limit = member.threads;
        let wanted = state.limit.saturating_sub(state.busy).min(state.queue.count(Lane::Worker));
        state.busy += wanted;
        drop(state);
        (0..wanted).for_each(|_| member.add(self.shared.clone()));
        member.threads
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

    /// Starts no further step. The jobs stay, for the next [`Self::wake`].
    pub fn reset(&mut self, setting: Option<usize>) {
        self.lock().limit = 0;
        self.member = None;
        self.setting = setting;
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        // A step that is under way keeps the state alive, and need not keep the other jobs.
        let _jobs = std::mem::take(&mut self.lock().queue);
        self.reset(None);
    }
}
