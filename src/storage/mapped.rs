//! A mapped file of any kind, which tells by its size, its time and samples that it has changed.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cache::{Cached, Original};
use super::file::{Handle, OpenFile};
use super::mapping::{CopyError, FileMap, MAX_PARTS};
use super::stamp::Stamp;
use super::version::hash;
use crate::bytes::{Bytes, Mapped, Part};
use crate::fingerprint::Fingerprint;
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
    /// For each block, if they were asked for.
    checksums: Option<Vec<u64>>,
    /// Set only where nothing else could tell: the file can lose its name, and its stamp with it.
    has_changed: Option<AtomicBool>,
    fingerprint: Fingerprint,
}

/// Maps `range` of `file`, which must be longer than a sample.
pub fn map(file: &OpenFile<'_>, range: Range<u64>) -> io::Result<Bytes> {
    map_as(file, range, false)
}

/// Maps all of `file`. One that has no checksums of its own is read once, to make some.
pub fn map_with_checksums(file: &OpenFile<'_>) -> io::Result<Bytes> {
    map_as(file, 0..file.stamp.len, true)
}

fn map_as(file: &OpenFile<'_>, range: Range<u64>, wants_checksums: bool) -> io::Result<Bytes> {
    match &file.file {
        Handle::System(handle) => {
            let file = MappedFile::new(file, handle, range, wants_checksums)?;
            let whole = 0..file.len();
            Ok(Bytes::mapped(Arc::new(Cached::new(file)), whole))
        }
        Handle::Pinned { bytes, .. } => {
            let part = bytes.slice(range.start as usize..range.end as usize);
            part.ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
        }
    }
}

fn checksums_of(file: &OpenFile<'_>, range: Range<u64>) -> io::Result<Vec<u64>> {
    let (mut checksums, mut buffer) = (Vec::new(), vec![0; 64 * BLOCK]);
    for start in range.clone().step_by(buffer.len()) {
        buffer.truncate(usize::try_from(range.end - start).unwrap_or(usize::MAX));
        file.read_into(start, &mut buffer)?;
        checksums.extend(buffer.chunks(BLOCK).map(hash));
    }
    Ok(checksums)
}

impl MappedFile {
    fn new(
        file: &OpenFile<'_>,
        handle: &File,
        range: Range<u64>,
        wants_checksums: bool,
    ) -> io::Result<Self> {
        let len = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
        let sample = |at: usize| -> io::Result<(usize, Sample)> {
            let mut sample = [0; SAMPLE_LEN];
            file.read_into(range.start + at as u64, &mut sample)?;
            Ok((at, sample))
        };
        let mut samples = vec![sample(0)?];
        // A binary file's header holds a hash of the rest.
        let is_binary = format::is_binary(&samples[0].1);
        if !is_binary {
            for step in 1..MAX_PARTS - 1 {
                samples.push(sample(len / MAX_PARTS * step)?);
            }
        }
        samples.push(sample(len - SAMPLE_LEN)?);
        let checksums = (wants_checksums && !is_binary).then(|| checksums_of(file, range.clone()));
        let checksums = checksums.transpose()?;
        let (path, stamp) = (std::path::absolute(file.path)?, file.stamp);
        let relies_on_stamp = !is_binary && checksums.is_none();
        let fingerprint = Fingerprint::of((
            (&path, stamp.identity, stamp.len, stamp.modified),
            (&range, &samples, &checksums),
            relies_on_stamp.then(|| (stamp, stamp.is_conclusive())),
        ));
        let map = FileMap::new(handle, range.start, len)?;
        let has_changed = relies_on_stamp.then(AtomicBool::default);
        Ok(Self { map, path, stamp, samples, checksums, has_changed, fingerprint })
    }

    fn copy(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str> {
        self.map.copy(parts).map_err(|error| match error {
            CopyError::Gone => CHANGED,
            CopyError::Refused => REFUSED,
        })
    }

    fn check(&self) -> Result<(), &'static str> {
        let is_written = |now: Stamp| !now.is_unwritten_since(&self.stamp);
        if self.has_changed.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.map.stamp(&self.path, &self.stamp).is_some_and(is_written)
            || !self.has_same_samples()?
        {
            self.has_changed.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
            return Err(CHANGED);
        }
        Ok(())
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

    fn read_blocks(&self, first: usize, out: &mut [u8]) -> Result<(), Error> {
        self.copy(&mut [(first * BLOCK, out)]).map_err(Error::Unreadable)?;
        let Some(checksums) = &self.checksums else {
            // A write moves the file's time before it changes a byte, so this comes after the copy.
            return self.check().map_err(Error::Unreadable);
        };
        let is_same =
            out.chunks(BLOCK).zip(&checksums[first..]).all(|(own, &sum)| hash(own) == sum);
        if is_same { Ok(()) } else { Err(Error::Unreadable(CHANGED)) }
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

    fn address(&self) -> Result<*const u8, &'static str> {
        self.original.map.address().map_err(|_| "the system refused to map the file")
    }

    fn fingerprint(&self) -> Fingerprint {
        self.original.fingerprint
    }
}
