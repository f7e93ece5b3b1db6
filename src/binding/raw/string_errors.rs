//! `mlua` raises its own failures, such as a lack of memory, as userdata. A host expects strings.

use std::ffi::c_int;

use mlua::ffi;

use super::stack::{Slot, Stack, c_function};

/// Calls the function in slot 1 with the values above it, and returns its number of results.
pub fn call(stack: Stack) -> c_int {
    if !protected_call(stack) {
        if stack.kind(-1) == ffi::LUA_TUSERDATA {
            stack.push_text_of(-1);
        }
        stack.raise_top();
    }
    stack.top()
}

#[cfg(not(lua = "5.1"))]
fn protected_call(stack: Stack) -> bool {
    stack.protected_call(stack.top() - 1)
}

/// On 5.1, `mlua` passes the function that it is about to call through the registry, under a private
/// pointer. A finalizer that uses it just then would have the wrong function called. So a call
/// within another puts such entries back.
#[cfg(lua = "5.1")]
fn protected_call(stack: Stack) -> bool {
    thread_local!(static DEPTH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let is_nested = DEPTH.get() > 0;
    if is_nested {
        stack.push_table(0, 0);
        stack.insert(1);
        copy_functions(stack, ffi::LUA_REGISTRYINDEX, 1);
    }
    DEPTH.set(DEPTH.get() + 1);
    let has_ended = stack.protected_call(stack.top() - 1 - Slot::from(is_nested));
    DEPTH.set(DEPTH.get() - 1);
    if is_nested && stack.reserve(4) {
        copy_functions(stack, 1, ffi::LUA_REGISTRYINDEX);
    }
    if is_nested {
        stack.remove(1);
    }
    has_ended
}

#[cfg(lua = "5.1")]
fn copy_functions(stack: Stack, from: Slot, to: Slot) {
    stack.push_nil();
    while stack.next(from) {
        if stack.kind(-2) == ffi::LUA_TLIGHTUSERDATA && stack.kind(-1) == ffi::LUA_TFUNCTION {
            stack.raw_put(to, stack.top() - 1, stack.top());
        }
        stack.pop(1);
    }
}

/// Makes each function in `table` raise strings.
pub fn wrap_functions(stack: Stack, table: Slot) {
    stack.push_nil();
    while stack.next(table) {
        if stack.kind(-1) == ffi::LUA_TFUNCTION && !stack.is_function(-1, WRAPPER) {
            stack.push_closure(WRAPPER, 1);
            stack.push_copy(-2);
            stack.insert(-2);
            stack.raw_set(table);
        } else {
            stack.pop(1);
        }
    }
}

/// Makes the methods of the userdata in `slot`, and of all others of its type, raise strings.
pub fn wrap_methods(stack: Stack, slot: Slot) {
    if stack.push_metatable(slot) {
        stack.push_string(b"__index");
        stack.raw_get(-2);
        if stack.is_table(-1) {
            wrap_functions(stack, stack.top());
        }
        stack.pop(2);
    }
}

static WRAPPER: ffi::lua_CFunction = c_function!(call_upvalue);

fn call_upvalue(stack: Stack) -> c_int {
    stack.push_copy(ffi::lua_upvalueindex(1));
    stack.insert(1);
    call(stack)
}
