//! Proxies: the object, filling, sampling. Lua names a file by any of its proxies.
#![allow(unsafe_code, reason = "only that of `c_function!`")]

mod fill;
mod lazy;
mod locate;
mod loops;
mod node;
mod object;
mod reading;
mod sampling;
mod switching;
mod tidy;

use std::ffi::c_int;

use mlua::ffi::{LUA_TSTRING, lua_CFunction};
use node::Room;
use object::{Link, PROXY};

use super::data::build::NARROW;
use super::data::file::{self, File, FileState, frame};
use super::data::source::is_loaded_subtree;
use super::live::registry::Registry;
use super::raw::{Functions, Shared, Stack, c_function};

pub const MISS: lua_CFunction = c_function!(lazy::miss);

pub const FUNCTIONS: Functions<'_> = &[
    (c"new_file", c_function!(new_file)),
    (c"set_data", c_function!(switching::set_data)),
    (c"drop_data", c_function!(switching::drop_data)),
    (c"open", c_function!(open)),
    (c"is_open", c_function!(is_open)),
    (c"is_held", c_function!(is_held)),
    (c"sample", c_function!(sample)),
    (c"suspend", c_function!(suspend)),
    (c"resume", c_function!(resume)),
    (c"tidy", c_function!(tidy::tidy)),
    (c"hold_rows", c_function!(tidy::hold_rows)),
    // Paths
    (c"file_of", c_function!(file_of)),
    (c"keys_of", c_function!(keys_of)),
    (c"parent_of", c_function!(parent_of)),
    (c"child", c_function!(child)),
    (c"share_level", c_function!(share_level)),
    (c"rows", c_function!(rows)),
    (c"subject", c_function!(subject)),
    // Data
    (c"warm", c_function!(reading::warm)),
    (c"locate", c_function!(reading::find)),
    (c"peek", c_function!(reading::peek)),
    (c"table", c_function!(reading::table)),
    (c"copy", c_function!(reading::copy)),
    (c"entries", c_function!(reading::entries)),
    (c"keys", c_function!(reading::keys)),
    (c"links", c_function!(reading::links)),
    (c"index", c_function!(reading::index)),
    // Loops
    (c"probe", c_function!(probe)),
    (c"list_step", c_function!(loops::list_step)),
    (c"keyed_step", c_function!(loops::keyed_step)),
    (c"proxy_test", c_function!(loops::proxy_test)),
    (c"metafields", c_function!(loops::metafields)),
];

/// Starts a [`frame`], with the file of the proxy that is the first argument.
#[inline]
fn enter<'s>(stack: Stack) -> File<'s> {
    stack.set_top(frame::SECOND_ARGUMENT);
    // A cold proxy's metatable is the file itself, however deep the proxy lies.
    if !stack.push_metatable(frame::PROXY) {
        Link::of(stack, frame::PROXY);
        stack.pop(1);
    }
    let state = node::push_file(stack, stack.top()).state;
    stack.settle(frame::FILE);
    File { stack, slot: frame::FILE, state }
}

/// `new_file(record) -> its root proxy`
fn new_file(stack: Stack) -> c_int {
    stack.set_top(1);
    node::push_cold_metatable(stack);
    stack.push_marked(FileState::default, &[]);
    stack.raw_set_at(2, file::STATE);
    stack.raw_put_at(2, file::RECORD, 1);
    for shared in [Shared::ColdIndex, Shared::ColdLen, Shared::ColdPairs] {
        shared.push(stack);
    }
    node::set_metamethods(stack, 2, true);
    let root = node::push_node(stack, 2, Room::None);
    stack.push_bool(true);
    node::push_cold(File::at(stack, 2), root, root + 1);
    stack.raw_put_at(root, PROXY, -1);
    1
}

/// `probe(metatable) -> object` of the kind that proxies are, to try Lua's own functions on.
fn probe(stack: Stack) -> c_int {
    stack.set_top(1);
    stack.expect_table(1);
    stack.push_bool(true);
    object::push_proxy(stack, 1, 2);
    stack.push_copy(1);
    stack.set_metatable(-2);
    1
}

/// `open(proxy)`: reads of its file may go ahead, until it is sampled, suspended or changed.
fn open(stack: Stack) -> c_int {
    enter(stack).state.is_open.set(true);
    0
}

/// `is_open(proxy) -> boolean`
fn is_open(stack: Stack) -> c_int {
    stack.push_bool(enter(stack).state.is_open.get());
    1
}

/// `is_held(proxy) -> boolean`: whether the collector has left any live table of its file.
fn is_held(stack: Stack) -> c_int {
    stack.push_bool(Registry::find(enter(stack)).is_some_and(Registry::has_any));
    1
}

/// `sample(proxy, most) -> proxies handled, whether it has ended, whether another has work to do`
fn sample(stack: Stack) -> c_int {
    let file = enter(stack);
    let (handled, has_ended) = sampling::sample(file, stack.size(frame::ARGUMENT) as u32);
    if has_ended && handled > 0 {
        match Registry::find(file) {
            // It may have let go of the last rows.
            Some(_) => file::tidy_later(stack, file.slot),
            None => tidy::forget_shapes(file),
        }
    }
    stack.push_size(handled as usize);
    stack.push_bool(has_ended);
    stack.push_bool(sampling::has_nodes(file));
    3
}

/// `suspend(proxy) -> whether any can be resumed`: the next read of each of its file's is heard of.
fn suspend(stack: Stack) -> c_int {
    stack.push_bool(sampling::suspend(enter(stack)));
    1
}

/// `resume(proxy)`: warms the proxies that `suspend` cooled.
fn resume(stack: Stack) -> c_int {
    sampling::resume(enter(stack), true);
    0
}

/// `file_of(proxy) -> record`
fn file_of(stack: Stack) -> c_int {
    stack.raw_get_at(enter(stack).slot, file::RECORD);
    1
}

/// `keys_of(proxy) -> list`: those that lead to it from the root.
fn keys_of(stack: Stack) -> c_int {
    stack.set_top(1);
    locate::push_keys(stack, 1, true);
    1
}

/// `parent_of(proxy) -> parent, key`, or nil for a root.
fn parent_of(stack: Stack) -> c_int {
    let link = Link::of_subject(stack, 1);
    if !link.push_parent() {
        stack.push_nil();
        return 1;
    }
    node::push_proxy_of(stack, stack.top());
    link.push_key();
    2
}

/// `child(proxy, key) -> proxy`. It reads nothing.
fn child(stack: Stack) -> c_int {
    let file = enter(stack);
    if stack.key(frame::ARGUMENT).is_none() {
        stack.raise("a key was expected");
    }
    Link::of_subject(stack, frame::PROXY);
    node::push_child(file, frame::PROXY, frame::ARGUMENT);
    1
}

/// `share_level(proxy, table) -> copy, number of entries, whether any is a proxy or a handle`. The
/// copy has the children of `proxy` in place of the subtrees. It reads nothing.
fn share_level(stack: Stack) -> c_int {
    let file = enter(stack);
    stack.expect_table(frame::ARGUMENT);
    Link::of_subject(stack, frame::PROXY);
    stack.pop(2);
    let node = node::own_link(stack, frame::PROXY, Room::None).node;
    let count = stack.push_table_like(frame::ARGUMENT);
    let [copy, key, value] = [0, 1, 2].map(|offset| stack.top() + offset);
    let (mut added, mut has_objects) = (0, false);
    stack.push_nil();
    while stack.next(frame::ARGUMENT) {
        if is_loaded_subtree(stack, key, value) {
            if added == 0 {
                node::expect_kids(stack, node, frame::ARGUMENT, count);
            }
            added += usize::from(node::push_child_of_node(file, node, key));
        } else {
            has_objects |= stack.kind(value) > LUA_TSTRING;
        }
        stack.raw_put(copy, key, stack.top());
        stack.set_top(key);
    }
    // A few are not worth a field for their number.
    if added > NARROW {
        node::count_kids(stack, node, added);
    }
    stack.push_size(count);
    stack.push_bool(has_objects);
    3
}

/// `rows(proxy) -> proxy` of the same path, whose subtrees are live tables.
fn rows(stack: Stack) -> c_int {
    let file = enter(stack);
    Link::of_subject(stack, frame::PROXY);
    node::push_rows(file, frame::PROXY);
    1
}

/// `subject(proxy) -> proxy`: the ordinary one of the same path.
fn subject(stack: Stack) -> c_int {
    Link::of_subject(stack, 1);
    stack.set_top(1);
    1
}
