//! Reads values in place. No bytes, however wrong, cause a panic.

mod blocks;
mod column;
mod cursor;
mod outline;
mod table;
mod walk;

use std::ops::Range;

pub use blocks::{Fetch, Verified};
pub use column::{Column, Items};
use cursor::{Bits, Cursor, size};
pub use outline::{COMMON_SHAPES, Outline, RecordSizes};
pub use table::{Keys, Shape, StoredTable};

use super::error::Error;
use super::header::{HEADER_LEN, Header};
use super::key::Key;
use super::wire::BLOCK;

/// A stored value. What lies elsewhere in the file is left there, as an offset or an index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a [u8]),
    Shared(u32),
    Table(usize),
    Blob(u32),
    /// A reference, as the index of its link.
    Ref(u32),
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The body and what follows it, which leaves room for an 8-byte load anywhere.
    bytes: &'a [u8],
    body: &'a [u8],
    /// The body if all of it is verified, or else none of it.
    checked: &'a [u8],
    records_at: usize,
    header: &'a Header,
    verified: &'a Verified,
    fetch: Option<&'a dyn Fetch>,
}

impl<'a> Reader<'a> {
    /// `header` and `verified` must be those of `file`.
    #[inline]
    pub fn new(file: &'a [u8], header: &'a Header, verified: &'a Verified) -> Self {
        Self::of_body(file.get(HEADER_LEN..).unwrap_or_default(), header, verified, None)
    }

    /// `bytes` start at the body, and end at least 8 bytes after it. With `fetch` they are a copy,
    /// of which only the `verified` blocks are filled in.
    #[inline]
    pub fn of_body(
        bytes: &'a [u8],
        header: &'a Header,
        verified: &'a Verified,
        fetch: Option<&'a dyn Fetch>,
    ) -> Self {
        let body = &bytes[..header.body_len().min(bytes.len())];
        let checked = if verified.has_all() { body } else { &[] };
        let records_at = size(header.records_at());
        Self { bytes, body, checked, records_at, header, verified, fetch }
    }

    pub fn header(&self) -> &'a Header {
        self.header
    }

    pub fn root(&self) -> Result<Item<'a>, Error> {
        let at = size(self.header.0.root);
        self.cursor(at).value(at)
    }

    #[inline]
    pub fn shared(&self, index: u32) -> Result<&'a [u8], Error> {
        self.record(0, self.header.0.strings, index)?.string()
    }

    /// The path of a reference or of a `$prefab`, as it was written.
    pub fn link(&self, index: u32) -> Result<&'a [u8], Error> {
        let fields = &self.header.0;
        self.record(fields.strings.into(), fields.links, index)?.string()
    }

    /// Where a blob lies in the file. Its bytes are not verified yet.
    pub fn blob(&self, index: u32) -> Result<Range<usize>, Error> {
        let fields = &self.header.0;
        let first = u64::from(fields.strings) + u64::from(fields.links) + u64::from(fields.shapes);
        let mut record = self.record(first, fields.blobs, index)?;
        let start = size(record.varint()?.saturating_add(fields.blobs_at));
        let end = start.saturating_add(size(record.varint()?));
        if end > self.body.len() {
            return Err(record.malformed());
        }
        Ok(HEADER_LEN + start..HEADER_LEN + end)
    }

    /// Checks the blocks under a range of the file that [`blob`](Self::blob) gave.
    pub fn verify_blob(&self, range: &Range<usize>) -> Result<(), Error> {
        self.verify(range.start.saturating_sub(HEADER_LEN), range.len()).map(drop)
    }

    pub fn verify_blocks(&self) -> Result<(), Error> {
        self.verify(0, self.body.len()).map(drop)
    }

    /// A string of either kind.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn string(&self, item: Item<'a>) -> Result<Option<&'a [u8]>, Error> {
        match item {
            Item::Str(text) => Ok(Some(text)),
            Item::Shared(index) => self.shared(index).map(Some),
            _ => Ok(None),
        }
    }

    /// An item of the key column of `shape`, as a key.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn key(&self, shape: &Shape, item: Item<'a>) -> Result<Key<'a>, Error> {
        let key = match item {
            Item::Int(int) => Some(Key::Int(int)),
            Item::Float(float) => Key::from_float(float),
            Item::Bool(truth) => Some(Key::Bool(truth)),
            _ => self.string(item)?.map(Key::Str),
        };
        key.ok_or_else(|| shape.keys.malformed())
    }

    #[inline]
    fn cursor(&self, at: usize) -> Cursor<'_, 'a> {
        Cursor::new(self, at)
    }

    #[cold]
    fn malformed(&self, at: usize) -> Error {
        Error::Malformed { at: HEADER_LEN + at.min(self.body.len()) }
    }

    /// A cursor on record `index` of the `count` whose directory entries start at `first`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn record(&self, first: u64, count: u32, index: u32) -> Result<Cursor<'_, 'a>, Error> {
        if index >= count {
            return Err(Error::Malformed { at: HEADER_LEN });
        }
        let directory = Bits { at: 1, width: self.header.0.entry_bits as u8 };
        let offset = directory.get(self, size(first + u64::from(index)))?;
        Ok(self.cursor(size(offset).saturating_add(self.records_at)))
    }

    /// Checks the blocks under `len` bytes at `at`, and returns the body up to their end.
    #[inline(never)]
    fn verify(&self, at: usize, len: usize) -> Result<&'a [u8], Error> {
        let end = at.saturating_add(len);
        if end > self.body.len() {
            return Err(self.malformed(at));
        }
        if self.verified.has_all() {
            return Ok(self.body);
        }
        let past = end.div_ceil(BLOCK);
        for index in at / BLOCK..past {
            if !self.verified.has(index) {
                self.verify_first(index..past)?;
            }
        }
        Ok(&self.body[..(past * BLOCK).min(self.body.len())])
    }

    #[inline(never)]
    fn verify_first(&self, wanted: Range<usize>) -> Result<(), Error> {
        if let Some(source) = self.fetch {
            return source.fetch(wanted);
        }
        let (index, start) = (wanted.start, wanted.start * BLOCK);
        let block = &self.body[start..(start + BLOCK).min(self.body.len())];
        let stored_at = self.header.checksums_of(wanted).start - HEADER_LEN;
        self.header.check_blocks(index, block, self.bytes.get(stored_at..).unwrap_or_default())?;
        self.verified.add(index);
        Ok(())
    }
}
