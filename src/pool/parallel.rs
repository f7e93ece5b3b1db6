//! A parallel map for tools, on threads that last only for the call.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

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
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let start = |number| {
            let sender = sender.clone();
            let work = move || while take_one().is_some_and(|ended| sender.send(ended).is_ok()) {};
            threads::start(number, |thread| thread.spawn_scoped(scope, work)).ok()
        };
        let count = threads::count(threads.or_else(cores)).min(items.len());
        let handles: Vec<_> = (0..count).map_while(start).collect();
        drop(sender);
        // With no thread, all the work is left for this one.
        receiver.into_iter().chain(std::iter::from_fn(take_one)).for_each(&mut collect);
        // The scope alone would not wait for the threads to leave the library's code.
        handles.into_iter().for_each(|handle| drop(handle.join()));
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
