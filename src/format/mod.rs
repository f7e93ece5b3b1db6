//! Values and their bytes, as `docs/format.md` describes them. No IO, no Lua, no `unsafe`.

mod builder;
mod key;
pub mod limits;
mod tree;

pub use builder::{BuildError, Builder, Mark};
pub use key::{Key, sort_for_iteration};
pub use tree::{Blob, BlobId, StrId, Table, TableId, Tree, Value};
