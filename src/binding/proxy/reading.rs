//! What Lua asks of a proxy's data. Each function returns its result, or else a fault.

use std::ffi::c_int;

use super::fill::{self, Parent};
use super::locate::locate;
use super::node::{self, Flags, Room};
use super::object::Link;
use super::{enter, lazy, sampling};
use crate::binding::data::copy::{self, Untracked};
use crate::binding::data::file::File;
use crate::binding::data::file::frame::{ARGUMENT, FILE, PROXY, SECOND_ARGUMENT, TRAIL};
use crate::binding::data::push_links;
use crate::binding::data::source::Source;
use crate::binding::data::store::{Fault, Reading, Store};
use crate::binding::live::make::mark_reference;
use crate::binding::raw::{Slot, Stack};
use crate::format::{Key, StoredTable};

#[derive(PartialEq)]
enum Kind {
    /// The file must be open, so that Lua has heard of the read.
    Use,
    Glance,
}

/// Gives `work` the `at` of the proxy that is the first argument.
#[inline]
fn read(
    stack: Stack,
    kind: Kind,
    mut work: impl FnMut(File<'_>, &Source<'_>, Slot) -> Result<c_int, Fault>,
) -> c_int {
    let file = enter(stack);
    if kind == Kind::Use && !file.state.is_open.get() {
        return Fault::Closed.answer(stack, None);
    }
    file.read(|source| work(file, source, locate(file, source, PROXY)?))
}

/// As [`read`], for what Lua does itself with a table of a loader's: that is returned, and `true`.
fn read_stored(
    stack: Stack,
    kind: Kind,
    mut work: impl FnMut(&Reading<'_>, usize) -> Result<(), Fault>,
) -> c_int {
    read(stack, kind, |_, source, at| match source {
        Source::Stored(reading) => work(reading, stack.size(at)).map(|()| 1),
        Source::Loaded(..) => {
            stack.push_bool(true);
            Ok(2)
        }
    })
}

fn push_true(stack: Stack) -> Result<c_int, Fault> {
    stack.push_bool(true);
    Ok(1)
}

/// `locate(proxy) -> true`
pub fn find(stack: Stack) -> c_int {
    read(stack, Kind::Use, |_, _, _| push_true(stack))
}

/// `peek(proxy) -> true`: as `locate`, but it is no use of the file.
pub fn peek(stack: Stack) -> c_int {
    read(stack, Kind::Glance, |_, _, _| push_true(stack))
}

/// `warm(proxy) -> true`
pub fn warm(stack: Stack) -> c_int {
    let file = enter(stack);
    let link = Link::of(stack, PROXY);
    let is_warm = stack.push_metatable(PROXY) && stack.is_same(-1, link.node);
    if !is_warm && !file.state.is_open.get() {
        return Fault::Closed.answer(stack, None);
    } else if is_warm || link.is_own && sampling::warm(file, link.node) {
        stack.push_bool(true);
        return 1;
    }
    stack.set_top(FILE);
    file.read(|source| {
        let node = fill(file, source, locate(file, source, PROXY)?)?;
        if sampling::warm(file, node) { push_true(stack) } else { Err(Fault::Closed) }
    })
}

/// Fills the node of the proxy, and returns its slot.
#[inline]
fn fill(file: File<'_>, source: &Source<'_>, at: Slot) -> Result<Slot, Fault> {
    let (stack, calls) = (file.stack, file.state.calls.get());
    let outline = match source {
        Source::Stored(own) => Some((own, own.reader.outline(stack.size(at), own.notes.sizes)?)),
        Source::Loaded(..) => None,
    };
    let has_len = outline.as_ref().is_some_and(|(_, (table, _))| table.len > 0);
    let link = node::own_link(stack, PROXY, Room::Metamethods { has_len });
    let (node, kids) = (link.node, node::find_kids(stack, link.node));
    let top = stack.top();
    let mut flags = match outline {
        _ if link.is_rows() => None,
        Some((reading, (table, items))) => (fill::is_narrow(table, &items)
            && Parent::new(reading, file, node, kids).push_metamethods(table, items).is_ok())
        .then(|| {
            reading.notes.forecast.note_read(table);
            Flags::filled(file, 0, table.len + table.keyed)
        }),
        None => fill::push_loaded_cache(file, node, kids, at).map(|count| {
            fill::push_loaded_metamethods(stack, at);
            Flags::filled(file, Flags::HAS_REFERENCES, count)
        }),
    };
    // A finalizer may have made some of the same children. A lazy cache looks for each in turn.
    if flags.is_none() || calls != file.state.calls.get() {
        stack.set_top(top);
        flags = Some(Flags::filled(file, lazy::push_metamethods(source, link, at)?, 0));
    }
    if let Some(flags) = flags.filter(|_| !Flags::of(stack, node).is_current(file)) {
        stack.push_copy(at);
        fill::finish(stack, node, flags, false);
    }
    Ok(node)
}

/// `table(proxy) -> live table`
pub fn table(stack: Stack) -> c_int {
    read(stack, Kind::Use, |file, source, at| {
        lazy::maker_at(file, PROXY)?.push(source, at, None).map(|_| 1)
    })
}

/// `copy(proxy) -> table`
pub fn copy(stack: Stack) -> c_int {
    read_stored(stack, Kind::Use, |reading, at| {
        copy::push_copy(reading, at, TRAIL, None, &mut Untracked).map(drop)
    })
}

/// `links(proxy) -> list`: the paths of the references and `$prefab`s below it.
pub fn links(stack: Stack) -> c_int {
    read_stored(stack, Kind::Glance, push_links)
}

/// `index(proxy, field) -> store`, or `false` where that takes more than reading this file.
pub fn index(stack: Stack) -> c_int {
    read_stored(stack, Kind::Use, |reading, at| {
        let store = Store::push(stack);
        let field = stack.key(ARGUMENT);
        let index = field.and_then(|field| crate::index::build(&reading.reader, at, field));
        let is_built = index.is_some();
        store.set(index);
        if !is_built {
            stack.push_bool(false);
        }
        Ok(())
    })
}

/// `keys(proxy, after or nil, count) -> list`, in iteration order. It is shorter at the end, or
/// before a key that cannot be read.
pub fn keys(stack: Stack) -> c_int {
    read_stored(stack, Kind::Glance, |reading, at| {
        let reader = &reading.reader;
        let table = reader.table(at)?;
        let first =
            stack.key(ARGUMENT).map_or(Ok(0), |key| position_after(reading, &table, key))?;
        let end = first.saturating_add(stack.size(SECOND_ARGUMENT)).min(table.values.count);
        stack.push_table(end.saturating_sub(first), 0);
        let mut previous =
            (first > table.len).then(|| reader.key_at(&table, first - 1)).transpose()?;
        let mut keys = reader.keys(&table, first)?;
        for position in first..end {
            let key = keys.read()?;
            if let Some(shape) = table.shape.as_ref().filter(|_| position >= table.len) {
                shape.check_order(previous.replace(key), key)?;
            }
            match reading.push_key(key) {
                Err(fault) if position == first => return Err(fault),
                Err(_) => break,
                Ok(()) => stack.raw_set_at(-2, position - first + 1),
            }
        }
        Ok(())
    })
}

/// `key` may have gone in a reload since a loop began.
fn position_after(
    reading: &Reading<'_>,
    table: &StoredTable,
    key: Key<'_>,
) -> Result<usize, Fault> {
    if let Some(position) = reading.reader.find(table, key)? {
        return Ok(position + 1);
    }
    let mut keys = reading.reader.keys(table, table.len)?;
    for position in table.len..table.values.count {
        match keys.read()?.order(&key) {
            std::cmp::Ordering::Less => {}
            std::cmp::Ordering::Equal => return Err(table.values.malformed().into()),
            std::cmp::Ordering::Greater => return Ok(position),
        }
    }
    Ok(table.values.count)
}

/// `entries(proxy) -> table`: a copy of its first level, if it is warm and has read all of that.
pub fn entries(stack: Stack) -> c_int {
    const NODE: Slot = 2;
    const CACHE: Slot = 3;
    const COPY: Slot = 4;
    const KEY: Slot = 5;
    const VALUE: Slot = 6;
    stack.set_top(PROXY);
    if !(stack.push_metatable(PROXY) && node::find_cache(stack, NODE)) {
        return 0;
    }
    let flags = Flags::of(stack, NODE);
    stack.push_table_for(CACHE, flags.count());
    // A finalizer may have taken the cache from the node meanwhile.
    if stack.has_metatable(CACHE) || Flags::of(stack, NODE).0 != flags.0 {
        return 0;
    }
    stack.copy_entries(CACHE, COPY);
    if flags.has(Flags::HAS_REFERENCES) {
        stack.push_nil();
        while stack.next(COPY) {
            if stack.is_proxy(VALUE) && !node::is_child(stack, VALUE, NODE, KEY) {
                Link::of(stack, VALUE).push_parent();
                let is_sibling = stack.is_same(-1, NODE);
                stack.set_top(VALUE);
                mark_reference(stack, COPY, VALUE, is_sibling.then_some(KEY));
            }
            stack.pop(1);
        }
    }
    1
}
