//! A value in memory, with equal strings, key lists and subtrees held once.
//!
//! Every source syntax builds one with a [`Builder`](super::Builder), and every writer reads one.

use super::key::Key;
use super::limits;
use super::runs::Runs;
use super::values::{ValueList, Values};
use crate::bytes::Bytes;

/// The string under this key is a path, which a file lists beside its references.
pub const PREFAB_KEY: &[u8] = b"$prefab";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StrId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableId(pub(super) u32);

impl TableId {
    /// Ids count from 0, in the order in which the tables were first made.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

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

impl std::hash::Hash for Value {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

#[derive(Clone, Debug)]
pub enum Blob {
    Bytes(Bytes),
    /// A `$blob` marker whose file has not been read yet, as the name that was written.
    File(String),
}

/// The run of a table holds its values and that of a shape its keys. Then come three numbers about
/// them, and a last byte that gives the length of those.
#[inline]
fn split(run: &[u8]) -> (&[u8], [u64; 3]) {
    let last = run.len() - 1;
    let (bytes, trailer) = run[..last].split_at(last - usize::from(run[last]));
    if let [a, b, c] = *trailer {
        return (bytes, [a.into(), b.into(), c.into()]);
    }
    let mut trailer = Values { bytes: trailer, len: 3 };
    let mut number = || if let Some(Value::Int(int)) = trailer.next() { int as u64 } else { 0 };
    (bytes, [number(), number(), number()])
}

#[inline]
pub(super) fn push_trailer(stack: &mut ValueList, numbers: [u64; 3]) {
    let [a, b, c] = numbers;
    if stack.push_small([a, b, c, 3]) {
        return;
    }
    let start = stack.end();
    for number in numbers {
        stack.push(Value::Int(number as i64));
    }
    stack.push(Value::Int((stack.end() - start) as i64));
}

pub(super) struct TableNode<'a> {
    pub values: Values<'a>,
    /// `None` for a list.
    pub shape: Option<u32>,
}

/// The keys of a table that is not a list: 1..`len`, then `keys` in iteration order.
pub(super) struct ShapeNode<'a> {
    pub len: usize,
    pub keys: Values<'a>,
    pub weight: u64,
}

#[derive(Debug)]
pub struct Tree {
    pub(super) root: Value,
    pub(super) strings: Runs,
    /// The numbers of each: its weight, its depth, and twice its length or twice its shape plus 1.
    pub(super) tables: Runs,
    /// The numbers of each: the weight of its keys, `len`, and the number of its keys.
    pub(super) shapes: Runs,
    /// In all tables and shapes.
    pub(super) value_count: usize,
    pub(super) blobs: Vec<Blob>,
    pub(super) empty_array: Option<Value>,
}

/// One table of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Table<'a> {
    tree: &'a Tree,
    /// The keys 1..`len` come first.
    pub len: usize,
    /// The keys after those.
    pub keys: Values<'a>,
    /// The values of all the keys, in iteration order.
    pub values: Values<'a>,
}

impl<'a> Table<'a> {
    pub fn is_list(&self) -> bool {
        self.keys.is_empty()
    }

    /// The entries in iteration order.
    pub fn entries(self) -> impl Iterator<Item = (Key<'a>, Value)> {
        let run = (1..=self.len as i64).map(Key::Int);
        let others = self.keys.filter_map(move |key| self.tree.key(key));
        run.chain(others).zip(self.values)
    }

    /// The keys and values, as a [`Builder`](super::Builder) takes them.
    pub fn pairs(self) -> impl Iterator<Item = [Value; 2]> {
        let keys = (1..=self.len as i64).map(Value::Int).chain(self.keys);
        keys.zip(self.values).map(|(key, value)| [key, value])
    }

    /// Reads the table from its start. For many keys, use [`finder`](Self::finder).
    pub fn get(&self, key: Key<'_>) -> Option<Value> {
        self.entries().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// A [`get`](Self::get) that has read the table once.
    pub fn finder(self) -> impl Fn(Key<'_>) -> Option<Value> {
        let (keys, values) = (self.keys.to_vec(), self.values.to_vec());
        move |key| {
            let position = match key {
                Key::Int(int) if int >= 1 && int as u64 <= self.len as u64 => int as usize - 1,
                _ => {
                    let order = |&own: &Value| self.tree.key(own).unwrap_or(key).order(&key);
                    self.len + keys.binary_search_by(order).ok()?
                }
            };
            Some(values[position])
        }
    }
}

impl Tree {
    pub fn root(&self) -> Value {
        self.root
    }

    #[inline]
    pub fn string(&self, id: StrId) -> &[u8] {
        self.strings.get(id.0)
    }

    #[inline]
    pub fn table(&self, id: TableId) -> Table<'_> {
        let TableNode { values, shape } = self.node(id.0);
        let (len, keys) = match shape.map(|shape| self.shape(shape)) {
            None => (values.len(), Values::default()),
            Some(shape) => (shape.len, shape.keys),
        };
        Table { tree: self, len, keys, values }
    }

    #[inline]
    pub(super) fn node(&self, id: u32) -> TableNode<'_> {
        let (bytes, [_, _, head]) = split(self.tables.get(id));
        let shape = (head & 1 == 1).then_some((head >> 1) as u32);
        let len = match shape.map(|shape| self.shape(shape)) {
            None => (head >> 1) as usize,
            Some(shape) => shape.len + shape.keys.len(),
        };
        TableNode { values: Values { bytes, len }, shape }
    }

    #[inline]
    pub(super) fn shape(&self, id: u32) -> ShapeNode<'_> {
        let (bytes, [weight, len, count]) = split(self.shapes.get(id));
        ShapeNode { len: len as usize, keys: Values { bytes, len: count as usize }, weight }
    }

    /// Whether `value` is an empty table that was written as `[]`. It reads as any other.
    pub fn is_empty_array(&self, value: Value) -> bool {
        self.empty_array == Some(value)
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
        let stored = self.strings.total_bytes() + self.value_count + blob_bytes;
        self.extent(self.root).0 <= limits::max_weight(stored)
    }

    /// The size of `value` written out in full, in units of about 16 bytes, and its depth.
    #[inline(always)]
    pub(super) fn extent(&self, value: Value) -> (u64, u64) {
        match value {
            Value::Table(id) => {
                let [weight, depth, _] = split(self.tables.get(id.0)).1;
                (weight, depth)
            }
            Value::Str(id) | Value::Ref(id) => (1 + self.string(id).len() as u64 / 16, 0),
            Value::Blob(id) => (1 + blob_len(self.blob(id)) as u64 / 16, 0),
            _ => (1, 0),
        }
    }
}

fn blob_len(blob: &Blob) -> usize {
    match blob {
        Blob::Bytes(bytes) => bytes.len(),
        Blob::File(name) => name.len(),
    }
}
