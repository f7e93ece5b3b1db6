//! The functions that `require` looks for in the library.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use mlua::{Function, Lua, Table, ffi};

use super::raw::{self, Stack, c_function};
use super::start::start_mlua;
use super::{chunks, host_check};

/// Is given the module to open, the function that opens the core, and `chunk`.
const BOOTSTRAP: &str = r#"
local wanted, open_core, chunk = ...
local function run(name)
  return chunk(name)(name, "embedded")
end
package.preload["resource.core"] = open_core
package.preload["resource.modules"] = run
package.preload["resource.cli"] = run
-- These come last: if memory runs out above, the next `require` must start here again.
package.preload["resource"] = run
package.preload["resource.love"] = run
return run(wanted)
"#;

/// Opens the library in a Rust host's state, and returns what `require "resource"` gives there.
pub fn open(lua: &Lua) -> mlua::Result<Table> {
    let preload: Table = lua.globals().get::<Table>("package")?.get("preload")?;
    // SAFETY: it is a C function, as Lua means that.
    preload.set("resource", unsafe { lua.create_c_function(luaopen_resource)? })?;
    lua.globals().get::<Function>("require")?.call("resource")
}

/// # Safety
///
/// Only Lua may call this, as a C function.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaopen_resource_core(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `state` is running this function, which owns nothing.
    unsafe {
        host_check::check(state);
        // Each load of a DLL takes thread-local slots, which unloading it never gives back.
        #[cfg(windows)]
        super::resident::stay_loaded();
        if !start_mlua(state) {
            ffi::lua_pushstring(state, c"not enough memory".as_ptr());
            ffi::lua_error(state);
        }
        raw::call(state, make_core)
    }
}

unsafe extern "C-unwind" fn make_core(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `state` is running this function.
    unsafe { Lua::entrypoint1(state, super::core) }
}

/// # Safety
///
/// Only Lua may call this, as a C function.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaopen_resource(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as this function requires.
    unsafe { open_embedded(state, c"resource") }
}

/// # Safety
///
/// Only Lua may call this, as a C function.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaopen_resource_love(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as this function requires.
    unsafe { open_embedded(state, c"resource.love") }
}

/// # Safety
///
/// `state` must be running a C function.
unsafe fn open_embedded(state: *mut ffi::lua_State, module: &CStr) -> c_int {
    // SAFETY: as this function requires, and it owns nothing.
    unsafe {
        host_check::check(state);
        let stack = Stack::new(state);
        if !stack.load(BOOTSTRAP.as_bytes(), c"@[resource]/bootstrap") {
            stack.raise_top();
        }
        stack.push_string(module.to_bytes());
        stack.push_function(luaopen_resource_core);
        stack.push_function(c_function!(chunks::chunk));
        stack.call(3, 1);
    }
    1
}
