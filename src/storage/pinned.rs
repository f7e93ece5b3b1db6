//! A file as it was at one moment, whatever becomes of its name. All snapshots of it share it.

use std::io;
use std::path::Path;

use super::file::{CHANGED, Handle, MAX_READ_SIZE, MapPolicy, OpenFile};
use super::mapped;
use super::mapping::CAN_MAP;
use super::stamp::Stamp;
use crate::bytes::Bytes;
use crate::fingerprint::Fingerprint;
use crate::format;
use crate::registry::{Registry, Shared};

static FILES: Registry<Pinned> = Registry::new();

pub struct Pinned {
    bytes: Bytes,
    pub fingerprint: Fingerprint,
    pub stamp: Stamp,
}

impl Pinned {
    /// Fails unless the file still has `stamp`.
    pub fn of(path: &Path, stamp: Stamp) -> io::Result<Shared<Self>> {
        if stamp.is_conclusive() {
            return FILES.get_or_make(Fingerprint::of((path, stamp)), || Self::take(path, stamp));
        }
        let pinned = Self::take(path, stamp)?;
        FILES.get_or_make(Fingerprint::of((path, stamp, pinned.fingerprint)), || Ok(pinned))
    }

    fn take(path: &Path, stamp: Stamp) -> io::Result<Self> {
        let file = OpenFile::open(path)?;
        if file.stamp != stamp {
            return Err(io::Error::other(CHANGED));
        }
        // Windows refuses to rename a folder that has an open file, and this must allow that.
        let bytes = if stamp.len > MAX_READ_SIZE && CAN_MAP && cfg!(unix) {
            mapped::map_with_checksums(&file)?
        } else {
            file.read(0..stamp.len)?.into()
        };
        file.confirm_reads()?;
        Ok(Self { fingerprint: bytes.fingerprint(), bytes, stamp })
    }

    pub fn read(&self, policy: MapPolicy) -> Result<Bytes, &'static str> {
        match policy {
            MapPolicy::Always => Ok(self.bytes.clone()),
            MapPolicy::Binary if format::starts_binary(&self.bytes)? => Ok(self.bytes.clone()),
            _ => self.bytes.unmapped(),
        }
    }

    /// As much as a header takes.
    pub fn start(&self) -> Result<Vec<u8>, &'static str> {
        let mut start = vec![0; self.bytes.len().min(format::HEADER_LEN)];
        self.bytes.read_into(0, &mut start).map(|()| start)
    }

    pub fn open<'a>(&self, path: &'a Path) -> OpenFile<'a> {
        let (bytes, fingerprint) = (self.bytes.clone(), self.fingerprint);
        let file = Handle::Pinned { bytes, fingerprint, position: 0.into() };
        OpenFile { file, path, stamp: self.stamp }
    }
}
