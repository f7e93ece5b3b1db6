//! Fills the plain table that a warm proxy reads from.
//!
//! A cold read costs several times what its table does. So children that are likely to be read,
//! as the store's forecast has it, are made warm at once.

use std::ffi::c_int;

use super::build::{self, Entry, NARROW, Part, Values};
use super::forecast::Outlook;
use super::proxy::{Linked, node, push_proxy};
use super::stack::{Slot, Stack};
use super::store::{Fault, Reading, SHAPES, read};
use crate::format::{Error, Item, Items, Key, Outline};

// The arguments after those that every reading function takes.
const COLD: Slot = 4;
/// `metatables.new`
const NEW_METATABLE: Slot = 5;
/// `metatables.LENGTHS`
const LENGTHS: Slot = 6;
/// Metatables of tables without children, which any proxy of the same stored table may wear.
const LEAVES: Slot = 7;
/// The file's queue of warm proxies. Without it, none is warmed early.
const WARM: Slot = 8;
const PROXY: Slot = 9;
const AT: Slot = 10;

/// Where [`SHAPES`] has the `__pairs` of lists.
const LIST_PAIRS: usize = 0;

/// Each has two entries in [`LEAVES`]: an offset, and its metatable.
const LEAF_PLACES: usize = 509;

/// Packed numbers are so cheap that this many are filled at once.
const NARROW_NUMBERS: usize = 256;

/// One call warms at most this many proxies early, and this far below the one that was read.
const MAX_EARLY: usize = 512;
const MAX_EARLY_DEPTH: usize = 8;

/// A table whose children are being made.
struct Parent<'r, 's> {
    reading: &'r Reading<'s>,
    owner: Owner,
    /// The node's registry of children that must be used again.
    kids: Option<Slot>,
    /// The name of the queue's field for its end.
    last: Slot,
    /// How many more proxies may be warmed early, and how many levels down.
    early: usize,
    levels: usize,
    /// Whether further children would be cold now, but might be warm if they were made later.
    should_pause: bool,
}

/// The proxy of a [`Parent`], whose own node is made for its first child.
enum Owner {
    Read(Linked),
    /// It is warmed early, and made last. Its node will take the slot `own`.
    Early {
        above: Slot,
        own: Slot,
        has_node: bool,
    },
}

impl<'r, 's> Parent<'r, 's> {
    /// Drops whatever is above the proxy's link, and pushes at most two values.
    #[inline]
    fn new(reading: &'r Reading<'s>, linked: Linked) -> Self {
        let stack = reading.stack;
        stack.set_top(linked.node + 1);
        stack.push_string(b"last");
        let has_kids = linked.is_own && {
            stack.push_string(b"kids");
            stack.raw_get(linked.node);
            stack.is_table(-1)
        };
        let kids = has_kids.then_some(linked.node + 3);
        let early = if stack.is_table(WARM) { MAX_EARLY } else { 0 };
        let (owner, last) = (Owner::Read(linked), linked.node + 2);
        Self { reading, owner, kids, last, early, levels: MAX_EARLY_DEPTH, should_pause: false }
    }

    #[inline]
    fn node(&mut self) -> Slot {
        let stack = self.reading.stack;
        match &mut self.owner {
            Owner::Read(linked) => linked.own_node(stack),
            Owner::Early { above, own, has_node } => {
                if !*has_node {
                    node::push(stack, *above);
                    stack.replace(*own);
                    *has_node = true;
                }
                *own
            }
        }
    }

    /// The node, if the proxy has one of its own.
    fn own_node(&self) -> Option<Slot> {
        match self.owner {
            Owner::Read(linked) => linked.is_own.then_some(linked.node),
            Owner::Early { own, has_node, .. } => has_node.then_some(own),
        }
    }

    /// Adds an entry to `cache`, unless it is there.
    #[inline(always)]
    fn add(&mut self, cache: Slot, key: Key<'_>, item: Item<'s>) -> Result<bool, Fault> {
        let stack = self.reading.stack;
        self.reading.push_key(key)?;
        stack.push_copy(-1);
        stack.raw_get(cache);
        if !stack.is_nil(-1) {
            stack.pop(2);
            return Ok(false);
        }
        stack.pop(1);
        if let Item::Table(at) = item {
            let key = stack.top();
            self.push_child(at, key, key + 1);
        } else {
            self.reading.push_leaf(item, None)?;
        }
        stack.raw_set(cache);
        Ok(true)
    }

    /// Makes the proxy for the table at `at`, whose key is the top, and leaves it as the top `to`.
    fn push_child(&mut self, at: usize, key: Slot, to: Slot) {
        let stack = self.reading.stack;
        let is_known = self.kids.is_some_and(|kids| {
            stack.push_copy(key);
            stack.raw_get(kids);
            !stack.is_nil(-1)
        });
        if !is_known {
            let node = self.node();
            if !self.push_early(at, node, key) {
                stack.set_top(key);
                push_proxy(stack, node, key);
                stack.push_copy(COLD);
                stack.set_metatable(-2);
            }
        }
        stack.settle(to);
    }

    /// Pushes a child that is warm already, perhaps above other values, if that is likely to pay.
    /// Whatever goes wrong is left for the read that meets it.
    #[inline(always)]
    fn push_early(&mut self, at: usize, above: Slot, key: Slot) -> bool {
        let reading = self.reading;
        let stack = reading.stack;
        if self.early == 0 || self.levels == 0 {
            return false;
        }
        let Ok(top) = reading.make_room() else { return false };
        let mut own = None;
        if !push_leaf_metatable(stack, at) {
            let Ok((table, items)) = reading.reader.outline(at, &reading.store.sizes) else {
                return false;
            };
            let outlook = is_narrow(table, &items).then(|| reading.store.forecast.take(table));
            if outlook != Some(Outlook::Likely) {
                self.should_pause |= outlook == Some(Outlook::Undecided);
                return false;
            }
            stack.push_nil();
            let owner = Owner::Early { above, own: top + 1, has_node: false };
            let mut child = Self { owner, kids: None, levels: self.levels - 1, ..*self };
            let is_filled = child.push_metatable(top + 1, table, items).is_ok();
            (self.early, self.should_pause) = (child.early, child.should_pause);
            own = child.own_node();
            if !is_filled {
                return false;
            }
            remember(stack, own, at);
        }
        self.early = self.early.saturating_sub(1);
        self.should_pause |= self.early == 0;
        push_proxy(stack, own.unwrap_or(above), key);
        stack.push_copy(-2);
        stack.set_metatable(-2);
        if let Some(own) = own {
            stack.push_copy(-1);
            stack.raw_set_at(own, node::PROXY);
        }
        self.enlist();
        true
    }

    /// Adds the proxy at the top to the queue, as `queue.push` does. No finalizer can run in here.
    #[inline(always)]
    fn enlist(&self) {
        let stack = self.reading.stack;
        stack.push_copy(self.last);
        stack.push_copy(self.last);
        stack.raw_get(WARM);
        let last = stack.size(-1) + 1;
        stack.pop(1);
        stack.push_size(last);
        stack.raw_set(WARM);
        stack.push_copy(-1);
        stack.raw_set_at(WARM, last);
    }

    /// Pushes a warm metatable above `top`, with its cache filled.
    #[inline(always)]
    fn push_metatable(
        &mut self,
        top: Slot,
        table: Outline,
        mut items: Items<'_, 's>,
    ) -> Result<(), Fault> {
        let stack = self.reading.stack;
        stack.push_copy(NEW_METATABLE);
        build::push_table(self.reading, top + 1, table, &mut items, self)?;
        stack.get_at(LENGTHS, table.len);
        stack.get_at(SHAPES, table.shape.map_or(LIST_PAIRS, |id| Part::Pairs.of(id)));
        stack.call(3, 1);
        Ok(())
    }
}

impl<'s> Values<'s> for Parent<'_, 's> {
    #[inline(always)]
    fn push(&mut self, item: Item<'s>, entry: Entry) -> Result<(), Fault> {
        let stack = self.reading.stack;
        match item {
            Item::Table(at) => {
                let to = stack.top() + 1;
                if let Some(id) = entry.shape {
                    stack.raw_get_at(SHAPES, Part::Keys.of(id));
                    stack.expect_table(to);
                    stack.raw_get_at(to, entry.index);
                    self.push_child(at, to + 1, to);
                } else {
                    stack.push_size(entry.index);
                    self.push_child(at, to, to);
                }
                Ok(())
            }
            // It may lead to a child of this very proxy, which it can find only in a cache that
            // the node has already. So references are left to `fill_range`.
            Item::Ref(_) => Err(Error::Unreadable("").into()),
            _ => self.reading.push_leaf(item, None),
        }
    }
}

#[inline]
fn is_narrow(table: Outline, items: &Items<'_, '_>) -> bool {
    let count = table.len + table.keyed;
    count <= NARROW || count <= NARROW_NUMBERS && table.shape.is_none() && items.are_numeric()
}

#[inline]
fn leaf_place(at: usize) -> usize {
    at % LEAF_PLACES * 2 + 1
}

#[inline]
fn push_leaf_metatable(stack: Stack, at: usize) -> bool {
    stack.raw_get_at(LEAVES, leaf_place(at));
    let is_known = stack.size(-1) == at + 1;
    stack.pop(1);
    is_known && stack.raw_find_at(LEAVES, leaf_place(at) + 1)
}

/// Notes the metatable at the top, of the table at `at`: in its node, or else as that of a leaf.
#[inline]
fn remember(stack: Stack, own: Option<Slot>, at: usize) {
    stack.push_copy(-1);
    if let Some(own) = own {
        stack.raw_set_at(own, node::META);
        stack.push_size(at);
        stack.raw_set_at(own, node::AT);
    } else {
        stack.raw_set_at(LEAVES, leaf_place(at) + 1);
        stack.push_size(at + 1);
        stack.raw_set_at(LEAVES, leaf_place(at));
    }
}

/// The offset of a proxy that is read for the first time, if its parent's is known.
#[inline]
fn offset_from_parent(reading: &Reading<'_>, linked: Linked) -> Result<Option<usize>, Fault> {
    let stack = reading.stack;
    stack.raw_get_at(linked.node, node::AT);
    let parent_at = (!linked.is_own && !stack.is_nil(-1)).then(|| stack.size(-1));
    stack.pop(1);
    let (Some(parent_at), Some(key)) = (parent_at, linked.key(stack)) else { return Ok(None) };
    let parent = reading.reader.table(parent_at)?;
    Ok(if let Some(Item::Table(at)) = reading.reader.get(&parent, key)? { Some(at) } else { None })
}

fn expect_arguments(stack: Stack) -> Linked {
    for slot in [SHAPES, COLD, LENGTHS, LEAVES] {
        stack.expect_table(slot);
    }
    Linked::expect(stack, PROXY)
}

/// `fill(store, shapes, resolve, cold, new_metatable, lengths, leaves, warm, proxy [, at])
/// -> metatable, node, at`
///
/// `node` is nil for a proxy that has none of its own. There is no metatable for a table that is
/// wide or holds a reference or an unreadable value, nor if `at` is needed.
pub fn fill(stack: Stack) -> c_int {
    stack.set_top(AT);
    let linked = expect_arguments(stack);
    read(stack, |reading| {
        let given = (!stack.is_nil(AT)).then(|| stack.size(AT));
        let at = if given.is_some() { given } else { offset_from_parent(reading, linked)? };
        let Some(at) = at else { return Ok(0) };
        let (table, items) = reading.reader.outline(at, &reading.store.sizes)?;
        if !is_narrow(table, &items) {
            return Ok(0);
        }
        let mut parent = Parent::new(reading, linked);
        if parent.push_metatable(reading.make_room()?, table, items).is_err() {
            return Ok(0);
        }
        reading.store.forecast.note_read(table);
        let Some(own) = parent.own_node() else {
            remember(stack, None, at);
            return Ok(1);
        };
        stack.push_copy(own);
        stack.push_size(at);
        Ok(3)
    })
}

/// `fill_range(<the arguments of fill>, cache, position, count) -> entries added, next position`
///
/// Only a fault in the entry at `position` is reported. Later ones are left out. While it warms
/// children early, it may stop short.
pub fn fill_range(stack: Stack) -> c_int {
    const CACHE: Slot = AT + 1;
    let first = stack.size(CACHE + 1).saturating_sub(1);
    let end = first.saturating_add(stack.size(CACHE + 2));
    stack.expect_table(CACHE);
    let linked = expect_arguments(stack);
    read(stack, |reading| {
        let reader = &reading.reader;
        let table = reader.table(stack.size(AT))?;
        let mut parent = Parent::new(reading, linked);
        let mut keys = reader.keys(&table, first)?;
        let mut items = table.values.items(reader, first)?;
        let mut top = reading.make_room()?;
        let (mut added, mut past) = (0, first);
        for position in first..end.min(table.values.count) {
            let (key, item) = match keys.read().and_then(|key| Ok((key, items.read()?))) {
                Ok(entry) => entry,
                Err(error) if position == first => return Err(Fault::Format(error)),
                Err(_) => break,
            };
            match parent.add(CACHE, key, item) {
                Ok(is_added) => added += usize::from(is_added),
                Err(fault) if position == first => return Err(fault),
                Err(_) => stack.set_top(top),
            }
            past += 1;
            if parent.should_pause {
                break;
            } else if let (Item::Ref(_), &Owner::Read(linked)) = (item, &parent.owner) {
                // Resolving it may have given the node a registry of children.
                parent = Parent { early: parent.early, ..Parent::new(reading, linked) };
                top = reading.make_room()?;
            }
        }
        stack.push_size(added);
        stack.push_size(past + 1);
        Ok(2)
    })
}
