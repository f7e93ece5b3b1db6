//! Where in a document its references and `$prefab`s are.

use ahash::AHashSet;

use crate::document::Document;
use crate::format::{Error, Item, Key, PREFAB_KEY, Reader};
use crate::path::format_keys;

/// Past this many places, a subtree that occurs again is not entered again.
const MAX_REPEATED_PLACES: usize = 100_000;

pub struct LinkPlace {
    /// The keys of the reference, or of the table that has the `$prefab`.
    pub keys: String,
    /// As it was written. A `$prefab` that is no string has none.
    pub link: Option<Vec<u8>>,
    pub is_prefab: bool,
    /// Whether it is among the overrides of another `$prefab`.
    pub is_inner: bool,
}

struct Search<'a> {
    reader: Reader<'a>,
    keys: Vec<Key<'a>>,
    barren: AHashSet<usize>,
    places: Vec<LinkPlace>,
}

/// `document` must have passed [`verify`](super::verify).
pub fn link_places(document: &Document) -> Result<Vec<LinkPlace>, Error> {
    let reader = document.reader()?;
    let mut search =
        Search { reader, keys: Vec::new(), barren: AHashSet::new(), places: Vec::new() };
    if let Item::Table(at) = reader.root()? {
        search.table(at, false)?;
    }
    Ok(search.places)
}

impl Search<'_> {
    fn table(&mut self, at: usize, mut is_inner: bool) -> Result<(), Error> {
        let (reader, before) = (self.reader, self.places.len());
        let table = reader.table(at)?;
        if let Some(base) = reader.get(&table, Key::Str(PREFAB_KEY))? {
            self.add(reader.string(base)?, true, is_inner);
            is_inner = true;
        }
        let count = if table.values.is_numeric() { 0 } else { table.values.count };
        for (position, item) in table.values.items(&reader, 0)?.take(count).enumerate() {
            let item = item?;
            if matches!(item, Item::Table(_) | Item::Ref(_)) {
                self.keys.push(reader.key_at(&table, position)?);
                match item {
                    Item::Table(at) if !self.barren.contains(&at) => self.table(at, is_inner)?,
                    Item::Ref(index) => self.add(Some(reader.link(index)?), false, is_inner),
                    _ => {}
                }
                self.keys.pop();
            }
        }
        if self.places.len() == before || self.places.len() > MAX_REPEATED_PLACES {
            self.barren.insert(at);
        }
        Ok(())
    }

    fn add(&mut self, link: Option<&[u8]>, is_prefab: bool, is_inner: bool) {
        let keys = format_keys(self.keys.iter().copied());
        self.places.push(LinkPlace { keys, link: link.map(<[u8]>::to_vec), is_prefab, is_inner });
    }
}
