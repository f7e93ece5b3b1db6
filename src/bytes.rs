//! Shared, immutable bytes that may live on the heap or in a mapped file.

use std::ops::Range;
use std::sync::Arc;

/// Blobs start on this boundary, in files and in memory.
pub const ALIGNMENT: usize = 16;

/// Whatever keeps a run of bytes alive.
pub trait Backing: Send + Sync {
    /// The whole run. Its address and length never change.
    fn bytes(&self) -> &[u8];

    /// Whether the bytes may be touched now. A mapped file that changed in place says why not.
    fn check(&self) -> Result<(), &'static str> {
        Ok(())
    }

    fn is_mapped(&self) -> bool {
        false
    }
}

impl Backing for Vec<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }
}

/// A cheaply cloned part of a [`Backing`].
#[derive(Clone)]
pub struct Bytes {
    backing: Arc<dyn Backing>,
    range: Range<usize>,
}

impl Bytes {
    pub fn new(backing: Arc<dyn Backing>) -> Self {
        let range = 0..backing.bytes().len();
        Self { backing, range }
    }

    /// `None` if there is not enough memory.
    pub fn copy_of(content: &[u8]) -> Option<Self> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(content.len() + ALIGNMENT).ok()?;
        bytes.extend_from_slice(content);
        Some(bytes.into())
    }

    /// The bytes, unless their file has changed under them. Ask again for each operation.
    #[inline]
    pub fn get(&self) -> Result<&[u8], &'static str> {
        self.backing.check()?;
        Ok(&self.backing.bytes()[self.range.clone()])
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    pub fn is_mapped(&self) -> bool {
        self.backing.is_mapped()
    }

    /// A part of these bytes, or `None` if `range` reaches outside them.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len()).then(|| Self {
            backing: Arc::clone(&self.backing),
            range: self.range.start + range.start..self.range.start + range.end,
        })
    }
}

impl From<Vec<u8>> for Bytes {
    /// The result starts on an [`ALIGNMENT`] boundary, which most allocators give for free.
    fn from(mut bytes: Vec<u8>) -> Self {
        let len = bytes.len();
        let mut start = 0;
        if !bytes.as_ptr().addr().is_multiple_of(ALIGNMENT) {
            bytes.resize(len + ALIGNMENT, 0);
            start = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
            bytes.copy_within(..len, start);
        }
        Self { backing: Arc::new(bytes), range: start..start + len }
    }
}

impl std::fmt::Debug for Bytes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Bytes({})", self.len())
    }
}
