//! A parallel map for tools, on threads that last only for the call.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::threads::{self, Threads};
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
    match Threads::start(threads::count(threads.or_else(cores)).min(items.len())) {
        None => std::iter::from_fn(take_one).for_each(collect),
        Some(threads) => threads.pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn_broadcast(move |_, _| {
                while take_one().is_some_and(|ended| sender.send(ended).is_ok()) {}
            });
            receiver.iter().take(items.len()).for_each(&mut collect);
        }),
    }
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
