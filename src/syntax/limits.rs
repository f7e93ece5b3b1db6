//! What a source file may ask for, beyond the limits of every tree in [`crate::format::limits`].

/// Text that the JSON and Lua writers produce for one value.
pub const MAX_WRITTEN_BYTES: usize = 1 << 30;

/// The cause given when shared subtrees, written out in full, pass their limit.
pub(super) fn expands_too_far(shared: &str) -> String {
    format!("{shared} expand beyond the expansion limit (about 1 GiB more than the data itself)")
}
