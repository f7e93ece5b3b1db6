//! Background loads. Workers never touch Lua: what needs the host waits for [`Pool::poll`].

mod crew;
mod parallel;
mod queue;
#[cfg(test)]
mod tests;
mod threads;
mod workers;

use std::cell::{RefCell, RefMut};

use ahash::AHashMap;
use crew::StayLoaded;
pub use parallel::parallel_map;
use queue::{JobId, Lane};
use workers::Workers;

use crate::load::{Load, Options, Outcome, Progress};
use crate::storage::{Host, Mounts};

/// One manager's loads, for its Lua thread alone. Nothing is borrowed or locked while the host is called, so the host
/// may use the pool in its turn.
pub struct Pool {
    inner: RefCell<Inner>,
}

pub enum Poll {
    /// There is nothing to do now, though workers may be busy.
    Idle,
    /// The host read a file for a load that goes on.
    Worked,
    Done(u64, Outcome),
}

struct Inner {
    /// By ticket. Kept outside the workers' lock, so that a forked child can start them again.
    requests: AHashMap<u64, Request>,
    next_id: JobId,
    process: u32,
    workers: Workers,
}

struct Request {
    id: JobId,
    priority: f64,
    mounts: Mounts,
    name: String,
    options: Options,
}

impl Pool {
    /// Starts no thread yet. `None` goes by the number of cores; with 0, `poll` does the work.
    pub fn new(threads: Option<usize>) -> Self {
        Self::detachable(threads, || false)
    }

    /// As [`new`](Self::new), but even the last pool to close need not wait for a long step.
    pub fn detachable(threads: Option<usize>, stay_loaded: StayLoaded) -> Self {
        let inner = Inner {
            requests: AHashMap::new(),
            next_id: 0,
            process: std::process::id(),
            workers: Workers::new(threads, stay_loaded),
        };
        Self { inner: RefCell::new(inner) }
    }

    /// Queues a load, in place of any other with this ticket. Higher priorities go first, and equal
    /// ones in the order of submission.
    pub fn submit(
        &self,
        ticket: u64,
        priority: f64,
        mounts: Mounts,
        name: String,
        options: Options,
    ) {
        let mut inner = self.inner();
        inner.forget(ticket);
        let request =
            Request { id: inner.next_id, priority: orderly(priority), mounts, name, options };
        inner.next_id += 1;
        request.enqueue(ticket, &inner.workers);
        inner.requests.insert(ticket, request);
        inner.wake();
    }

    pub fn prioritize(&self, ticket: u64, priority: f64) {
        let inner = &mut *self.inner();
        if let Some(request) = inner.requests.get_mut(&ticket) {
            request.priority = orderly(priority);
            inner.workers.lock().queue.prioritize(request.id, request.priority);
        }
    }

    /// The load's outcome is never handed back. A worker drops it after its current step.
    pub fn cancel(&self, ticket: u64) {
        let mut inner = self.inner();
        inner.forget(ticket);
        inner.wake();
    }

    /// One bounded step: hands back the first finished load, or has the host read one file, or,
    /// with no threads, does one whole load.
    pub fn poll(&self, host: &dyn Host) -> Poll {
        if self.inner.borrow().requests.is_empty() {
            return Poll::Idle;
        }
        let mut inner = self.inner();
        let threads = inner.wake();
        let Some((id, ticket, progress)) = inner.check_out_next(threads) else { return Poll::Idle };
        drop(inner);
        let progress = match progress {
            Progress::Pending(load) if threads > 0 => load.step(host),
            Progress::Pending(load) => Progress::Done(Box::new(load.finish(host))),
            done => done,
        };
        let mut inner = self.inner();
        // The host may have cancelled it meanwhile.
        if inner.requests.get(&ticket).is_none_or(|request| request.id != id) {
            return Poll::Worked;
        }
        let poll = match progress {
            Progress::Done(outcome) => {
                inner.forget(ticket);
                Poll::Done(ticket, *outcome)
            }
            pending => {
                inner.workers.lock().queue.check_in(id, pending);
                Poll::Worked
            }
        };
        inner.wake();
        poll
    }

    /// Blocks for one load, and does on this thread whatever no worker is doing already. `None` for
    /// an unknown ticket, and for the load on whose behalf the host is being called.
    pub fn take(&self, ticket: u64, host: &dyn Host) -> Option<Outcome> {
        let mut inner = self.inner();
        let id = inner.requests.get(&ticket)?.id;
        // Its worker then keeps to it.
        inner.workers.lock().queue.prioritize(id, f64::INFINITY);
        let progress = inner.workers.wait_for(|queue| queue.check_out(id))?;
        inner.forget(ticket);
        inner.wake();
        drop(inner);
        Some(match progress {
            Progress::Pending(load) => load.finish(host),
            Progress::Done(outcome) => *outcome,
        })
    }

    /// Blocks until [`poll`](Self::poll) has something to do, or nothing is in flight.
    pub fn wait(&self) {
        let mut inner = self.inner();
        inner.wake();
        inner.workers.wait_for(|queue| queue.first(&[Lane::Finished, Lane::Host]));
    }

    /// How many finished loads wait to be handed back.
    pub fn ready(&self) -> usize {
        let mut inner = self.inner();
        inner.wake();
        inner.workers.lock().queue.count(Lane::Finished)
    }

    /// How many threads may work for this pool at once. Loads in flight carry on.
    pub fn set_threads(&self, threads: Option<usize>) {
        let mut inner = self.inner();
        if threads != inner.workers.setting() {
            inner.workers.reset(threads);
            inner.wake();
        }
    }

    /// Cancels every load, and ends the threads unless another pool uses them. The next `submit`
    /// starts them again.
    pub fn close(&self) {
        let mut inner = self.inner();
        inner.requests.clear();
        inner.workers = inner.workers.fresh();
    }

    /// In a forked child the threads are gone and their locks may be held for ever, so all that
    /// they shared is leaked, and every load that has not been handed back starts again.
    fn inner(&self) -> RefMut<'_, Inner> {
        let mut inner = self.inner.borrow_mut();
        let process = std::process::id();
        if inner.process != process {
            inner.process = process;
            let fresh = inner.workers.fresh();
            std::mem::forget(std::mem::replace(&mut inner.workers, fresh));
            for (&ticket, request) in &inner.requests {
                request.enqueue(ticket, &inner.workers);
            }
        }
        inner
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
    }
}

impl Inner {
    fn forget(&mut self, ticket: u64) {
        if let Some(request) = self.requests.remove(&ticket) {
            // Freed after the lock is released.
            let _progress = self.workers.lock().queue.remove(request.id);
        }
    }

    /// The number of threads at work on the requests.
    fn wake(&mut self) -> usize {
        if self.requests.is_empty() { 0 } else { self.workers.wake() }
    }

    fn check_out_next(&self, threads: usize) -> Option<(JobId, u64, Progress)> {
        let queue = &mut self.workers.lock().queue;
        let first = |lane| queue.first(&[lane]);
        let id = if threads == 0 {
            queue.first(&[Lane::Finished, Lane::Host, Lane::Worker])
        } else if queue.count(Lane::Worker) < threads {
            // Feeding the workers first lets them run while the caller is busy with an outcome.
            first(Lane::Host).or_else(|| first(Lane::Finished))
        } else {
            first(Lane::Finished).or_else(|| first(Lane::Host))
        }?;
        Some((id, queue.ticket(id)?, queue.check_out(id)?))
    }
}

impl Request {
    fn enqueue(&self, ticket: u64, workers: &Workers) {
        let load = Load::new(self.mounts.clone(), self.name.clone(), self.options.clone());
        workers.lock().queue.insert(self.id, ticket, self.priority, Progress::Pending(load));
    }
}

/// NaN and -0 rank as 0.
fn orderly(priority: f64) -> f64 {
    if priority.is_nan() { 0.0 } else { priority + 0.0 }
}
