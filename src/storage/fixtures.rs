//! Folders, zips and hosts for the tests of storage, loading and the pool.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::file::MAX_READ_SIZE;
use super::{Host, Mount, Mounts, ZipEntry, save_zip};
use crate::document::Document;
use crate::format::{self, Item, Key};
use crate::syntax::{self, SheetOptions, Syntax};

pub const LARGE: usize = MAX_READ_SIZE as usize + 5000;

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, content) in files {
            folder.write(name, content);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// In place, as `cp` does.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn zip(&self, name: &str, files: &[(&str, &[u8])]) {
        let entries = files.iter().map(|(name, bytes)| ZipEntry::new(name, bytes.to_vec().into()));
        save_zip(&self.path(name), entries).unwrap();
    }

    pub fn mount(&self, id: u32, name: &str) -> Arc<Mount> {
        Arc::new(Mount::open(id, &self.path(name), "", "").unwrap())
    }

    /// `name` as the only mount.
    pub fn mounts(&self, name: &str) -> Mounts {
        Mounts::new(vec![self.mount(1, name)])
    }
}

/// A table mount. It has an `mtime` function while `mtime` is set.
#[derive(Default)]
pub struct Table {
    pub files: RefCell<BTreeMap<String, Result<Vec<u8>, String>>>,
    pub mtime: Cell<Option<f64>>,
    pub reads: Cell<usize>,
}

impl Table {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let table = Self::default();
        files.iter().for_each(|(name, content)| table.write(name, content));
        table
    }

    pub fn write(&self, name: &str, content: &str) {
        self.files.borrow_mut().insert(name.to_owned(), Ok(content.into()));
    }

    pub fn mount(id: u32) -> Arc<Mount> {
        Arc::new(Mount::hosted(id, "", "").unwrap())
    }

    pub fn mounts() -> Mounts {
        Mounts::new(vec![Self::mount(1)])
    }
}

impl Host for Table {
    fn read(&self, _: u32, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.reads.set(self.reads.get() + 1);
        self.files.borrow().get(name).cloned().transpose()
    }

    fn mtime(&self, _: u32, name: &str) -> Result<Option<f64>, String> {
        Ok(self.mtime.get().filter(|_| self.files.borrow().contains_key(name)))
    }

    fn list(&self, _: u32, dir: &str) -> Result<Vec<String>, String> {
        Ok(self.files.borrow().keys().filter(|name| name.starts_with(dir)).cloned().collect())
    }
}

pub fn binary(json: &str) -> Vec<u8> {
    let tree = syntax::parse(Syntax::Json, &Vec::from(json).into(), &SheetOptions::default());
    format::write(&tree.unwrap(), false).unwrap()
}

/// A binary file that is large enough to be mapped, whose `n` is `n`.
pub fn large_binary(n: i64) -> Vec<u8> {
    binary(&format!(r#"{{"n": {n}, "filler": ["{}"]}}"#, "x".repeat(LARGE)))
}

/// The integer at the key `n`.
pub fn n_of(document: &Document) -> i64 {
    let guard = document.reader().unwrap();
    let reader = guard.reader();
    let Ok(Item::Table(root)) = reader.root() else { panic!("the root is no table") };
    match reader.get(&reader.table(root).unwrap(), Key::Str(b"n")) {
        Ok(Some(Item::Int(n))) => n,
        other => panic!("n is {other:?}"),
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, String>, words: &str) {
    let message = result.err().expect("an error");
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
