//! Gives memory back after the collector has run, which alone knows what nobody holds.

use std::ffi::c_int;

use super::node::{self, push_file, push_proxy_of};
use super::object::{Link, is_node};
use super::{lazy, sampling};
use crate::binding::data::file::{DATA, File, RECORD, tidy_later};
use crate::binding::data::notes::Notes;
use crate::binding::data::store::Store;
use crate::binding::live::registry::{Registry, Spare};
use crate::binding::raw::{Shared, Slot, Stack, State};

const KEEPS_ROWS: Slot = 1;
/// What [`Shared::Untidy`] was: a set of files and nodes.
const UNTIDY: Slot = 2;
const SUBJECT: Slot = 3;

/// `tidy(keeps_rows)`. `keeps_rows(file)` says whether samples let go of that file's rows.
pub fn tidy(stack: Stack) -> c_int {
    State::of(stack).awaits_collection.set(false);
    let mut spare = None;
    // Memory may run out, and nobody is there to hear of it.
    stack.catch(KEEPS_ROWS, &mut |stack| {
        Shared::Untidy.push_taken(stack);
        stack.push_nil();
        while stack.reserve(20) && stack.next(UNTIDY) {
            stack.pop(1);
            tidy_subject(stack, &mut spare);
            stack.set_top(SUBJECT);
        }
        0
    });
    0
}

/// `hold_rows()`: from now on, caches hold the rows that are read, until a sample lets them go.
pub fn hold_rows(stack: Stack) -> c_int {
    State::of(stack).holds_rows.set(true);
    stack.set_top(UNTIDY - 1);
    Shared::Untidy.push(stack);
    stack.push_nil();
    while stack.next(UNTIDY) {
        lazy::hold_rows(stack, SUBJECT);
        stack.set_top(SUBJECT);
    }
    0
}

fn tidy_subject(stack: Stack, spare: &mut Spare) {
    let is_node = is_node(stack);
    let file = push_file(stack, SUBJECT);
    if file.state.reads.get() > 0 {
        file.state.is_compaction_due.set(true);
        tidy_later(stack, SUBJECT);
    } else if !is_node {
        if Registry::find(file).is_some_and(|registry| registry.tidy(spare)) {
            sampling::retire_last(file);
            forget_shapes(file);
        }
    } else if !Link::of(stack, push_proxy_of(stack, SUBJECT)).is_rows() {
        node::shrink_kids(stack, SUBJECT);
    } else {
        stack.push_copy(KEEPS_ROWS);
        stack.raw_get_at(file.slot, RECORD);
        stack.call(1, 1);
        if stack.truth(-1) {
            tidy_later(stack, SUBJECT);
        } else {
            lazy::let_rows_go(stack, SUBJECT);
            tidy_later(stack, file.slot);
        }
    }
}

/// Drops what only makes reads faster, unless the file has caches. It has no live table. A server's
/// every state has many such files.
pub fn forget_shapes(file: File<'_>) {
    let stack = file.stack;
    if !sampling::has_nodes(file)
        && stack.raw_find_at(file.slot, DATA)
        && stack.owner::<Store>(-1).is_some()
    {
        Notes::forget(stack);
    }
}
