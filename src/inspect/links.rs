//! Where in a document its references are.

use ahash::AHashSet;

use crate::format::{Error, Item, Key, PREFAB_KEY, Reader};
use crate::path::format_keys;

/// Past this many references, a subtree that occurs again is not entered again.
const MAX_REPEATED: usize = 1_000_000;

#[derive(Default)]
pub struct Links<'a> {
    /// The keys that lead to each, and its path as it was written.
    pub references: Vec<(String, &'a [u8])>,
    /// Whether any table has the key `$prefab`.
    pub has_prefab: bool,
}

struct Search<'a> {
    reader: Reader<'a>,
    keys: Vec<Key<'a>>,
    finished: AHashSet<usize>,
    links: Links<'a>,
}

/// The document must have passed [`verify`](super::verify).
pub fn links(reader: Reader<'_>) -> Result<Links<'_>, Error> {
    let mut search =
        Search { reader, keys: Vec::new(), finished: AHashSet::new(), links: Links::default() };
    if let Item::Table(at) = reader.root()? {
        search.table(at)?;
    }
    Ok(search.links)
}

impl Search<'_> {
    fn table(&mut self, at: usize) -> Result<(), Error> {
        let (reader, before) = (self.reader, self.links.references.len());
        let table = reader.table(at)?;
        self.links.has_prefab |= reader.find(&table, Key::Str(PREFAB_KEY))?.is_some();
        let count = if table.values.is_numeric() { 0 } else { table.values.count };
        for (position, item) in table.values.items(&reader, 0)?.take(count).enumerate() {
            match item? {
                Item::Table(at) if !self.finished.contains(&at) => {
                    self.keys.push(reader.key_at(&table, position)?);
                    self.table(at)?;
                    self.keys.pop();
                }
                Item::Ref(index) => {
                    let keys = self.keys.iter().copied().chain([reader.key_at(&table, position)?]);
                    self.links.references.push((format_keys(keys), reader.link(index)?));
                }
                _ => {}
            }
        }
        let found = self.links.references.len();
        if found == before || found > MAX_REPEATED {
            self.finished.insert(at);
        }
        Ok(())
    }
}
