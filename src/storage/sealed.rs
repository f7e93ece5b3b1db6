//! The body of a mapped binary file, whose own checksums vouch for each copy of a block.

use super::cache::{Cached, Original};
use crate::bytes::{Bytes, Mapped, Part};
use crate::fingerprint::Fingerprint;
use crate::format::{BLOCK, Error, HEADER_LEN, Header};

pub struct SealedBody {
    pub file: Bytes,
    /// As it was when the file was opened. Its content id seeds the checksums, so the blocks of a
    /// file that is copied over this one fail them.
    pub header: Header,
}

impl Original for SealedBody {
    fn len(&self) -> usize {
        self.header.body_len()
    }

    fn read_blocks(&self, first: usize, out: &mut [u8]) -> Result<(), Error> {
        let stored = self.header.checksums_of(first..first + out.len().div_ceil(BLOCK));
        let mut checksums = vec![0; stored.len()];
        let parts = &mut [(HEADER_LEN + first * BLOCK, &mut *out), (stored.start, &mut checksums)];
        self.file.read_unchecked(parts).map_err(Error::Unreadable)?;
        let checked = self.header.check_blocks(first, out, &checksums);
        checked.map_err(|damage| self.file.check().map_or_else(Error::Unreadable, |()| damage))
    }
}

impl Mapped for Cached<SealedBody> {
    fn read(&self, at: usize, out: &mut [u8]) -> Result<(), &'static str> {
        Cached::read(self, at, out)
    }

    fn read_unchecked(&self, parts: &mut [Part<'_>]) -> Result<(), &'static str> {
        parts.iter_mut().try_for_each(|(at, out)| Cached::read(self, *at, out))
    }

    fn check(&self) -> Result<(), &'static str> {
        self.original.file.check()
    }

    fn address(&self) -> Result<*const u8, &'static str> {
        Ok(self.original.file.address()?.wrapping_add(HEADER_LEN))
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of((self.original.file.fingerprint(), HEADER_LEN))
    }
}
