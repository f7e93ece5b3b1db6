//! Builds a [`Tree`] from the leaves up.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use super::key::{Key, sort_for_iteration};
use super::limits::{MAX_DEPTH, MAX_ENTRIES, TABLE_WEIGHT};
use super::runs::{Interner, Runs};
use super::tree::{Blob, BlobId, StrId, TableId, Tree, Value, push_trailer};
use super::values::{Mark, ValueList, Values};
use crate::bytes::Bytes;

/// A table of more keys than this is sorted where it lies, and its [`Layout`] is not kept.
const MAX_LAYOUT_KEYS: usize = 1 << 12;
/// Roughly the bytes that layouts may take, before all are forgotten.
const LAYOUT_ROOM: usize = 1 << 20;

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

/// How keys written in one order map to a shape, so that each order is sorted only once.
struct Layout {
    written: Vec<Value>,
    shape: Option<u32>,
    /// For each entry in iteration order, its position as written.
    sources: Vec<u32>,
}

/// The [`Tree::extent`] of a table's values so far.
struct Extent {
    weight: u64,
    depth: u64,
}

impl Extent {
    const EMPTY: Self = Self { weight: TABLE_WEIGHT, depth: 1 };

    #[inline(always)]
    fn add(&mut self, tree: &Tree, value: Value) {
        let (weight, depth) = tree.extent(value);
        self.weight = self.weight.saturating_add(weight);
        self.depth = self.depth.max(depth + 1);
    }
}

/// Tables are made like this: take a [`mark`](Self::mark), [`push`](Self::push) the contents,
/// then call [`list`](Self::list) or [`table`](Self::table). Marks nest. A finished value may be
/// pushed any number of times, at no cost.
pub struct Builder {
    tree: Tree,
    stack: ValueList,
    /// Scratch: the keys and values of the table that is being made.
    pairs: Vec<Value>,
    layouts: HashTable<Layout>,
    layout_bytes: usize,
    hasher: ahash::RandomState,
    strings: Interner,
    tables: Interner,
    shapes: Interner,
    /// The hash and the id of each blob.
    blobs: HashTable<(u64, u32)>,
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
                strings: Runs::default(),
                tables: Runs::default(),
                shapes: Runs::default(),
                value_count: 0,
                blobs: Vec::new(),
                empty_array: None,
            },
            stack: ValueList::default(),
            pairs: Vec::new(),
            layouts: HashTable::new(),
            layout_bytes: 0,
            hasher: ahash::RandomState::new(),
            strings: Interner::default(),
            tables: Interner::default(),
            shapes: Interner::default(),
            blobs: HashTable::new(),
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
        StrId(self.strings.intern(&mut self.tree.strings, text))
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
        let known = self.find_blob(hash, is_same);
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
        let known = self.find_blob(hash, is_same);
        self.blob_or_new(known, hash, Blob::File(name.to_owned()))
    }

    fn find_blob(&self, hash: u64, is_same: impl Fn(&Blob) -> bool) -> Option<u32> {
        let is_it = |&(own, id): &(u64, u32)| own == hash && is_same(&self.tree.blobs[id as usize]);
        self.blobs.find(hash, is_it).map(|entry| entry.1)
    }

    fn blob_or_new(&mut self, known: Option<u32>, hash: u64, blob: Blob) -> Value {
        Value::Blob(BlobId(known.unwrap_or_else(|| {
            let id = self.tree.blobs.len() as u32;
            self.tree.blobs.push(blob);
            self.blobs.insert_unique(hash, (hash, id), |entry| entry.0);
            id
        })))
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        self.stack.mark()
    }

    #[inline]
    pub fn push(&mut self, value: Value) {
        self.stack.push(value);
    }

    /// What was pushed since `mark`.
    #[inline]
    pub fn pushed(&self, mark: Mark) -> Values<'_> {
        self.stack.since(mark)
    }

    /// Forgets what was pushed since `mark`.
    pub fn discard(&mut self, mark: Mark) {
        self.stack.truncate(mark);
    }

    /// Makes a list of the values pushed since `mark`.
    pub fn list(&mut self, mark: Mark) -> Result<Value, BuildError> {
        self.close(mark, None)
    }

    /// As [`list`](Self::list), for a syntax that tells `[]` from `{}`.
    #[inline]
    pub fn array(&mut self, mark: Mark) -> Result<Value, BuildError> {
        if !self.stack.since(mark).is_empty() {
            return self.list(mark);
        }
        // The extra weight keeps it from being taken for the other empty table.
        let array =
            self.close_measured(mark, None, Extent { weight: TABLE_WEIGHT + 1, depth: 1 })?;
        self.tree.empty_array = Some(array);
        Ok(array)
    }

    /// Makes a table of the keys and values pushed alternately since `mark`, in any order.
    /// Of two equal keys the later wins.
    pub fn table(&mut self, mark: Mark) -> Result<Value, BuildError> {
        let pushed = self.stack.since(mark);
        if pushed.len() > 2 * MAX_LAYOUT_KEYS {
            return self.wide_table(mark);
        }
        self.pairs.clear();
        pushed.for_each(|value| self.pairs.push(value));
        self.stack.truncate(mark);
        let hash = hash_keys(&self.hasher, keys_of(&self.pairs));
        let is_same = |own: &Layout| keys_of(&self.pairs).eq(&own.written);
        let layout = match self.layouts.find(hash, is_same) {
            Some(layout) => layout,
            None => {
                let layout = self.new_layout()?;
                let hash_of = |own: &Layout| hash_keys(&self.hasher, own.written.iter());
                self.layouts.insert_unique(hash, layout, hash_of).into_mut()
            }
        };
        // Measured here, so that the values need not be decoded a second time.
        let mut extent = Extent::EMPTY;
        for &at in &layout.sources {
            let value = self.pairs[at as usize * 2 + 1];
            extent.add(&self.tree, value);
            self.stack.push(value);
        }
        let shape = layout.shape;
        self.close_measured(mark, shape, extent)
    }

    fn new_layout(&mut self) -> Result<Layout, BuildError> {
        let written: Vec<Value> = keys_of(&self.pairs).copied().collect();
        let mut sources = (0..written.len() as u32).collect();
        let shape = self.arrange(&mut sources, |_, at| written[at as usize])?;
        if self.layout_bytes > LAYOUT_ROOM {
            self.layouts.clear();
            self.layout_bytes = 0;
        }
        self.layout_bytes += size_of::<Layout>() + size_of_val(&written[..]);
        Ok(Layout { written, shape, sources })
    }

    fn wide_table(&mut self, mark: Mark) -> Result<Value, BuildError> {
        u32::try_from(self.stack.end() - mark.at()).map_err(|_| BuildError::TooLarge)?;
        let mut starts = vec![0u32; self.stack.since(mark).len() / 2];
        for pair in 1..starts.len() {
            let next = self.stack.after(mark.at() + starts[pair - 1] as usize, 2);
            starts[pair] = (next - mark.at()) as u32;
        }
        let key_at = |stack: &ValueList, start| stack.read::<1>(mark.at() + start as usize)[0];
        let shape = self.arrange(&mut starts, key_at)?;
        let above = self.mark();
        for start in starts {
            let [_, value] = self.stack.read(mark.at() + start as usize);
            self.stack.push(value);
        }
        let table = self.close(above, shape);
        self.discard(mark);
        table
    }

    /// Puts the `places` of some keys into iteration order, and gives the shape of those keys.
    fn arrange(
        &mut self,
        places: &mut Vec<u32>,
        key_at: impl Fn(&ValueList, u32) -> Value,
    ) -> Result<Option<u32>, BuildError> {
        let Self { tree, stack, .. } = self;
        if places.iter().any(|&place| tree.key(key_at(stack, place)).is_none()) {
            return Err(BuildError::BadKey);
        }
        let key = |&place: &u32| tree.key(key_at(stack, place)).unwrap_or(Key::Int(0));
        let len = sort_for_iteration(places, key);
        let count = places.len() - len;
        if count == 0 {
            return Ok(None);
        }
        let (mark, known, mut weight) = (stack.mark(), tree.shapes.len(), 0);
        for &place in &places[len..] {
            let key = key_at(stack, place);
            weight += tree.extent(key).0 - 1;
            stack.push(if let Some(Key::Int(int)) = tree.key(key) { Value::Int(int) } else { key });
        }
        push_trailer(stack, [weight, len as u64, count as u64]);
        let id = self.shapes.take(&mut tree.shapes, stack, mark);
        if id as usize == known {
            tree.value_count += count;
        }
        Ok(Some(id))
    }

    /// Turns the values since `mark` into a table, or finds the equal one.
    fn close(&mut self, mark: Mark, shape: Option<u32>) -> Result<Value, BuildError> {
        let mut extent = Extent::EMPTY;
        for value in self.stack.since(mark) {
            extent.add(&self.tree, value);
        }
        self.close_measured(mark, shape, extent)
    }

    fn close_measured(
        &mut self,
        mark: Mark,
        shape: Option<u32>,
        Extent { weight, depth }: Extent,
    ) -> Result<Value, BuildError> {
        let Self { tree, stack, .. } = self;
        let (count, known) = (stack.since(mark).len(), tree.tables.len());
        let weight = weight.saturating_add(shape.map_or(0, |id| tree.shape(id).weight));
        let is_too_deep = depth > MAX_DEPTH as u64;
        if is_too_deep || count.max(known).max(tree.strings.len()) > MAX_ENTRIES {
            stack.truncate(mark);
            return Err(if is_too_deep { BuildError::TooDeep } else { BuildError::TooLarge });
        }
        let head = shape.map_or(2 * count as u64, |id| 2 * u64::from(id) + 1);
        push_trailer(stack, [weight, depth, head]);
        let id = self.tables.take(&mut tree.tables, stack, mark);
        if id as usize == known {
            tree.value_count += count;
        }
        Ok(Value::Table(TableId(id)))
    }
}

#[inline]
fn keys_of(pairs: &[Value]) -> impl Iterator<Item = &Value> {
    pairs.as_chunks::<2>().0.iter().map(|pair| &pair[0])
}

#[inline]
fn hash_keys<'a>(state: &ahash::RandomState, keys: impl Iterator<Item = &'a Value>) -> u64 {
    let mut hasher = state.build_hasher();
    for key in keys {
        let (kind, payload) = key.bits();
        hasher.write_u64(payload ^ u64::from(kind) << 60);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table_of(builder: &mut Builder, pairs: impl Iterator<Item = (i64, i64)>) -> Value {
        let mark = builder.mark();
        pairs.flat_map(<[i64; 2]>::from).for_each(|int| builder.push(Value::Int(int)));
        builder.table(mark).unwrap()
    }

    #[test]
    fn a_wide_table_is_sorted_and_its_later_keys_win() {
        let count = 3 * MAX_LAYOUT_KEYS as i64;
        let mut builder = Builder::new();
        let earlier = (-5..count).rev().map(|key| (key, 0));
        let table = table_of(&mut builder, earlier.chain((-5..count).map(|key| (key, key << 20))));
        let Value::Table(id) = table else { panic!("no table") };
        let expected = (1..count).chain(-5..1).map(|key| (Key::Int(key), Value::Int(key << 20)));
        assert!(builder.tree().table(id).entries().eq(expected));
    }

    #[test]
    fn equal_tables_stay_one_when_layouts_are_forgotten_and_ids_grow() {
        let mut builder = Builder::new();
        let mut make_all = || -> Vec<Value> {
            (0..100_000).map(|key| table_of(&mut builder, [(-key, 1)].into_iter())).collect()
        };
        assert!(make_all() == make_all());
    }

    #[test]
    fn a_list_that_is_moved_in_parts_keeps_its_values_and_those_below_it() {
        let items = || (0..500_000).map(|int| Value::Float(f64::from(int) + 0.1));
        let mut builder = Builder::new();
        let outer = builder.mark();
        builder.push(Value::Int(-1));
        let inner = builder.mark();
        items().for_each(|item| builder.push(item));
        let Ok(Value::Table(id)) = builder.list(inner) else { panic!("no table") };
        assert!(builder.tree().table(id).values.eq(items()));
        assert_eq!(builder.pushed(outer).to_vec(), [Value::Int(-1)]);
    }
}
