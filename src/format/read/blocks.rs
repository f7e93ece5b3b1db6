//! The blocks of a file, and their checksums.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use super::cursor::size;
use crate::format::error::Error;
use crate::format::header::{HEADER_LEN, Header};
use crate::format::wire::{BLOCK, CHECKSUM, block_checksum};

/// Which blocks may be read. Threads share it.
pub struct Verified {
    blocks: Box<[AtomicU64]>,
    remaining: AtomicUsize,
}

impl Verified {
    /// For a body of `len` bytes.
    pub fn none(len: usize) -> Self {
        let count = len.div_ceil(BLOCK);
        let blocks = (0..count.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Self { blocks, remaining: count.into() }
    }

    /// For bytes that never left this process.
    pub fn all() -> Self {
        Self::none(0)
    }

    #[inline]
    pub fn has_all(&self) -> bool {
        self.remaining.load(Ordering::Acquire) == 0
    }

    /// How many blocks may not be read yet.
    pub fn missing(&self) -> usize {
        self.remaining.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.blocks[index / 64].load(Ordering::Acquire) >> (index % 64) & 1 == 1
    }

    pub fn add(&self, index: usize) {
        let bit = 1 << (index % 64);
        if self.blocks[index / 64].fetch_or(bit, Ordering::AcqRel) & bit == 0 {
            self.remaining.fetch_sub(1, Ordering::AcqRel);
        }
    }
}

/// Brings blocks into a body that starts out blank.
pub trait Fetch {
    /// Brings in at least the first of the `wanted` blocks, and adds it to the [`Verified`].
    fn fetch(&self, wanted: Range<usize>) -> Result<(), Error>;
}

impl Header {
    pub fn body_len(&self) -> usize {
        size(self.0.body_len)
    }

    /// Where the file keeps the checksums of `blocks`.
    pub fn checksums_of(&self, blocks: Range<usize>) -> Range<usize> {
        let start = HEADER_LEN + self.body_len();
        start + blocks.start * CHECKSUM..start + blocks.end * CHECKSUM
    }

    /// Checks the blocks in `bytes`, which start at block `first`.
    pub fn check_blocks(&self, first: usize, bytes: &[u8], checksums: &[u8]) -> Result<(), Error> {
        let mut stored = checksums.chunks(CHECKSUM);
        for (index, block) in (first..).zip(bytes.chunks(BLOCK)) {
            if stored.next() != Some(&block_checksum(self.0.content_id, index, block)) {
                return Err(Error::DamagedBlock { at: HEADER_LEN + index * BLOCK });
            }
        }
        Ok(())
    }
}
