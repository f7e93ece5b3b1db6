//! What any tree or file may hold.

/// Tables may nest this deep; the root is at depth 1.
pub const MAX_DEPTH: usize = 200;

/// Entries in one table: what every Lua can size a table for.
pub const MAX_ENTRIES: usize = i32::MAX as usize;

/// What a table weighs beside its entries, which weigh 1 each. One unit is about 16 bytes of heap.
pub const TABLE_WEIGHT: u64 = 4;

/// What each use of a blob weighs beside its entry: a userdata, which shares the bytes.
pub const BLOB_WEIGHT: u64 = 8;

/// What each use of a reference weighs beside its entry. It costs time: its path is parsed again.
pub fn reference_weight(path: &[u8]) -> u64 {
    16 + path.len() as u64 / 2
}

/// The weight to which shared subtrees may expand, for data that takes `stored_bytes` to hold.
pub fn max_weight(stored_bytes: usize) -> u64 {
    (1u64 << 26).saturating_add((stored_bytes as u64).saturating_mul(16))
}
