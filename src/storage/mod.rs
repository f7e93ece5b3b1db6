//! Where bytes come from and go to: folders, zips, the host's own readers, and safe saving.

mod cache;
mod directory;
mod file;
mod hosted;
mod mapped;
mod mapping;
mod mount;
mod mounts;
mod pinned;
mod replace;
mod save;
mod sealed;
mod snapshot;
mod spelling;
mod stamp;
mod version;
mod zip;
mod zip_names;
mod zip_writer;

#[cfg(test)]
pub(crate) mod fixtures;
#[cfg(test)]
mod tests;

pub(crate) use cache::{Cached, Shortcut, View};
pub use file::MapPolicy;
pub use hosted::{Host, NoHost};
pub use mapping::merge_freed_blocks;
pub(crate) use mapping::trim_heap;
pub use mount::{Mount, Opening, PACK_FOLDER, PACK_UNFINISHED};
pub use mounts::{Located, Mounts, Witness};
pub(crate) use replace::{check_replaceable, remove, replace};
pub(crate) use save::sync;
pub use save::{save, save_with};
pub(crate) use sealed::SealedBody;
pub use zip_writer::{ZipEntry, save_zip};
