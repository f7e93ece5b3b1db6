//! Small questions about a store. Each returns `nil, cause` if the data cannot be read.

use std::ffi::c_int;

use super::stack::Stack;
use super::store::{STORE, Store, read};
use crate::format::{Error, Item};

/// `describe(store) -> the root's offset, size in bytes, whether it is built`
pub fn describe(stack: Stack) -> c_int {
    read(stack, |reading| {
        match reading.reader.root()? {
            Item::Table(at) => stack.push_size(at),
            _ => stack.push_bool(false),
        }
        stack.push_size(reading.document.size());
        stack.push_bool(reading.document.header().is_built());
        Ok(3)
    })
}

/// `measure(store, at) -> length, number of entries`
pub fn measure(stack: Stack) -> c_int {
    read(stack, |reading| {
        let table = reading.reader.table(stack.size(2))?;
        stack.push_size(table.len);
        stack.push_size(table.values.count);
        Ok(2)
    })
}

/// `find(store, at, key) -> its position in iteration order, or false`
pub fn find(stack: Stack) -> c_int {
    read(stack, |reading| {
        let table = reading.reader.table(stack.size(2))?;
        match stack.key(3).map(|key| reading.reader.find(&table, key)).transpose()?.flatten() {
            Some(position) => stack.push_size(position + 1),
            None => stack.push_bool(false),
        }
        Ok(1)
    })
}

/// `step(store, at, key)`: the offset of a table, the path of a reference, `true` for any other
/// value, or `false` for none.
pub fn step(stack: Stack) -> c_int {
    read(stack, |reading| {
        let reader = &reading.reader;
        let table = reader.table(stack.size(2))?;
        match stack.key(3).map(|key| reader.get(&table, key)).transpose()?.flatten() {
            Some(Item::Table(at)) => stack.push_size(at),
            Some(Item::Ref(index)) => stack.push_string(reader.link(index)?),
            other => stack.push_bool(other.is_some()),
        }
        Ok(1)
    })
}

/// `keys(store, at, position, count) -> list`: shorter at the end, or before an unreadable key.
pub fn keys(stack: Stack) -> c_int {
    read(stack, |reading| {
        let reader = &reading.reader;
        let table = reader.table(stack.size(2))?;
        let first = stack.size(3).saturating_sub(1);
        let positions = first..first.saturating_add(stack.size(4)).min(table.values.count);
        stack.push_table(positions.len(), 0);
        let mut previous =
            (first > table.len).then(|| reader.key_at(&table, first - 1)).transpose()?;
        let mut keys = reader.keys(&table, first)?;
        for position in positions {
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
        Ok(1)
    })
}

/// `links(store, at) -> list`: the paths of the references and `$prefab`s below a table.
pub fn links(stack: Stack) -> c_int {
    read(stack, |reading| {
        // The paths are gathered in a userdata, which Lua frees even after an error.
        let gathered = stack.push_owner::<Paths>();
        let links = reading.reader.links_below(stack.size(2))?;
        let paths = gathered.0.get_or_init(|| links.into_iter().map(<[u8]>::to_vec).collect());
        stack.push_table(paths.len(), 0);
        for (position, path) in paths.iter().enumerate() {
            stack.push_string(path);
            stack.raw_set_at(-2, position + 1);
        }
        Ok(1)
    })
}

#[derive(Default)]
struct Paths(std::cell::OnceCell<Vec<Vec<u8>>>);

impl super::userdata::Kind for Paths {
    const MARK: u64 = 0x7265_735F_9B1D_E204;
}

impl super::userdata::Owner for Paths {
    const NAME: &'static std::ffi::CStr = c"resource.paths";
}

/// `release(store) -> bytes that its blobs may still hold`
pub fn release(stack: Stack) -> c_int {
    stack.push_size(stack.owner(STORE).map_or(0, Store::release));
    1
}

/// `unmap(store)`: reads a mapped document into memory, if it can still be read.
pub fn unmap(stack: Stack) -> c_int {
    let mut copy: Result<_, Error> = Ok(None);
    let results = read(stack, |reading| {
        copy = reading.document.unmapped();
        Ok(0)
    });
    if let (Some(store), Ok(Some(document))) = (stack.owner::<Store>(STORE), copy) {
        store.set(Some(document));
    }
    results
}

pub fn define(stack: Stack) {
    stack.define::<Store>(&[]);
    stack.define::<Paths>(&[]);
    stack.pop(2);
}
