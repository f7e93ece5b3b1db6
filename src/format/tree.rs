//! A value in memory, with equal strings, key lists and subtrees held once.
//!
//! Every source syntax builds one with a [`Builder`](super::Builder), and every writer reads one.

use std::ops::Range;

use super::key::Key;
use super::limits;
use crate::bytes::Bytes;

/// The string under this key is a path, which a file lists beside its references.
pub const PREFAB_KEY: &[u8] = b"$prefab";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StrId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlobId(pub(super) u32);

/// A value of one [`Tree`]. Equal values have equal ids, so `==` compares whole subtrees.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(StrId),
    Table(TableId),
    Blob(BlobId),
    /// A reference, as the path that was written.
    Ref(StrId),
}

impl Value {
    /// The kind and the payload. Floats go by their bits, with one pattern for all NaNs.
    #[inline]
    pub(super) fn bits(self) -> (u8, u64) {
        match self {
            Value::Null => (0, 0),
            Value::Bool(truth) => (1, truth.into()),
            Value::Int(int) => (2, int as u64),
            Value::Float(float) if float.is_nan() => (3, 0x7FF8 << 48),
            Value::Float(float) => (3, float.to_bits()),
            Value::Str(id) => (4, id.0.into()),
            Value::Table(id) => (5, id.0.into()),
            Value::Blob(id) => (6, id.0.into()),
            Value::Ref(id) => (7, id.0.into()),
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

#[derive(Clone, Debug)]
pub enum Blob {
    Bytes(Bytes),
    /// A `$blob` marker whose file has not been read yet, as the name that was written.
    File(String),
}

#[derive(Debug)]
pub(super) struct TableNode {
    pub values: Range<usize>,
    /// `None` for a list.
    pub shape: Option<u32>,
    pub depth: u8,
    pub weight: u64,
}

/// The keys of a table that is not a list: 1..`len`, then `keys` in iteration order.
#[derive(Debug)]
pub(super) struct ShapeNode {
    pub len: usize,
    pub keys: Range<usize>,
    pub weight: u64,
}

#[derive(Debug)]
pub struct Tree {
    pub(super) root: Value,
    pub(super) text: Vec<u8>,
    /// String `i` is `text[string_bounds[i]..string_bounds[i + 1]]`.
    pub(super) string_bounds: Vec<usize>,
    pub(super) values: Vec<Value>,
    pub(super) tables: Vec<TableNode>,
    pub(super) shapes: Vec<ShapeNode>,
    pub(super) blobs: Vec<Blob>,
}

/// One table of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Table<'a> {
    tree: &'a Tree,
    /// The keys 1..`len` come first.
    pub len: usize,
    /// The keys after those.
    pub keys: &'a [Value],
    /// The values of all the keys, in iteration order.
    pub values: &'a [Value],
}

impl<'a> Table<'a> {
    pub fn is_list(&self) -> bool {
        self.keys.is_empty()
    }

    /// The entries in iteration order.
    pub fn entries(self) -> impl Iterator<Item = (Key<'a>, Value)> {
        let run = (1..=self.len as i64).map(Key::Int);
        let others = self.keys.iter().filter_map(|&key| self.tree.key(key));
        run.chain(others).zip(self.values.iter().copied())
    }

    pub fn get(&self, key: Key<'_>) -> Option<Value> {
        let position = match key {
            Key::Int(int) if int >= 1 && int as u64 <= self.len as u64 => int as usize - 1,
            _ => {
                let order = |&own: &Value| self.tree.key(own).unwrap_or(key).order(&key);
                self.len + self.keys.binary_search_by(order).ok()?
            }
        };
        Some(self.values[position])
    }
}

impl Tree {
    pub fn root(&self) -> Value {
        self.root
    }

    #[inline]
    pub fn string(&self, id: StrId) -> &[u8] {
        let index = id.0 as usize;
        &self.text[self.string_bounds[index]..self.string_bounds[index + 1]]
    }

    #[inline]
    pub fn table(&self, id: TableId) -> Table<'_> {
        let node = &self.tables[id.0 as usize];
        let values = &self.values[node.values.clone()];
        let (len, keys) = match node.shape {
            None => (values.len(), &[][..]),
            Some(shape) => {
                let shape = &self.shapes[shape as usize];
                (shape.len, &self.values[shape.keys.clone()])
            }
        };
        Table { tree: self, len, keys, values }
    }

    pub fn blob(&self, id: BlobId) -> &Blob {
        &self.blobs[id.0 as usize]
    }

    /// For a loader to replace each [`Blob::File`] with that file's bytes.
    pub fn blobs_mut(&mut self) -> &mut [Blob] {
        &mut self.blobs
    }

    /// `value` as a key, if it can be one.
    #[inline]
    pub fn key(&self, value: Value) -> Option<Key<'_>> {
        match value {
            Value::Str(id) => Some(Key::Str(self.string(id))),
            Value::Int(int) => Some(Key::Int(int)),
            Value::Float(float) => Key::from_float(float),
            Value::Bool(truth) => Some(Key::Bool(truth)),
            _ => None,
        }
    }

    /// Whether writing out every shared subtree and string in full stays within the limit.
    pub fn expands_within_limit(&self) -> bool {
        let blob_bytes: usize = self.blobs.iter().map(blob_len).sum();
        let stored = self.text.len() + self.values.len() + blob_bytes;
        self.weight(self.root) <= limits::max_weight(stored)
    }

    /// The size of `value` written out in full, in units of about 16 bytes.
    #[inline]
    pub(super) fn weight(&self, value: Value) -> u64 {
        match value {
            Value::Table(id) => self.tables[id.0 as usize].weight,
            Value::Str(id) | Value::Ref(id) => 1 + self.string(id).len() as u64 / 16,
            Value::Blob(id) => 1 + blob_len(self.blob(id)) as u64 / 16,
            _ => 1,
        }
    }
}

fn blob_len(blob: &Blob) -> usize {
    match blob {
        Blob::Bytes(bytes) => bytes.len(),
        Blob::File(name) => name.len(),
    }
}
