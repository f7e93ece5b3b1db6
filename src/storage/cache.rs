//! The process's verified copies of parts of mapped files. Values are decoded only from these.
//!
//! When the copies reach the budget they are all let go, and what is still wanted is copied again.
//! A read that is under way keeps the copy that it started with until it ends.

use std::collections::{BTreeMap, btree_map};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use super::mapping::{Mirror, page_size};
use crate::bytes::NO_MEMORY;
use crate::format::{BLOCK, Error, Fetch};
use crate::per_process::{PerProcess, lock};

const BUDGET: usize = 16 << 20;
/// What is copied at once where more reads are likely. Longer runs of bytes pass the cache by.
const READ_AHEAD: usize = 32 << 10;
/// Reads are all over a file once they have touched one page in this many.
const DENSE: usize = 16;
const MAX_PIECE: usize = 512 << 10;

static CACHE: PerProcess<Mutex<Cache>> =
    PerProcess::new(Mutex::new(Cache { entries: BTreeMap::new(), held: 0 }));

#[derive(Default)]
struct Cache {
    entries: BTreeMap<u64, Arc<Entry>>,
    /// The bytes copied since it was last emptied.
    held: usize,
}

struct Entry {
    mirror: Mirror,
    /// It has left the cache, so no new read may start on it.
    is_retired: AtomicBool,
}

/// Bytes that can be told from any that have taken their place.
pub trait Original {
    fn len(&self) -> usize;

    /// Fills `out` with whole blocks from `first` on, as they were at first, or fails.
    fn read_blocks(&self, first: usize, out: &mut [u8]) -> Result<(), Error>;
}

pub struct Cached<T> {
    id: u64,
    pub original: T,
}

/// Lets one thread find a file's copy again without the cache's lock.
#[derive(Default)]
pub struct Shortcut(Weak<Entry>);

/// One read's hold on a file's copy.
pub struct View<'a, T> {
    file: &'a Cached<T>,
    entry: Arc<Entry>,
}

impl<T: Original> Cached<T> {
    pub fn new(original: T) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), original }
    }

    /// `shortcut` must serve this file alone.
    #[inline]
    pub fn view(&self, shortcut: &mut Shortcut) -> Result<View<'_, T>, Error> {
        let entry = match shortcut.0.upgrade() {
            Some(entry) if !entry.is_retired.load(Ordering::Relaxed) => entry,
            _ => self.find_entry(shortcut)?,
        };
        Ok(View { file: self, entry })
    }

    #[cold]
    fn find_entry(&self, shortcut: &mut Shortcut) -> Result<Arc<Entry>, Error> {
        let mut cache = lock(CACHE.get());
        let entry = match cache.entries.entry(self.id) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(place) => {
                let mirror = Mirror::new(self.original.len());
                let mirror = mirror.map_err(|_| Error::Unreadable(NO_MEMORY))?;
                place.insert(Arc::new(Entry { mirror, is_retired: false.into() }))
            }
        };
        shortcut.0 = Arc::downgrade(entry);
        Ok(Arc::clone(entry))
    }

    /// Shows the bytes of `range` to `visit`, in order.
    pub fn visit(&self, range: Range<usize>, mut visit: impl FnMut(&[u8])) -> Result<(), Error> {
        let blocks = range.start / BLOCK..range.end.div_ceil(BLOCK);
        if range.len() <= READ_AHEAD {
            let view = self.view(&mut Shortcut::default())?;
            for index in blocks.clone().filter(|&index| !view.mirror().filled().has(index)) {
                view.fetch(index..blocks.end)?;
            }
            visit(&view.mirror().bytes()[range]);
            return Ok(());
        }
        for first in blocks.clone().step_by(MAX_PIECE / BLOCK) {
            let piece = self.read_blocks(first..blocks.end.min(first + MAX_PIECE / BLOCK))?;
            let start = first * BLOCK;
            visit(&piece[range.start.saturating_sub(start)..piece.len().min(range.end - start)]);
        }
        Ok(())
    }

    /// As [`Mapped::read`](crate::bytes::Mapped::read).
    pub fn read(&self, at: usize, out: &mut [u8]) -> Result<(), &'static str> {
        let mut done = 0;
        let read = self.visit(at..at + out.len(), |piece| {
            out[done..done + piece.len()].copy_from_slice(piece);
            done += piece.len();
        });
        read.map_err(|error| match error {
            Error::Unreadable(cause) => cause,
            _ => "damaged: a block fails its checksum",
        })
    }

    fn read_blocks(&self, blocks: Range<usize>) -> Result<Vec<u8>, Error> {
        let end = self.original.len().min(blocks.end * BLOCK);
        let mut copy = vec![0; end - blocks.start * BLOCK];
        self.original.read_blocks(blocks.start, &mut copy)?;
        Ok(copy)
    }
}

impl<T> Drop for Cached<T> {
    fn drop(&mut self) {
        let mut cache = lock(CACHE.get());
        let entry = cache.entries.remove(&self.id);
        if cache.entries.is_empty() {
            *cache = Cache::default();
        }
        // Unmapping is slow, so others need not wait for it.
        drop((cache, entry));
    }
}

impl<T> View<'_, T> {
    #[inline]
    pub fn mirror(&self) -> &Mirror {
        &self.entry.mirror
    }

    fn keep(&self, first: usize, blocks: &[u8]) {
        let mut cache = lock(CACHE.get());
        let written = self.mirror().fill(first, blocks);
        if !cache.entries.get(&self.file.id).is_some_and(|own| Arc::ptr_eq(own, &self.entry)) {
            // News only in a forked child, whose cache lacks the parent's entries.
            self.entry.is_retired.store(true, Ordering::Relaxed);
            return;
        }
        cache.held += written.next_multiple_of(page_size());
        if cache.held > BUDGET {
            let full = std::mem::take(&mut *cache);
            drop(cache);
            full.entries.values().for_each(|it| it.is_retired.store(true, Ordering::Relaxed));
        }
    }
}

/// Whether whole copies of all the files that are being read would fit the budget.
fn has_room_for_all() -> bool {
    let take = |room: usize, entry: &Arc<Entry>| room.checked_sub(entry.mirror.bytes().len());
    lock(CACHE.get()).entries.values().try_fold(BUDGET, take).is_some()
}

impl<T: Original> Fetch for View<'_, T> {
    fn fetch(&self, wanted: Range<usize>) -> Result<(), Error> {
        // Memory is taken by the page, so the rest of a page comes for free.
        let per_page = page_size() / BLOCK;
        let (len, filled) = (self.file.original.len(), self.mirror().filled());
        let page = wanted.start - wanted.start % per_page;
        // Scattered reads often find one page before theirs filled, but seldom several.
        let is_filled = |back| page >= back && filled.has(page - back);
        let is_moving_on = (1..=4).all(|pages| is_filled(pages * per_page));
        // A page costs half as much among others, which pays if they will stay.
        let is_dense = filled.missing() * BLOCK < len - len / DENSE
            && !self.entry.is_retired.load(Ordering::Relaxed)
            && has_room_for_all();
        let count = per_page.max(if is_moving_on || is_dense { READ_AHEAD / BLOCK } else { 0 });
        let first = if is_dense { page - page % count } else { page };
        match self.file.read_blocks(first..first + count) {
            Ok(blocks) => self.keep(first, &blocks),
            // Damage to a neighbour must not fail this block.
            Err(_) => {
                self.keep(wanted.start, &self.file.read_blocks(wanted.start..wanted.start + 1)?);
            }
        }
        Ok(())
    }
}
