//! The loads in flight, in order of priority. It knows nothing of threads.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use ahash::AHashMap;

use crate::load::Progress;

/// No load starts while those that wait between steps, or to be claimed, hold more than this.
const MAX_HELD_BYTES: usize = 256 << 20;

/// Counts up with each submission.
pub type JobId = u64;

/// Who can take a job further.
#[derive(Clone, Copy)]
pub enum Lane {
    Worker,
    Host,
    Finished,
}

struct Job {
    ticket: u64,
    priority: f64,
    /// `None` while a thread has checked it out.
    progress: Option<Progress>,
}

/// The least is the next to run.
#[derive(Clone, Copy)]
struct Rank {
    priority: f64,
    id: JobId,
}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        other.priority.total_cmp(&self.priority).then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rank {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rank {}

pub struct Queue {
    jobs: AHashMap<JobId, Job>,
    /// Both by [`Lane`].
    unstarted: [BTreeSet<Rank>; 3],
    started: [BTreeSet<Rank>; 3],
    held_bytes: usize,
    pub max_held_bytes: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            jobs: AHashMap::new(),
            unstarted: Default::default(),
            started: Default::default(),
            held_bytes: 0,
            max_held_bytes: MAX_HELD_BYTES,
        }
    }
}

impl Queue {
    pub fn insert(&mut self, id: JobId, ticket: u64, priority: f64, progress: Progress) {
        self.jobs.insert(id, Job { ticket, priority, progress: None });
        self.check_in(id, progress);
    }

    /// Forgets the job. If it is checked out, checking it in will drop it.
    pub fn remove(&mut self, id: JobId) -> Option<Progress> {
        let progress = self.check_out(id);
        self.jobs.remove(&id);
        progress
    }

    pub fn ticket(&self, id: JobId) -> Option<u64> {
        self.jobs.get(&id).map(|job| job.ticket)
    }

    pub fn prioritize(&mut self, id: JobId, priority: f64) {
        let progress = self.check_out(id);
        self.jobs.entry(id).and_modify(|job| job.priority = priority);
        if let Some(progress) = progress {
            self.check_in(id, progress);
        }
    }

    /// The jobs in `lane` that may run now.
    pub fn count(&self, lane: Lane) -> usize {
        self.runnable(lane).map(BTreeSet::len).sum()
    }

    /// The first job among `lanes` that may run now.
    pub fn first(&self, lanes: &[Lane]) -> Option<JobId> {
        let sets = lanes.iter().flat_map(|&lane| self.runnable(lane));
        sets.filter_map(BTreeSet::first).min().map(|rank| rank.id)
    }

    fn runnable(&self, lane: Lane) -> impl Iterator<Item = &BTreeSet<Rank>> {
        let has_room = self.held_bytes <= self.max_held_bytes;
        let unstarted = has_room.then_some(&self.unstarted[lane as usize]);
        unstarted.into_iter().chain([&self.started[lane as usize]])
    }

    /// Takes the job's work out of its lane, unless another thread has.
    pub fn check_out(&mut self, id: JobId) -> Option<Progress> {
        let job = self.jobs.get_mut(&id)?;
        let (progress, rank) = (job.progress.take()?, Rank { priority: job.priority, id });
        self.lane_of(&progress).remove(&rank);
        self.held_bytes -= held_bytes(&progress);
        Some(progress)
    }

    pub fn check_in(&mut self, id: JobId, progress: Progress) {
        let Some(priority) = self.jobs.get(&id).map(|job| job.priority) else { return };
        self.lane_of(&progress).insert(Rank { priority, id });
        self.held_bytes += held_bytes(&progress);
        self.jobs.entry(id).and_modify(|job| job.progress = Some(progress));
    }

    fn lane_of(&mut self, progress: &Progress) -> &mut BTreeSet<Rank> {
        let Progress::Pending(load) = progress else {
            return &mut self.started[Lane::Finished as usize];
        };
        let lanes = if load.has_started() { &mut self.started } else { &mut self.unstarted };
        &mut lanes[if load.needs_host() { Lane::Host } else { Lane::Worker } as usize]
    }
}

fn held_bytes(progress: &Progress) -> usize {
    match progress {
        Progress::Pending(load) => load.held_bytes(),
        Progress::Done(outcome) => outcome.result.as_ref().map_or(0, |document| document.size()),
    }
}
