//! What a source file may ask for, beyond the limits of every tree in [`crate::format::limits`].

use crate::format::limits::max_weight;
use crate::format::{Tree, Value};

/// Text that the JSON and Lua writers produce for one value.
pub const MAX_WRITTEN_BYTES: usize = 1 << 30;

/// Pixels in one image: 16,384 by 16,384, which is 1 GiB as RGBA8.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;

/// What a PNG's decoder may hold beside the pixels: its colour profile, its text and a few rows.
pub const MAX_IMAGE_METADATA_BYTES: u64 = 64 << 20;

/// Entries that the merge keys of a YAML file of `file_bytes` may copy, in all.
pub fn max_merged_entries(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(4).saturating_add(1 << 22)
}

/// The cause given when shared subtrees, written out in full, pass their limit.
pub(super) fn expands_too_far(shared: &str) -> String {
    format!("{shared} expand beyond the expansion limit (about 1 GiB more than the data itself)")
}

/// How many more bytes of strings the locals or aliases of a file may repeat.
///
/// A shared table is never looked into again, but a string is, as a key or in a marker. Waiting
/// for the finished tree to refuse those would take quadratic time.
pub(super) struct Repeats(u64);

impl Repeats {
    pub fn new(file_bytes: usize) -> Self {
        Self(max_weight(file_bytes).saturating_mul(16))
    }

    /// Counts one more use of `value`, and says whether that stays within the expansion limit.
    pub fn admit(&mut self, tree: &Tree, value: Value) -> bool {
        if let Value::Str(id) = value {
            self.0 = self.0.saturating_sub(tree.string(id).len() as u64);
        }
        self.0 > 0
    }
}
