//! Where the bytes of a binary file go.

use std::cmp::Reverse;

use ahash::{AHashMap, AHashSet};

use crate::document::Document;
use crate::format::{Error, Item, Reader, Shape, StoredTable};
use crate::path::format_keys;

/// The entries of a wider table are counted together, as `*`, so that rows add up by field.
const MAX_NAMED: usize = 64;

/// The bytes under one path. What several paths share counts for the first.
#[derive(Default)]
pub struct Share {
    pub bytes: usize,
    parts: AHashMap<String, Share>,
}

impl Share {
    /// By key, the largest first.
    pub fn parts(&self) -> Vec<(&str, &Share)> {
        let mut parts: Vec<_> = self.parts.iter().map(|(key, it)| (key.as_str(), it)).collect();
        parts.sort_by_key(|&(key, part)| (Reverse(part.bytes), key));
        parts
    }
}

/// Of what is stored, so a subtree that occurs twice counts once.
#[derive(Default)]
pub struct Sizes {
    pub tables: usize,
    pub values: usize,
    pub table_bytes: usize,
    pub key_bytes: usize,
    pub string_bytes: usize,
    pub link_bytes: usize,
    pub blob_bytes: usize,
    pub root: Share,
}

#[derive(PartialEq, Eq, Hash)]
enum Stored {
    Table(usize),
    Shape(u32),
    String(u32),
    Link(u32),
    Blob(u32),
}

struct Survey<'a> {
    reader: Reader<'a>,
    seen: AHashSet<Stored>,
    sizes: Sizes,
}

/// Tells paths apart down to `depth` keys. `document` must be a complete binary file that has
/// passed [`verify`](super::verify).
pub fn sizes(document: &Document, depth: usize) -> Result<Sizes, Error> {
    let guard = document.reader()?;
    let reader = guard.reader();
    let mut survey = Survey { reader, seen: AHashSet::new(), sizes: Sizes::default() };
    let mut root = Share::default();
    root.bytes = survey.item(reader.root()?, &mut root, depth)?;
    Ok(Sizes { root, ..survey.sizes })
}

impl<'a> Survey<'a> {
    /// The bytes that `item` adds outside the table that holds it.
    fn item(&mut self, item: Item<'a>, share: &mut Share, depth: usize) -> Result<usize, Error> {
        let (total, bytes) = match item {
            Item::Table(at) if self.seen.insert(Stored::Table(at)) => {
                return self.table(at, share, depth);
            }
            Item::Shared(index) if self.seen.insert(Stored::String(index)) => {
                (&mut self.sizes.string_bytes, self.reader.shared(index)?.len())
            }
            Item::Ref(index) if self.seen.insert(Stored::Link(index)) => {
                (&mut self.sizes.link_bytes, self.reader.link(index)?.len())
            }
            Item::Blob(index) if self.seen.insert(Stored::Blob(index)) => {
                (&mut self.sizes.blob_bytes, self.reader.blob(index)?.len())
            }
            _ => return Ok(0),
        };
        *total += bytes;
        Ok(bytes)
    }

    fn table(&mut self, at: usize, share: &mut Share, depth: usize) -> Result<usize, Error> {
        let reader = self.reader;
        let table = reader.table(at)?;
        let mut bytes = table.values.end(&reader)?.saturating_sub(at);
        self.sizes.tables += 1;
        self.sizes.values += table.values.count;
        self.sizes.table_bytes += bytes;
        if let Some(shape) = table.shape.filter(|it| self.seen.insert(Stored::Shape(it.id))) {
            bytes += self.shape(&shape)?;
        }
        if table.values.is_numeric() {
            return Ok(bytes);
        }
        let mut items = table.values.items(&reader, 0)?;
        for position in 0..table.values.count {
            let start = items.offset();
            let item = items.read()?;
            if depth == 0 {
                bytes += self.item(item, share, 0)?;
                continue;
            }
            let part = share.parts.entry(self.label(&table, position)?).or_default();
            let outside = self.item(item, part, depth - 1)?;
            part.bytes += items.offset() - start + outside;
            bytes += outside;
        }
        Ok(bytes)
    }

    fn shape(&mut self, shape: &Shape) -> Result<usize, Error> {
        let reader = self.reader;
        let keys = shape.keys.items(&reader, 0)?;
        let mut bytes = shape.keys.end(&reader)?.saturating_sub(keys.offset());
        self.sizes.key_bytes += bytes;
        for key in keys.take(if shape.keys.is_numeric() { 0 } else { usize::MAX }) {
            bytes += self.item(key?, &mut Share::default(), 0)?;
        }
        Ok(bytes)
    }

    fn label(&self, table: &StoredTable, position: usize) -> Result<String, Error> {
        if table.shape.is_none() || table.values.count > MAX_NAMED {
            return Ok("*".to_owned());
        }
        Ok(format_keys([self.reader.key_at(table, position)?]))
    }
}
