//! Why bytes could not be read or written.

use super::header::VERSION;
use super::limits::MAX_DEPTH;

/// Owns nothing, so it may be dropped by a Lua error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NotBinary,
    Newer {
        version: u32,
    },
    WrongSize {
        expected: u64,
        found: u64,
    },
    DamagedHeader,
    /// `at` is an offset in the file, here and below.
    DamagedBlock {
        at: usize,
    },
    Malformed {
        at: usize,
    },
    TooDeep,
    Expands {
        limit: u64,
    },
    Unreadable(&'static str),
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotBinary => write!(out, "not a binary resource file: the magic is missing"),
            Self::Newer { version } => write!(
                out,
                "format version {version} is newer than version {VERSION}, which this build \
                 reads; upgrade resource"
            ),
            Self::WrongSize { expected, found } => {
                let how = if found < expected { "truncated" } else { "too long" };
                write!(out, "damaged: {how}, expected {expected} bytes and found {found}")
            }
            Self::DamagedHeader => write!(out, "damaged: the header fails its checksum"),
            Self::DamagedBlock { at } => {
                write!(out, "damaged: the block at byte {at} fails its checksum")
            }
            Self::Malformed { at } => write!(out, "damaged: malformed data at byte {at}"),
            Self::TooDeep => write!(out, "tables nest deeper than the limit of {MAX_DEPTH}"),
            Self::Expands { limit } => {
                write!(out, "shared subtrees expand beyond the limit of {limit} values")
            }
            Self::Unreadable(cause) => out.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}
