//! Nobody may truncate a mapped file on Windows, so an editor could not save over one. A file is
//! read through its handle instead, and mapped only if someone asks for its address.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;
use std::path::Path;
use std::sync::OnceLock;

use memmap2::{MmapOptions, MmapRaw};

use super::CopyError;
use crate::bytes::Part;
use crate::storage::stamp::Stamp;

/// A part of a file. It keeps that file alive under any name or none.
pub struct FileMap {
    file: File,
    offset: u64,
    len: usize,
    view: OnceLock<MmapRaw>,
}

impl FileMap {
    pub fn new(file: &File, offset: u64, len: usize) -> io::Result<Self> {
        Ok(Self { file: file.try_clone()?, offset, len, view: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn address(&self) -> io::Result<*const u8> {
        if let Some(view) = self.view.get() {
            return Ok(view.as_ptr());
        }
        let view =
            MmapOptions::new().offset(self.offset).len(self.len).map_raw_read_only(&self.file)?;
        Ok(self.view.get_or_init(|| view).as_ptr())
    }

    /// The file's stamp as it is now.
    pub fn stamp(&self, _: &Path, _: &Stamp) -> Option<Stamp> {
        self.file.metadata().ok().as_ref().map(Stamp::of)
    }

    pub fn copy(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        for (at, out) in parts {
            let mut done = 0;
            while done < out.len() {
                match self.file.seek_read(&mut out[done..], self.offset + (*at + done) as u64) {
                    Ok(0) | Err(_) => return Err(CopyError::Gone),
                    Ok(count) => done += count,
                }
            }
        }
        Ok(())
    }
}
