//! A zip as a mount. It is opened for each read, and indexed again when it has been replaced.
//! A snapshot of one reads from its pinned bytes instead.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, RwLock};
use std::time::Instant;

use encoding_rs::Encoding;
use zip::read::{ZipArchiveMetadata, ZipFileEntry};
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use super::file::{MAX_READ_SIZE, MapPolicy, OpenFile, read_up_to};
use super::mapped;
use super::pinned::Pinned;
use super::stamp::Stamp;
use super::version::{Reading, Version};
use super::zip_names::Names;
use crate::bytes::{ALIGNMENT, Bytes};
use crate::fingerprint::Fingerprint;
use crate::path;
use crate::registry::{Registry, Shared};

/// An entry that expands more times than this is dense.
const MAX_RATIO: u64 = 100;
/// What one dense entry may hold, and all of a zip's together.
pub const MAX_DENSE_ENTRY: u64 = 64 << 20;
pub const MAX_DENSE_TOTAL: u64 = 1 << 30;

pub fn is_dense(size: u64, compressed: u64) -> bool {
    size > compressed.saturating_mul(MAX_RATIO)
}

static INDEXES: Registry<Index> = Registry::new();

pub struct Zip {
    path: PathBuf,
    encoding: Option<&'static Encoding>,
    pinned: Option<Shared<Pinned>>,
    /// Only ever tried, never waited for: in a forked child its holder may no longer exist.
    latest: RwLock<Shared<Index>>,
}

struct Index {
    stamp: Stamp,
    ambiguous_until: Option<Instant>,
    entries: Arc<ZipArchiveMetadata>,
    names: Names,
    /// The sizes of the dense entries that are not refused on their own.
    dense_total: u64,
}

impl Zip {
    /// `encoding` is that of the names that do not say they are UTF-8.
    pub fn open(path: PathBuf, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let index = Index::of(&OpenFile::open(&path)?, encoding, None)?;
        Ok(Self { path, encoding, pinned: None, latest: RwLock::new(index) })
    }

    /// The zip as it is now.
    pub fn snapshot(path: PathBuf, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let pin = || Pinned::of(&path, Stamp::of(&std::fs::metadata(&path)?));
        // It may be replaced between the look and the opening.
        let pinned = pin().or_else(|_| pin()).or_else(|_| pin())?;
        let index = Index::of(&pinned.open(&path), encoding, None)?;
        Ok(Self { path, encoding, pinned: Some(pinned), latest: RwLock::new(index) })
    }

    pub fn guessed_name(&self) -> Option<String> {
        self.index().ok()?.names.guessed.clone()
    }

    fn file(&self) -> io::Result<OpenFile<'_>> {
        self.pinned
            .as_ref()
            .map_or_else(|| OpenFile::open(&self.path), |it| Ok(it.open(&self.path)))
    }

    /// A zip that has become unreadable still holds the names it had. They fail, where falling
    /// through to an earlier mount would give other data in silence.
    pub fn holds(&self, name: &str) -> bool {
        let index = self.index().ok().or_else(|| self.cached());
        index.is_none_or(|index| index.names.position(name).is_some())
    }

    pub fn read(&self, name: &str, policy: MapPolicy) -> Reading {
        let (mut content, mut tied_to) = (None, None);
        let bytes = self.file().and_then(|file| {
            let index = self.index_of(&file)?;
            content = index.content(name);
            let bytes = index.read_entry(&file, name, policy);
            // A damaged entry can be mended without a change to its checksum.
            tied_to = bytes.as_ref().map_or(true, Bytes::is_mapped).then_some(file.stamp);
            bytes
        });
        let bytes = bytes.map_err(|error| format!("in {}: {error}", self.path.display()));
        Reading { bytes, version: Version::Entry { content, tied_to } }
    }

    pub fn changed(&self, name: &str, content: Option<(u32, u64)>, tied_to: Option<Stamp>) -> bool {
        let Ok(index) = self.index() else { return content.is_some() };
        let now = index.content(name);
        now.is_none() || now != content || tied_to.is_some_and(|stamp| stamp != index.stamp)
    }

    pub fn list(&self, folder: &str) -> Result<Vec<String>, String> {
        let index = self.index().map_err(|error| format!("{}: {error}", self.path.display()))?;
        Ok(index.names.below(folder))
    }

    /// The size, the first bytes and the version of an entry of more than `limit` bytes.
    pub fn start_if_over(&self, name: &str, limit: u64) -> Option<(u64, Vec<u8>, Version)> {
        let index = self.index().ok()?;
        let entry = index.entry(name).ok().filter(|entry| entry.size() > limit)?;
        check_readable(&entry, index.dense_total).ok()?;
        let (size, file) = (entry.size(), self.file().ok()?);
        let mut reader = BufReader::new(&file.file);
        let stream = entry.with_reader(&mut reader, ZipReadOptions::new()).ok()?;
        let start = read_up_to(stream, crate::format::HEADER_LEN as u64).ok()?;
        Some((size, start, Version::Entry { content: index.content(name), tied_to: None }))
    }

    /// The CRC and the size of an entry.
    pub fn content(&self, name: &str) -> Option<(u32, u64)> {
        self.index().ok()?.content(name)
    }

    fn cached(&self) -> Option<Shared<Index>> {
        self.latest.try_read().ok().map(|index| index.clone())
    }

    fn index(&self) -> io::Result<Shared<Index>> {
        let stamp = match &self.pinned {
            Some(pinned) => pinned.stamp,
            None => Stamp::of(&std::fs::metadata(&self.path)?),
        };
        match self.cached() {
            Some(index) if index.is_surely_of(stamp) => Ok(index),
            _ => self.index_of(&self.file()?),
        }
    }

    fn index_of(&self, file: &OpenFile<'_>) -> io::Result<Shared<Index>> {
        let old = match self.cached() {
            Some(index) if index.is_surely_of(file.stamp) => return Ok(index),
            other => other.filter(|index| index.stamp == file.stamp),
        };
        let index = Index::of(file, self.encoding, old.as_deref())?;
        let _replaced =
            self.latest.try_write().map(|mut it| std::mem::replace(&mut *it, index.clone()));
        Ok(index)
    }
}

impl Index {
    /// `old` is an index of the same stamp that could not be trusted.
    fn of(
        file: &OpenFile<'_>,
        encoding: Option<&'static Encoding>,
        old: Option<&Self>,
    ) -> io::Result<Shared<Self>> {
        if let Some(key) = file.fingerprint() {
            let key = Fingerprint::of((key, encoding));
            return INDEXES.get_or_make(key, || Self::read(file, encoding));
        }
        let started = Instant::now();
        let mut index = Self::read(file, encoding)?;
        if let Some(old) = old {
            index.ambiguous_until = old.ambiguous_until.filter(|&until| started < until);
        }
        Ok(Shared::private(index))
    }

    fn read(file: &OpenFile<'_>, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let ambiguous_until = file.ambiguous_until();
        let entries = ZipArchive::new(BufReader::new(&file.file))
            .map_err(|error| io::Error::other(format!("it is not a readable zip ({error})")))?
            .metadata();
        let mut names = Names::default();
        let (mut claimed, mut dense_total) = (0u64, 0);
        for position in 0..entries.len() {
            let entry = entries.entry(position)?;
            claimed = claimed.saturating_add(entry.compressed_size());
            if is_dense(entry.size(), entry.compressed_size()) && entry.size() <= MAX_DENSE_ENTRY {
                dense_total += entry.size();
            }
            names.add(&entry, position, encoding);
        }
        names.compose();
        if claimed > file.stamp.len {
            return Err(io::Error::other("its entries overlap: it is damaged, or a zip bomb"));
        }
        file.confirm_reads()?;
        Ok(Self { stamp: file.stamp, ambiguous_until, entries, names, dense_total })
    }

    fn is_surely_of(&self, stamp: Stamp) -> bool {
        self.stamp == stamp && self.ambiguous_until.is_none()
    }

    fn entry(&self, name: &str) -> io::Result<ZipFileEntry<'_>> {
        Ok(self.entries.entry(self.names.position(name).ok_or(io::ErrorKind::NotFound)?)?)
    }

    fn content(&self, name: &str) -> Option<(u32, u64)> {
        self.entry(name).ok().map(|entry| (entry.crc32(), entry.size()))
    }

    fn read_entry(&self, file: &OpenFile<'_>, name: &str, policy: MapPolicy) -> io::Result<Bytes> {
        check_readable(&self.entry(name)?, self.dense_total)?;
        check_name(file, &self.entry(name)?).map_err(damaged)?;
        // Only the binary format has checksums of its own, to stand in for the CRC.
        if policy != MapPolicy::Never
            && let Some(range) = mappable_range(file, self.entry(name)?)
            && file.should_map(&range, MapPolicy::Binary)?
        {
            return mapped::map(file, range).and_then(|it| file.confirm_reads().map(|()| it));
        }
        extract(file, self.entry(name)?).map(Bytes::from).map_err(damaged)
    }
}

fn damaged(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::OutOfMemory => error,
        _ => io::Error::other(format!("the entry is damaged ({error})")),
    }
}

/// No checksum covers a name, and one wrong bit turns `level1` into `level3`. But a zip holds each
/// name twice. Old tools spell the two with other slashes or in other code pages, which passes.
fn check_name(file: &OpenFile<'_>, entry: &ZipFileEntry<'_>) -> io::Result<()> {
    let name_in = |header: u64, length_at: u64, name_at: u64| {
        let read = |at, len| file.read_within(header.saturating_add(at), len);
        let length = read(length_at, 2)?;
        read(name_at, u16::from_le_bytes([length[0], length[1]]).into())
    };
    let local = name_in(entry.header_start(), 26, 30)?;
    if local == entry.name_raw() {
        return Ok(());
    }
    let central = name_in(entry.central_header_start(), 28, 46)?;
    match [local, central].map(|name| String::from_utf8(name).map(|it| it.replace('\\', "/"))) {
        [Ok(local), Ok(central)] if local != central => {
            let local = path::printable(local.as_bytes());
            Err(io::Error::other(format!("its own header names it '{local}'")))
        }
        _ => Ok(()),
    }
}

/// Where a large entry lies in the file, if it is stored as it is, with its blobs aligned.
fn mappable_range(file: &OpenFile<'_>, entry: ZipFileEntry<'_>) -> Option<Range<u64>> {
    let size = entry.size();
    let is_stored =
        entry.compression() == CompressionMethod::Stored && entry.compressed_size() == size;
    if !is_stored || size <= MAX_READ_SIZE {
        return None;
    }
    let start = entry.with_reader(&mut &file.file, ZipReadOptions::new()).ok()?.data_start()?;
    let end = start.checked_add(size).filter(|&end| end <= file.stamp.len)?;
    start.is_multiple_of(ALIGNMENT as u64).then_some(start..end)
}

fn extract(file: &OpenFile<'_>, entry: ZipFileEntry<'_>) -> io::Result<Vec<u8>> {
    let size = entry.size();
    let mut reader = BufReader::new(&file.file);
    let mut stream = entry.with_reader(&mut reader, ZipReadOptions::new())?;
    let content = read_up_to(&mut stream, size)?;
    // The CRC is checked on reaching the end.
    if stream.read(&mut [0])? > 0 || content.len() as u64 != size {
        return Err(io::Error::other(format!("it is not the {size} bytes that it claims")));
    }
    Ok(content)
}

fn check_readable(entry: &ZipFileEntry<'_>, dense_total: u64) -> io::Result<()> {
    let (size, compressed, method) = (entry.size(), entry.compressed_size(), entry.compression());
    let cause = if entry.is_symlink() {
        "the entry is a symbolic link, and those are not followed in a zip".to_owned()
    } else if entry.encrypted() {
        "the entry is encrypted".to_owned()
    } else if !matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated) {
        format!("the entry's compression is {method}; only Deflate and none can be read")
    } else if is_dense(size, compressed) && size > MAX_DENSE_ENTRY {
        format!(
            "refused as a zip bomb: {compressed} bytes expand to {size}, and above {} MiB the \
             limit is {MAX_RATIO} times; store the entry uncompressed",
            MAX_DENSE_ENTRY >> 20
        )
    } else if is_dense(size, compressed) && dense_total > MAX_DENSE_TOTAL {
        format!(
            "refused as a zip bomb: the entries that expand more than {MAX_RATIO} times hold \
             {dense_total} bytes, and the limit is {} MiB; store some uncompressed",
            MAX_DENSE_TOTAL >> 20
        )
    } else {
        return Ok(());
    };
    Err(io::Error::other(cause))
}
