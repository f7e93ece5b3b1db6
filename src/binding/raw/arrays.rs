//! The tables that a source wrote as `[]`. Lua has one kind of empty table, and JSON two.

use std::ffi::{CStr, c_int};

use super::stack::{Slot, Stack};

/// A set with weak keys, in Lua's registry.
const SET: &CStr = c"resource.arrays";

/// `arrays() -> set`, which is made on first use.
pub fn push_set(stack: Stack) -> c_int {
    stack.push_registered(SET);
    if stack.is_nil(-1) {
        stack.pop(1);
        stack.push_table(0, 0);
        stack.push_table(0, 1);
        stack.push_string(b"k");
        stack.set_field(-2, c"__mode");
        stack.set_metatable(-2);
        // A finalizer may have made one meanwhile.
        stack.push_registered(SET);
        if !stack.is_nil(-1) {
            stack.replace(-2);
            return 1;
        }
        stack.pop(1);
        stack.push_copy(-1);
        stack.register(SET);
    }
    1
}

pub fn mark(stack: Stack, table: Slot) {
    push_set(stack);
    stack.push_copy(table);
    stack.push_bool(true);
    stack.raw_set(-3);
    stack.pop(1);
}

pub fn is_marked(stack: Stack, table: Slot) -> bool {
    let top = stack.top();
    push_set(stack);
    let is_marked = stack.raw_find(top + 1, table);
    stack.set_top(top);
    is_marked
}
