//! Questions that tools ask of a whole document. They never pass through Lua's values, so every Lua
//! gets the same answers.

mod diff;
mod excerpt;
mod links;
mod sizes;
mod targets;

pub use diff::{Difference, diff};
pub use excerpt::{Subtree, rewrite, text};
pub use links::{Links, links};
pub use sizes::{Share, Sizes, sizes};
pub use targets::Targets;

use crate::document::Document;
use crate::format::{Error, Item};

/// Finds any damage that a read of `document` could meet.
pub fn verify(document: &Document) -> Result<(), Error> {
    document.verify_blocks()?;
    let guard = document.reader()?;
    let reader = guard.reader();
    if let Item::Table(at) = reader.root()? {
        reader.check_copyable(at)?;
        reader.links_below(at)?;
    }
    (0..document.header().fields().blobs).try_for_each(|index| document.blob_len(index).map(drop))
}
