//! What a loop over proxies calls at every turn. Where Lua code is only interpreted, these take
//! half the time of their twins in `loops.lua`.

use std::ffi::c_int;

use mlua::ffi::{LUA_MULTRET, LUA_TNIL, LUA_TNUMBER, lua_upvalueindex};

use crate::binding::raw::{PROXY_KIND, Slot, Stack, c_function};

const SUBJECT: Slot = 1;
const KEY: Slot = 2;

/// `list_step(subject, position or nil) -> the next position and its value`, or `nil`
pub fn list_step(stack: Stack) -> c_int {
    let position = match stack.kind(KEY) {
        LUA_TNUMBER => (stack.float(KEY) as i64).saturating_add(1),
        ..=LUA_TNIL if stack.kind(SUBJECT) > LUA_TNIL => 1,
        _ => stack.raise("a list's iterator expects the list and a position"),
    };
    stack.push_exact(position);
    if stack.kind_at(SUBJECT, position) == LUA_TNIL { 1 } else { 2 }
}

/// `keyed_step(first, after) -> step`, which goes from each key to the one that `after` has for it.
pub fn keyed_step(stack: Stack) -> c_int {
    stack.expect_table(2);
    stack.set_top(2);
    stack.push_closure(c_function!(step_by_keys), 2);
    1
}

fn step_by_keys(stack: Stack) -> c_int {
    const FIRST: Slot = lua_upvalueindex(1);
    const AFTER: Slot = lua_upvalueindex(2);
    if stack.top() != KEY {
        stack.set_top(KEY);
    }
    let mut kind = if stack.is_nil(KEY) {
        stack.push_copy(FIRST);
        stack.kind(-1)
    } else {
        stack.raw_get_kind(AFTER)
    };
    while kind != LUA_TNIL {
        stack.push_copy(-1);
        if stack.get(SUBJECT) != LUA_TNIL {
            return 2;
        }
        // The key has gone in a reload since the loop began.
        stack.pop(1);
        kind = stack.raw_get_kind(AFTER);
    }
    1
}

/// `proxy_test(guard, otherwise) -> test`, which tells whether its one argument is a proxy whose
/// `__newindex` is `guard`. With more arguments it is `otherwise`, if there is one.
pub fn proxy_test(stack: Stack) -> c_int {
    stack.set_top(2);
    stack.push_string(b"__newindex");
    stack.push_closure(c_function!(test_proxy), 3);
    1
}

fn test_proxy(stack: Stack) -> c_int {
    const GUARD: Slot = lua_upvalueindex(1);
    const OTHERWISE: Slot = lua_upvalueindex(2);
    const FIELD: Slot = lua_upvalueindex(3);
    let count = stack.top();
    if count > 1 && !stack.is_nil(OTHERWISE) {
        stack.push_copy(OTHERWISE);
        stack.insert(1);
        stack.call(count, LUA_MULTRET);
        return stack.top();
    }
    let is_proxy = stack.kind(SUBJECT) == PROXY_KIND && stack.push_metatable(SUBJECT) && {
        stack.push_copy(FIELD);
        stack.raw_get(-2);
        stack.is_same(-1, GUARD)
    };
    stack.push_bool(is_proxy);
    1
}

/// `metafields(value, first, second) -> what its metatable has at those two keys`
pub fn metafields(stack: Stack) -> c_int {
    if stack.top() != 3 || !stack.push_metatable(1) {
        return 0;
    }
    for key in [2, 3] {
        stack.push_copy(key);
        stack.raw_get(4);
    }
    2
}
