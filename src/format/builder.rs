//! Builds a [`Tree`] from the leaves up.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::HashTable;

use super::key::{Key, sort_for_iteration};
use super::limits::{MAX_DEPTH, MAX_ENTRIES, TABLE_WEIGHT};
use super::tree::{Blob, BlobId, ShapeNode, StrId, TableId, TableNode, Tree, Value};
use crate::bytes::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildError {
    TooDeep,
    TooLarge,
    BadKey,
    Unreadable(&'static str),
}

impl std::fmt::Display for BuildError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooDeep => write!(out, "tables nest deeper than the limit of {MAX_DEPTH}"),
            Self::TooLarge => write!(out, "more than {MAX_ENTRIES} entries, strings or tables"),
            Self::BadKey => write!(out, "a key must be a string, a boolean or a number (not NaN)"),
            Self::Unreadable(cause) => out.write_str(cause),
        }
    }
}

impl std::error::Error for BuildError {}

/// Where a table's pushed values begin.
#[derive(Clone, Copy, Debug)]
pub struct Mark(usize);

/// A set of ids. Each keeps half of its hash, so that growing reads nothing else.
#[derive(Default)]
struct Ids(HashTable<(u32, u32)>);

impl Ids {
    #[inline]
    fn spread(half: u32) -> u64 {
        u64::from(half) << 32 | u64::from(half)
    }

    #[inline]
    fn find(&self, hash: u64, is_it: impl Fn(usize) -> bool) -> Option<u32> {
        let half = hash as u32;
        let matches = |&(own, id): &(u32, u32)| own == half && is_it(id as usize);
        self.0.find(Self::spread(half), matches).map(|entry| entry.1)
    }

    #[inline]
    fn insert(&mut self, hash: u64, id: usize) -> u32 {
        let entry = (hash as u32, id as u32);
        self.0.insert_unique(Self::spread(entry.0), entry, |entry| Self::spread(entry.0));
        entry.1
    }
}

/// How keys written in one order map to a shape, so that each order is sorted only once.
struct Layout {
    written: Vec<Value>,
    shape: Option<u32>,
    /// For each entry in iteration order, its position as written.
    sources: Vec<u32>,
}

/// Tables are made like this: take a [`mark`](Self::mark), [`push`](Self::push) the contents,
/// then call [`list`](Self::list) or [`table`](Self::table). Marks nest. A finished value may be
/// pushed any number of times, at no cost.
pub struct Builder {
    tree: Tree,
    stack: Vec<Value>,
    layouts: Vec<Layout>,
    hasher: ahash::RandomState,
    string_ids: Ids,
    table_ids: Ids,
    shape_ids: Ids,
    layout_ids: Ids,
    blob_ids: Ids,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    pub fn new() -> Self {
        Self {
            tree: Tree {
                root: Value::Null,
                text: Vec::new(),
                string_bounds: vec![0],
                values: Vec::new(),
                tables: Vec::new(),
                shapes: Vec::new(),
                blobs: Vec::new(),
            },
            stack: Vec::new(),
            layouts: Vec::new(),
            hasher: ahash::RandomState::new(),
            string_ids: Ids::default(),
            table_ids: Ids::default(),
            shape_ids: Ids::default(),
            layout_ids: Ids::default(),
            blob_ids: Ids::default(),
        }
    }

    /// What has been built so far, to look into finished values.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    pub fn finish(mut self, root: Value) -> Tree {
        self.tree.root = root;
        self.tree
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> StrId {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text);
        let hash = hasher.finish();
        let tree = &mut self.tree;
        let known = self.string_ids.find(hash, |id| tree.string(StrId(id as u32)) == text);
        StrId(known.unwrap_or_else(|| {
            tree.text.extend_from_slice(text);
            tree.string_bounds.push(tree.text.len());
            self.string_ids.insert(hash, tree.string_bounds.len() - 2)
        }))
    }

    #[inline]
    pub fn string(&mut self, text: &[u8]) -> Value {
        Value::Str(self.intern(text))
    }

    pub fn blob(&mut self, bytes: Bytes) -> Result<Value, BuildError> {
        let mut hash = 0;
        for piece in bytes.pieces() {
            hash = self.hasher.hash_one((hash, piece.map_err(BuildError::Unreadable)?));
        }
        let is_same =
            |own: &Blob| matches!(own, Blob::Bytes(own) if own.equals(&bytes) == Ok(true));
        let known = self.blob_ids.find(hash, |id| is_same(&self.tree.blobs[id]));
        Ok(self.blob_or_new(known, hash, Blob::Bytes(bytes)))
    }

    /// The only blob of a tree. Its bytes are not touched, as there is nothing to compare them to.
    pub fn sole_blob(&mut self, bytes: Bytes) -> Value {
        self.blob_or_new(None, 0, Blob::Bytes(bytes))
    }

    /// A blob that stands for the bytes of the file `name`.
    pub fn blob_file(&mut self, name: &str) -> Value {
        let hash = self.hasher.hash_one(name);
        let is_same = |own: &Blob| matches!(own, Blob::File(own) if own == name);
        let known = self.blob_ids.find(hash, |id| is_same(&self.tree.blobs[id]));
        self.blob_or_new(known, hash, Blob::File(name.to_owned()))
    }

    fn blob_or_new(&mut self, known: Option<u32>, hash: u64, blob: Blob) -> Value {
        Value::Blob(BlobId(known.unwrap_or_else(|| {
            self.tree.blobs.push(blob);
            self.blob_ids.insert(hash, self.tree.blobs.len() - 1)
        })))
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.stack.len())
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        self.stack.push(value);
    }

    /// What was pushed since `mark`.
    #[inline]
    pub fn pushed(&self, mark: Mark) -> &[Value] {
        &self.stack[mark.0..]
    }

    /// Forgets what was pushed since `mark`.
    pub fn discard(&mut self, mark: Mark) {
        self.stack.truncate(mark.0);
    }

    /// Makes a list of the values pushed since `mark`.
    pub fn list(&mut self, mark: Mark) -> Result<Value, BuildError> {
        let start = self.tree.values.len();
        self.tree.values.extend_from_slice(&self.stack[mark.0..]);
        self.discard(mark);
        self.close(start, None)
    }

    /// Makes a table of the keys and values pushed alternately since `mark`, in any order.
    /// Of two equal keys the later wins.
    pub fn table(&mut self, mark: Mark) -> Result<Value, BuildError> {
        let layout = self.layout(mark)?;
        let layout = &self.layouts[layout];
        let pairs = &self.stack[mark.0..];
        let start = self.tree.values.len();
        self.tree.values.extend(layout.sources.iter().map(|&at| pairs[at as usize * 2 + 1]));
        let shape = layout.shape;
        self.discard(mark);
        self.close(start, shape)
    }

    fn layout(&mut self, mark: Mark) -> Result<usize, BuildError> {
        let pairs = self.stack[mark.0..].as_chunks::<2>().0;
        if pairs.len() > MAX_ENTRIES {
            return Err(BuildError::TooLarge);
        }
        let keys = || pairs.iter().map(|pair| &pair[0]);
        let hash = hash_values(&self.hasher, 0, keys());
        if let Some(id) = self.layout_ids.find(hash, |id| keys().eq(&self.layouts[id].written)) {
            return Ok(id as usize);
        }
        let written: Vec<Value> = keys().copied().collect();
        let mut sorted = Vec::with_capacity(written.len());
        for (position, &key) in written.iter().enumerate() {
            sorted.push((self.tree.key(key).ok_or(BuildError::BadKey)?, position as u32));
        }
        let len = sort_for_iteration(&mut sorted, |entry| entry.0);
        let sources = sorted.iter().map(|entry| entry.1).collect();
        let normal = |&(key, position): &(Key<'_>, u32)| match key {
            Key::Int(int) => Value::Int(int),
            _ => written[position as usize],
        };
        let keys: Vec<Value> = sorted[len..].iter().map(normal).collect();
        let shape = (!keys.is_empty()).then(|| self.shape(len, &keys));
        self.layouts.push(Layout { written, shape, sources });
        Ok(self.layout_ids.insert(hash, self.layouts.len() - 1) as usize)
    }

    fn shape(&mut self, len: usize, keys: &[Value]) -> u32 {
        let hash = hash_values(&self.hasher, len as u64, keys.iter());
        let tree = &mut self.tree;
        let is_same = |own: &ShapeNode| own.len == len && tree.values[own.keys.clone()] == *keys;
        self.shape_ids.find(hash, |id| is_same(&tree.shapes[id])).unwrap_or_else(|| {
            let start = tree.values.len();
            let weight = keys.iter().map(|&key| tree.weight(key) - 1).sum();
            tree.values.extend_from_slice(keys);
            tree.shapes.push(ShapeNode { len, keys: start..tree.values.len(), weight });
            self.shape_ids.insert(hash, tree.shapes.len() - 1)
        })
    }

    /// Turns the tree's values from `start` on into a table, or finds the equal one.
    fn close(&mut self, start: usize, shape: Option<u32>) -> Result<Value, BuildError> {
        let tree = &mut self.tree;
        let values = &tree.values[start..];
        let hash = hash_values(&self.hasher, shape.map_or(u64::MAX, u64::from), values.iter());
        let is_same =
            |own: &TableNode| own.shape == shape && tree.values[own.values.clone()] == *values;
        if let Some(id) = self.table_ids.find(hash, |id| is_same(&tree.tables[id])) {
            tree.values.truncate(start);
            return Ok(Value::Table(TableId(id)));
        }
        let node = describe(tree, start..tree.values.len(), shape)?;
        tree.tables.push(node);
        Ok(Value::Table(TableId(self.table_ids.insert(hash, tree.tables.len() - 1))))
    }
}

fn describe(
    tree: &Tree,
    values: Range<usize>,
    shape: Option<u32>,
) -> Result<TableNode, BuildError> {
    let mut depth = 1;
    let mut weight = TABLE_WEIGHT + shape.map_or(0, |id| tree.shapes[id as usize].weight);
    for &value in &tree.values[values.clone()] {
        weight = weight.saturating_add(tree.weight(value));
        if let Value::Table(child) = value {
            depth = depth.max(tree.tables[child.0 as usize].depth + 1);
        }
    }
    if usize::from(depth) > MAX_DEPTH {
        Err(BuildError::TooDeep)
    } else if values.len().max(tree.tables.len()).max(tree.string_bounds.len()) > MAX_ENTRIES {
        Err(BuildError::TooLarge)
    } else {
        Ok(TableNode { values, shape, depth, weight })
    }
}

#[inline]
fn hash_values<'a>(
    state: &ahash::RandomState,
    prefix: u64,
    values: impl Iterator<Item = &'a Value>,
) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write_u64(prefix);
    for value in values {
        let (kind, payload) = value.bits();
        hasher.write_u64(payload ^ u64::from(kind) << 60);
    }
    hasher.finish()
}
