//! Gives a file other data, for all of its proxies and live tables at once.

use std::ffi::c_int;

use super::{enter, sampling};
use crate::binding::data::file::frame::{ARGUMENT, DATA, FILE, RECORD, SECOND_ARGUMENT, TRAIL};
use crate::binding::data::file::{self, File};
use crate::binding::data::source::{Access, Source};
use crate::binding::data::store::{Fault, OUT_OF_MEMORY};
use crate::binding::live::registry::Registry;
use crate::binding::live::update;
use crate::binding::raw::{Slot, Stack};

const NEW: Slot = ARGUMENT;
const UNDO: Slot = SECOND_ARGUMENT;

/// No finalizer can run in here.
fn switch(file: File<'_>) {
    sampling::forget(file);
    file.stack.raw_put_at(file.slot, file::DATA, NEW);
}

/// `set_data(root, data or nil [, undo]) -> undo`, or a fault if a live table cannot have its new
/// values. Then nothing has changed. Given the old data and its own result, it goes back.
pub fn set_data(stack: Stack) -> c_int {
    let file = enter(stack);
    if !stack.raw_find_at(FILE, file::REGISTRY) {
        switch(file);
        stack.push_bool(true);
        return 1;
    }
    stack.pop(1);
    stack.raw_get_at(FILE, file::DATA);
    let mut has_switched = false;
    let has_ended = {
        let (mut spare, mut buffer) = (None, Vec::new());
        let mut work = |old: Access<'_>, new: Access<'_>| {
            stack.catch(DATA, &mut |stack| {
                stack.raw_get_at(FILE, file::RECORD);
                stack.push_nil();
                let planned = Registry::of(file).and_then(|registry| {
                    registry.compact(&mut spare);
                    plan(registry, old, new, &mut buffer)
                });
                match planned {
                    Err(fault) if stack.is_nil(UNDO) => return fault.answer(stack, Some(TRAIL)),
                    Err(_) => stack.push_table(0, 0),
                    Ok(()) => {}
                }
                switch(file);
                update::apply(stack, stack.top());
                if stack.is_table(UNDO) {
                    update::apply(stack, UNDO);
                }
                // Lua 5.1 runs finalizers after a call that returns, though not after one that
                // raises. None may find the new data before Lua has the file's new state.
                has_switched = true;
                if cfg!(lua = "5.1") { stack.raise_top() } else { 1 }
            })
        };
        file.while_reading(|| {
            Source::open(stack, DATA, |old| Source::open(stack, NEW, |new| work(old, new)))
        })
    };
    if !(has_ended || has_switched) {
        stack.raise_top();
    }
    stack.top() - DATA
}

fn plan(
    registry: Registry<'_>,
    old: Access<'_>,
    new: Access<'_>,
    buffer: &mut Vec<u8>,
) -> Result<(), Fault> {
    let stack = registry.file.stack;
    if !stack.reserve(64) {
        return Err(OUT_OF_MEMORY);
    }
    let old = (!stack.is_nil(DATA)).then(|| Source::new(stack, old, DATA, RECORD).ok()).flatten();
    let new = (!stack.is_nil(NEW)).then(|| Source::new(stack, new, NEW, RECORD)).transpose()?;
    update::plan(registry, old.as_ref(), new.as_ref(), buffer)
}

/// `drop_data(root)`: the file has none from now on, and its live tables are plain ones.
pub fn drop_data(stack: Stack) -> c_int {
    stack.set_top(1);
    let file = enter(stack);
    switch(file);
    if let Some(registry) = Registry::find(file) {
        registry.disband();
    }
    0
}
