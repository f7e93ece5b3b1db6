//! What a source file may ask for, beyond the limits of every tree in [`crate::format::limits`].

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
