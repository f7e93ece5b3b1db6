use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::storage::NoHost;
use crate::storage::fixtures::*;

const FILES: u64 = 8;

/// `0.json` and so on, each with its number at `n` and with a blob.
fn numbered() -> (Folder, Table) {
    let (folder, table) = (Folder::with(&[("blob", "b")]), Table::with(&[("blob", "b")]));
    for n in 0..FILES {
        let json = format!(r#"{{"n": {n}, "b": {{"$blob": "blob"}}}}"#);
        folder.write(&format!("{n}.json"), &json);
        table.write(&format!("{n}.json"), &json);
    }
    (folder, table)
}

fn submit(pool: &Pool, ticket: u64, priority: f64, mounts: &Mounts, n: u64) {
    pool.submit(ticket, priority, mounts.clone(), format!("{n}.json"), Options::default());
}

/// Each ticket that is handed back, with its file's number.
fn drain(pool: &Pool, host: &dyn Host) -> Vec<(u64, u64)> {
    let mut done = Vec::new();
    loop {
        pool.wait();
        match pool.poll(host) {
            Poll::Idle => return done,
            Poll::Worked => {}
            Poll::Done(ticket, outcome) => done.push((ticket, number(outcome))),
        }
    }
}

fn number(outcome: Outcome) -> u64 {
    n_of(&outcome.result.unwrap()) as u64
}

fn until_workers_rest(pool: &Pool) {
    pool.inner().workers.wait_for(|_| None::<()>);
}

#[test]
fn higher_priorities_come_first_and_equals_in_order() {
    let (folder, _) = numbered();
    for threads in [0, 1, 2] {
        let pool = Pool::new(Some(threads));
        for (n, priority) in (0..).zip([0.0, 5.0, -0.0, f64::NAN, 5.0, -1.0, 1.0, 9.0]) {
            submit(&pool, n, priority, &folder.mounts(""), n);
        }
        pool.prioritize(5, 7.0);
        pool.cancel(7);
        until_workers_rest(&pool);
        assert_eq!(pool.ready(), if threads == 0 { 0 } else { 7 });
        assert_eq!(drain(&pool, &NoHost), [5, 1, 4, 6, 0, 2, 3].map(|n| (n, n)));
    }
}

#[test]
fn a_panic_on_a_worker_fails_one_file_and_the_worker_goes_on() {
    let (folder, _) = numbered();
    let pool = Pool::new(Some(1));
    pool.submit(1, 1.0, folder.mounts(""), "panics".to_owned(), Options::default());
    submit(&pool, 2, 0.0, &folder.mounts(""), 2);
    until_workers_rest(&pool);
    assert_eq!(pool.ready(), 2);
    let Poll::Done(1, outcome) = pool.poll(&NoHost) else { panic!("the load was lost") };
    assert_refused(outcome.result, "panics: internal error: on purpose");
    assert_eq!(drain(&pool, &NoHost), [(2, 2)]);
}

/// A step that lasts until it is told to end.
struct LongStep(std::sync::Barrier);

impl crew::Task for LongStep {
    fn step(&self) -> bool {
        self.0.wait();
        self.0.wait();
        false
    }
}

#[test]
fn leaving_the_threads_does_not_wait_for_a_step() {
    let member = crew::Member::join(1, || true).unwrap();
    let step = std::sync::Arc::new(LongStep(std::sync::Barrier::new(2)));
    member.add(step.clone());
    step.0.wait();
    drop(member);
    step.0.wait();
}

#[test]
fn a_poll_has_the_host_read_one_file_at_most() {
    let ((_, host), pool) = (numbered(), Pool::new(Some(2)));
    (0..FILES).for_each(|n| submit(&pool, n, 0.0, &Table::mounts(), n));
    let mut done = 0;
    while done < FILES {
        pool.wait();
        let reads = host.reads.get();
        let is_done = matches!(pool.poll(&host), Poll::Done(..));
        assert_eq!(host.reads.get() - reads, usize::from(!is_done));
        done += u64::from(is_done);
    }
}

#[test]
fn no_load_starts_while_too_much_waits_to_be_claimed() {
    let ((folder, _), pool) = (numbered(), Pool::new(Some(1)));
    pool.inner().workers.lock().queue.max_held_bytes = 0;
    (0..FILES).for_each(|n| submit(&pool, n, 0.0, &folder.mounts(""), n));
    until_workers_rest(&pool);
    assert_eq!(pool.ready(), 1);
    assert_eq!(pool.take(5, &NoHost).map(number), Some(5));
    assert_eq!(drain(&pool, &NoHost).len(), 7);
}

/// A table mount whose first `read` uses the pool.
struct Meddler<'a>(Table, RefCell<Option<&'a dyn Fn()>>);

impl Host for Meddler<'_> {
    fn read(&self, mount: u32, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.1.take().inspect(|meddle| meddle());
        self.0.read(mount, name)
    }

    fn mtime(&self, mount: u32, name: &str) -> Result<Option<f64>, String> {
        self.0.mtime(mount, name)
    }

    fn list(&self, mount: u32, dir: &str) -> Result<Vec<String>, String> {
        self.0.list(mount, dir)
    }
}

#[test]
fn the_host_may_use_the_pool_while_it_reads() {
    for threads in [0, 2] {
        let pool = Pool::new(Some(threads));
        let cases: [(&dyn Fn(), &[_]); 5] = [
            (&|| pool.cancel(1), &[]),
            (&|| pool.close(), &[]),
            (&|| pool.wait(), &[(1, 1)]),
            (&|| assert!(pool.take(1, &NoHost).is_none()), &[(1, 1)]),
            (&|| submit(&pool, 1, 0.0, &Table::mounts(), 2), &[(1, 2)]),
        ];
        for (meddle, expected) in cases {
            submit(&pool, 1, 0.0, &Table::mounts(), 1);
            assert_eq!(drain(&pool, &Meddler(numbered().1, Some(meddle).into())), expected);
        }
    }
}

#[test]
fn a_parallel_map_keeps_order_reports_here_and_survives_panics() {
    let items: Vec<usize> = (0..100).collect();
    let here = std::thread::current().id();
    for threads in [None, Some(0), Some(3)] {
        let work = |&item: &usize| {
            assert_eq!(std::thread::current().id() == here, threads == Some(0));
            if item == 50 { panic!("fifty") } else { Ok(item * 2) }
        };
        let mut reported = BTreeMap::new();
        let results = parallel_map(threads, &items, work, |index, result| {
            assert!(reported.insert(index, result.clone()).is_none());
        });
        let mut expected: Vec<_> = items.iter().map(|item| Ok(item * 2)).collect();
        expected[50] = Err("internal error: fifty".to_owned());
        assert_eq!(results, expected);
        assert_eq!(reported.into_values().collect::<Vec<_>>(), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_last_request_for_a_ticket_is_handed_back_exactly_once(
        calls in prop::collection::vec((0..20, 0..6u64, 0..FILES), 0..60),
        is_cramped: bool,
    ) {
        let ((folder, host), pool) = (numbered(), Pool::new(Some(2)));
        if is_cramped {
            pool.inner().workers.lock().queue.max_held_bytes = 0;
        }
        let mut model = BTreeMap::new();
        for (call, ticket, n) in calls {
            match call {
                0..8 => {
                    let mounts = if call < 4 { folder.mounts("") } else { Table::mounts() };
                    submit(&pool, ticket, f64::from(call % 3), &mounts, n);
                    model.insert(ticket, n);
                }
                8..10 => {
                    pool.cancel(ticket);
                    model.remove(&ticket);
                }
                10..12 => prop_assert_eq!(pool.take(ticket, &host).map(number), model.remove(&ticket)),
                12 => pool.prioritize(ticket, n as f64),
                13 => pool.set_threads(Some(n as usize % 3)),
                14 if n == 0 => {
                    pool.close();
                    model.clear();
                }
                14 => pool.wait(),
                _ => if let Poll::Done(ticket, outcome) = pool.poll(&host) {
                    prop_assert_eq!(Some(number(outcome)), model.remove(&ticket));
                },
            }
        }
        let mut rest = drain(&pool, &host);
        rest.sort_unstable();
        prop_assert_eq!(rest, model.into_iter().collect::<Vec<_>>());
    }
}
