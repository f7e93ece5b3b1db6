//! Questions about a whole subtree, each answered with one visit to every distinct table.

use ahash::{AHashMap, AHashSet};

use super::{Item, Reader};
use crate::format::error::Error;
use crate::format::key::Key;
use crate::format::limits::{BLOB_WEIGHT, MAX_DEPTH, TABLE_WEIGHT, max_weight, reference_weight};
use crate::format::tree::PREFAB_KEY;

#[derive(Clone, Copy)]
struct Extent {
    weight: u64,
    depth: usize,
}

struct Measure<'r, 'a> {
    reader: &'r Reader<'a>,
    tables: AHashMap<usize, Extent>,
    limit: u64,
}

impl Measure<'_, '_> {
    fn table(&mut self, at: usize, level: usize) -> Result<Extent, Error> {
        if let Some(&known) = self.tables.get(&at) {
            return if level + known.depth > MAX_DEPTH { Err(Error::TooDeep) } else { Ok(known) };
        } else if level >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let reader = self.reader;
        let table = reader.table(at)?;
        let mut extent = Extent { weight: TABLE_WEIGHT + table.values.count as u64, depth: 1 };
        let keys = table.shape.map(|shape| shape.keys);
        for column in keys.iter().chain([&table.values]).filter(|column| !column.is_numeric()) {
            for item in column.items(reader, 0)? {
                let item = item?;
                if let Item::Table(child) = item {
                    let child = self.table(child, level + 1)?;
                    extent.weight += child.weight;
                    extent.depth = extent.depth.max(child.depth + 1);
                } else {
                    extent.weight += reader.leaf_weight(item)?;
                }
                self.check(extent)?;
            }
        }
        self.tables.insert(at, self.check(extent)?);
        Ok(extent)
    }

    fn check(&self, extent: Extent) -> Result<Extent, Error> {
        let limit = self.limit;
        if extent.weight > limit { Err(Error::Expands { limit }) } else { Ok(extent) }
    }
}

impl<'a> Reader<'a> {
    /// What an item that is no table weighs beside its entry.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn leaf_weight(&self, item: Item<'a>) -> Result<u64, Error> {
        Ok(match item {
            Item::Blob(_) => BLOB_WEIGHT,
            Item::Ref(index) => reference_weight(self.link(index)?),
            _ => self.string(item)?.map_or(0, |text| text.len() as u64 / 16),
        })
    }

    /// Reads every value below the table at `at`, and refuses one too deep or too large to copy.
    pub fn check_copyable(&self, at: usize) -> Result<(), Error> {
        let limit = max_weight(self.body.len());
        Measure { reader: self, tables: AHashMap::new(), limit }.table(at, 0).map(drop)
    }

    /// The paths of the references and `$prefab`s below the table at `at`, each once.
    pub fn links_below(&self, at: usize) -> Result<Vec<&'a [u8]>, Error> {
        let count = self.header.0.links;
        if count == 0 || self.root()? == Item::Table(at) {
            return (0..count).map(|index| self.link(index)).collect();
        }
        let mut links = Vec::new();
        let mut seen = AHashSet::from([at]);
        let mut waiting = vec![at];
        while let Some(at) = waiting.pop() {
            let table = self.table(at)?;
            if let Some(base) = self.get(&table, Key::Str(PREFAB_KEY))? {
                links.extend(self.string(base)?);
            }
            for item in table.values.items(self, 0)? {
                match item? {
                    Item::Table(child) if seen.insert(child) => waiting.push(child),
                    Item::Ref(index) => links.push(self.link(index)?),
                    _ => {}
                }
            }
        }
        links.sort_unstable();
        links.dedup();
        Ok(links)
    }
}
