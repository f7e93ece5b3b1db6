//! Turns a stored subtree into fresh plain tables.

use std::ffi::c_int;

use super::build::{self, Entry, Values};
use super::stack::{Slot, Stack};
use super::store::{Fault, Reading, SHAPES, read};
use crate::format::limits::{MAX_DEPTH, TABLE_WEIGHT};
use crate::format::{Error, Item};

/// `on_growth(weight)` is called each time that a large copy has doubled.
const ON_GROWTH: Slot = 4;
const AT: Slot = 5;
/// The shared strings made so far, by index plus one.
const STRINGS: Slot = 6;
/// After a fault, the keys that lead to it.
const TRAIL: Slot = 7;

const LARGE_WEIGHT: u64 = 1 << 11;
/// Up to this weight, and some more for each byte of the file, a copy goes ahead unmeasured.
const FREE_WEIGHT: u64 = 1 << 18;

struct Copier<'r, 's> {
    reading: &'r Reading<'s>,
    root: usize,
    /// Of all that has been made.
    weight: u64,
    /// The weight beyond which [`Self::review`] is due.
    reviewed: u64,
    /// The weight beyond which the whole must be checked against the limit.
    allowance: u64,
    keeps_strings: bool,
    has_links: bool,
    /// Of the table that is being made; the root's is 1.
    depth: usize,
}

impl Copier<'_, '_> {
    #[inline(always)]
    fn spend(&mut self, weight: u64) -> Result<(), Fault> {
        self.weight += weight;
        if self.weight > self.reviewed { self.review() } else { Ok(()) }
    }

    #[cold]
    fn review(&mut self) -> Result<(), Fault> {
        let Reading { stack, reader, .. } = self.reading;
        if self.weight > self.allowance {
            reader.check_copyable(self.root)?;
            self.allowance = u64::MAX;
        }
        self.reviewed = self.allowance.min(2 * self.weight);
        stack.push_copy(ON_GROWTH);
        stack.push_float(self.weight as f64);
        stack.call(1, 0);
        Ok(())
    }

    fn push_table(&mut self, at: usize) -> Result<(), Fault> {
        let reading = self.reading;
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep.into());
        }
        let top = reading.make_room()?;
        let (table, mut items) = reading.reader.outline(at, &reading.store.sizes)?;
        self.spend(TABLE_WEIGHT + (table.len + table.keyed) as u64)?;
        self.depth += 1;
        let result = build::push_table(reading, top, table, &mut items, self);
        let result = result.map_err(|fault| self.trace(fault, at, items.last_position()));
        self.depth -= 1;
        result
    }

    #[inline(always)]
    fn push_string(&mut self, text: &[u8]) -> Result<(), Fault> {
        self.spend(text.len() as u64 / 16)?;
        self.reading.stack.push_string(text);
        Ok(())
    }

    #[inline(never)]
    fn make_shared(&mut self, index: u32) -> Result<(), Fault> {
        let Reading { stack, reader, .. } = self.reading;
        self.push_string(reader.shared(index)?)?;
        if self.keeps_strings {
            stack.push_copy(-1);
            stack.raw_set_at(STRINGS, index as usize + 1);
        }
        Ok(())
    }

    /// Adds the key at `position` to the trail, if the fault is that of one value.
    #[cold]
    fn trace(&self, fault: Fault, at: usize, position: Option<usize>) -> Fault {
        let Reading { stack, reader, .. } = self.reading;
        if !matches!(fault, Fault::Format(Error::TooDeep | Error::Expands { .. }))
            && let Some(position) = position
            && let Ok(key) = reader.table(at).and_then(|table| reader.key_at(&table, position))
            && self.reading.push_key(key).is_ok()
        {
            if stack.is_nil(TRAIL) {
                stack.push_table(0, 0);
                stack.replace(TRAIL);
            }
            stack.raw_set_at(TRAIL, self.depth);
        }
        fault
    }
}

impl<'s> Values<'s> for Copier<'_, 's> {
    #[inline(always)]
    fn push(&mut self, item: Item<'s>, entry: Entry) -> Result<(), Fault> {
        let reading = self.reading;
        match item {
            Item::Table(at) => self.push_table(at),
            Item::Str(text) => self.push_string(text),
            Item::Shared(index) => {
                let is_made =
                    self.keeps_strings && reading.stack.raw_find_at(STRINGS, index as usize + 1);
                if is_made { Ok(()) } else { self.make_shared(index) }
            }
            Item::Blob(_) | Item::Ref(_) => {
                self.spend(reading.reader.leaf_weight(item)?)?;
                reading.push_leaf(item, entry.holder)
            }
            _ => reading.push_leaf(item, None),
        }
    }

    /// A reference is resolved with the table that will hold it.
    #[inline(always)]
    fn needs_holder(&self) -> bool {
        self.has_links
    }

    #[inline(always)]
    fn weigh_key(&mut self, key: Item<'s>) -> Result<(), Fault> {
        self.spend(self.reading.reader.leaf_weight(key)?)
    }
}

/// `copy(store, shapes, resolve, on_growth [, at]) -> value`, or `nil, cause [, trail]`
pub fn copy(stack: Stack) -> c_int {
    stack.set_top(AT);
    stack.set_top(TRAIL);
    stack.expect_table(SHAPES);
    let results = read(stack, |reading| {
        let reader = &reading.reader;
        let root = reader.root()?;
        let item = if stack.is_nil(AT) { root } else { Item::Table(stack.size(AT)) };
        let Item::Table(at) = item else { return reading.push_leaf(item, None).map(|()| 1) };
        let fields = reader.header().fields();
        let is_whole = item == root;
        if is_whole && fields.blobs == 0 {
            reader.verify_blocks()?;
        }
        if is_whole {
            stack.push_table((fields.strings as usize).min(fields.blobs_at as usize), 0);
            stack.replace(STRINGS);
        }
        let mut copier = Copier {
            reading,
            root: at,
            weight: 0,
            reviewed: LARGE_WEIGHT,
            allowance: FREE_WEIGHT + 2 * fields.blobs_at,
            keeps_strings: is_whole,
            has_links: fields.links > 0,
            depth: 0,
        };
        copier.push_table(at)?;
        Ok(1)
    });
    if results == 1 {
        return 1;
    }
    stack.push_copy(TRAIL);
    3
}
