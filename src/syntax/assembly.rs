//! Sources that take in other files, as a map does its tilesets. The caller finds those files.

use super::SyntaxError;
use crate::format::Tree;

/// A source that is parsed, but for the files that it wants.
pub trait Assembly: Send {
    /// The name of the next file that it needs.
    fn wanted(&self) -> Option<&str>;

    /// Gives it that file, or a message that starts with the file's name. After a fault it wants
    /// no more, and `finish` fails.
    fn supply(&mut self, part: Result<Part, String>);

    fn finish(self: Box<Self>) -> Result<Tree, SyntaxError>;
}

pub enum Part {
    Source(crate::bytes::Bytes),
    /// What `pack` made of the source.
    Packed(Box<Tree>),
}
