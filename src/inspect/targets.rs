//! Checks the cells that name a key of another table, or a file.

use ahash::AHashSet;

use super::Subtree;
use super::excerpt::Fallible;
use crate::format::{Item, Key};
use crate::path::{self, OwnedKey};
use crate::storage::{Host, MapPolicy, Mounts};
use crate::suggest;
use crate::syntax::report::{LinkColumn, Messages, quote, show, text_of};

/// The search for a near match reads every key, so only this many faults of a column get one.
const MOST_SUGGESTIONS: usize = 20;

/// The keys of one table, or the names of all files.
#[derive(Default)]
pub struct Targets {
    integers: AHashSet<i64>,
    strings: AHashSet<Box<[u8]>>,
}

impl Targets {
    pub fn keys_of(subtree: Subtree<'_>) -> Fallible<Self> {
        let guard = subtree.document.reader()?;
        let reader = guard.reader();
        let (mut item, mut targets) = (reader.root()?, Self::default());
        let of_item = |item| match item {
            Item::Table(at) => Ok(reader.table(at)?),
            _ => Fallible::Err("it is no table".into()),
        };
        for key in subtree.keys.iter().map(OwnedKey::as_key) {
            let table = of_item(item)?;
            let Some(child) = reader.get(&table, key)? else {
                let mut keys = reader.keys(&table, 0)?;
                let keys = (0..table.values.count).map_while(|_| keys.read().ok());
                let near = near_match(key, keys.filter_map(text_of));
                return Err(format!("there is no key {}{near}", show(key)).into());
            };
            item = child;
        }
        let table = of_item(item)?;
        let mut keys = reader.keys(&table, 0)?;
        for _ in 0..table.values.count {
            match keys.read()? {
                Key::Int(int) => targets.integers.insert(int),
                Key::Str(text) => targets.strings.insert(text.into()),
                Key::Float(_) | Key::Bool(_) => false,
            };
        }
        Ok(targets)
    }

    /// A mount that cannot be listed adds none. Its files are then looked for one by one.
    pub fn files_of(mounts: &Mounts, host: &dyn Host) -> Self {
        let names = mounts.list("", host).unwrap_or_default();
        Self {
            strings: names.into_iter().map(|it| it.into_bytes().into()).collect(),
            ..Self::default()
        }
    }

    fn has(&self, key: Key<'_>) -> bool {
        match key {
            Key::Int(int) => self.integers.contains(&int),
            Key::Str(text) => self.strings.contains(text),
            Key::Float(_) | Key::Bool(_) => false,
        }
    }

    /// Whether it has the integer that the string `key` spells, or the reverse.
    fn has_as_other_type(&self, key: Key<'_>) -> bool {
        match key {
            Key::Int(int) => self.has(Key::Str(int.to_string().as_bytes())),
            _ => text_of(key)
                .and_then(|text| text.parse().ok())
                .is_some_and(|it| self.has(Key::Int(it))),
        }
    }

    /// Adds a fault for each cell of `column` that is no key of `table`, whose keys these are.
    pub fn check_keys(&self, column: &LinkColumn, table: &str, faults: &mut Messages) {
        let (mut misses, mut mistyped) = (0, Vec::new());
        for (key, spot) in column.cells.iter().filter(|cell| !self.has(cell.0.as_key())) {
            let key = key.as_key();
            if self.has_as_other_type(key) {
                mistyped.push((key, spot));
                continue;
            }
            misses += 1;
            let words = self.strings.iter().filter_map(|own| str::from_utf8(own).ok());
            let near =
                if misses <= MOST_SUGGESTIONS { near_match(key, words) } else { String::new() };
            let cause = format!("{} is no key of {table}{near}", show(key));
            faults.add(column.fault(*spot, cause));
        }
        // One cause makes all of these, so one message tells of them.
        if let Some(&(key, spot)) = mistyped.first() {
            let (own, other) = match key {
                Key::Int(_) => ("an integer", "a string"),
                _ => ("a string", "an integer"),
            };
            let more = match mistyped.len() - 1 {
                0 => String::new(),
                count => format!(", and so with {count} more"),
            };
            let cause = format!(
                "{} is {own} here but {other} among the keys of {table}{more}; give both columns \
                 one type",
                show(key)
            );
            faults.add(column.fault(*spot, cause));
        }
    }

    /// Adds a fault for each cell of `column`, in the file `owner`, that names no file.
    pub fn check_files(
        &self,
        column: &LinkColumn,
        owner: &str,
        (mounts, host): (&Mounts, &dyn Host),
        faults: &mut Messages,
    ) {
        let mut known = ahash::AHashMap::<&[u8], Option<String>>::new();
        let mut misses = 0;
        for (key, spot) in column.cells.iter().filter(|cell| !self.has(cell.0.as_key())) {
            let OwnedKey::Str(written) = key else { continue };
            let absence = || {
                let name = match path::normalize(&String::from_utf8_lossy(written), Some(owner)) {
                    Ok(name) => name,
                    Err(cause) => return Some(cause),
                };
                let is_listed = self.has(Key::Str(name.as_bytes()));
                if is_listed || mounts.read_if_present(&name, MapPolicy::Always, host).is_some() {
                    return None;
                }
                misses += 1;
                match misses <= MOST_SUGGESTIONS {
                    true => mounts.read(&name, MapPolicy::Always, host).err(),
                    false => Some(format!("{name}: no such file")),
                }
            };
            if let Some(cause) = known.entry(written).or_insert_with(absence) {
                faults.add(column.fault(*spot, cause));
            }
        }
    }
}

fn near_match<'a>(key: Key<'_>, words: impl Iterator<Item = &'a str>) -> String {
    let near = text_of(key).and_then(|text| suggest::nearest(text, words));
    near.map(|near| format!("; did you mean {}?", quote(&near))).unwrap_or_default()
}
