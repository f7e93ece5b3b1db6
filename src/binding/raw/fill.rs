//! Fills the plain table that a warm proxy reads from.

use std::ffi::c_int;

use super::proxy::{Linked, node, push_proxy};
use super::stack::{Slot, Stack};
use super::store::{Fault, KEY_LISTS, NARROW, Reading, read};
use crate::format::{Error, Item, Key, Shape, StoredTable};

/// The arguments after those that every reading function takes.
const COLD: Slot = 4;
const PROXY: Slot = 5;
const AT: Slot = 6;

/// A proxy whose table is being read.
struct Filling<'r, 's> {
    reading: &'r Reading<'s>,
    parent: Linked,
    /// Whether the node has a registry of children that must be used again.
    has_kids: bool,
}

/// Where the registry of children is, if `has_kids`: just above the proxy's link.
const KIDS: Slot = 2;

impl<'r, 's> Filling<'r, 's> {
    /// Drops whatever is above the proxy's link, and pushes at most one value.
    #[inline]
    fn new(reading: &'r Reading<'s>, parent: Linked) -> Self {
        let stack = reading.stack;
        stack.set_top(parent.node + KIDS - 1);
        let has_kids = parent.is_own && {
            stack.push_string(b"kids");
            stack.raw_get(parent.node);
            stack.is_table(-1)
        };
        Self { reading, parent, has_kids }
    }

    #[inline(always)]
    fn push(&mut self, item: Item<'s>, key: EntryKey) -> Result<(), Fault> {
        match item {
            Item::Table(_) => self.push_child(key),
            _ => return self.reading.push_leaf(item, None),
        }
        Ok(())
    }

    /// A reference may lead to a child of this very proxy, which it can find only in a cache that
    /// the node has already. So references are left to [`fill_range`].
    #[inline(always)]
    fn push_unless_reference(&mut self, item: Item<'s>, key: EntryKey) -> Result<(), Fault> {
        match item {
            Item::Ref(_) => Err(Error::Unreadable("").into()),
            _ => self.push(item, key),
        }
    }

    fn push_child(&mut self, key: EntryKey) {
        let stack = self.reading.stack;
        let (key, slot) = match key {
            EntryKey::Position(position) => (Key::Int(position as i64), None),
            EntryKey::OnTop => (stack.key(-1).unwrap_or(Key::Int(0)), Some(stack.top())),
        };
        if self.has_kids {
            slot.map_or_else(|| stack.push_key(key), |slot| stack.push_copy(slot));
            stack.raw_get(self.parent.node + KIDS);
            if !stack.is_nil(-1) {
                return;
            }
            stack.pop(1);
        }
        push_proxy(stack, self.parent.own_node(stack), key, slot, COLD);
    }
}

#[derive(Clone, Copy)]
enum EntryKey {
    Position(usize),
    OnTop,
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

/// `fill(store, key_lists, resolve, cold, proxy [, at]) -> cache, length, keys, node, at`
///
/// `keys` is nil for a list, and `node` for a proxy that has none of its own. There is no cache
/// for a table that is wide or holds a reference or an unreadable value, nor if `at` is needed.
pub fn fill(stack: Stack) -> c_int {
    stack.set_top(AT);
    stack.expect_table(KEY_LISTS);
    stack.expect_table(COLD);
    let linked = Linked::expect(stack, PROXY);
    read(stack, |reading| {
        let given = (!stack.is_nil(AT)).then(|| stack.size(AT));
        let at = if given.is_some() { given } else { offset_from_parent(reading, linked)? };
        let Some(at) = at else { return Ok(0) };
        let table = reading.reader.table(at)?;
        if table.values.count > NARROW {
            return Ok(0);
        }
        let mut filling = Filling::new(reading, linked);
        if fill_whole(&mut filling, &table).is_err() {
            return Ok(0);
        } else if !filling.parent.is_own {
            return Ok(3);
        }
        stack.push_copy(filling.parent.node);
        stack.push_size(at);
        Ok(5)
    })
}

/// Pushes the cache, the length and the keys.
#[inline(always)]
fn fill_whole<'s>(filling: &mut Filling<'_, 's>, table: &StoredTable) -> Result<(), Fault> {
    let reading = filling.reading;
    let stack = reading.stack;
    let keyed = table.values.count - table.len;
    stack.push_table(table.len, keyed);
    let cache = stack.top();
    stack.push_size(table.len);
    let mut items = table.values.items(&reading.reader, 0)?;
    for position in 1..=table.len {
        filling.push_unless_reference(items.read()?, EntryKey::Position(position))?;
        stack.raw_set_at(cache, position);
    }
    match &table.shape {
        Some(shape) => _ = reading.push_key_list(shape)?,
        None => stack.push_nil(),
    }
    for position in 1..=keyed {
        stack.raw_get_at(cache + 2, position);
        filling.push_unless_reference(items.read()?, EntryKey::OnTop)?;
        stack.raw_set(cache);
    }
    Ok(())
}

/// `fill_range(store, cache, resolve, cold, proxy, at, position, count) -> how many were added`
///
/// Only a fault in the entry at `position` is reported. Later ones are left out.
pub fn fill_range(stack: Stack) -> c_int {
    const CACHE: Slot = KEY_LISTS;
    let first = stack.size(AT + 1).saturating_sub(1);
    let end = first.saturating_add(stack.size(AT + 2));
    stack.expect_table(CACHE);
    stack.expect_table(COLD);
    let linked = Linked::expect(stack, PROXY);
    read(stack, |reading| {
        let reader = &reading.reader;
        let table = reader.table(stack.size(AT))?;
        let mut filling = Filling::new(reading, linked);
        let mut items = table.values.items(reader, first)?;
        let start_keys = |shape: &Shape| {
            shape.keys.items(reader, first.saturating_sub(table.len)).map(|keys| (*shape, keys))
        };
        let mut keys = table.shape.as_ref().map(start_keys).transpose()?;
        let mut top = stack.top();
        let mut added = 0;
        for position in first..end.min(table.values.count) {
            let mut read_entry = || {
                let key = match &mut keys {
                    Some((shape, keys)) if position >= table.len => {
                        reader.key(shape, keys.read()?)?
                    }
                    _ => Key::Int(position as i64 + 1),
                };
                Ok((key, items.read()?))
            };
            let (key, item) = match read_entry() {
                Ok(entry) => entry,
                Err(error) if position == first => return Err(Fault::Format(error)),
                Err(_) => break,
            };
            let add = |()| {
                stack.push_copy(-1);
                stack.raw_get(CACHE);
                if stack.is_nil(-1) {
                    stack.pop(1);
                    filling.push(item, EntryKey::OnTop)?;
                    stack.raw_set(CACHE);
                    added += 1;
                }
                Ok(())
            };
            match reading.push_key(key).and_then(add) {
                Err(fault) if position == first => return Err(fault),
                _ => stack.set_top(top),
            }
            if let Item::Ref(_) = item {
                // Resolving it may have given the node a registry of children.
                filling = Filling::new(reading, filling.parent);
                top = stack.top();
            }
        }
        stack.push_size(added);
        Ok(1)
    })
}
