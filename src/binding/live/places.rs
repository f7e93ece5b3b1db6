//! The paths of one file's live tables, as a tree of numbered places.
//!
//! Making a table only appends its place. The index that finds a place by its parent and key is
//! brought up to date when a search first needs that, which a walk over rows never does.

use std::hash::{BuildHasher, Hasher};

use ahash::RandomState;
use hashbrown::HashTable;

use crate::format::Key;

pub type Id = u32;
pub const ROOT: Id = 0;

pub struct NoRoom;

#[derive(Clone, Copy)]
enum OwnKey {
    Int(i64),
    Float(f64),
    Bool(bool),
    Str { start: u32, len: u32 },
}

#[derive(Clone, Copy)]
struct Place {
    key: OwnKey,
    parent: Id,
    is_indexed: bool,
    has_unindexed_child: bool,
}

/// A parent always has a lower number than its children. The default has not even a root.
#[derive(Default)]
pub struct Places {
    all: Vec<Place>,
    /// The bytes of the string keys.
    text: Vec<u8>,
    index: HashTable<Id>,
    /// The places before this one are all in the index.
    indexed: usize,
}

impl OwnKey {
    #[inline]
    fn get(self, text: &[u8]) -> Key<'_> {
        match self {
            Self::Int(int) => Key::Int(int),
            Self::Float(float) => Key::Float(float),
            Self::Bool(truth) => Key::Bool(truth),
            Self::Str { start, len } => Key::Str(&text[start as usize..][..len as usize]),
        }
    }
}

#[inline]
fn hash(parent: Id, key: Key<'_>) -> u64 {
    let mut hasher = RandomState::with_seeds(1, 2, 3, 4).build_hasher();
    hasher.write_u32(parent);
    match key {
        Key::Int(int) => hasher.write_i64(int),
        Key::Float(float) => hasher.write_u64(float.to_bits()),
        Key::Bool(truth) => hasher.write_u8(truth.into()),
        Key::Str(text) => hasher.write(text),
    }
    hasher.finish()
}

impl Places {
    pub fn with_root() -> Self {
        let key = OwnKey::Bool(true);
        let root = Place { key, parent: ROOT, is_indexed: true, has_unindexed_child: false };
        Self { all: vec![root], ..Self::default() }
    }

    pub fn len(&self) -> Id {
        self.all.len() as Id
    }

    pub fn parent(&self, id: Id) -> Id {
        self.all[id as usize].parent
    }

    pub fn key(&self, id: Id) -> Key<'_> {
        self.all[id as usize].key.get(&self.text)
    }

    /// Adds a place that is known not to be there.
    #[inline]
    pub fn append(&mut self, parent: Id, key: Key<'_>) -> Result<Id, NoRoom> {
        let id = self.push(parent, key)?;
        self.all[parent as usize].has_unindexed_child = true;
        Ok(id)
    }

    /// The place at `key` below `parent`, and whether it had to be added.
    #[inline]
    pub fn child(&mut self, parent: Id, key: Key<'_>) -> Result<(Id, bool), NoRoom> {
        if self.all[parent as usize].has_unindexed_child {
            self.index_all()?;
        }
        let is_it = |&id: &Id| self.parent(id) == parent && self.key(id) == key;
        if let Some(&id) = self.index.find(hash(parent, key), is_it) {
            return Ok((id, false));
        }
        self.reserve_index(1)?;
        let id = self.push(parent, key)?;
        self.insert(id);
        Ok((id, true))
    }

    /// Only the places that are `is_held` and those above them, and the old number of each.
    pub fn compacted(&self, is_held: impl Fn(Id) -> bool) -> Result<(Self, Vec<Id>), NoRoom> {
        const DROPPED: Id = Id::MAX;
        let mut new_ids = Vec::new();
        new_ids.try_reserve_exact(self.all.len()).map_err(|_| NoRoom)?;
        new_ids.resize(self.all.len(), DROPPED);
        for id in (1..self.len()).rev() {
            if new_ids[id as usize] != DROPPED || is_held(id) {
                (new_ids[id as usize], new_ids[self.parent(id) as usize]) = (ROOT, ROOT);
            }
        }
        let (mut kept, mut old_ids) = (Self::with_root(), vec![ROOT]);
        for id in 1..self.len() {
            if new_ids[id as usize] != DROPPED {
                let parent = new_ids[self.parent(id) as usize];
                new_ids[id as usize] = kept.append(parent, self.key(id))?;
                old_ids.push(id);
            }
        }
        Ok((kept, old_ids))
    }

    #[inline]
    fn push(&mut self, parent: Id, key: Key<'_>) -> Result<Id, NoRoom> {
        let id = i32::try_from(self.all.len() + 1).map_err(|_| NoRoom)? as Id - 1;
        self.all.try_reserve(1).map_err(|_| NoRoom)?;
        let key = match key {
            Key::Int(int) => OwnKey::Int(int),
            Key::Float(float) => OwnKey::Float(float),
            Key::Bool(truth) => OwnKey::Bool(truth),
            Key::Str(text) => {
                let end = u32::try_from(self.text.len() + text.len()).map_err(|_| NoRoom)?;
                self.text.try_reserve(text.len()).map_err(|_| NoRoom)?;
                self.text.extend_from_slice(text);
                OwnKey::Str { start: end - text.len() as u32, len: text.len() as u32 }
            }
        };
        self.all.push(Place { key, parent, is_indexed: false, has_unindexed_child: false });
        Ok(id)
    }

    #[cold]
    fn index_all(&mut self) -> Result<(), NoRoom> {
        self.reserve_index(self.all.len() - self.indexed)?;
        for id in self.indexed..self.all.len() {
            let Place { parent, is_indexed, .. } = self.all[id];
            if !is_indexed {
                self.insert(id as Id);
                self.all[parent as usize].has_unindexed_child = false;
            }
        }
        self.indexed = self.all.len();
        Ok(())
    }

    #[inline]
    fn reserve_index(&mut self, count: usize) -> Result<(), NoRoom> {
        self.index.try_reserve(count, hash_of(&self.all, &self.text)).map_err(|_| NoRoom)
    }

    #[inline]
    fn insert(&mut self, id: Id) {
        self.all[id as usize].is_indexed = true;
        let hash_of = hash_of(&self.all, &self.text);
        self.index.insert_unique(hash_of(&id), id, hash_of);
    }
}

#[inline]
fn hash_of<'a>(all: &'a [Place], text: &'a [u8]) -> impl Fn(&Id) -> u64 + 'a {
    |&id| hash(all[id as usize].parent, all[id as usize].key.get(text))
}
