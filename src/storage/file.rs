//! An open regular file, and the choice between reading and mapping it.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use super::mapping::CAN_MAP;
use super::stamp::Stamp;
use crate::bytes::Bytes;
use crate::fingerprint::Fingerprint;
use crate::format::{self, HEADER_LEN};

/// Up to this size, reading beats mapping.
pub const MAX_READ_SIZE: u64 = 1 << 20;

pub const CHANGED: &str = "the file changed while it was being read";

/// Which large files are mapped. Small ones are always read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapPolicy {
    Never,
    /// Only the binary format. A source is parsed whole, which takes long enough for someone to
    /// truncate it meanwhile, and reading it adds little.
    Binary,
    Always,
}

pub enum Handle {
    System(File),
    /// The file as a snapshot keeps it.
    Pinned {
        bytes: Bytes,
        fingerprint: Fingerprint,
        position: Cell<u64>,
    },
}

impl Read for &Handle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match *self {
            Handle::System(file) => (&*file).read(out),
            Handle::Pinned { bytes, position, .. } => {
                let at = position.get().min(bytes.len() as u64) as usize;
                let len = out.len().min(bytes.len() - at);
                bytes.read_into(at, &mut out[..len]).map_err(io::Error::other)?;
                position.update(|at| at + len as u64);
                Ok(len)
            }
        }
    }
}

impl Seek for &Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match *self {
            Handle::System(file) => (&*file).seek(to),
            Handle::Pinned { bytes, position, .. } => {
                let at = match to {
                    SeekFrom::Start(at) => Some(at),
                    SeekFrom::End(by) => (bytes.len() as u64).checked_add_signed(by),
                    SeekFrom::Current(by) => position.get().checked_add_signed(by),
                };
                position.set(at.ok_or(io::ErrorKind::InvalidInput)?);
                Ok(position.get())
            }
        }
    }
}

pub struct OpenFile<'a> {
    pub file: Handle,
    pub path: &'a Path,
    /// Taken before any read, so that a write during the read shows as a change.
    pub stamp: Stamp,
}

impl<'a> OpenFile<'a> {
    /// Refuses pipes and devices, which could block or never end.
    pub fn open(path: &'a Path) -> io::Result<Self> {
        require_regular(&fs::metadata(path)?)?;
        let mut options = File::options();
        // The path may have become a pipe since the line above.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            libc::O_NONBLOCK | libc::O_NOCTTY,
        );
        let file = options.read(true).open(path)?;
        let metadata = file.metadata()?;
        require_regular(&metadata)?;
        Ok(Self { file: Handle::System(file), path, stamp: Stamp::of(&metadata) })
    }

    /// See [`Stamp::ambiguous_until`].
    pub fn ambiguous_until(&self) -> Option<Instant> {
        self.stamp.ambiguous_until().filter(|_| matches!(self.file, Handle::System(_)))
    }

    /// Stands for this version of this file, if that can be told without reading it.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        let content = match self.file {
            Handle::System(_) if !self.stamp.is_conclusive() => return None,
            Handle::System(_) => None,
            Handle::Pinned { fingerprint, .. } => Some(fingerprint),
        };
        Some(Fingerprint::of((self.path, self.stamp, content)))
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        (&self.file).seek(SeekFrom::Start(range.start))?;
        let len = range.end - range.start;
        let content = match &self.file {
            // Only a `File` itself fills a vector without clearing it first.
            Handle::System(file) => read_up_to(file, len)?,
            pinned => read_up_to(pinned, len)?,
        };
        if content.len() as u64 == len { Ok(content) } else { Err(io::Error::other(CHANGED)) }
    }

    pub fn read_into(&self, start: u64, out: &mut [u8]) -> io::Result<()> {
        (&self.file).seek(SeekFrom::Start(start))?;
        (&self.file).read_exact(out).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other(CHANGED),
            _ => error,
        })
    }

    /// Fails if the file was written since it was opened: the reads may then be of two versions.
    pub fn confirm_reads(&self) -> io::Result<()> {
        let Handle::System(file) = &self.file else { return Ok(()) };
        let is_unwritten = Stamp::of(&file.metadata()?).is_unwritten_since(&self.stamp);
        if is_unwritten { Ok(()) } else { Err(io::Error::other(CHANGED)) }
    }

    /// As [`read`](Self::read), at a place that the file's own content gave.
    pub fn read_within(&self, start: u64, len: u64) -> io::Result<Vec<u8>> {
        let end = start.checked_add(len).filter(|&end| end <= self.stamp.len);
        self.read(start..end.ok_or_else(|| io::Error::other("it reaches past the file's end"))?)
    }

    pub fn should_map(&self, range: &Range<u64>, policy: MapPolicy) -> io::Result<bool> {
        Ok(CAN_MAP
            && range.end - range.start > MAX_READ_SIZE
            && match policy {
                MapPolicy::Never => false,
                MapPolicy::Binary => {
                    format::is_binary(&self.read(range.start..range.start + HEADER_LEN as u64)?)
                }
                MapPolicy::Always => true,
            })
    }
}

pub fn require_regular(metadata: &fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Too little memory is an error here, where growing a `Vec` would abort the host.
pub fn read_up_to(reader: impl Read, len: u64) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if content.try_reserve_exact(usize::try_from(len).unwrap_or(usize::MAX)).is_err() {
        let cause = format!("there is not enough memory for its {len} bytes");
        return Err(io::Error::new(io::ErrorKind::OutOfMemory, cause));
    }
    reader.take(len).read_to_end(&mut content)?;
    Ok(content)
}
