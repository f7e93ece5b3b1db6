//! Fills the cache that a warm proxy reads from, all at once.
//!
//! A cold read costs several times what its table does. So children that are likely to be read,
//! as the store's forecast has it, are made warm at once.

use super::node::{self, AT, Flags, Room, push_cold};
use super::object::{PROXY, push_proxy};
use super::sampling;
use crate::binding::data::build::{self, Entry, NARROW, Part, Values};
use crate::binding::data::file::File;
use crate::binding::data::forecast::Outlook;
use crate::binding::data::source::is_loaded_subtree;
use crate::binding::data::store::{Fault, Reading};
use crate::binding::raw::{HAS_INTEGERS, Shared, Slot, Stack};
use crate::format::{Error, Item, Items, Outline};

/// Packed numbers are so cheap that this many are filled at once.
const NARROW_NUMBERS: usize = 256;

/// One call warms at most this many proxies early, and this far below the one that was read.
const MAX_EARLY: usize = 512;
const MAX_EARLY_DEPTH: usize = 8;

const NOT_AT_ONCE: Fault = Fault::Format(Error::Unreadable("the table is filled key by key"));

/// A stored table whose children are being made.
pub struct Parent<'r, 's> {
    reading: &'r Reading<'s>,
    file: File<'r>,
    node: Slot,
    /// The children that must be used again.
    kids: Option<Slot>,
    /// How many more proxies may be warmed early, and how many levels down.
    early: usize,
    levels: usize,
    /// Whether further children would be cold now, but might be warm if they were made later.
    pub should_pause: bool,
}

impl<'r, 's> Parent<'r, 's> {
    #[inline]
    pub fn new(reading: &'r Reading<'s>, file: File<'r>, node: Slot, kids: Option<Slot>) -> Self {
        // Reads through a proxy that is warmed in the middle of a sample would be missed.
        let early = if file.state.is_open.get() { MAX_EARLY } else { 0 };
        Self { reading, file, node, kids, early, levels: MAX_EARLY_DEPTH, should_pause: false }
    }

    /// Pushes a new proxy for the table at `at`, whose key is the top.
    #[inline]
    pub fn push_new_child(&mut self, at: usize) {
        let (stack, key) = (self.reading.stack, self.reading.stack.top());
        if self.push_early(at, key) {
            stack.settle(key + 1);
        } else {
            stack.set_top(key);
            push_cold(self.file, self.node, key);
        }
    }

    /// Pushes a child that is warm already, perhaps above other values, if that is likely to pay.
    /// Whatever goes wrong is left for the read that meets it.
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn push_early(&mut self, at: usize, key: Slot) -> bool {
        let Self { reading, file, .. } = *self;
        let stack = reading.stack;
        if self.early == 0 || self.levels == 0 || reading.make_room().is_err() {
            return false;
        }
        let Ok((table, items)) = reading.reader.outline(at, reading.notes.sizes) else {
            return false;
        };
        let outlook = is_narrow(table, &items).then(|| reading.notes.forecast.take(table));
        if outlook != Some(Outlook::Likely) {
            self.should_pause |= outlook == Some(Outlook::Undecided);
            return false;
        }
        let node = node::push_node(stack, self.node, Room::Metamethods { has_len: table.len > 0 });
        let mut child = Self { node, kids: None, levels: self.levels - 1, ..*self };
        let is_filled = child.push_metamethods(table, items).is_ok();
        self.early = child.early.saturating_sub(1);
        self.should_pause = child.should_pause || self.early == 0;
        if is_filled {
            stack.push_size(at);
            finish(stack, node, Flags::filled(file, 0, table.len + table.keyed), true);
            push_proxy(stack, node, key);
            stack.raw_put_at(node, PROXY, -1);
            stack.push_copy(if sampling::enlist(file, node) { node } else { file.slot });
            stack.set_metatable(-2);
        }
        is_filled
    }

    /// Pushes the cache, `__len` and `__pairs`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn push_metamethods(
        &mut self,
        table: Outline,
        mut items: Items<'_, 's>,
    ) -> Result<(), Fault> {
        let reading = self.reading;
        build::push_table(reading, reading.make_room()?, table, &mut items, self)?;
        push_len(reading.stack, table.len);
        match table.shape {
            Some(id) => build::push_part(reading, id, Part::Pairs, Shared::PairsForKeys),
            None => Shared::ListPairs.push(reading.stack),
        }
        Ok(())
    }
}

impl<'s> Values<'s> for Parent<'_, 's> {
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn push(&mut self, item: Item<'s>, entry: Entry) -> Result<(), Fault> {
        let stack = self.reading.stack;
        match item {
            Item::Table(at) => {
                entry.push_key(self.reading);
                if !self.kids.is_some_and(|kids| stack.raw_find(kids, -1)) {
                    self.push_new_child(at);
                }
                stack.replace(-2);
                Ok(())
            }
            // It may lead to a child of this very proxy, which it could not find in this cache.
            Item::Ref(_) => Err(NOT_AT_ONCE),
            // It shortens the list.
            Item::Null if matches!(entry, Entry::Listed(..)) && self.reading.is_dropped(item) => {
                Err(NOT_AT_ONCE)
            }
            _ => self.reading.push_leaf(item, None),
        }
    }
}

#[inline]
pub fn is_narrow(table: Outline, items: &Items<'_, '_>) -> bool {
    let count = table.len + table.keyed;
    count <= NARROW || count <= NARROW_NUMBERS && table.shape.is_none() && items.are_numeric()
}

/// Pushes `__len`, or nil where the proxy's own length will do.
#[inline]
pub fn push_len(stack: Stack, len: usize) {
    if len == 0 && HAS_INTEGERS {
        return stack.push_nil();
    }
    Shared::Lengths.push(stack);
    stack.get_at(stack.top(), len);
    stack.replace(-2);
}

/// Pops the cache, `__len`, `__pairs` and the `at` into `node`. No finalizer can run in here.
#[inline]
pub fn finish(stack: Stack, node: Slot, flags: Flags, is_new: bool) {
    stack.raw_set_at(node, AT);
    node::set_metamethods(stack, node, is_new);
    let resting = if is_new { 0 } else { Flags::of(stack, node).0 & Flags::RESTING };
    Flags(flags.0 | resting).store(stack, node);
}

/// The length of the run of keys 1, 2, 3 and so on, in a table of a loader's.
pub fn loaded_len(stack: Stack, at: Slot) -> usize {
    let mut len = 0;
    while stack.raw_find_at(at, len + 1) {
        stack.pop(1);
        len += 1;
    }
    len
}

/// Pushes `__len` and `__pairs` for a table of a loader's.
pub fn push_loaded_metamethods(stack: Stack, at: Slot) {
    push_len(stack, loaded_len(stack, at));
    Shared::PairsForTable.push(stack);
    stack.push_copy(at);
    stack.call(1, 1);
}

/// Pushes the cache for a table of a loader's, and returns its number of entries, unless it is wide.
pub fn push_loaded_cache(
    file: File<'_>,
    node: Slot,
    kids: Option<Slot>,
    at: Slot,
) -> Option<usize> {
    let stack = file.stack;
    let [cache, key, value] = [1, 2, 3].map(|offset| stack.top() + offset);
    let mut count = 0;
    stack.push_table(0, 0);
    stack.push_nil();
    while stack.next(at) {
        count += 1;
        if count > NARROW {
            return None;
        } else if is_loaded_subtree(stack, key, value)
            && !kids.is_some_and(|kids| stack.raw_find(kids, key))
        {
            push_cold(file, node, key);
        }
        stack.raw_put(cache, key, stack.top());
        stack.set_top(key);
    }
    Some(count)
}
