//! Lua's C API, used directly. Whatever builds on it keeps the rules that [`Stack::new`] states.
#![allow(unsafe_code)]

pub mod arrays;
mod blob;
mod functions;
mod gather;
mod hooks;
mod shared;
mod stack;
mod string_errors;
mod tables;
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

use crate::bytes::NO_MEMORY;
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
    (c"list_keys", c_function!(tables::list_keys)),
    (c"copy_level", c_function!(tables::copy_level)),
    (c"set_environment", c_function!(functions::set_environment)),
    (c"source_of", c_function!(functions::source_of)),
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
/// first value of each type must go through here.
pub fn object(lua: &Lua, value: impl UserData + 'static) -> mlua::Result<Value> {
    // On 5.1 `mlua` makes a type's metatable unprotected. If memory ran out there, LuaJIT would
    // unwind into its handler for panics, which aborts.
    let (mut value, mut made) = (Some(value), None);
    let ended = protected(lua, (), |_| made = value.take().map(|own| lua.create_userdata(own)));
    if let Err(mlua::Error::MemoryError(_)) = ended {
        // The unwinding has taken the message off the stack.
        return Err(mlua::Error::MemoryError(NO_MEMORY.into()));
    }
    let () = ended?;
    protected(lua, made.transpose()?, |stack| string_errors::wrap_methods(stack, 1))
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

/// `now() -> seconds`, on a monotonic clock.
fn now(stack: Stack) -> c_int {
    static START: OnceLock<Instant> = OnceLock::new();
    stack.push_float(START.get_or_init(Instant::now).elapsed().as_secs_f64());
    1
}
