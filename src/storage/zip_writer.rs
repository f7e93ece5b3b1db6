//! Zips for `pack`: the same entries always give the same bytes.

use std::io::{self, Seek, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, PreparedZipFile, System, ZIP64_BYTES_THR, ZipWriter};

use super::file::MAX_READ_SIZE;
use super::save::save_with;
use super::zip::{MAX_DENSE_ENTRY, MAX_DENSE_TOTAL, is_dense};
use crate::bytes::{ALIGNMENT, Bytes};
use crate::format;

/// A file that is ready to go into a zip. Making one does the compression, on any thread.
pub struct ZipEntry(Content);

enum Content {
    Deflated(Box<PreparedZipFile>),
    /// Deflated as long as the zip has room for dense entries, and stored from then on.
    Dense {
        deflated: Box<PreparedZipFile>,
        name: String,
        bytes: Bytes,
    },
    Stored {
        name: String,
        bytes: Bytes,
    },
}

impl ZipEntry {
    /// Stored uncompressed are large binary files, which then map in place, files that do not
    /// shrink, and those that shrink so far that a mount would take them for a bomb.
    pub fn new(name: &str, bytes: Bytes) -> Result<Self, String> {
        let unreadable = |cause| format!("{name}: {cause}");
        let size = bytes.len() as u64;
        if size <= MAX_READ_SIZE || !format::starts_binary(&bytes).map_err(unreadable)? {
            let content = &*bytes.read(0..bytes.len()).map_err(unreadable)?;
            let deflated =
                PreparedZipFile::from_data(name, options(CompressionMethod::Deflated), content)
                    .map_err(|error| format!("{name}: cannot be compressed: {error}"))?;
            let (compressed, deflated) = (deflated.compressed_size(), Box::new(deflated));
            if !is_dense(size, compressed) && compressed < size {
                return Ok(Self(Content::Deflated(deflated)));
            } else if is_dense(size, compressed) && size <= MAX_DENSE_ENTRY {
                return Ok(Self(Content::Dense { deflated, name: name.to_owned(), bytes }));
            }
        }
        Ok(Self(Content::Stored { name: name.to_owned(), bytes }))
    }

    fn add_to(
        self,
        zip: &mut ZipWriter<impl Write + Seek>,
        dense_room: &mut u64,
    ) -> io::Result<()> {
        let (name, bytes) = match self.0 {
            Content::Deflated(deflated) => return Ok(zip.add_prepared_file(*deflated)?),
            Content::Dense { deflated, bytes, .. } if bytes.len() as u64 <= *dense_room => {
                *dense_room -= bytes.len() as u64;
                return Ok(zip.add_prepared_file(*deflated)?);
            }
            Content::Dense { name, bytes, .. } | Content::Stored { name, bytes } => (name, bytes),
        };
        let size = bytes.len() as u64;
        let alignment = if size > MAX_READ_SIZE { ALIGNMENT as u16 } else { 1 };
        let options = options(CompressionMethod::Stored)
            .with_alignment(alignment)
            .large_file(size >= ZIP64_BYTES_THR);
        zip.start_file(&name, options)?;
        bytes.write_to(zip).map_err(|error| io::Error::other(format!("{name}: {error}")))
    }
}

fn options(method: CompressionMethod) -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_method(method)
        .last_modified_time(DateTime::default())
        .system(System::Unix)
        .unix_permissions(0o644)
}

/// Saves `entries`, in the order given, as [`save`](super::save()) would. The first error among
/// them leaves the old file.
pub fn save_zip(
    os_path: &Path,
    entries: impl IntoIterator<Item = Result<ZipEntry, String>>,
) -> Result<(), String> {
    save_within(MAX_DENSE_TOTAL, os_path, entries)
}

pub(super) fn save_within(
    mut dense_room: u64,
    os_path: &Path,
    entries: impl IntoIterator<Item = Result<ZipEntry, String>>,
) -> Result<(), String> {
    save_with(os_path, |file| {
        let mut zip = ZipWriter::new(file);
        for entry in entries {
            if let Err(error) = entry.map_err(io::Error::other)?.add_to(&mut zip, &mut dense_room) {
                // Dropping it would try to finish the zip, and complain on the host's stderr.
                std::mem::forget(zip);
                return Err(error);
            }
        }
        zip.finish()?;
        Ok(())
    })
}
