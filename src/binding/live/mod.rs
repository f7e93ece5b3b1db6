//! Live tables: ordinary tables, one for each path, that a reload updates in place.
#![allow(unsafe_code, reason = "only that of `c_function!`")]

pub mod make;
mod places;
pub mod registry;
pub mod update;

use std::ffi::c_int;

use registry::Registry;

use super::data::file::{File, RECORD};
use super::raw::{Functions, Shared, Stack, State, c_function};

pub const FUNCTIONS: Functions<'_> = &[
    (c"is_live", c_function!(is_live)),
    (c"place_of", c_function!(place_of)),
    (c"same", c_function!(update::same)),
];

/// Pushes the file of the live table in slot 1, perhaps above other values, if it is one.
///
/// [`Shared::LiveTables`] is only filled here, so a program that never asks pays nothing for it.
#[inline]
fn push_file(stack: Stack) -> bool {
    if State::of(stack).has_unannounced.get() {
        announce(stack);
    }
    Shared::LiveTables.push(stack);
    stack.raw_find(stack.top(), 1) && stack.is_table(-1) && stack.find_table_at(-1, 1)
}

/// Empties [`Shared::Unannounced`], the set of the files that have made tables since.
#[cold]
fn announce(stack: Stack) {
    let [empty, files, file] = [1, 2, 3].map(|offset| stack.top() + offset);
    Shared::WeakKeys.push_weak_table(stack);
    // A finalizer may make more, but none runs in a pass that finds nothing to do.
    let mut has_worked = true;
    while std::mem::take(&mut has_worked) {
        Shared::Unannounced.push(stack);
        stack.push_nil();
        while stack.next(files) {
            let registry = Registry::find(File::at(stack, file));
            if let Some(registry) = registry.filter(|own| own.ledger.is_unannounced.get()) {
                registry.announce_all();
                has_worked = true;
            }
            stack.set_top(file);
        }
        stack.set_top(empty);
    }
    Shared::Unannounced.set(stack);
    State::of(stack).has_unannounced.set(false);
}

/// `is_live(value) -> boolean`
fn is_live(stack: Stack) -> c_int {
    stack.push_bool(stack.is_table(1) && push_file(stack));
    1
}

/// `place_of(value) -> its file, the keys that lead to it`, or nothing if it is no live table.
fn place_of(stack: Stack) -> c_int {
    if !(stack.is_table(1) && push_file(stack)) {
        return 0;
    }
    stack.settle(2);
    let has_ended = {
        let mut buffer = Vec::new();
        File::at(stack, 2).while_reading(|| {
            stack.catch(2, &mut |stack| {
                let Some(registry) = Registry::find(File::at(stack, 2)) else { return 0 };
                let Some(id) = registry.find_place(1) else { return 0 };
                stack.raw_get_at(2, RECORD);
                registry.push_keys(id, &mut buffer);
                2
            })
        })
    };
    if !has_ended {
        stack.raise_top();
    }
    stack.top() - 2
}
