//! Mapped files that notice being changed in place, with no descriptor and no signal handler.

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use memmap2::{Mmap, MmapOptions};

use super::file::OpenFile;
use super::stamp::Stamp;
use crate::bytes::{Backing, Bytes};

/// How long a look at the file is trusted, while reads follow one another closely.
pub const CHECK_INTERVAL: Duration = Duration::from_micros(100);
/// A longer pause between two reads ends that trust. It is less than it takes to truncate a file
/// (41 µs was seen), or a script that does so between them would get a signal.
pub const LONGEST_PAUSE: Duration = Duration::from_micros(20);
/// The bytes kept from each end. Those at the start hold a binary file's content id.
const END_LEN: usize = 64;

const CHANGED: &str = "the file was overwritten or truncated while it was mapped; reload it \
                       (replacing a file by renaming over it is safe)";

struct Mapping {
    map: Mmap,
    path: PathBuf,
    stamp: Stamp,
    ends: Vec<u8>,
    created: Instant,
    /// In nanoseconds after `created`: the end of the interval, and the end of the pause.
    next_check: AtomicU64,
    trusted_until: AtomicU64,
    changed: AtomicBool,
}

/// Maps `range` of `file`, which must be longer than [`END_LEN`].
pub fn map(file: &OpenFile<'_>, range: Range<u64>) -> io::Result<Bytes> {
    let len = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
    let mut ends = file.read(range.start..range.start + END_LEN as u64)?;
    ends.extend(file.read(range.end - END_LEN as u64..range.end)?);
    #[allow(unsafe_code)]
    // SAFETY: the mapping is read-only, and is reached only through `Bytes::get`, which refuses
    // once the file has changed. A change in the very middle of a read is a documented limit.
    let map = unsafe { MmapOptions::new().offset(range.start).len(len).map(&file.file)? };
    Ok(Bytes::new(Arc::new(Mapping {
        map,
        path: std::path::absolute(file.path)?,
        stamp: file.stamp,
        ends,
        created: Instant::now(),
        next_check: AtomicU64::new(0),
        trusted_until: AtomicU64::new(0),
        changed: AtomicBool::new(false),
    })))
}

impl Backing for Mapping {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    fn check(&self) -> Result<(), &'static str> {
        let mut now = self.now();
        if now >= self.trusted_until.load(Ordering::Relaxed) {
            self.check_file()?;
            now = self.now();
            self.next_check.store(now + CHECK_INTERVAL.as_nanos() as u64, Ordering::Relaxed);
        }
        let next_check = self.next_check.load(Ordering::Relaxed);
        let pause_end = now + LONGEST_PAUSE.as_nanos() as u64;
        self.trusted_until.store(next_check.min(pause_end), Ordering::Relaxed);
        Ok(())
    }

    fn is_mapped(&self) -> bool {
        true
    }
}

impl Mapping {
    fn now(&self) -> u64 {
        self.created.elapsed().as_nanos() as u64
    }

    #[cold]
    fn check_file(&self) -> Result<(), &'static str> {
        let unknown = "the file was replaced, and no descriptor is free to check its old mapping";
        if self.changed.load(Ordering::Relaxed) || !self.is_intact().map_err(|_| unknown)? {
            self.changed.store(true, Ordering::Relaxed);
            return Err(CHANGED);
        }
        Ok(())
    }

    fn is_intact(&self) -> io::Result<bool> {
        match std::fs::metadata(&self.path).map(|metadata| Stamp::of(&metadata)) {
            Ok(now) if now.identity.is_some() && now.identity == self.stamp.identity => {
                let is_same = (now.len, now.modified) == (self.stamp.len, self.stamp.modified);
                // The content tells of an overwrite that kept both.
                Ok(is_same && self.ends.starts_with(self.mapped_ends()[0]))
            }
            _ => Ok(self.probe_ends()?.is_some_and(|ends| ends == self.ends)),
        }
    }

    fn mapped_ends(&self) -> [&[u8]; 2] {
        [&self.map[..END_LEN], &self.map[self.map.len() - END_LEN..]]
    }

    /// The ends of a mapping whose file has no known name, unless they are gone. The kernel copies
    /// them, so a page that was truncated away gives `EFAULT` instead of `SIGBUS`.
    #[cfg(unix)]
    fn probe_ends(&self) -> io::Result<Option<Vec<u8>>> {
        use std::io::{Read, Write};
        let (mut reader, mut writer) = io::pipe()?;
        if self.mapped_ends().iter().any(|end| writer.write_all(end).is_err()) {
            return Ok(None);
        }
        let mut ends = vec![0; 2 * END_LEN];
        reader.read_exact(&mut ends)?;
        Ok(Some(ends))
    }

    /// Windows refuses to truncate a mapped file, so touching it is always safe.
    #[cfg(not(unix))]
    fn probe_ends(&self) -> io::Result<Option<Vec<u8>>> {
        Ok(Some(self.mapped_ends().concat()))
    }
}
