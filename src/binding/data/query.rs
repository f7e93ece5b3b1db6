//! What Lua asks of a store that is no file's data, or not yet.

use std::cell::OnceCell;
use std::ffi::{CStr, c_int};

use super::copy::{self, Untracked};
use super::store::{Fault, Reading, Store};
use crate::binding::raw::{Kind, Owner, Slot, Stack};
use crate::format::{Error, Item};

const STORE: Slot = 1;
const RESOLVE: Slot = 2;
const TRAIL: Slot = 3;

/// Blobs smaller than this are left to the collector's own pace.
const LARGE_LOAN: usize = 64 * 1024;

fn read(stack: Stack, mut work: impl FnMut(&Reading<'_>) -> Result<c_int, Fault>) -> c_int {
    stack.set_top(RESOLVE);
    let has_ended = Store::expect(stack, STORE).open(|opened| {
        stack.catch(RESOLVE, &mut |stack| {
            stack.push_nil();
            opened
                .map_err(Fault::from)
                .and_then(|opened| work(&Reading::new(stack, opened, STORE, RESOLVE)))
                .unwrap_or_else(|fault| fault.answer(stack, Some(TRAIL)))
        })
    });
    if !has_ended {
        stack.raise_top();
    }
    stack.top() - RESOLVE
}

/// `describe(store) -> its size in bytes, whether it is built`
pub fn describe(stack: Stack) -> c_int {
    let facts = Store::expect(stack, STORE).document();
    let (size, is_built) = facts.map_or((0, false), |own| (own.size(), own.header().is_built()));
    stack.push_size(size);
    stack.push_bool(is_built);
    2
}

/// `drop_nulls(store)`: from now on its nulls read as `nil`.
pub fn drop_nulls(stack: Stack) -> c_int {
    Store::expect(stack, STORE).drops_nulls.set(true);
    0
}

/// `copy_store(store, origin) -> value`. See [`Reading`] for the origin.
pub fn copy_store(stack: Stack) -> c_int {
    read(stack, |reading| {
        match reading.reader.root()? {
            Item::Table(at) => {
                copy::push_copy(reading, at, TRAIL, None, &mut Untracked).map(drop)?
            }
            item => reading.push_leaf(item, None)?,
        }
        Ok(1)
    })
}

/// `store_links(store) -> list`: the paths of all its references and `$prefab`s.
pub fn store_links(stack: Stack) -> c_int {
    read(stack, |reading| match reading.reader.root()? {
        Item::Table(at) => push_links(reading, at).map(|()| 1),
        _ => Ok(0),
    })
}

/// Pushes a list of the paths that the references and `$prefab`s below a table have.
pub fn push_links(reading: &Reading<'_>, at: usize) -> Result<(), Fault> {
    let stack = reading.stack;
    // The paths are gathered in a userdata, which Lua frees even after an error.
    let gathered = stack.push_owner::<Paths>();
    let links = reading.reader.links_below(at)?;
    let paths = gathered.0.get_or_init(|| links.into_iter().map(<[u8]>::to_vec).collect());
    stack.push_table(paths.len(), 0);
    for (position, path) in paths.iter().enumerate() {
        stack.push_string(path);
        stack.raw_set_at(-2, position + 1);
    }
    Ok(())
}

#[derive(Default)]
pub struct Paths(OnceCell<Vec<Vec<u8>>>);

impl Kind for Paths {
    const MARK: u64 = 0x7265_735F_9B1D_E204;
}

impl Owner for Paths {
    const NAME: &'static CStr = c"resource.paths";
}

/// `release(store)`: frees its document now. Any other value is left.
pub fn release(stack: Stack) -> c_int {
    let lent = stack.owner(STORE).map_or(0, Store::release);
    // The collector sees a blob as a few bytes, and would let dead pixels pile up. This garbage is
    // never written to, and unlike a step of the collector it does not restart a stopped one.
    if lent >= LARGE_LOAN {
        stack.catch(0, &mut |stack| {
            stack.push_userdata(lent / 4, false);
            0
        });
    }
    0
}

/// `unmap(store)`: reads a mapped document into memory, if it can still be read.
pub fn unmap(stack: Stack) -> c_int {
    if let Some(store) = stack.owner::<Store>(STORE) {
        let copy: Result<_, Error> = store.document().and_then(|document| document.unmapped());
        if let Ok(Some(document)) = copy {
            store.set(Some(document));
        }
    }
    0
}
