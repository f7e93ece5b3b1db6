//! What storage and the pool promise about the whole process: forks, threads, limits and kills.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use nix::sys::signal::{Signal, raise};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, fork};
use resource::format::{self, Builder, Item, Reader};
use resource::load::{Options, load};
use resource::pool::{Poll, Pool, parallel_map};
use resource::storage::{Mount, Mounts, NoHost, ZipEntry, save, save_with, save_zip};
use tempfile::TempDir;

const FOLDER_VARIABLE: &str = "RESOURCE_TEST_FOLDER";

/// Runs `body` in a process of its own, after the shell commands in `setup`, in a folder that holds
/// the file `old`. The calling test gets that folder and the output; in the child it never returns.
fn isolated(setup: &str, body: impl FnOnce(&Path)) -> (TempDir, Output) {
    if let Some(folder) = std::env::var_os(FOLDER_VARIABLE) {
        body(&PathBuf::from(folder));
        std::process::exit(0);
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("old"), "old").unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("{setup}\nexec \"$0\" --exact --nocapture \"$1\"")])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .env(FOLDER_VARIABLE, folder.path())
        .output()
        .unwrap();
    (folder, output)
}

fn passes_isolated(setup: &str, body: impl FnOnce(&Path)) {
    let (_, output) = isolated(setup, body);
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

fn mounts(folder: &Path) -> Mounts {
    Mounts::new(vec![Arc::new(Mount::open(1, folder, "", "").unwrap())])
}

fn submit(pool: &Pool, folder: &Path, tickets: std::ops::Range<u64>) {
    let mounts = mounts(folder);
    for ticket in tickets {
        pool.submit(ticket, 0.0, mounts.clone(), "old".to_owned(), Options::default());
    }
}

fn count_loads(pool: &Pool) -> usize {
    let next = || {
        pool.wait();
        match pool.poll(&NoHost) {
            Poll::Done(_, outcome) => Some(outcome.result.unwrap()),
            _ => None,
        }
    };
    std::iter::from_fn(next).count()
}

/// The blocked signals of each pool thread, as a bit mask.
fn worker_masks() -> Vec<u64> {
    let tasks = fs::read_dir("/proc/self/task").unwrap();
    let statuses =
        tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
    let mask = |status: String| {
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:\t"));
        u64::from_str_radix(mask.unwrap(), 16).unwrap()
    };
    // A thread that has been joined can linger in the list, without its memory.
    statuses.filter(|it| it.contains("resource-io") && it.contains("VmSize")).map(mask).collect()
}

#[test]
fn threads_start_on_first_use_take_no_signals_and_are_joined() {
    passes_isolated("", |folder| {
        let pool = Pool::new(Some(2));
        assert!(matches!(pool.poll(&NoHost), Poll::Idle) && pool.ready() == 0);
        for _ in 0..20 {
            assert!(worker_masks().is_empty());
            submit(&pool, folder, 0..50);
            let blocks = |mask: &u64, signal: Signal| mask >> (signal as i32 - 1) & 1 == 1;
            let masks = worker_masks();
            assert_eq!(masks.len(), 2);
            assert!(
                masks.iter().all(|it| blocks(it, Signal::SIGINT) && !blocks(it, Signal::SIGBUS))
            );
            pool.close();
            assert_eq!(count_loads(&pool), 0);
        }
        assert!(!nix::sys::signal::SigSet::thread_get_mask().unwrap().contains(Signal::SIGINT));
    });
}

#[test]
fn pools_share_their_threads_until_the_last_closes() {
    passes_isolated("", |folder| {
        let mut pools: Vec<_> = (0..50).map(|number| Pool::new(Some(number % 4))).collect();
        pools.iter().for_each(|pool| submit(pool, folder, 0..20));
        while let Some(pool) = pools.pop() {
            // The first has no use for threads.
            assert_eq!(worker_masks().len(), if pools.is_empty() { 0 } else { 3 });
            if pools.len() % 3 == 0 {
                assert_eq!(count_loads(&pool), 20);
            }
        }
    });
}

#[test]
fn a_forked_child_finishes_the_loads_in_flight_and_closes() {
    passes_isolated("", |folder| {
        let pool = Pool::new(Some(2));
        for round in 0..30 {
            submit(&pool, folder, 0..200);
            #[allow(unsafe_code)]
            // SAFETY: the child uses only the allocator, which survives a fork, and the pool, whose
            // surviving is what is tested.
            match unsafe { fork() }.unwrap() {
                ForkResult::Child => {
                    if round % 2 == 0 {
                        submit(&pool, folder, 200..210);
                        assert_eq!(count_loads(&pool), 210);
                    }
                    drop(pool);
                    std::process::exit(7);
                }
                ForkResult::Parent { child } => {
                    assert_eq!(count_loads(&pool), 200);
                    assert_eq!(waitpid(child, None), Ok(WaitStatus::Exited(child, 7)));
                }
            }
        }
    });
}

#[test]
fn loads_go_on_when_the_system_refuses_threads() {
    // Too little address space for that many stacks.
    passes_isolated("ulimit -v 1000000; export MALLOC_ARENA_MAX=1", |folder| {
        let pool = Pool::new(Some(256));
        submit(&pool, folder, 0..10);
        assert!(worker_masks().is_empty());
        assert_eq!(count_loads(&pool), 10);
    });
}

#[test]
fn a_parallel_map_makes_do_with_the_threads_it_gets_and_joins_them() {
    passes_isolated("ulimit -v 1000000; export MALLOC_ARENA_MAX=1", |_| {
        for threads in [2, 256] {
            let results = parallel_map(Some(threads), &[7; 256], |&item| Ok(item), |_, _| {});
            assert_eq!(results, vec![Ok(7); 256]);
            assert!(worker_masks().is_empty());
        }
    });
}

#[test]
fn mapped_files_hold_no_descriptor() {
    passes_isolated("ulimit -n 64", |folder| {
        let (mounts, options) = (mounts(folder), Options { map: true, ..Options::default() });
        let documents = (0..5000).map(|number| {
            let name = format!("{number}.bin");
            fs::File::create(folder.join(&name)).unwrap().set_len(2 << 20).unwrap();
            let document = load(&mounts, &name, &options, &NoHost).result.unwrap();
            if number % 2 == 0 {
                fs::remove_file(folder.join(name)).unwrap();
            }
            document
        });
        for document in documents.collect::<Vec<_>>() {
            assert!(document.is_mapped());
            assert_eq!(*document.blob(0).unwrap().read(5000..5002).unwrap(), [0, 0]);
        }
    });
}

/// The process's private memory, in MiB.
fn private_memory() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() >> 10
}

#[test]
#[cfg(target_env = "gnu")]
fn parsing_a_large_source_gives_its_memory_back() {
    // As glibc sets them by itself once a large block has been freed.
    let setup = "export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=67108864";
    passes_isolated(&format!("{setup} MALLOC_ARENA_MAX=1"), |folder| {
        let mut file = std::io::BufWriter::new(fs::File::create(folder.join("a.json")).unwrap());
        write!(file, "[").unwrap();
        (0..500_000).for_each(|id| write!(file, r#"{{"x":{id},"t":1}},"#).unwrap());
        write!(file, "0]").unwrap();
        drop(file);
        let before = private_memory();
        let _document =
            load(&mounts(folder), "a.json", &Options::default(), &NoHost).result.unwrap();
        assert!(private_memory() <= before + 6, "{before} MiB became {}", private_memory());
    });
}

#[test]
fn copies_of_mapped_files_stay_within_one_budget() {
    const ROWS: usize = 6000;
    let row = |position: usize| format!("{position:4000}");
    passes_isolated("", |folder| {
        let mut builder = Builder::new();
        let mark = builder.mark();
        for position in 0..ROWS {
            let text = builder.string(row(position).as_bytes());
            builder.push(text);
        }
        let root = builder.list(mark).unwrap();
        let file = format::write(&builder.finish(root), false).unwrap();
        let documents = ["a", "b", "c"].map(|name| {
            fs::write(folder.join(name), &file).unwrap();
            let options = Options { map: true, ..Options::default() };
            load(&mounts(folder), name, &options, &NoHost).result.unwrap()
        });
        let read = |reader: Reader<'_>, position| {
            let Ok(Item::Table(root)) = reader.root() else { panic!("the root is no table") };
            let item = reader.table(root).unwrap().values.get(&reader, position).unwrap();
            assert_eq!(item, Item::Str(row(position).as_bytes()));
        };
        let before = private_memory();
        let long_read = documents[0].reader().unwrap();
        for position in 0..ROWS {
            read(long_read.reader(), position);
            documents.iter().for_each(|own| read(own.reader().unwrap().reader(), position));
        }
        read(long_read.reader(), 0);
        drop(long_read);
        assert!(private_memory() <= before + 18, "{before} MiB became {}", private_memory());
    });
}

#[test]
fn a_full_disk_leaves_the_old_file_and_nothing_else() {
    passes_isolated("trap '' XFSZ; ulimit -f 8", |folder| {
        let target = folder.join("old");
        assert!(save(&target, &[0; 100_000]).unwrap_err().contains("cannot be saved"));
        let entries = (0..1000).map(|n| ZipEntry::new(&n.to_string(), vec![0; 100].into()));
        assert!(save_zip(&target, entries).unwrap_err().contains("cannot be saved"));
        assert_eq!(fs::read(target).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    });
}

#[test]
fn being_killed_while_saving_leaves_the_old_file() {
    let (folder, output) = isolated("", |folder| {
        let _ = save_with(&folder.join("old"), |file| {
            file.write_all(&[0; 100_000])?;
            Ok(raise(Signal::SIGKILL)?)
        });
    });
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&output.status), Some(9));
    assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"old");
}
