//! Values and their bytes, as `docs/format.md` describes them. No IO, no Lua, no `unsafe`.

mod builder;
mod error;
mod header;
mod key;
pub mod limits;
mod read;
mod runs;
mod tree;
mod values;
mod wire;
mod write;

pub use builder::{BuildError, Builder};
pub use error::Error;
pub use header::{HEADER_LEN, Header, VERSION, is_binary, starts_binary};
pub use key::{Key, sort_for_iteration};
pub use read::{
    COMMON_SHAPES, Column, Fetch, Item, Items, Keys, Outline, Reader, RecordSizes, Shape,
    StoredTable, Verified,
};
pub use tree::{Blob, BlobId, PREFAB_KEY, StrId, Table, TableId, Tree, Value};
pub use values::{Mark, ValueList, Values, reserve};
pub use wire::BLOCK;
pub(crate) use wire::EMPTY_TABLE_AT;
pub use write::{Unsealed, reseal, write, write_unsealed};
