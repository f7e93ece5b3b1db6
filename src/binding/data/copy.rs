//! Turns a stored subtree into plain tables.

use super::build::{self, Entry, Values};
use super::store::{Fault, Reading};
use crate::binding::raw::{Slot, Stack, arrays};
use crate::format::limits::{MAX_DEPTH, TABLE_WEIGHT};
use crate::format::{Error, Item};

/// Up to this weight, and some more for each byte of the file, a copy goes ahead unmeasured.
const FREE_WEIGHT: u64 = 1 << 18;

/// Is told of each table below the first, and may have one that is to be used in its place.
pub trait Tracker {
    type Outer;

    /// Returns `None` if it has pushed the table for `entry` itself.
    fn enter(&mut self, reading: &Reading<'_>, entry: Entry) -> Result<Option<Self::Outer>, Fault>;

    /// The table that was entered last is complete, and at the top.
    fn leave(&mut self, outer: Self::Outer);
}

/// For a copy whose tables are all new.
pub struct Untracked;

impl Tracker for Untracked {
    type Outer = ();

    #[inline(always)]
    fn enter(&mut self, _: &Reading<'_>, _: Entry) -> Result<Option<()>, Fault> {
        Ok(Some(()))
    }

    #[inline(always)]
    fn leave(&mut self, (): ()) {}
}

struct Copier<'r, 's, T> {
    reading: &'r Reading<'s>,
    tracker: &'r mut T,
    root: usize,
    trail: Slot,
    /// Of all that has been made.
    weight: u64,
    /// The weight beyond which the copy is given up if it is `is_optional`, or else measured.
    allowance: u64,
    is_optional: bool,
    /// The shared strings made so far, by index plus one.
    strings: Option<Slot>,
    has_links: bool,
    /// Of the table that is being made; the root's is 1.
    depth: usize,
}

/// Pushes a copy of the table at `at`, and returns its weight. After a fault, `trail` has the keys
/// that lead to it. A copy that would weigh more than `limit` is a fault.
#[inline]
pub fn push_copy(
    reading: &Reading<'_>,
    at: usize,
    trail: Slot,
    limit: Option<u64>,
    tracker: &mut impl Tracker,
) -> Result<u64, Fault> {
    let Reading { stack, reader, .. } = reading;
    let fields = reader.header().fields();
    let is_whole = reader.root()? == Item::Table(at);
    if is_whole && fields.blobs == 0 {
        reader.verify_blocks()?;
    }
    let strings = is_whole.then(|| {
        stack.push_table((fields.strings as usize).min(fields.blobs_at as usize), 0);
        stack.top()
    });
    let mut copier = Copier {
        reading,
        tracker,
        root: at,
        trail,
        weight: 0,
        allowance: limit.unwrap_or(FREE_WEIGHT + 2 * fields.blobs_at),
        is_optional: limit.is_some(),
        strings,
        has_links: fields.links > 0,
        depth: 0,
    };
    copier.push_table(at)?;
    if let Some(strings) = strings {
        stack.replace(strings);
    }
    Ok(copier.weight)
}

/// Puts the key at `position` of the table at `at` in the trail, at `depth`.
#[cold]
pub fn trace(reading: &Reading<'_>, trail: Slot, depth: usize, at: usize, position: Option<usize>) {
    let Reading { stack, reader, .. } = reading;
    if let Some(position) = position
        && let Ok(key) = reader.table(at).and_then(|table| reader.key_at(&table, position))
        && reading.push_key(key).is_ok()
    {
        add_to_trail(*stack, trail, depth);
    }
}

/// Pops a key into the trail, which is made if need be.
pub fn add_to_trail(stack: Stack, trail: Slot, depth: usize) {
    if stack.is_nil(trail) {
        stack.push_table(0, 0);
        stack.replace(trail);
    }
    stack.raw_set_at(trail, depth);
}

impl<T: Tracker> Copier<'_, '_, T> {
    #[inline(always)]
    fn spend(&mut self, weight: u64) -> Result<(), Fault> {
        self.weight += weight;
        if self.weight > self.allowance { self.review() } else { Ok(()) }
    }

    #[cold]
    fn review(&mut self) -> Result<(), Fault> {
        if self.is_optional {
            return Err(Error::Expands { limit: self.allowance }.into());
        }
        self.allowance = u64::MAX;
        Ok(self.reading.reader.check_copyable(self.root)?)
    }

    fn push_table(&mut self, at: usize) -> Result<(), Fault> {
        let reading = self.reading;
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep.into());
        }
        let top = reading.make_room()?;
        let (table, mut items) = reading.reader.outline(at, reading.notes.sizes)?;
        self.spend(TABLE_WEIGHT + (table.len + table.keyed) as u64)?;
        self.depth += 1;
        let result = build::push_table(reading, top, table, &mut items, self);
        // Those two are faults of the whole, not of one value.
        if result.is_err_and(|fault| {
            !matches!(fault, Fault::Format(Error::TooDeep | Error::Expands { .. }))
        }) {
            trace(reading, self.trail, self.depth, at, items.last_position());
        }
        if table.is_empty_array(at) && result.is_ok() {
            arrays::mark(reading.stack, top + 1);
        }
        self.depth -= 1;
        result
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn push_string(&mut self, text: &[u8]) -> Result<(), Fault> {
        self.spend(text.len() as u64 / 16)?;
        self.reading.stack.push_string(text);
        Ok(())
    }

    #[inline(never)]
    fn make_shared(&mut self, index: u32) -> Result<(), Fault> {
        let Reading { stack, reader, .. } = self.reading;
        self.push_string(reader.shared(index)?)?;
        if let Some(strings) = self.strings {
            stack.raw_put_at(strings, index as usize + 1, -1);
        }
        Ok(())
    }
}

impl<'s, T: Tracker> Values<'s> for Copier<'_, 's, T> {
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn push(&mut self, item: Item<'s>, entry: Entry) -> Result<(), Fault> {
        let reading = self.reading;
        match item {
            Item::Table(at) => {
                if let Some(outer) = self.tracker.enter(reading, entry)? {
                    self.push_table(at)?;
                    self.tracker.leave(outer);
                }
                Ok(())
            }
            Item::Str(text) => self.push_string(text),
            Item::Shared(index) => {
                let find = |strings| reading.stack.raw_find_at(strings, index as usize + 1);
                if self.strings.is_some_and(find) { Ok(()) } else { self.make_shared(index) }
            }
            Item::Blob(_) | Item::Ref(_) => {
                self.spend(reading.reader.leaf_weight(item)?)?;
                reading.push_leaf(item, entry.holder())
            }
            _ => reading.push_leaf(item, None),
        }
    }

    /// A reference is marked in the table that will hold it.
    #[inline(always)]
    fn needs_holder(&self) -> bool {
        self.has_links
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn weigh_key(&mut self, key: Item<'s>) -> Result<(), Fault> {
        self.spend(self.reading.reader.leaf_weight(key)?)
    }
}
