//! Shared, immutable bytes that may live on the heap or in a mapped file.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use crate::fingerprint::Fingerprint;

/// Blobs start on this boundary, in files and in memory.
pub const ALIGNMENT: usize = 16;
pub const NO_MEMORY: &str = "not enough memory";
/// How much of a mapped file [`Bytes::pieces`] holds at a time.
const PIECE_LEN: usize = 256 << 10;

/// An offset, and the place for the bytes from there on.
pub type Part<'a> = (usize, &'a mut [u8]);

/// Equal only for clones of one [`Bytes`], for as long as one of them lives.
pub type Identity = (usize, Range<usize>);

/// A mapped file. Another process may change it at any moment, so its bytes are only ever copied.
pub trait Mapped: Send + Sync {
    /// Copies what the file held at `at` when it was mapped, or fails.
    fn read(&self, at: usize, out: &mut [u8]) -> Result<(), &'static str>;

    /// Copies whatever the file holds now, for a caller that has checksums.
    fn read_unchecked(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str>;

    /// Fails if the file is seen to have changed.
    fn check(&self) -> Result<(), &'static str>;

    fn address(&self) -> Result<*const u8, &'static str>;

    /// Equal for two mappings only if either can serve for the other.
    fn fingerprint(&self) -> Fingerprint;
}

#[derive(Clone)]
enum Backing {
    Heap(Arc<Vec<u8>>),
    Mapped(Arc<dyn Mapped>),
}

/// A cheaply cloned run of bytes.
#[derive(Clone)]
pub struct Bytes {
    backing: Backing,
    range: Range<usize>,
}

impl Bytes {
    pub fn mapped(file: Arc<dyn Mapped>, range: Range<usize>) -> Self {
        Self { backing: Backing::Mapped(file), range }
    }

    /// `None` if there is not enough memory.
    pub fn copy_of(content: &[u8]) -> Option<Self> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(content.len() + ALIGNMENT).ok()?;
        bytes.extend_from_slice(content);
        Some(bytes.into())
    }

    /// The bytes, if they are on the heap. All other methods serve mapped ones too.
    #[inline]
    pub fn get(&self) -> Result<&[u8], &'static str> {
        match &self.backing {
            Backing::Heap(bytes) => Ok(&bytes[self.range.clone()]),
            Backing::Mapped(_) => Err("internal error: a mapped file cannot be read in place"),
        }
    }

    /// Fills `out` from `at` on, which must be within these bytes.
    pub fn read_into(&self, at: usize, out: &mut [u8]) -> Result<(), &'static str> {
        assert!(at + out.len() <= self.len());
        let at = self.range.start + at;
        match &self.backing {
            Backing::Heap(bytes) => out.copy_from_slice(&bytes[at..at + out.len()]),
            Backing::Mapped(file) => file.read(at, out)?,
        }
        Ok(())
    }

    /// As much of `range` as there is.
    pub fn read(&self, range: Range<usize>) -> Result<Cow<'_, [u8]>, &'static str> {
        let range = range.start.min(self.len())..range.end.min(self.len());
        if let Ok(bytes) = self.get() {
            return Ok(Cow::Borrowed(&bytes[range]));
        }
        let mut copy = Vec::new();
        copy.try_reserve_exact(range.len() + ALIGNMENT).map_err(|_| NO_MEMORY)?;
        copy.resize(range.len(), 0);
        self.read_into(range.start, &mut copy)?;
        Ok(Cow::Owned(copy))
    }

    /// All the bytes, without holding them all. Runs of one length are cut at the same places.
    pub fn pieces(&self) -> impl Iterator<Item = Result<Cow<'_, [u8]>, &'static str>> {
        (0..self.len()).step_by(PIECE_LEN).map(|at| self.read(at..at.saturating_add(PIECE_LEN)))
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        self.pieces().try_for_each(|piece| out.write_all(&piece.map_err(io::Error::other)?))
    }

    /// Equal bytes that no change to a file can reach.
    pub fn unmapped(&self) -> Result<Self, &'static str> {
        Ok(match self.read(0..self.len())? {
            Cow::Borrowed(_) => self.clone(),
            Cow::Owned(copy) => copy.into(),
        })
    }

    pub fn equals(&self, other: &Self) -> Result<bool, &'static str> {
        if self.len() != other.len() || self.identity() == other.identity() {
            return Ok(self.len() == other.len());
        }
        for (own, other) in self.pieces().zip(other.pieces()) {
            if own? != other? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// See [`Mapped::read_unchecked`].
    pub fn read_unchecked(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str> {
        let Backing::Mapped(file) = &self.backing else {
            return parts.iter_mut().try_for_each(|(at, out)| self.read_into(*at, out));
        };
        parts.iter_mut().for_each(|(at, _)| *at += self.range.start);
        file.read_unchecked(parts)
    }

    /// See [`Mapped::check`].
    pub fn check(&self) -> Result<(), &'static str> {
        match &self.backing {
            Backing::Heap(_) => Ok(()),
            Backing::Mapped(file) => file.check(),
        }
    }

    /// Where the bytes are, for as long as a clone lives. Touching mapped ones may raise a signal.
    pub fn address(&self) -> Result<*const u8, &'static str> {
        let start = match &self.backing {
            Backing::Heap(bytes) => bytes.as_ptr(),
            Backing::Mapped(file) => file.address()?,
        };
        Ok(start.wrapping_add(self.range.start))
    }

    pub fn identity(&self) -> Identity {
        let backing = match &self.backing {
            Backing::Heap(bytes) => Arc::as_ptr(bytes).addr(),
            Backing::Mapped(file) => Arc::as_ptr(file).addr(),
        };
        (backing, self.range.clone())
    }

    /// Stands for the content, or for the version of a mapped file, which it does not read.
    pub fn fingerprint(&self) -> Fingerprint {
        match &self.backing {
            Backing::Heap(bytes) => Fingerprint::of_bytes(&bytes[self.range.clone()]),
            Backing::Mapped(file) => Fingerprint::of((file.fingerprint(), &self.range)),
        }
    }

    pub fn len(&self) -> usize {
        self.range.len()
    }

    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.backing, Backing::Mapped(_))
    }

    /// A part of these bytes, or `None` if `range` reaches outside them.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        (range.start <= range.end && range.end <= self.len()).then(|| Self {
            backing: self.backing.clone(),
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
        Self { backing: Backing::Heap(Arc::new(bytes)), range: start..start + len }
    }
}

impl std::fmt::Debug for Bytes {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Bytes({})", self.len())
    }
}
