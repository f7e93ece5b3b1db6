//! Reads values in place. No bytes, however wrong, cause a panic.

mod column;
mod cursor;
mod outline;
mod table;
mod walk;

use std::cell::Cell;
use std::ops::Range;

pub use column::{Column, Items};
use cursor::{Bits, Cursor, size};
pub use outline::{COMMON_SHAPES, Outline, RecordSizes};
pub use table::{Keys, Shape, StoredTable};

use super::error::Error;
use super::header::{HEADER_LEN, Header};
use super::key::Key;
use super::wire::{BLOCK, CHECKSUM, block_checksum};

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

/// Which blocks of a file have passed their checksum.
pub struct Verified {
    blocks: Box<[Cell<u64>]>,
    remaining: Cell<usize>,
}

impl Verified {
    pub fn none(header: &Header) -> Self {
        let count = size(header.0.body_len).div_ceil(BLOCK);
        Self { blocks: vec![Cell::new(0); count.div_ceil(64)].into(), remaining: count.into() }
    }

    /// For bytes that never left this process.
    pub fn all() -> Self {
        Self { blocks: Box::new([]), remaining: 0.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The body and the checksums after it, which leave room for an 8-byte load anywhere.
    bytes: &'a [u8],
    body: &'a [u8],
    records_at: usize,
    header: &'a Header,
    verified: &'a Verified,
}

impl<'a> Reader<'a> {
    /// `header` and `verified` must be those of `file`.
    #[inline]
    pub fn new(file: &'a [u8], header: &'a Header, verified: &'a Verified) -> Self {
        let bytes = file.get(HEADER_LEN..).unwrap_or_default();
        let body = &bytes[..size(header.0.body_len).min(bytes.len())];
        Self { bytes, body, records_at: size(header.records_at()), header, verified }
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
    #[inline(always)]
    pub fn string(&self, item: Item<'a>) -> Result<Option<&'a [u8]>, Error> {
        match item {
            Item::Str(text) => Ok(Some(text)),
            Item::Shared(index) => self.shared(index).map(Some),
            _ => Ok(None),
        }
    }

    /// An item of the key column of `shape`, as a key.
    #[inline(always)]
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
    #[inline(always)]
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
        if self.verified.remaining.get() == 0 {
            return Ok(self.body);
        }
        let past = end.div_ceil(BLOCK);
        for index in at / BLOCK..past {
            let (word, bit) = (&self.verified.blocks[index / 64], 1 << (index % 64));
            if word.get() & bit == 0 {
                self.check_block(index)?;
                word.set(word.get() | bit);
                self.verified.remaining.update(|count| count - 1);
            }
        }
        Ok(&self.body[..(past * BLOCK).min(self.body.len())])
    }

    #[inline(never)]
    fn check_block(&self, index: usize) -> Result<(), Error> {
        let start = index * BLOCK;
        let block = &self.bytes[start..(start + BLOCK).min(self.body.len())];
        let stored_at = self.body.len() + index * CHECKSUM;
        let computed = block_checksum(self.header.0.content_id, index, block);
        if self.bytes.get(stored_at..stored_at + CHECKSUM) == Some(&computed[..]) {
            Ok(())
        } else {
            Err(Error::DamagedBlock { at: HEADER_LEN + start })
        }
    }
}
