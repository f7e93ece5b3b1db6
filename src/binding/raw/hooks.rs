//! Protected calls, and keeping the host's debug hook out of the library's bookkeeping.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use mlua::ffi;

use super::shared::State;
use super::stack::{Stack, c_function};

/// About the instructions of one shielded call.
const CALL_COST: c_int = 1000;

/// Where the registry has the [`State`] while a hook is due.
const DUE: &CStr = c"resource.hooks";

#[derive(Clone, Copy)]
struct Hook {
    function: ffi::lua_Hook,
    mask: c_int,
    count: c_int,
}

#[derive(Default)]
pub struct Hooks {
    /// The hook that the innermost shielded call took off.
    removed: Cell<Option<Hook>>,
    /// Setting a hook restarts its count, so a loop of shielded calls would starve a watchdog.
    /// Their cost is added up here instead.
    uncounted: Cell<c_int>,
    due: Cell<Option<Hook>>,
}

impl Stack {
    fn take_hook(self) -> Option<Hook> {
        let lua = self.state();
        // SAFETY: these only read and write the hook of a running thread.
        unsafe {
            let function = ffi::lua_gethook(lua)?;
            let hook = Hook {
                function,
                mask: ffi::lua_gethookmask(lua),
                count: ffi::lua_gethookcount(lua),
            };
            ffi::lua_sethook(lua, None, 0, 0);
            Some(hook)
        }
    }

    fn set_hook(self, hook: Option<Hook>) {
        if let Some(Hook { function, mask, count }) = hook {
            // SAFETY: as above.
            unsafe { ffi::lua_sethook(self.state(), Some(function), mask, count) };
        }
    }
}

/// `protect(function, ...)`: `pcall`, except that the function cannot yield, on any Lua.
pub fn protect(stack: Stack) -> c_int {
    stack.push_bool(true);
    stack.insert(1);
    if !stack.protected_call((stack.top() - 2).max(0)) {
        stack.push_bool(false);
        stack.replace(1);
    }
    stack.top()
}

/// Calls the function in slot 2, and then gives its first argument and the results to the one in
/// slot 1. One call within the other would halve how deep loaders can nest.
fn protect_and_finish(stack: Stack) -> c_int {
    stack.push_copy(3);
    stack.insert(2);
    stack.push_bool(true);
    stack.insert(3);
    if !stack.protected_call(stack.top() - 4) {
        stack.push_bool(false);
        stack.replace(3);
    }
    protect(stack)
}

/// `shield(finish, work, frame, ...)`: `protect(finish, frame, protect(work, frame, ...))`, with
/// the debug hook off.
pub fn shield(stack: Stack) -> c_int {
    let hooks = &State::of(stack).hooks;
    stack.set_top(stack.top().max(3));
    let own = stack.take_hook();
    if own.is_none() && hooks.removed.get().is_some() {
        return protect_and_finish(stack);
    }
    let outer = hooks.removed.replace(own);
    let results = protect_and_finish(stack);
    let hook = hooks.removed.replace(outer);
    stack.set_hook(hook);
    if let Some(hook) = hook.filter(|hook| hook.mask & ffi::LUA_MASKCOUNT != 0) {
        hooks.uncounted.update(|uncounted| uncounted.saturating_add(CALL_COST));
        if hooks.uncounted.get() >= hook.count && hooks.due.get().is_none() && stack.reserve(2) {
            State::push(stack);
            stack.register(DUE);
            hooks.uncounted.set(0);
            hooks.due.set(Some(hook));
            stack.set_hook(Some(Hook { function: run_due, mask: ffi::LUA_MASKCOUNT, count: 1 }));
        }
    }
    results
}

/// Stands in for the host's hook for one instruction.
unsafe extern "C-unwind" fn run_due(lua: *mut ffi::lua_State, event: *mut ffi::lua_Debug) {
    // SAFETY: a hook has a stack as a C function does, and the host's gets what Lua gave this one.
    unsafe {
        let stack = Stack::new(lua);
        stack.push_registered(DUE);
        let hook = stack.marked::<State>(-1).and_then(|(state, _)| state.hooks.due.take());
        stack.pop(1);
        stack.set_hook(hook);
        if let Some(hook) = hook {
            (hook.function)(lua, event);
        }
    }
}

/// `unshielded(function, ...)`: `protect`, with the hook that `shield` took off.
pub fn unshielded(stack: Stack) -> c_int {
    let hooks = &State::of(stack).hooks;
    stack.set_hook(hooks.removed.take());
    let results = protect(stack);
    hooks.removed.set(stack.take_hook());
    results
}

/// `is_in_finalizer() -> boolean`. Lua does not say, but it calls no hook from there.
pub fn is_in_finalizer(stack: Stack) -> c_int {
    thread_local!(static HAS_RUN: Cell<bool> = const { Cell::new(false) });
    unsafe extern "C-unwind" fn note(_: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
        HAS_RUN.set(true);
    }
    stack.push_function(c_function!(|_| 0));
    let hook = stack.take_hook();
    HAS_RUN.set(false);
    stack.set_hook(Some(Hook { function: note, mask: ffi::LUA_MASKCALL, count: 0 }));
    stack.protected_call(0);
    stack.take_hook();
    stack.set_hook(hook);
    stack.push_bool(!HAS_RUN.get());
    1
}
