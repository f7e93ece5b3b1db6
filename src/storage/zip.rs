//! A zip as a mount. It is opened for each read, and indexed again when it has been replaced.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::ops::{Bound, Range};
use std::path::PathBuf;
use std::sync::{Arc, RwLock};
use std::time::Instant;

use zip::read::{ZipArchiveMetadata, ZipFileEntry};
use zip::{CompressionMethod, ZipArchive, ZipReadOptions};

use super::file::{MAX_READ_SIZE, MapPolicy, OpenFile, read_up_to};
use super::mapping;
use super::stamp::Stamp;
use super::version::{Reading, Version};
use crate::bytes::{ALIGNMENT, Bytes};
use crate::path;

const FREE_EXPANSION: u64 = 64 << 20;
const MAX_RATIO: u64 = 100;

/// The size to which an entry of `compressed` bytes may expand.
pub fn max_expanded_size(compressed: u64) -> u64 {
    FREE_EXPANSION.max(compressed.saturating_mul(MAX_RATIO))
}

pub struct Zip {
    path: PathBuf,
    /// Only ever tried, never waited for: in a forked child its holder may no longer exist.
    latest: RwLock<Arc<Index>>,
}

struct Index {
    stamp: Stamp,
    ambiguous_until: Option<Instant>,
    entries: Arc<ZipArchiveMetadata>,
    positions: BTreeMap<String, usize>,
}

impl Zip {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let index = Index::read(&OpenFile::open(&path)?)?;
        Ok(Self { path, latest: RwLock::new(Arc::new(index)) })
    }

    /// A zip that has become unreadable still holds the names it had. They fail, where falling
    /// through to an earlier mount would give other data in silence.
    pub fn holds(&self, name: &str) -> bool {
        let index = self.index().ok().or_else(|| self.cached());
        index.is_none_or(|index| index.positions.contains_key(name))
    }

    pub fn read(&self, name: &str, policy: MapPolicy) -> Reading {
        let (mut content, mut tied_to) = (None, None);
        let bytes = OpenFile::open(&self.path).and_then(|file| {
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
        let prefix = if folder.is_empty() { "" } else { &format!("{folder}/") };
        let from = index.positions.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        Ok(from.map(|(name, _)| name).take_while(|it| it.starts_with(prefix)).cloned().collect())
    }

    fn cached(&self) -> Option<Arc<Index>> {
        self.latest.try_read().ok().map(|index| Arc::clone(&index))
    }

    fn index(&self) -> io::Result<Arc<Index>> {
        let stamp = Stamp::of(&std::fs::metadata(&self.path)?);
        match self.cached() {
            Some(index) if index.is_surely_of(stamp) => Ok(index),
            _ => self.index_of(&OpenFile::open(&self.path)?),
        }
    }

    fn index_of(&self, file: &OpenFile<'_>) -> io::Result<Arc<Index>> {
        let old = match self.cached() {
            Some(index) if index.is_surely_of(file.stamp) => return Ok(index),
            other => other.filter(|index| index.stamp == file.stamp),
        };
        let started = Instant::now();
        let mut index = Index::read(file)?;
        if let Some(old) = old {
            index.ambiguous_until = old.ambiguous_until.filter(|&until| started < until);
        }
        let index = Arc::new(index);
        let _replaced =
            self.latest.try_write().map(|mut it| std::mem::replace(&mut *it, Arc::clone(&index)));
        Ok(index)
    }
}

impl Index {
    fn read(file: &OpenFile<'_>) -> io::Result<Self> {
        let ambiguous_until = file.stamp.ambiguous_until();
        let entries = ZipArchive::new(BufReader::new(&file.file))
            .map_err(|error| io::Error::other(format!("it is not a readable zip ({error})")))?
            .metadata();
        let mut positions = BTreeMap::new();
        let mut claimed = 0u64;
        for position in 0..entries.len() {
            let entry = entries.entry(position)?;
            claimed = claimed.saturating_add(entry.compressed_size());
            positions.extend(name_of(&entry).map(|name| (name, position)));
        }
        if claimed > file.stamp.len {
            return Err(io::Error::other("its entries overlap: it is damaged, or a zip bomb"));
        }
        Ok(Self { stamp: file.stamp, ambiguous_until, entries, positions })
    }

    fn is_surely_of(&self, stamp: Stamp) -> bool {
        self.stamp == stamp && self.ambiguous_until.is_none()
    }

    fn entry(&self, name: &str) -> io::Result<ZipFileEntry<'_>> {
        Ok(self.entries.entry(*self.positions.get(name).ok_or(io::ErrorKind::NotFound)?)?)
    }

    fn content(&self, name: &str) -> Option<(u32, u64)> {
        self.entry(name).ok().map(|entry| (entry.crc32(), entry.size()))
    }

    fn read_entry(&self, file: &OpenFile<'_>, name: &str, policy: MapPolicy) -> io::Result<Bytes> {
        check_readable(&self.entry(name)?)?;
        // Only the binary format has checksums of its own, to stand in for the CRC.
        if policy != MapPolicy::Never
            && let Some(range) = mappable_range(file, self.entry(name)?)
            && file.should_map(&range, MapPolicy::Binary)?
        {
            return mapping::map(file, range);
        }
        extract(file, self.entry(name)?).map(Bytes::from).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => error,
            _ => io::Error::other(format!("the entry is damaged ({error})")),
        })
    }
}

/// Folders, the Finder's own notes and names that leave the zip have none.
fn name_of(entry: &ZipFileEntry<'_>) -> Option<String> {
    // Many tools write UTF-8 without saying so.
    let name = str::from_utf8(entry.name_raw()).map(Into::into).or_else(|_| entry.name()).ok()?;
    let name = path::normalize(&name, None).ok()?;
    (!entry.is_dir() && !name.starts_with("__MACOSX/")).then_some(name)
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

fn check_readable(entry: &ZipFileEntry<'_>) -> io::Result<()> {
    let (size, compressed, method) = (entry.size(), entry.compressed_size(), entry.compression());
    let cause = if entry.is_symlink() {
        "the entry is a symbolic link, and those are not followed in a zip".to_owned()
    } else if entry.encrypted() {
        "the entry is encrypted".to_owned()
    } else if !matches!(method, CompressionMethod::Stored | CompressionMethod::Deflated) {
        format!("the entry's compression is {method}; only Deflate and none can be read")
    } else if size > max_expanded_size(compressed) {
        format!(
            "refused as a zip bomb: {compressed} bytes expand to {size}, and above {} MiB the \
             limit is {MAX_RATIO} times; store the entry uncompressed",
            FREE_EXPANSION >> 20
        )
    } else {
        return Ok(());
    };
    Err(io::Error::other(cause))
}
