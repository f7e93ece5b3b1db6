//! A mapping whose pages only the kernel touches.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use memmap2::{MmapOptions, MmapRaw};

use super::{CopyError, MAX_PARTS, page_size};
use crate::bytes::Part;
use crate::storage::stamp::Stamp;

/// A part of a file. It keeps that file alive under any name or none, and holds no descriptor.
pub struct FileMap(MmapRaw);

impl FileMap {
    pub fn new(file: &File, offset: u64, len: usize) -> io::Result<Self> {
        MmapOptions::new().offset(offset).len(len).map_raw_read_only(file).map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn address(&self) -> io::Result<*const u8> {
        Ok(self.0.as_ptr())
    }

    /// The stamp of the file that had `old` at `path`. `None` if its name is now unknown.
    pub fn stamp(&self, path: &Path, old: &Stamp) -> Option<Stamp> {
        let stamp_at = |path: &Path| {
            let stamp = Stamp::of(&fs::metadata(path).ok()?);
            (stamp.identity == old.identity).then_some(stamp)
        };
        stamp_at(path).or_else(|| stamp_at(&self.current_path()?))
    }

    /// The name that the file has now, where the system tells it.
    fn current_path(&self) -> Option<PathBuf> {
        let (start, page) = (self.0.as_ptr().addr(), page_size());
        let (start, end) = (start - start % page, (start + self.len()).next_multiple_of(page));
        let link = format!("/proc/self/map_files/{start:x}-{end:x}");
        cfg!(target_os = "linux").then(|| fs::read_link(link).ok())?
    }

    /// Has the kernel copy each part, so that a page that is gone is an error and not a signal.
    pub fn copy(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        let is_inside = |(at, out): &Part<'_>| *at <= self.len() && out.len() <= self.len() - at;
        assert!(parts.len() <= MAX_PARTS && parts.iter().all(is_inside));
        #[cfg(target_os = "linux")]
        if self.copy_at_once(parts) {
            return Ok(());
        }
        self.copy_each(parts)
    }

    /// Fails for a page that is gone, but also where a sandbox or an emulator lacks the call.
    #[cfg(target_os = "linux")]
    fn copy_at_once(&self, parts: &mut [Part<'_>]) -> bool {
        let mut to = [libc::iovec { iov_base: std::ptr::null_mut(), iov_len: 0 }; MAX_PARTS];
        let (mut from, mut total) = (to, 0);
        for (position, (at, out)) in parts.iter_mut().enumerate() {
            let source = self.0.as_mut_ptr().wrapping_add(*at);
            from[position] = libc::iovec { iov_base: source.cast(), iov_len: out.len() };
            to[position] = libc::iovec { iov_base: out.as_mut_ptr().cast(), iov_len: out.len() };
            total += out.len();
        }
        let (to, from, count) = (to.as_ptr(), from.as_ptr(), parts.len() as libc::c_ulong);
        // SAFETY: the kernel writes only to the parts' own buffers, and checks what it reads.
        let copied = unsafe { libc::process_vm_readv(libc::getpid(), to, count, from, count, 0) };
        usize::try_from(copied) == Ok(total)
    }

    /// Sends the bytes through a socket, which any Unix can do.
    pub(in crate::storage) fn copy_each(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        let mut send = || -> io::Result<()> {
            let (sender, mut receiver) = UnixStream::pair()?;
            sender.set_nonblocking(true)?;
            for (at, out) in parts.iter_mut() {
                let mut done = 0;
                while done < out.len() {
                    let from = self.0.as_ptr().wrapping_add(*at + done).cast();
                    // SAFETY: the kernel checks what it reads.
                    let sent = unsafe { libc::write(sender.as_raw_fd(), from, out.len() - done) };
                    let sent = usize::try_from(sent).map_err(|_| io::Error::last_os_error())?;
                    receiver.read_exact(&mut out[done..done + sent])?;
                    done += sent;
                }
            }
            Ok(())
        };
        send().map_err(|error| match error.raw_os_error() {
            Some(libc::EFAULT) => CopyError::Gone,
            _ => CopyError::Refused,
        })
    }
}
