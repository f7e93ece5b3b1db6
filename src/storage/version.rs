//! What a mount remembers of a read, to tell later whether the file has changed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use twox_hash::XxHash3_64;

use super::stamp::Stamp;
use crate::bytes::Bytes;
use crate::fingerprint::Fingerprint;

/// One attempt to read a file that a mount holds. An error is only the cause, without the name.
pub struct Reading {
    pub bytes: Result<Bytes, String>,
    pub version: Version,
}

#[derive(Debug)]
pub enum Version {
    File {
        stamp: Option<Stamp>,
        doubt: Option<Doubt>,
    },
    /// The CRC and size, or nothing in a zip that could not be read. An entry that is mapped or
    /// damaged is also tied to the zip's own stamp.
    Entry {
        content: Option<(u32, u64)>,
        tied_to: Option<Stamp>,
    },
    /// In a snapshot of a folder.
    Pinned(Fingerprint),
    Hosted {
        mtime: Option<f64>,
        hash: Option<u64>,
        doubt: Option<Doubt>,
    },
}

/// A file read so soon after it was written that a second write may not move its timestamp. Its
/// content is compared until a comparison has been made after that can no longer happen.
#[derive(Debug)]
pub struct Doubt {
    /// How many bytes from the start were hashed.
    pub len: usize,
    hash: u64,
    until: Instant,
    settled: AtomicBool,
}

impl Doubt {
    pub fn new(content: &[u8], until: Instant) -> Self {
        Self { len: content.len(), hash: hash(content), until, settled: AtomicBool::new(false) }
    }

    /// Whether the content has changed. Once the doubt is settled, `hash_now` is not called.
    pub fn finds_change(&self, hash_now: impl FnOnce() -> Option<u64>) -> bool {
        if self.settled.load(Ordering::Relaxed) {
            return false;
        }
        let is_last = Instant::now() >= self.until;
        let is_same = hash_now() == Some(self.hash);
        self.settled.store(is_same && is_last, Ordering::Relaxed);
        !is_same
    }
}

pub fn hash(content: &[u8]) -> u64 {
    XxHash3_64::oneshot(content)
}
