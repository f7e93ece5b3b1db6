//! What a source file may ask for, beyond the limits of every tree in [`crate::format::limits`].

use super::Syntax;
use crate::format::limits::max_weight;
use crate::format::{Tree, Value};

/// The most bytes that a source file may have, by its syntax. A binary file has no such limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceSizes([u64; Syntax::NAMES.len()]);

impl SourceSizes {
    /// The syntaxes that are parsed, each with its default. Those of TOML and YAML are lower
    /// because their crates need many times the memory.
    pub const DEFAULTS: [(Syntax, u64); 11] = [
        (Syntax::Json, 1 << 30),
        (Syntax::Lua, 1 << 30),
        (Syntax::Toml, 16 << 20),
        (Syntax::Yaml, 128 << 20),
        (Syntax::Csv, 1 << 30),
        (Syntax::Tsv, 1 << 30),
        (Syntax::Xlsx, 256 << 20),
        (Syntax::Image, 1 << 30),
        (Syntax::Tiled, 128 << 20),
        (Syntax::Ldtk, 1 << 30),
        (Syntax::Aseprite, 1 << 30),
    ];

    pub fn of(&self, syntax: Syntax) -> u64 {
        self.0[syntax as usize]
    }

    pub fn set(&mut self, syntax: Syntax, bytes: u64) {
        self.0[syntax as usize] = bytes;
    }

    /// Refuses a source of `size` bytes, if that is too many.
    pub fn admit(&self, syntax: Syntax, size: u64) -> Result<(), String> {
        let (name, limit) = (syntax.name(), self.of(syntax));
        if size <= limit {
            return Ok(());
        }
        Err(format!(
            "{size} bytes are beyond the limit of {limit} for a {name} source; raise it with \
             configure{{ max_source_size = {{ {name} = {size} }} }}"
        ))
    }
}

impl Default for SourceSizes {
    fn default() -> Self {
        let mut sizes = Self([u64::MAX; _]);
        Self::DEFAULTS.into_iter().for_each(|(syntax, bytes)| sizes.set(syntax, bytes));
        sizes
    }
}

/// Text that the JSON and Lua writers produce for one value.
pub const MAX_WRITTEN_BYTES: usize = 1 << 30;

/// Pixels in one image: 16,384 by 16,384, which is 1 GiB as RGBA8.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;

/// What a PNG's decoder may hold beside the pixels: its colour profile, its text and a few rows.
pub const MAX_IMAGE_METADATA_BYTES: u64 = 64 << 20;

/// Pixels in all the cels, groups and frames of one sprite.
pub const MAX_DRAWN_PIXELS: u64 = 1 << 31;

/// Tiles in all the layers of one map: as many as 8,192 by 8,192.
pub const MAX_MAP_TILES: usize = 1 << 26;

/// Outside tilesets and templates of one map.
pub const MAX_MAP_FILES: usize = 1 << 12;

/// Roughly what those may add to it, with each use of a template counted.
pub const MAX_FILLED_BYTES: usize = 256 << 20;

/// Entries that the merge keys of a YAML file of `file_bytes` may copy, in all.
pub fn max_merged_entries(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(4).saturating_add(1 << 22)
}

/// Bytes that `..` may make in a Lua file of `file_bytes`, in all.
pub fn max_joined_bytes(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(2).saturating_add(32 << 20)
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
