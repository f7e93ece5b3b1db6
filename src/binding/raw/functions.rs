//! What loading a module needs of Lua functions, even in a host without the debug library.

use std::ffi::{CStr, c_int};

use mlua::ffi;

use super::stack::Stack;

/// `set_environment(function, table [, is_chunk])`: gives a chunk other globals. Any other
/// function is left. LuaJIT cannot tell a stripped chunk from one.
pub fn set_environment(stack: Stack) -> c_int {
    let is_chunk = stack.truth(3);
    stack.set_top(2);
    stack.expect_table(2);
    if stack.kind(1) != ffi::LUA_TFUNCTION {
        return 0;
    }
    stack.push_copy(1);
    // SAFETY: zeros are a valid `lua_Debug`; `>` pops the function, and `S` sets `what`.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        ffi::lua_getinfo(stack.state(), c">S".as_ptr(), &mut info);
        if is_chunk || CStr::from_ptr(info.what) == c"main" {
            #[cfg(lua = "5.1")]
            ffi::lua_setfenv(stack.state(), 1);
            #[cfg(not(lua = "5.1"))]
            ffi::lua_setupvalue(stack.state(), 1, 1);
        }
    }
    0
}

/// `source_of(function) -> the name of its chunk`
pub fn source_of(stack: Stack) -> c_int {
    stack.set_top(1);
    if stack.kind(1) != ffi::LUA_TFUNCTION {
        return 0;
    }
    stack.push_copy(1);
    // SAFETY: as in `set_environment`. The function in slot 1 keeps its name alive.
    unsafe {
        let mut info: ffi::lua_Debug = std::mem::zeroed();
        ffi::lua_getinfo(stack.state(), c">S".as_ptr(), &mut info);
        stack.push_string(CStr::from_ptr(info.source).to_bytes());
    }
    1
}
