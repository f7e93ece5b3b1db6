//! A mapped file of any kind, which tells by its size, its time and samples that it has changed.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cache::{Cached, Original};
use super::file::OpenFile;
use super::mapping::{CopyError, FileMap, MAX_PARTS};
use super::stamp::Stamp;
use crate::bytes::{Bytes, Mapped, Part};
use crate::format::{self, BLOCK, Error};

/// The first sample holds a binary file's whole header.
const SAMPLE_LEN: usize = 128;

const CHANGED: &str = "the file was overwritten or truncated while it was mapped; reload it \
                       (replacing a file by renaming over it is safe)";
const REFUSED: &str = "the system refused to copy from the file's mapping; free a descriptor, or \
                       configure mmap = false";

type Sample = [u8; SAMPLE_LEN];

struct MappedFile {
    map: FileMap,
    path: PathBuf,
    stamp: Stamp,
    /// By offset, from the very start to the very end.
    samples: Vec<(usize, Sample)>,
    has_changed: AtomicBool,
}

/// Maps `range` of `file`, which must be longer than a sample.
pub fn map(file: &OpenFile<'_>, range: Range<u64>) -> io::Result<Bytes> {
    let file = MappedFile::new(file, range)?;
    let whole = 0..file.len();
    Ok(Bytes::mapped(Arc::new(Cached::new(file)), whole))
}

impl MappedFile {
    fn new(file: &OpenFile<'_>, range: Range<u64>) -> io::Result<Self> {
        let len = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
        let sample = |at: usize| -> io::Result<(usize, Sample)> {
            let mut sample = [0; SAMPLE_LEN];
            file.read_into(range.start + at as u64, &mut sample)?;
            Ok((at, sample))
        };
        let mut samples = vec![sample(0)?];
        // A binary file's header holds a hash of the rest.
        if !format::is_binary(&samples[0].1) {
            for step in 1..MAX_PARTS - 1 {
                samples.push(sample(len / MAX_PARTS * step)?);
            }
        }
        samples.push(sample(len - SAMPLE_LEN)?);
        Ok(Self {
            map: FileMap::new(&file.file, range.start, len)?,
            path: std::path::absolute(file.path)?,
            stamp: file.stamp,
            samples,
            has_changed: AtomicBool::new(false),
        })
    }

    fn copy(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str> {
        self.map.copy(parts).map_err(|error| match error {
            CopyError::Gone => CHANGED,
            CopyError::Refused => REFUSED,
        })
    }

    /// A change is remembered, since its traces may go: the file can lose its name, for one.
    fn check(&self) -> Result<(), &'static str> {
        if self.has_changed.load(Ordering::Relaxed)
            || self.stamp_now().is_some_and(|now| !now.is_unwritten_since(&self.stamp))
            || !self.has_same_samples()?
        {
            self.has_changed.store(true, Ordering::Relaxed);
            return Err(CHANGED);
        }
        Ok(())
    }

    /// `None` for a file whose name is unknown.
    fn stamp_now(&self) -> Option<Stamp> {
        let stamp_at = |path: &Path| {
            let stamp = Stamp::of(&std::fs::metadata(path).ok()?);
            (stamp.identity == self.stamp.identity).then_some(stamp)
        };
        stamp_at(&self.path).or_else(|| stamp_at(&self.map.current_path()?))
    }

    fn has_same_samples(&self) -> Result<bool, &'static str> {
        let mut now = self.samples.clone();
        self.copy(&mut now.iter_mut().map(|(at, out)| (*at, &mut out[..])).collect::<Vec<_>>())?;
        Ok(now == self.samples)
    }
}

impl Original for MappedFile {
    fn len(&self) -> usize {
        self.map.len()
    }

    /// A write moves the file's time before it changes a byte, so the check comes after the copy.
    fn read_blocks(&self, first: usize, out: &mut [u8]) -> Result<(), Error> {
        let read = self.copy(&mut [(first * BLOCK, out)]).and_then(|()| self.check());
        read.map_err(Error::Unreadable)
    }
}

impl Mapped for Cached<MappedFile> {
    fn read(&self, at: usize, out: &mut [u8]) -> Result<(), &'static str> {
        let (_, start) = &self.original.samples[0];
        match start.get(at..at + out.len()) {
            Some(known) => out.copy_from_slice(known),
            None => Cached::read(self, at, out)?,
        }
        Ok(())
    }

    fn read_unchecked(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str> {
        self.original.copy(parts)
    }

    fn check(&self) -> Result<(), &'static str> {
        self.original.check()
    }

    fn address(&self) -> *const u8 {
        self.original.map.address()
    }
}
