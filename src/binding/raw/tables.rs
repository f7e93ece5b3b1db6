//! Looking up, setting and copying the entries of Lua tables.

use std::ffi::c_int;

use mlua::ffi;

use super::stack::{Slot, Stack};

impl Stack {
    /// Pushes what `table` has at `index`, unless that is nil.
    #[inline(always)]
    pub fn raw_find_at(self, table: Slot, index: usize) -> bool {
        let is_found = self.raw_kind_at(table, index) != ffi::LUA_TNIL;
        if !is_found {
            self.pop(1);
        }
        is_found
    }

    /// Pushes the table that `table` has at `index`, or nothing if it has none.
    #[inline(always)]
    pub fn find_table_at(self, table: Slot, index: usize) -> bool {
        let is_found = self.raw_kind_at(table, index) == ffi::LUA_TTABLE;
        if !is_found {
            self.pop(1);
        }
        is_found
    }

    /// Pushes what `table` has at the key in slot `key`, unless that is nil.
    #[inline(always)]
    pub fn raw_find(self, table: Slot, key: Slot) -> bool {
        self.push_copy(key);
        let is_found = self.raw_get_kind(table) != ffi::LUA_TNIL;
        if !is_found {
            self.pop(1);
        }
        is_found
    }

    /// Sets `table[key] = value`, all three being slots that count from the bottom.
    #[inline(always)]
    pub fn raw_put(self, table: Slot, key: Slot, value: Slot) {
        self.push_copy(key);
        self.push_copy(value);
        self.raw_set(table);
    }

    #[inline(always)]
    pub fn raw_put_at(self, table: Slot, index: usize, value: Slot) {
        self.push_copy(value);
        self.raw_set_at(table, index);
    }

    /// Removes `table[index]`. Setting an absent key to nil would make room for it.
    #[inline(always)]
    pub fn raw_clear_at(self, table: Slot, index: usize) {
        if self.raw_find_at(table, index) {
            self.pop(1);
            self.push_nil();
            self.raw_set_at(table, index);
        }
    }

    #[inline(always)]
    pub fn has_metatable(self, slot: Slot) -> bool {
        let has_one = self.push_metatable(slot);
        if has_one {
            self.pop(1);
        }
        has_one
    }

    /// Pushes what `table` has at `index`, or what its `__index` makes for it.
    #[inline(always)]
    pub fn get_at(self, table: Slot, index: usize) {
        if !self.raw_find_at(table, index) {
            self.push_size(index);
            self.get(table);
        }
    }

    /// Pushes an empty table with room for the entries of `table`, and returns their number. Lua
    /// itself would grow it step by step.
    #[inline]
    pub fn push_table_like(self, table: Slot) -> usize {
        let mut count = 0;
        self.push_nil();
        while self.next(table) {
            count += 1;
            self.pop(1);
        }
        self.push_table_for(table, count);
        count
    }

    /// As [`Self::push_table_like`], where the number is known.
    #[inline]
    pub fn push_table_for(self, table: Slot, count: usize) {
        let len = self.raw_len(table).min(count);
        self.push_table(len, count - len);
    }

    /// Gives `to` the entries of `from`. No finalizer can run in here.
    #[inline]
    pub fn copy_entries(self, from: Slot, to: Slot) {
        let key = self.top() + 1;
        self.push_nil();
        while self.next(from) {
            self.raw_put(to, key, key + 1);
            self.pop(1);
        }
    }
}

/// `list_keys(table or nil) -> list`. No finalizer can change the table while it is walked.
pub fn list_keys(stack: Stack) -> c_int {
    stack.set_top(1);
    stack.push_table(0, 0);
    if stack.is_table(1) {
        let mut count = 0;
        stack.push_nil();
        while stack.next(1) {
            count += 1;
            stack.pop(1);
            stack.raw_put_at(2, count, 3);
        }
    }
    1
}

/// `copy_level(table) -> table with the same entries, their number`
pub fn copy_level(stack: Stack) -> c_int {
    stack.set_top(1);
    stack.expect_table(1);
    let count = stack.push_table_like(1);
    stack.copy_entries(1, 2);
    stack.push_size(count);
    2
}
