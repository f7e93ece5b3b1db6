//! What the fuzz targets share.

use resource::format::{self, Blob, Tree};

/// Fails on a message that is empty or could steer a terminal.
pub fn assert_printable(message: &str) {
    assert!(!message.is_empty() && !message.contains(char::is_control), "{message:?}");
}

/// The tree as a binary file, by which two trees are compared. Each `$blob` holds its own name.
pub fn canonical(mut tree: Tree) -> Vec<u8> {
    for blob in tree.blobs_mut() {
        if let Blob::File(name) = blob {
            *blob = Blob::Bytes(name.clone().into_bytes().into());
        }
    }
    format::write(&tree, false).expect("a parsed tree can be written")
}
