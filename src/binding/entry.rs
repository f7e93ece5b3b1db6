//! The functions that `require` looks for in the library.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use mlua::{Lua, ffi};

use super::start::start_mlua;
use super::{host_check, raw};

/// The files of `lua/resource/`, by module name, so that the library alone is a whole install.
const MODULES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lua_modules.rs"));

/// Is given the module to open, the function that opens the core, and the sources by name.
const BOOTSTRAP: &str = r#"
local wanted, open_core, sources = ...
local preload = package.preload
local function offer(name)
  local source = sources[name]
  preload[name] = function(...)
    local file = "@[resource]/" .. (name == "resource" and "init" or name:sub(10)) .. ".lua"
    return assert((loadstring or load)(source, file))(...)
  end
end
preload["resource.core"] = open_core
for name in next, sources do
  if name ~= "resource" and name ~= "resource.love" then
    offer(name)
  end
end
-- These come last: if memory runs out above, the next `require` must start here again.
offer "resource"
offer "resource.love"
return preload[wanted](wanted)
"#;

/// # Safety
///
/// Only Lua may call this, as a C function.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn luaopen_resource_core(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `state` is running this function, which owns nothing.
    unsafe {
        host_check::check(state);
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
    // SAFETY: this needs 6 of the 20 slots that a C function has, and owns nothing.
    unsafe {
        host_check::check(state);
        let (start, len) = (BOOTSTRAP.as_ptr().cast(), BOOTSTRAP.len());
        if ffi::luaL_loadbuffer(state, start, len, c"@[resource]/bootstrap".as_ptr()) != 0 {
            ffi::lua_error(state);
        }
        ffi::lua_pushstring(state, module.as_ptr());
        ffi::lua_pushcfunction(state, luaopen_resource_core);
        ffi::lua_createtable(state, 0, MODULES.len() as c_int);
        for text in MODULES.iter().map(|&(name, source)| [name, source]) {
            for text in text {
                ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len());
            }
            ffi::lua_rawset(state, -3);
        }
        ffi::lua_call(state, 3, 1);
    }
    1
}
