//! What a tree's root reaches, and the order in which the file lists it.

use std::cmp::Reverse;

use crate::format::tree::{PREFAB_KEY, StrId, Tree, Value};
use crate::format::values::reserve;

pub const UNLISTED: u32 = u32::MAX;

/// Counts the uses of ids, and remembers the order of their first use.
struct Tally {
    uses: Vec<u32>,
    first_used: Vec<u32>,
}

impl Tally {
    fn new(len: usize) -> Self {
        Self { uses: vec![0; len], first_used: Vec::new() }
    }

    /// Whether this is the first use.
    #[inline]
    fn count(&mut self, id: u32) -> bool {
        let uses = &mut self.uses[id as usize];
        *uses = uses.saturating_add(1);
        if *uses == 1 {
            reserve(&mut self.first_used, 1);
            self.first_used.push(id);
        }
        *uses == 1
    }

    /// The most used come first, since low indexes take the fewest bytes.
    fn rank(self, least_uses: u32) -> Ranking {
        let Self { uses, first_used: mut ids } = self;
        ids.retain(|&id| uses[id as usize] >= least_uses);
        ids.shrink_to_fit();
        ids.sort_by_key(|&id| Reverse(uses[id as usize]));
        let mut indexes = if ids.is_empty() { Vec::new() } else { uses };
        indexes.fill(UNLISTED);
        for (index, &id) in ids.iter().enumerate() {
            indexes[id as usize] = index as u32;
        }
        Ranking { ids, indexes }
    }
}

/// The tree's ids in the order of a part of the directory.
pub struct Ranking {
    pub ids: Vec<u32>,
    indexes: Vec<u32>,
}

impl Ranking {
    #[inline]
    pub fn index(&self, id: u32) -> u32 {
        self.indexes.get(id as usize).copied().unwrap_or(UNLISTED)
    }
}

pub struct Census {
    /// Children before their parents.
    pub tables: Vec<u32>,
    /// Those used more than once. The others are written where they are used.
    pub strings: Ranking,
    pub links: Ranking,
    pub shapes: Ranking,
    pub blobs: Ranking,
}

struct Walk<'a> {
    tree: &'a Tree,
    is_seen: Vec<bool>,
    /// For each shape that has the key `$prefab`, the position of that key's value.
    prefab_positions: Vec<Option<u32>>,
    tables: Vec<u32>,
    strings: Tally,
    links: Tally,
    shapes: Tally,
    blobs: Tally,
}

impl Census {
    pub fn of(tree: &Tree) -> Self {
        let mut walk = Walk {
            tree,
            is_seen: vec![false; tree.tables.len()],
            prefab_positions: vec![None; tree.shapes.len()],
            tables: Vec::with_capacity(tree.tables.len()),
            strings: Tally::new(tree.strings.len()),
            links: Tally::new(tree.strings.len()),
            shapes: Tally::new(tree.shapes.len()),
            blobs: Tally::new(tree.blobs.len()),
        };
        walk.value(tree.root);
        Self {
            tables: walk.tables,
            strings: walk.strings.rank(2),
            links: walk.links.rank(1),
            shapes: walk.shapes.rank(1),
            blobs: walk.blobs.rank(1),
        }
    }
}

impl Walk<'_> {
    #[inline(always)]
    fn value(&mut self, value: Value) {
        match value {
            Value::Str(id) => _ = self.strings.count(id.0),
            Value::Ref(id) => _ = self.links.count(id.0),
            Value::Blob(id) => _ = self.blobs.count(id.0),
            Value::Table(id) if !self.is_seen[id.0 as usize] => self.table(id.0),
            _ => {}
        }
    }

    fn table(&mut self, id: u32) {
        self.is_seen[id as usize] = true;
        let tree = self.tree;
        let node = tree.node(id);
        if let Some(shape) = node.shape {
            if self.shapes.count(shape) {
                self.keys(shape);
            }
            let position = self.prefab_positions[shape as usize];
            let base = position.and_then(|at| { node.values }.nth(at as usize));
            if let Some(Value::Str(StrId(path))) = base {
                self.links.count(path);
            }
        }
        for value in node.values {
            self.value(value);
        }
        self.tables.push(id);
    }

    fn keys(&mut self, shape: u32) {
        let tree = self.tree;
        let node = tree.shape(shape);
        for (position, key) in node.keys.enumerate() {
            self.value(key);
            if matches!(key, Value::Str(id) if tree.string(id) == PREFAB_KEY) {
                self.prefab_positions[shape as usize] = Some((node.len + position) as u32);
            }
        }
    }
}
