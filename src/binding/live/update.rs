//! Brings live tables from one version of their file to another.
//!
//! First it lists the writes, which may fail or be interrupted. Then it makes them, which cannot.

use std::ffi::c_int;

use mlua::ffi;

use super::make::{Maker, Position, mark_reference};
use super::places::{Id, ROOT};
use super::registry::Registry;
use crate::binding::data::file::frame::TRAIL;
use crate::binding::data::source::{Found, Source, is_subtree_mark};
use crate::binding::data::store::{Fault, Reading};
use crate::binding::raw::{Blob, Slot, Stack, arrays};
use crate::format::{Error, Item};

/// A list of writes has a table, a key and a value for each, and its length at this index.
const LENGTH: usize = 0;

/// One version's data, and a table with the `at` of each place that it has.
struct Side<'a, 's> {
    source: Option<&'a Source<'s>>,
    ats: Slot,
}

struct Plan<'a, 'old, 'new, 'f> {
    stack: Stack,
    maker: Maker<'f>,
    old: Side<'a, 'old>,
    new: Side<'a, 'new>,
    bases: Slot,
    /// The set of the tables that are up to date once the writes are made.
    planned: Slot,
    writes: Slot,
    length: usize,
    buffer: &'a mut Vec<u8>,
}

/// Pushes the list of writes, perhaps above other values. No finalizer has run since it was last
/// checked to be complete. After a fault, [`TRAIL`] has the keys from the root.
pub fn plan(
    registry: Registry<'_>,
    old: Option<&Source<'_>>,
    new: Option<&Source<'_>>,
    buffer: &mut Vec<u8>,
) -> Result<(), Fault> {
    let stack = registry.file.stack;
    let bases = registry.push_bases();
    let [old_ats, new_ats, planned, writes] = [1, 2, 3, 4].map(|offset| {
        stack.push_table(0, 0);
        bases + offset
    });
    let mut maker = Maker::new(registry);
    maker.made = Some(planned);
    let (old, new) = (Side { source: old, ats: old_ats }, Side { source: new, ats: new_ats });
    let mut plan = Plan { stack, maker, old, new, bases, planned, writes, length: 0, buffer };
    // A finalizer may ask for more tables, which it gets from the old data.
    while (0..registry.len()).any(|id| plan.is_pending(id)) {
        for id in 0..registry.len() {
            plan.visit(id).inspect_err(|_| plan.trace(id))?;
            stack.set_top(writes);
        }
    }
    stack.push_size(plan.length);
    stack.raw_set_at(writes, LENGTH);
    Ok(())
}

/// Makes the writes, and leaves the list with the values that they replaced. So a second call
/// undoes the first. No finalizer can run in here.
pub fn apply(stack: Stack, writes: Slot) {
    let top = stack.top();
    let (table, key, value) = (top + 1, top + 2, top + 3);
    stack.raw_get_at(writes, LENGTH);
    for first in (1..stack.size(-1) + 1).step_by(3) {
        stack.set_top(top);
        (first..first + 3).for_each(|index| stack.raw_get_at(writes, index));
        stack.expect_table(table);
        stack.push_copy(key);
        stack.raw_get(table);
        stack.raw_set_at(writes, first + 2);
        stack.raw_put(table, key, value);
    }
    stack.set_top(top);
}

impl Side<'_, '_> {
    /// Pushes the `at` of a place, or nil if this version has no table there.
    fn push_at(&self, stack: Stack, id: Id, parent: Id, key: Slot) -> Result<(), Fault> {
        let at = stack.top() + 1;
        let found = match self.source {
            Some(source) if id == ROOT => source.push_root(),
            Some(source) if stack.raw_find_at(self.ats, parent as usize + 1) => {
                source.step(at, key)
            }
            _ => Ok(Found::Nothing),
        };
        match found {
            Ok(Found::Table) => stack.raw_put_at(self.ats, id as usize + 1, -1),
            Ok(_) | Err(Fault::BadReference) => stack.push_nil(),
            Err(fault) => return Err(fault),
        }
        stack.settle(at);
        Ok(())
    }

    /// Pushes the level of `at`, or nil if there is none or it can no longer be read.
    fn push_level_or_nil(&self, stack: Stack, at: Slot) {
        let level = stack.top() + 1;
        stack.push_nil();
        let source = self.source.filter(|_| !stack.is_nil(at));
        if source.is_none_or(|source| source.push_level(at, level).is_err()) {
            stack.push_nil();
        }
        stack.settle(level);
    }
}

impl Plan<'_, '_, '_, '_> {
    fn is_pending(&self, id: Id) -> bool {
        let stack = self.stack;
        let is_pending = self.maker.registry.push_table(id) && !stack.raw_find(self.planned, -1);
        stack.set_top(self.writes);
        is_pending
    }

    fn visit(&mut self, id: Id) -> Result<(), Fault> {
        let (stack, registry) = (self.stack, self.maker.registry);
        let [key, old_at, new_at, table] = [1, 2, 3, 4].map(|offset| self.writes + offset);
        let parent = registry.ledger.places.borrow().parent(id);
        registry.push_key(id, self.buffer);
        // The old file may have been overwritten.
        if self.old.push_at(stack, id, parent, key).is_err() {
            stack.set_top(key);
            stack.push_nil();
        }
        self.new.push_at(stack, id, parent, key)?;
        if !registry.push_table(id) || stack.raw_find(self.planned, table) {
            return Ok(());
        }
        stack.raw_put(self.planned, table, self.planned);

        let (before, after) = (table + 1, table + 2);
        let has_base = stack.raw_find(self.bases, table);
        let new = self.new.source.filter(|_| !stack.is_nil(new_at));
        if !has_base {
            if let (Some(Source::Stored(old)), Some(Source::Stored(new))) = (self.old.source, new)
                && !stack.is_nil(old_at)
                && have_same_level(old, stack.size(old_at), new, stack.size(new_at)) == Ok(true)
            {
                return Ok(());
            }
            self.old.push_level_or_nil(stack, old_at);
        }
        let Some(new) = new else {
            // Its path is gone. If that comes back, this is what the new values are compared with.
            self.write(self.bases, table, before);
            return Ok(());
        };
        new.push_level(new_at, TRAIL)?;
        self.compare(id, new, new_at, table, before)?;
        if matches!(new, Source::Loaded(..)) {
            self.write(self.bases, table, after);
        } else if has_base {
            stack.push_nil();
            self.write(self.bases, table, stack.top());
        }
        let is_array = new.is_empty_array(new_at)?;
        if is_array != arrays::is_marked(stack, table) {
            arrays::push_set(stack);
            let set = stack.top();
            if is_array {
                stack.push_bool(true)
            } else {
                stack.push_nil()
            }
            self.write(set, table, set + 1);
        }
        Ok(())
    }

    /// Lists what differs between the levels `before` and the one above it. If the first is nil,
    /// nothing tells the game's changes from the old values, and the table is replaced whole.
    fn compare(
        &mut self,
        id: Id,
        new: &Source<'_>,
        new_at: Slot,
        table: Slot,
        before: Slot,
    ) -> Result<(), Fault> {
        let stack = self.stack;
        let [after, key, value] = [1, 2, 3].map(|offset| before + offset);
        let is_known = !stack.is_nil(before);
        stack.push_nil();
        while stack.next(after) {
            if !(is_known && stack.raw_find(before, key) && is_same(stack, value, value + 1)) {
                if is_subtree_mark(stack, value) {
                    self.push_subtree(id, new, new_at, key)?;
                    stack.replace(value);
                } else if stack.is_proxy(value) {
                    mark_reference(stack, table, value, None);
                }
                self.write(table, key, value);
            }
            stack.set_top(key);
        }
        stack.push_nil();
        while stack.next(if is_known { before } else { table }) {
            if !stack.raw_find(after, key) {
                stack.push_nil();
                self.write(table, key, stack.top());
            }
            stack.set_top(key);
        }
        Ok(())
    }

    fn push_subtree(&mut self, id: Id, new: &Source<'_>, at: Slot, key: Slot) -> Result<(), Fault> {
        let stack = self.stack;
        if new.step(at, key)? != Found::Table {
            return Err(Error::Unreadable("damaged: the table's index lacks a key").into());
        }
        self.maker.position = Position::at(id);
        self.maker.descend_by(key)?;
        self.maker.push(new, stack.top(), None).map(drop).inspect_err(|_| {
            stack.push_table(1, 0);
            stack.raw_put_at(stack.top(), 1, key);
            prefix_trail(stack, 1);
        })
    }

    fn write(&mut self, table: Slot, key: Slot, value: Slot) {
        for slot in [table, key, value] {
            self.length += 1;
            self.stack.raw_put_at(self.writes, self.length, slot);
        }
    }

    #[cold]
    fn trace(&mut self, id: Id) {
        let count = self.maker.registry.push_keys(id, self.buffer);
        prefix_trail(self.stack, count);
    }
}

/// Pops a list of `count` keys, and puts them before those of the trail.
fn prefix_trail(stack: Stack, count: usize) {
    let mut length = 0;
    while stack.is_table(TRAIL) && stack.raw_find_at(TRAIL, length + 1) {
        length += 1;
        stack.raw_set_at(-2, count + length);
    }
    stack.replace(TRAIL);
}

/// Whether two values of levels would be stored alike.
fn is_same(stack: Stack, left: Slot, right: Slot) -> bool {
    if [left, right].map(|slot| stack.kind(slot)) == [ffi::LUA_TNUMBER; 2] {
        let (a, b) = (stack.float(left), stack.float(right));
        let is_same_float = a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        return is_same_float && stack.integer(left) == stack.integer(right);
    }
    stack.is_same(left, right)
        || stack.owner::<Blob>(left).zip(stack.owner(right)).is_some_and(|(a, b)| a.equals(b))
}

/// `same(a, b) -> boolean`: whether a reload would take the two values for the same.
pub fn same(stack: Stack) -> c_int {
    stack.set_top(2);
    stack.push_bool(is_same(stack, 1, 2));
    1
}

/// Whether two stored tables are sure to have the same level. Most have, and this makes nothing.
fn have_same_level(
    old: &Reading<'_>,
    old_at: usize,
    new: &Reading<'_>,
    new_at: usize,
) -> Result<bool, Error> {
    let (left, right) = (&old.reader, &new.reader);
    let (a, b) = (left.table(old_at)?, right.table(new_at)?);
    if a.values.count != b.values.count || old.store.drops_nulls != new.store.drops_nulls {
        return Ok(false);
    } else if a.values.count == 0 {
        return Ok(old.is_empty_array(old_at)? == new.is_empty_array(new_at)?);
    }
    let (mut left_keys, mut right_keys) = (left.keys(&a, 0)?, right.keys(&b, 0)?);
    for (x, y) in a.values.items(left, 0)?.zip(b.values.items(right, 0)?) {
        let is_same = match (x?, y?) {
            (Item::Table(_), Item::Table(_)) => true,
            (Item::Float(x), Item::Float(y)) => x.to_bits() == y.to_bits(),
            (Item::Ref(x), Item::Ref(y)) => left.link(x)? == right.link(y)?,
            (Item::Blob(_), _) => false,
            (x @ (Item::Str(_) | Item::Shared(_)), y) => left.string(x)? == right.string(y)?,
            (x, y) => x == y,
        };
        if !is_same || left_keys.read()? != right_keys.read()? {
            return Ok(false);
        }
    }
    Ok(true)
}
