//! Turns a stored subtree into fresh plain tables.

use std::ffi::c_int;

use super::stack::{Slot, Stack};
use super::store::{Fault, KEY_LISTS, NARROW, Reading, read};
use crate::format::limits::{MAX_DEPTH, TABLE_WEIGHT};
use crate::format::{Error, Item, Shape, StoredTable};

const AT: Slot = 4;
/// The shared strings made so far, by index plus one.
const STRINGS: Slot = 5;
/// After a fault, the keys that lead to it.
const TRAIL: Slot = 6;

/// What a level of nesting may push, with the call that resolves a reference.
const SLOTS_PER_LEVEL: c_int = 10;

/// Up to this weight, and some more for each byte of the file, a copy goes ahead unmeasured.
const FREE_WEIGHT: u64 = 1 << 18;

struct Copier<'r, 's> {
    reading: &'r Reading<'s>,
    root: usize,
    /// The weight that may still be made before the whole is checked against the limit.
    allowance: u64,
    keeps_strings: bool,
}

impl<'s> Copier<'_, 's> {
    #[inline(always)]
    fn spend(&mut self, weight: u64) -> Result<(), Fault> {
        if let Some(rest) = self.allowance.checked_sub(weight) {
            self.allowance = rest;
        } else {
            self.reading.reader.check_copyable(self.root)?;
            self.allowance = u64::MAX;
        }
        Ok(())
    }

    fn push_table(&mut self, at: usize, depth: usize) -> Result<(), Fault> {
        let Reading { stack, reader, .. } = self.reading;
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep.into());
        } else if !stack.reserve(SLOTS_PER_LEVEL) {
            return Err(Error::Unreadable("not enough memory").into());
        }
        let table = reader.table(at)?;
        self.spend(TABLE_WEIGHT + table.values.count as u64)?;
        stack.push_table(table.len, table.values.count - table.len);
        let mut position = 0;
        self.fill(&table, depth, &mut position)
            .map_err(|fault| self.trace(fault, &table, position, depth))
    }

    /// Fills the table at the top. After a fault, `position` is where it happened.
    #[inline(always)]
    fn fill(
        &mut self,
        table: &StoredTable,
        depth: usize,
        position: &mut usize,
    ) -> Result<(), Fault> {
        let reading = self.reading;
        let stack = reading.stack;
        let target = stack.top();
        let mut items = table.values.items(&reading.reader, 0)?;
        while *position < table.len {
            self.push(items.read()?, target, depth)?;
            *position += 1;
            stack.raw_set_at(target, *position);
        }
        let Some(shape) = &table.shape else { return Ok(()) };
        let is_narrow = shape.keys.count <= NARROW;
        let mut keys = None;
        if is_narrow {
            self.spend(reading.push_key_list(shape)?)?;
        } else {
            keys = Some(shape.keys.items(&reading.reader, 0)?);
        }
        while *position < table.values.count {
            match &mut keys {
                None => stack.raw_get_at(target + 1, *position - table.len + 1),
                Some(keys) => self.push_wide_key(shape, keys.read()?)?,
            }
            self.push(items.read()?, target, depth)?;
            stack.raw_set(target);
            *position += 1;
        }
        stack.set_top(target);
        Ok(())
    }

    fn push_wide_key(&mut self, shape: &Shape, item: Item<'s>) -> Result<(), Fault> {
        let reading = self.reading;
        self.spend(reading.reader.leaf_weight(item)?)?;
        reading.push_key(reading.reader.key(shape, item)?)
    }

    #[inline(always)]
    fn push(&mut self, item: Item<'s>, holder: Slot, depth: usize) -> Result<(), Fault> {
        let stack = self.reading.stack;
        match item {
            Item::Table(at) => self.push_table(at, depth + 1),
            Item::Str(text) => self.push_string(text),
            Item::Shared(index) if self.keeps_strings => {
                stack.raw_get_at(STRINGS, index as usize + 1);
                if stack.is_nil(-1) {
                    stack.pop(1);
                    stack.push_string(self.reading.reader.shared(index)?);
                    stack.push_copy(-1);
                    stack.raw_set_at(STRINGS, index as usize + 1);
                }
                Ok(())
            }
            Item::Shared(index) => self.push_string(self.reading.reader.shared(index)?),
            Item::Blob(_) | Item::Ref(_) => {
                self.spend(self.reading.reader.leaf_weight(item)?)?;
                self.reading.push_leaf(item, Some(holder))
            }
            _ => self.reading.push_leaf(item, None),
        }
    }

    #[inline(always)]
    fn push_string(&mut self, text: &[u8]) -> Result<(), Fault> {
        self.spend(text.len() as u64 / 16)?;
        self.reading.stack.push_string(text);
        Ok(())
    }

    /// Adds the key at `position` to the trail, if the fault is that of one value.
    #[cold]
    fn trace(&self, fault: Fault, table: &StoredTable, position: usize, depth: usize) -> Fault {
        let Reading { stack, reader, .. } = self.reading;
        if !matches!(fault, Fault::Format(Error::TooDeep | Error::Expands { .. }))
            && let Ok(key) = reader.key_at(table, position)
            && self.reading.push_key(key).is_ok()
        {
            if stack.is_nil(TRAIL) {
                stack.push_table(0, 0);
                stack.replace(TRAIL);
            }
            stack.raw_set_at(TRAIL, depth);
        }
        fault
    }
}

/// `copy(store, key_lists, resolve [, at]) -> value`, or `nil, cause [, trail]`
pub fn copy(stack: Stack) -> c_int {
    stack.set_top(AT);
    stack.set_top(TRAIL);
    stack.expect_table(KEY_LISTS);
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
        let allowance = FREE_WEIGHT + 2 * fields.blobs_at;
        Copier { reading, root: at, allowance, keeps_strings: is_whole }.push_table(at, 1)?;
        Ok(1)
    });
    if results == 1 {
        return 1;
    }
    stack.push_copy(TRAIL);
    3
}
