//! The memory that the system maps: files, which only the kernel touches, and copies of them.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::path::PathBuf;

use memmap2::{MmapOptions, MmapRaw};

use crate::bytes::Part;
use crate::format::{BLOCK, Verified};

/// What [`FileMap::copy`] takes at most.
pub const MAX_PARTS: usize = 8;

pub fn page_size() -> usize {
    #[cfg(unix)]
    // SAFETY: `sysconf` has no requirements.
    if let Ok(size) = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }) {
        return size;
    }
    4096
}

/// Returns the heap's free pages to the system. glibc keeps those that lie below any in use.
pub fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no requirements, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// A part of a file. It keeps that file alive under any name or none, and holds no descriptor.
pub struct FileMap(MmapRaw);

pub enum CopyError {
    /// The file no longer reaches that far, or its disk has failed.
    Gone,
    /// The system refused the means of copying, and may not the next time.
    #[cfg_attr(not(unix), allow(dead_code))]
    Refused,
}

impl FileMap {
    pub fn new(file: &File, offset: u64, len: usize) -> io::Result<Self> {
        MmapOptions::new().offset(offset).len(len).map_raw_read_only(file).map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn address(&self) -> *const u8 {
        self.0.as_ptr()
    }

    /// The name that the file has now, where the system tells it.
    pub fn current_path(&self) -> Option<PathBuf> {
        let (start, page) = (self.address().addr(), page_size());
        let (start, end) = (start - start % page, (start + self.len()).next_multiple_of(page));
        let link = format!("/proc/self/map_files/{start:x}-{end:x}");
        cfg!(target_os = "linux").then(|| std::fs::read_link(link).ok())?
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
    #[cfg(all(unix, not(target_os = "emscripten")))]
    pub(super) fn copy_each(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        use std::io::Read;
        use std::os::fd::AsRawFd;

        let mut send = || -> io::Result<()> {
            let (sender, mut receiver) = std::os::unix::net::UnixStream::pair()?;
            sender.set_nonblocking(true)?;
            for (at, out) in parts.iter_mut() {
                let mut done = 0;
                while done < out.len() {
                    let from = self.address().wrapping_add(*at + done).cast();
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

    /// Windows refuses to truncate a mapped file, but its disk or share can still go away.
    #[cfg(windows)]
    fn copy_each(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn GetCurrentProcess() -> isize;
            fn ReadProcessMemory(
                process: isize,
                from: *const u8,
                to: *mut u8,
                len: usize,
                copied: *mut usize,
            ) -> i32;
        }
        let is_copied = parts.iter_mut().all(|(at, out)| {
            let (from, to) = (self.address().wrapping_add(*at), out.as_mut_ptr());
            // SAFETY: the kernel writes only to `out`, and checks what it reads.
            unsafe { ReadProcessMemory(GetCurrentProcess(), from, to, out.len(), &mut 0) != 0 }
        });
        if is_copied { Ok(()) } else { Err(CopyError::Gone) }
    }

    #[cfg(any(target_os = "emscripten", not(any(unix, windows))))]
    fn copy_each(&self, parts: &mut [Part<'_>]) -> Result<(), CopyError> {
        for (at, out) in parts {
            // SAFETY: `copy` has checked the bounds, and here a mapping is ordinary memory.
            unsafe { self.address().add(*at).copy_to_nonoverlapping(out.as_mut_ptr(), out.len()) };
        }
        Ok(())
    }
}

/// A private copy of a file, filled in block by block. What is still blank takes no memory.
pub struct Mirror {
    memory: MmapRaw,
    filled: Verified,
}

impl Mirror {
    /// It ends with 8 zeros after `len`, as the reader needs.
    pub fn new(len: usize) -> io::Result<Self> {
        let memory = MmapOptions::new().len(len + size_of::<u64>()).no_reserve_swap().map_anon()?;
        // One block would otherwise take 2 MiB. A kernel without huge pages refuses the advice.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::NoHugePage);
        Ok(Self { memory: memory.into(), filled: Verified::none(len) })
    }

    #[inline]
    pub fn filled(&self) -> &Verified {
        &self.filled
    }

    /// Only the [`filled`](Self::filled) blocks may be relied on.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the memory is initialized and lives as long as `self`. A filled block is never
        // written again, and readers use no byte of a block until they have seen it filled.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr(), self.memory.len()) }
    }

    /// Fills the blank ones among the blocks from `first` on, and returns how many bytes that was.
    /// Threads must take turns at this.
    pub(super) fn fill(&self, first: usize, blocks: &[u8]) -> usize {
        assert!(first * BLOCK + blocks.len() <= self.memory.len());
        let mut written = 0;
        for (index, block) in (first..).zip(blocks.chunks(BLOCK)) {
            if !self.filled.has(index) {
                // SAFETY: the block is within the memory, and nobody uses it until the next line.
                unsafe {
                    let to = self.memory.as_mut_ptr().add(index * BLOCK);
                    to.copy_from_nonoverlapping(block.as_ptr(), block.len());
                }
                self.filled.add(index);
                written += block.len();
            }
        }
        written
    }
}
