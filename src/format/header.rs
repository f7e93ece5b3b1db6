//! The fixed bytes that start a file.

use twox_hash::XxHash3_64;

use super::error::Error;
use super::wire::{BLOCK, CHECKSUM, is_bit_width};
use crate::bytes::Bytes;

pub const VERSION: u32 = 1;
pub const HEADER_LEN: usize = 80;

/// A type's `build` has already run on the contents.
pub(super) const BUILT: u32 = 1;

/// After PNG's: a transfer that drops the high bit or changes line ends spoils it.
pub(super) const MAGIC: [u8; 8] = *b"\x89RES\r\n\x1a\n";

const SEALED_LEN: usize = HEADER_LEN - CHECKSUM;

/// Whether `bytes` are meant as a binary file. A magic that is cut short or has one wrong byte
/// counts, so that such damage is reported instead of being read in another syntax.
pub fn is_binary(bytes: &[u8]) -> bool {
    match bytes.first_chunk::<8>() {
        Some(start) => start.iter().zip(MAGIC).filter(|&(&a, b)| a != b).count() <= 1,
        None => bytes.len() >= 2 && MAGIC.starts_with(bytes),
    }
}

/// As [`is_binary`], for bytes that may be mapped.
pub fn starts_binary(bytes: &Bytes) -> Result<bool, &'static str> {
    Ok(is_binary(&bytes.read(0..MAGIC.len())?))
}

/// The header as stored, without its checksum. Offsets count from the start of the body.
#[derive(Clone, Copy, Debug, bincode::Encode, bincode::Decode)]
pub struct Fields {
    pub magic: [u8; 8],
    pub version: u32,
    pub flags: u32,
    pub content_id: u64,
    pub body_len: u64,
    pub root: u64,
    pub blobs_at: u64,
    pub entry_bits: u64,
    pub strings: u32,
    pub links: u32,
    pub shapes: u32,
    pub blobs: u32,
}

fn config() -> impl bincode::config::Config {
    bincode::config::legacy().with_limit::<HEADER_LEN>()
}

impl Fields {
    pub(super) fn to_bytes(self) -> [u8; HEADER_LEN] {
        let mut bytes = [0; HEADER_LEN];
        let (sealed, checksum) = bytes.split_at_mut(SEALED_LEN);
        bincode::encode_into_slice(self, sealed, config()).expect("the fields have a fixed size");
        checksum.copy_from_slice(&XxHash3_64::oneshot(sealed).to_le_bytes());
        bytes
    }

    pub(super) fn from_bytes(file: &[u8]) -> Option<Self> {
        bincode::decode_from_slice(file.get(..SEALED_LEN)?, config()).ok().map(|(own, _)| own)
    }
}

/// A header that agrees with its checksum and with the length of its file.
#[derive(Clone, Copy, Debug)]
pub struct Header(pub(super) Fields);

impl Header {
    /// `file` is the start of a file of `len` bytes.
    pub fn read(file: &[u8], len: usize) -> Result<Self, Error> {
        if !is_binary(file) {
            return Err(Error::NotBinary);
        }
        let found = len as u64;
        let (Some(fields), Some(checksum)) =
            (Fields::from_bytes(file), file.get(SEALED_LEN..HEADER_LEN))
        else {
            return Err(Error::WrongSize { expected: HEADER_LEN as u64, found });
        };
        if fields.magic == MAGIC && fields.version > VERSION {
            return Err(Error::Newer { version: fields.version });
        }
        if fields.magic != MAGIC || checksum != &fields.to_bytes()[SEALED_LEN..] {
            return Err(Error::DamagedHeader);
        }
        let checksums = fields.body_len.div_ceil(BLOCK as u64) * CHECKSUM as u64;
        let expected = fields.body_len.saturating_add(checksums + HEADER_LEN as u64);
        if expected != found {
            return Err(Error::WrongSize { expected, found });
        }
        let is_sound = fields.version == VERSION
            && fields.flags & !BUILT == 0
            && fields.root < fields.body_len
            && fields.blobs_at <= fields.body_len
            && is_bit_width(fields.entry_bits)
            && Self(fields).records_at() <= fields.body_len;
        if is_sound { Ok(Self(fields)) } else { Err(Error::Malformed { at: 0 }) }
    }

    pub fn fields(&self) -> &Fields {
        &self.0
    }

    pub fn is_built(&self) -> bool {
        self.0.flags & BUILT != 0
    }

    /// Where the directory ends, and from where its entries count.
    pub fn records_at(&self) -> u64 {
        let Fields { strings, links, shapes, blobs, entry_bits, .. } = self.0;
        let entries: u64 = [strings, links, shapes, blobs].map(u64::from).iter().sum();
        1 + (entries * entry_bits).div_ceil(8)
    }
}
