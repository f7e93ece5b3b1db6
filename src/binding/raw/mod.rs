//! The parts of `resource.core` that use Lua's C API directly. They keep the rules that
//! [`Stack::new`] states.
#![allow(unsafe_code)]

mod blob;
mod build;
mod copy;
mod fill;
mod forecast;
mod gather;
mod loops;
mod proxy;
mod query;
mod stack;
mod store;
mod string_errors;
mod userdata;

use std::ffi::c_int;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Instant;

use gather::Gatherer;
use mlua::{Function, Lua, Table, UserData, Value, ffi};
pub use stack::{HAS_INTEGERS, holds_key};
use stack::{Stack, c_function};
use store::Store;

use crate::document::Document;
use crate::format::Tree;

/// Adds these functions to `core`, after making those that `mlua` put there raise strings.
pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    let functions = [
        (c"new_proxy", c_function!(proxy::new_proxy)),
        (c"node_of", c_function!(proxy::node_of)),
        (c"own_node", c_function!(proxy::own_node)),
        (c"parent_of", c_function!(proxy::parent_of)),
        (c"metafields", c_function!(proxy::metafields)),
        (c"wear", c_function!(proxy::wear)),
        (c"cool", c_function!(proxy::cool)),
        (c"keep_children", c_function!(proxy::keep_children)),
        (c"list_step", c_function!(loops::list_step)),
        (c"keyed_step", c_function!(loops::keyed_step)),
        (c"proxy_test", c_function!(loops::proxy_test)),
        (c"fill", c_function!(fill::fill)),
        (c"fill_range", c_function!(fill::fill_range)),
        (c"copy", c_function!(copy::copy)),
        (c"describe", c_function!(query::describe)),
        (c"measure", c_function!(query::measure)),
        (c"find", c_function!(query::find)),
        (c"step", c_function!(query::step)),
        (c"keys", c_function!(query::keys)),
        (c"links", c_function!(query::links)),
        (c"release", c_function!(query::release)),
        (c"unmap", c_function!(query::unmap)),
        (c"blob", c_function!(blob::new)),
        (c"is_blob", c_function!(blob::is_blob)),
        (c"protect", c_function!(protect)),
        (c"now", c_function!(now)),
    ];
    protected(lua, core, |stack| {
        string_errors::wrap_functions(stack, 1);
        blob::define(stack);
        query::define(stack);
        for (name, function) in functions {
            stack.push_function(function);
            stack.set_field(1, name);
        }
    })
}

/// Hands `value` to Lua, with methods that raise strings.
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

/// Hands a document to Lua.
pub fn store(lua: &Lua, document: Document) -> mlua::Result<Value> {
    let mut document = Some(document);
    protected(lua, (), |stack| stack.push_owner::<Store>().set(document.take()))
}

/// The document in a store, or why it cannot be read.
pub fn document(lua: &Lua, store: Value) -> mlua::Result<Result<Rc<Document>, String>> {
    let mut document = None;
    let (_, _, cause) = protected::<(Value, Value, Option<String>)>(lua, store, |stack| {
        store::read(stack, |reading| {
            document = Some(Rc::clone(reading.document));
            Ok(0)
        });
    })?;
    Ok(document.ok_or_else(|| cause.unwrap_or_default()))
}

/// The tree of `value`, or why it has none. See [`gather`] for `expand`.
pub fn tree(lua: &Lua, value: Value, expand: Function) -> mlua::Result<Result<Tree, String>> {
    let mut gatherer = Gatherer::default();
    protected::<()>(lua, (value, expand), |stack| gatherer.gather(stack))?;
    Ok(gatherer.finish())
}

/// Runs `work` on `arguments`, and returns what it leaves on the stack. `work` may only borrow.
fn protected<R: mlua::FromLuaMulti>(
    lua: &Lua,
    arguments: impl mlua::IntoLuaMulti,
    work: impl FnOnce(Stack),
) -> mlua::Result<R> {
    // SAFETY: `exec_raw` runs the closure as a protected C function, and whatever the closure
    // borrows is dropped outside it.
    unsafe { lua.exec_raw(arguments, |state| work(Stack::new(state))) }
}

/// `protect(function, ...)`: `pcall`, except that the function cannot yield, on any Lua.
fn protect(stack: Stack) -> c_int {
    stack.push_bool(true);
    stack.insert(1);
    if !stack.protected_call((stack.top() - 2).max(0)) {
        stack.push_bool(false);
        stack.replace(1);
    }
    stack.top()
}

/// `now() -> seconds`, on a monotonic clock.
fn now(stack: Stack) -> c_int {
    static START: OnceLock<Instant> = OnceLock::new();
    stack.push_float(START.get_or_init(Instant::now).elapsed().as_secs_f64());
    1
}
