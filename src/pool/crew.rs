//! The threads that all the pools of a process share. They last for as long as any pool uses them.
//! Not rayon: its pools cannot grow, and this must, without waiting, when a pool asks for more.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::threads;
use crate::panics;
use crate::per_process::{PerProcess, lock};

/// How long the last pool to leave waits for the steps that are under way.
const GRACE: Duration = Duration::from_millis(10);

static CREW: PerProcess<Crew> = PerProcess::new(Crew::new());

pub trait Task: Send + Sync {
    /// Does one step, and returns whether to be called again. Tasks take turns.
    fn step(&self) -> bool;
}

/// Keeps the library's code loaded until the process ends, and returns whether it could. Only then
/// may a thread outlive the last pool.
pub type StayLoaded = fn() -> bool;

struct Crew {
    state: Mutex<State>,
    /// There is a task, or there are too many threads.
    has_work: Condvar,
    /// A thread has started or ended, or a pool has joined.
    has_changed: Condvar,
}

struct State {
    members: usize,
    /// How many threads there should be.
    size: usize,
    running: Vec<JoinHandle<()>>,
    /// Of those, how many have yet to start, and how many are in a step.
    starting: usize,
    busy: usize,
    /// To be joined.
    ended: Vec<JoinHandle<()>>,
    /// Nobody is left to join the threads that still run.
    is_abandoned: bool,
    tasks: VecDeque<Arc<dyn Task>>,
}

/// A pool's use of the threads.
pub struct Member {
    crew: &'static Crew,
    stay_loaded: StayLoaded,
    /// How many of the threads it may keep busy.
    pub threads: usize,
}

impl Member {
    /// Sees to it that there are `count` threads. If the system refuses one, none is added.
    pub fn join(count: usize, stay_loaded: StayLoaded) -> Option<Self> {
        if count == 0 {
            return None;
        }
        let crew = CREW.get();
        let mut state = lock(&crew.state);
        state.members += 1;
        state.is_abandoned = false;
        let start = |number| threads::start(number, |thread| thread.spawn(|| crew.work())).ok();
        let started: Vec<_> = (state.running.len()..count).map_while(start).collect();
        state.starting += started.len();
        state.running.extend(started);
        if state.running.len() >= count {
            state.size = state.size.max(count);
        }
        let threads = state.size.min(count);
        crew.has_changed.notify_all();
        // A starting thread takes process-wide locks, which a fork must not catch held.
        let state = crew.has_changed.wait_while(state, |state| state.starting > 0);
        join_ended(state.unwrap_or_else(PoisonError::into_inner));
        Some(Self { crew, stay_loaded, threads }).filter(|member| member.threads > 0)
    }

    pub fn add(&self, task: Arc<dyn Task>) {
        lock(&self.crew.state).tasks.push_back(task);
        self.crew.has_work.notify_one();
    }
}

impl Drop for Member {
    /// The last one joins the threads. One that is in a long step is left to end after it.
    fn drop(&mut self) {
        let Crew { state, has_work, has_changed } = self.crew;
        let mut state = lock(state);
        state.members -= 1;
        if state.members == 0 {
            state.size = 0;
            has_work.notify_all();
        }
        let must_wait = |state: &mut State| state.members == 0 && !state.running.is_empty();
        while must_wait(&mut state) {
            let waited = has_changed.wait_timeout_while(state, GRACE, must_wait);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            if must_wait(&mut state) && state.busy == state.running.len() && (self.stay_loaded)() {
                state.is_abandoned = true;
                break;
            }
        }
        join_ended(state);
    }
}

fn join_ended(mut state: MutexGuard<'_, State>) {
    let ended = std::mem::take(&mut state.ended);
    drop(state);
    ended.into_iter().for_each(|thread| drop(thread.join()));
}

impl Crew {
    const fn new() -> Self {
        let state = State {
            members: 0,
            size: 0,
            running: Vec::new(),
            starting: 0,
            busy: 0,
            ended: Vec::new(),
            is_abandoned: false,
            tasks: VecDeque::new(),
        };
        Self { state: Mutex::new(state), has_work: Condvar::new(), has_changed: Condvar::new() }
    }

    fn work(&self) {
        let id = thread::current().id();
        let mut state = lock(&self.state);
        state.starting -= 1;
        self.has_changed.notify_all();
        // A pool counts on each of its tasks being run, so the last threads finish them all.
        while state.running.len() <= state.size || state.size == 0 && !state.tasks.is_empty() {
            let Some(task) = state.tasks.pop_front() else {
                state = self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.busy += 1;
            drop(state);
            let unfinished = Some(task).filter(|task| panics::catch(|| task.step()) == Ok(true));
            state = lock(&self.state);
            state.busy -= 1;
            state.tasks.extend(unfinished);
        }
        let own = state.running.extract_if(.., |thread| thread.thread().id() == id).next();
        if !state.is_abandoned {
            state.ended.extend(own);
        }
        // What a static still holds when the library is unloaded is leaked.
        state.running.shrink_to_fit();
        state.tasks.shrink_to_fit();
        self.has_work.notify_all();
        self.has_changed.notify_all();
    }
}

impl Default for Crew {
    fn default() -> Self {
        Self::new()
    }
}
