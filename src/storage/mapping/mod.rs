//! The memory that the system maps: files, which only the kernel touches, and copies of them.
#![allow(unsafe_code)]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod file_map;

use std::io;

pub use file_map::FileMap;
use memmap2::{MmapOptions, MmapRaw};

use crate::format::{BLOCK, Verified};

/// On the web a mapping is a copy of the whole file, which is then better read.
pub const CAN_MAP: bool = !cfg!(target_family = "wasm");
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

/// Has glibc merge the small blocks that were freed, which it puts off until a large one is asked
/// for. After thousands of evictions that would take milliseconds of one frame.
pub fn merge_freed_blocks() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        std::hint::black_box(Vec::<u8>::with_capacity(4096));
    }
}

pub enum CopyError {
    /// The file no longer reaches that far, or its disk has failed.
    Gone,
    /// The system refused the means of copying, and may not the next time.
    #[cfg_attr(not(unix), allow(dead_code))]
    Refused,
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
        // One call is cheaper than a fault for each page. Kernels before 5.14 refuse it.
        #[cfg(target_os = "linux")]
        if blocks.len() > page_size() {
            let advice = memmap2::Advice::PopulateWrite;
            let _ = self.memory.advise_range(advice, first * BLOCK, blocks.len());
        }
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
