//! Runs of bytes by id, each held once. A tree keeps its strings, tables and shapes this way.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use super::values::{Mark, ValueList, reserve};

#[derive(Debug)]
pub(super) struct Runs {
    bytes: Vec<u8>,
    /// The low 32 bits of where each run starts, and of where the last one ends.
    bounds: Vec<u32>,
    /// For each 4 GiB, the first of `bounds` that lies beyond them.
    wraps: Vec<usize>,
}

impl Default for Runs {
    fn default() -> Self {
        Self { bytes: Vec::new(), bounds: vec![0], wraps: Vec::new() }
    }
}

impl Runs {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn total_bytes(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &[u8] {
        let index = id as usize;
        if self.wraps.is_empty() {
            &self.bytes[self.bounds[index] as usize..self.bounds[index + 1] as usize]
        } else {
            &self.bytes[self.far_bound(index)..self.far_bound(index + 1)]
        }
    }

    #[cold]
    fn far_bound(&self, index: usize) -> usize {
        let high = self.wraps.partition_point(|&first| first <= index) as u64;
        (high << 32 | u64::from(self.bounds[index])) as usize
    }

    /// Makes a run of the bytes that were added since the last one.
    #[inline]
    fn end_run(&mut self) -> u32 {
        while (self.wraps.len() as u64) < self.bytes.len() as u64 >> 32 {
            self.wraps.push(self.bounds.len());
        }
        reserve(&mut self.bounds, 1);
        self.bounds.push(self.bytes.len() as u32);
        self.len() as u32 - 1
    }
}

/// Finds the ids of one [`Runs`] by their bytes.
#[derive(Default)]
pub(super) struct Interner {
    ids: HashTable<u32>,
    hasher: ahash::RandomState,
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, runs: &mut Runs, bytes: &[u8]) -> u32 {
        self.find(runs, bytes).unwrap_or_else(|hash| {
            reserve(&mut runs.bytes, bytes.len());
            runs.bytes.extend_from_slice(bytes);
            self.add(runs, hash)
        })
    }

    /// As [`intern`](Self::intern), for the values since `mark`, which are taken off `stack`.
    #[inline]
    pub fn take(&mut self, runs: &mut Runs, stack: &mut ValueList, mark: Mark) -> u32 {
        match self.find(runs, stack.since(mark).bytes) {
            Ok(id) => {
                stack.truncate(mark);
                id
            }
            Err(hash) => {
                stack.move_to(mark, &mut runs.bytes);
                self.add(runs, hash)
            }
        }
    }

    /// The id, or else the hash.
    #[inline]
    fn find(&self, runs: &Runs, bytes: &[u8]) -> Result<u32, u64> {
        let hash = hash_of(&self.hasher, bytes);
        self.ids.find(hash, |&id| runs.get(id) == bytes).copied().ok_or(hash)
    }

    #[inline]
    fn add(&mut self, runs: &mut Runs, hash: u64) -> u32 {
        if self.ids.len() == self.ids.capacity() {
            self.grow(runs);
        }
        let id = runs.end_run();
        self.ids.insert_unique(hash, id, |&id| hash_of(&self.hasher, runs.get(id)));
        id
    }

    /// Starts anew, so that the old table and the new are never held together, and the runs are
    /// read in order. While it is small it grows faster, to hash them less often.
    #[cold]
    fn grow(&mut self, runs: &Runs) {
        let len = runs.len();
        self.ids = HashTable::new();
        self.ids = HashTable::with_capacity(if len < 1 << 16 { 4 * len.max(7) } else { 2 * len });
        let hash = |&id: &u32| hash_of(&self.hasher, runs.get(id));
        for id in 0..len as u32 {
            self.ids.insert_unique(hash(&id), id, hash);
        }
    }
}

#[inline]
fn hash_of(state: &ahash::RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}
