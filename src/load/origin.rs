//! What a load read, to tell whether another would differ.

use crate::storage::{Host, Mounts, Witness};

/// The file and those that it takes in (`$blob` files, tilesets, templates), as far as the load came.
#[derive(Debug, Default)]
pub struct Origin {
    /// The file itself first.
    pub(super) files: Vec<Witness>,
}

impl Origin {
    /// Whether loading again could give something else: a file has appeared, vanished or changed,
    /// or another mount now has it. While `polling`, table mounts without `mtime` are not read.
    pub fn changed(&self, mounts: &Mounts, host: &dyn Host, polling: bool) -> bool {
        self.files.iter().any(|file| file.changed(mounts, host, polling))
    }

    /// Compares now what the watcher would have to later, where that takes long.
    pub fn settle(&self, mounts: &Mounts) {
        self.files.iter().for_each(|file| file.settle(mounts));
    }

    /// Whether the file or one of its `$blob` files had no bytes, as while it is being saved.
    pub fn is_empty(&self) -> bool {
        self.files.iter().any(|file| file.is_empty)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(Witness::name)
    }

    /// Whether a mount had the file itself, readable or not.
    pub fn is_found(&self) -> bool {
        self.files.first().is_some_and(|file| !file.is_missing())
    }

    /// Whether no mount had the file itself.
    pub fn is_missing(&self) -> bool {
        self.files.first().is_some_and(Witness::is_missing)
    }
}
