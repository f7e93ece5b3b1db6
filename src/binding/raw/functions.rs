//! What loading a module needs of Lua functions, even in a host without the debug library.

use std::ffi::{CStr, c_int};

use mlua::ffi;

use super::stack::Stack;

/// What Lua knows of the source of the value in slot 1, if that is a function.
fn source_info(stack: Stack) -> Option<ffi::lua_Debug> {
    (stack.kind(1) == ffi::LUA_TFUNCTION).then(|| {
        stack.push_copy(1);
        // SAFETY: zeros are a valid `lua_Debug`, and `>` pops the function.
        unsafe {
            let mut info = std::mem::zeroed();
            ffi::lua_getinfo(stack.state(), c">S".as_ptr(), &mut info);
            info
        }
    })
}

/// `set_environment(function, table [, is_chunk])`: gives a chunk other globals. Any other
/// function is left. LuaJIT cannot tell a stripped chunk from one.
pub fn set_environment(stack: Stack) -> c_int {
    let is_chunk = stack.truth(3);
    stack.set_top(2);
    stack.expect_table(2);
    let Some(info) = source_info(stack) else { return 0 };
    // SAFETY: Lua has set `what`, and the table is at the top.
    unsafe {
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
    let Some(info) = source_info(stack) else { return 0 };
    // SAFETY: Lua has set `source`, which the function in slot 1 keeps alive.
    stack.push_string(unsafe { CStr::from_ptr(info.source) }.to_bytes());
    1
}
