//! A part of a document as a tree again, for the writers.

use ahash::AHashMap;

use crate::document::Document;
use crate::format::{self, Builder, Item, Key, Reader, Tree, Value};
use crate::path::OwnedKey;
use crate::syntax::{self, Syntax};

pub type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// The value that `keys` lead to from the root, without following a reference.
#[derive(Clone, Copy)]
pub struct Subtree<'a> {
    pub document: &'a Document,
    pub keys: &'a [OwnedKey],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blobs {
    Keep,
    /// As a `$blob` marker that holds the size, since text cannot hold the bytes.
    Describe,
}

struct Copier<'a> {
    document: &'a Document,
    reader: Reader<'a>,
    builder: &'a mut Builder,
    blobs: Blobs,
    tables: AHashMap<usize, Value>,
}

impl Subtree<'_> {
    pub(super) fn add_to(self, builder: &mut Builder, blobs: Blobs) -> Fallible<Value> {
        let Self { document, keys } = self;
        let guard = document.reader()?;
        let reader = guard.reader();
        let mut item = reader.root()?;
        for key in keys {
            let Item::Table(at) = item else { return Err("no such subtree".into()) };
            item = reader.get(&reader.table(at)?, key.as_key())?.ok_or("no such subtree")?;
        }
        if let Item::Table(at) = item {
            reader.check_copyable(at)?;
        }
        Copier { document, reader, builder, blobs, tables: AHashMap::new() }.value(item)
    }

    /// With its blobs.
    pub fn tree(self) -> Fallible<Tree> {
        self.to_tree(Blobs::Keep)
    }

    fn to_tree(self, blobs: Blobs) -> Fallible<Tree> {
        let mut builder = Builder::new();
        let root = self.add_to(&mut builder, blobs)?;
        Ok(builder.finish(root))
    }
}

impl<'a> Copier<'a> {
    fn value(&mut self, item: Item<'a>) -> Fallible<Value> {
        Ok(match item {
            Item::Null => Value::Null,
            Item::Bool(truth) => Value::Bool(truth),
            Item::Int(int) => Value::Int(int),
            Item::Float(float) => Value::Float(float),
            Item::Str(text) => self.builder.string(text),
            Item::Shared(index) => self.builder.string(self.reader.shared(index)?),
            Item::Ref(index) => Value::Ref(self.builder.intern(self.reader.link(index)?)),
            Item::Blob(index) if self.blobs == Blobs::Keep => {
                self.builder.blob(self.document.blob(index)?)?
            }
            Item::Blob(index) => {
                self.builder.blob_file(&format!("<{} bytes>", self.document.blob_len(index)?))
            }
            Item::Table(at) => self.table(at)?,
        })
    }

    fn table(&mut self, at: usize) -> Fallible<Value> {
        if let Some(&known) = self.tables.get(&at) {
            return Ok(known);
        }
        let (reader, mark) = (self.reader, self.builder.mark());
        let table = reader.table(at)?;
        for (position, item) in table.values.items(&reader, 0)?.enumerate() {
            if table.shape.is_some() {
                let key = match reader.key_at(&table, position)? {
                    Key::Int(int) => Value::Int(int),
                    Key::Float(float) => Value::Float(float),
                    Key::Str(text) => self.builder.string(text),
                    Key::Bool(truth) => Value::Bool(truth),
                };
                self.builder.push(key);
            }
            let value = self.value(item?)?;
            self.builder.push(value);
        }
        let value = if table.shape.is_some() {
            self.builder.table(mark)?
        } else if at == format::EMPTY_TABLE_AT {
            self.builder.list(mark)?
        } else {
            self.builder.array(mark)?
        };
        self.tables.insert(at, value);
        Ok(value)
    }
}

/// `subtree` as JSON or Lua, with the size of each blob in place of its bytes.
pub fn text(subtree: Subtree<'_>, syntax: Syntax) -> Fallible<Vec<u8>> {
    Ok(syntax::write(syntax, &subtree.to_tree(Blobs::Describe)?)?)
}

/// `document` as a complete binary file.
pub fn rewrite(document: &Document, is_built: bool) -> Fallible<Vec<u8>> {
    Ok(format::write(&Subtree { document, keys: &[] }.to_tree(Blobs::Keep)?, is_built)?)
}
