//! Lua's C API, used directly. Whatever builds on it keeps the rules that [`Stack::new`] states.
#![allow(unsafe_code)]

pub mod arrays;
mod blob;
mod gather;
mod hooks;
mod shared;
mod stack;
mod string_errors;
mod userdata;

use std::ffi::{CStr, c_int};
use std::sync::OnceLock;
use std::time::Instant;

pub use blob::Blob;
pub use gather::EmptyArrays;
use gather::Gatherer;
use mlua::{Function, Lua, Table, UserData, Value, ffi};
pub use shared::{PROXY_KIND, Shared, State};
pub(crate) use stack::c_function;
pub use stack::{HAS_INTEGERS, Slot, Stack, holds_key, holds_value};
pub use userdata::{Kind, Owner};

use crate::format::Tree;

pub type Functions<'a> = &'a [(&'a CStr, ffi::lua_CFunction)];

const FUNCTIONS: Functions<'_> = &[
    (c"connect", c_function!(shared::connect)),
    (c"arrays", c_function!(arrays::push_set)),
    (c"blob", c_function!(blob::new)),
    (c"is_blob", c_function!(blob::is_blob)),
    (c"protect", c_function!(hooks::protect)),
    (c"shield", c_function!(hooks::shield)),
    (c"unshielded", c_function!(hooks::unshielded)),
    (c"is_in_finalizer", c_function!(hooks::is_in_finalizer)),
    (c"list_keys", c_function!(list_keys)),
    (c"copy_level", c_function!(copy_level)),
    (c"set_environment", c_function!(set_environment)),
    (c"source_of", c_function!(source_of)),
    (c"now", c_function!(now)),
];

/// Adds `functions` and this module's to `core`, after making those that `mlua` put there raise
/// strings. `miss` is [`Shared::Miss`].
pub fn add_functions(
    lua: &Lua,
    core: &Table,
    functions: &[Functions<'_>],
    miss: ffi::lua_CFunction,
) -> mlua::Result<()> {
    protected(lua, core, |stack| {
        string_errors::wrap_functions(stack, 1);
        blob::define(stack);
        shared::define(stack, functions.iter().copied().chain([FUNCTIONS]), miss);
    })
}

/// Makes the functions that `mlua` put in `table` raise strings.
pub fn raise_strings(lua: &Lua, table: &Table) -> mlua::Result<()> {
    protected(lua, table, |stack| string_errors::wrap_functions(stack, 1))
}

/// Hands `value` to Lua, with methods that raise strings and that a finalizer may interrupt. The
/// first value of each type with methods must go through here.
pub fn object(lua: &Lua, value: impl UserData + 'static) -> mlua::Result<Value> {
    protected(lua, value, |stack| string_errors::wrap_methods(stack, 1))
}

/// Calls `function` without arguments, raising strings, and returns its number of results.
///
/// # Safety
///
/// `state` is running a C function, and the caller owns nothing that needs dropping.
pub unsafe fn call(state: *mut ffi::lua_State, function: ffi::lua_CFunction) -> c_int {
    // SAFETY: as this function requires.
    let stack = unsafe { Stack::new(state) };
    stack.set_top(0);
    stack.push_function(function);
    string_errors::call(stack)
}

/// The tree of `value`, or why it has none. See [`gather`] for `expand`.
pub fn tree(
    lua: &Lua,
    value: Value,
    expand: Function,
    arrays: EmptyArrays,
) -> mlua::Result<Result<Tree, String>> {
    let mut gatherer = Gatherer::new(arrays);
    protected::<()>(lua, (value, expand), |stack| gatherer.gather(stack))?;
    Ok(gatherer.finish())
}

/// Runs `work` on `arguments`, and returns what it leaves on the stack. `work` may only borrow,
/// and has no [`Shared`] values.
pub fn protected<R: mlua::FromLuaMulti>(
    lua: &Lua,
    arguments: impl mlua::IntoLuaMulti,
    work: impl FnOnce(Stack),
) -> mlua::Result<R> {
    // SAFETY: `exec_raw` runs the closure as a protected C function, and whatever the closure
    // borrows is dropped outside it.
    unsafe { lua.exec_raw(arguments, |state| work(Stack::new(state))) }
}

/// `list_keys(table or nil) -> list`. No finalizer can change the table while it is walked.
fn list_keys(stack: Stack) -> c_int {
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
fn copy_level(stack: Stack) -> c_int {
    stack.set_top(1);
    stack.expect_table(1);
    let count = stack.push_table_like(1);
    stack.copy_entries(1, 2);
    stack.push_size(count);
    2
}

/// `set_environment(function, table [, is_chunk])`: gives a chunk other globals. Any other
/// function is left. LuaJIT cannot tell a stripped chunk from one.
fn set_environment(stack: Stack) -> c_int {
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

/// `source_of(function) -> the name of its chunk`, even in a host without the debug library.
fn source_of(stack: Stack) -> c_int {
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

/// `now() -> seconds`, on a monotonic clock.
fn now(stack: Stack) -> c_int {
    static START: OnceLock<Instant> = OnceLock::new();
    stack.push_float(START.get_or_init(Instant::now).elapsed().as_secs_f64());
    1
}
