//! A parallel map for tools, on a rayon pool that lasts only for the call.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::threads;
use crate::panics;

/// `work` of every item, in the items' order. `progress(index, result)` is called on this thread as
/// each one ends. A panic in `work` is that item's error. By default every core is used.
pub fn parallel_map<T: Sync, R: Send>(
    threads: Option<usize>,
    items: &[T],
    work: impl Fn(&T) -> Result<R, String> + Sync,
    mut progress: impl FnMut(usize, &Result<R, String>),
) -> Vec<Result<R, String>> {
    let next = AtomicUsize::new(0);
    let take_one = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let item = items.get(index)?;
        Some((index, panics::catch(|| work(item)).flatten()))
    };
    let mut results = Vec::with_capacity(items.len());
    let mut collect = |(index, result)| {
        progress(index, &result);
        results.push((index, result));
    };
    let cores = || std::thread::available_parallelism().ok().map(usize::from);
    with_pool(threads::count(threads.or_else(cores)).min(items.len()), |pool| match pool {
        None => std::iter::from_fn(take_one).for_each(collect),
        Some(pool) => pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn_broadcast(move |_, _| {
                while take_one().is_some_and(|ended| sender.send(ended).is_ok()) {}
            });
            receiver.iter().take(items.len()).for_each(&mut collect);
        }),
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Lends `body` a pool of `count` threads, or of fewer if the system refuses some, or none.
fn with_pool(mut count: usize, body: impl FnOnce(Option<&ThreadPool>)) {
    // To rayon, zero means the default.
    while count > 0 {
        let mut handles = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            handles.push(threads::start(worker.index(), |thread| thread.spawn(|| worker.run()))?);
            Ok(())
        });
        let pool = builder.build();
        let started = Joined(handles);
        // Moved, so that it is dropped first, which tells the threads to end.
        if let Ok(pool) = pool {
            return body(Some(&pool));
        }
        // Half, since what ran out may be memory, which the work needs too.
        count = started.0.len() / 2;
    }
    body(None);
}

/// Rayon does not wait for its threads to leave the library's code, which may be unloaded next.
struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}
