//! A document that Lua holds, and the reading of its values.

use std::cell::{Cell, UnsafeCell};
use std::ffi::{CStr, c_int};
use std::rc::Rc;

use super::blob::Blob;
use super::build::{NARROW, ShapeUses};
use super::forecast::Forecast;
use super::stack::{Slot, Stack, holds_key, holds_value};
use super::userdata::{Kind, Owner};
use crate::document::Document;
use crate::format::{Error, Item, Key, Reader, RecordSizes};

/// Every function that reads takes these arguments first.
pub const STORE: Slot = 1;
/// What Lua has of each narrow shape. See `shapes.lua`.
pub const SHAPES: Slot = 2;
/// `resolve(path, table or nil) -> proxy`, or `nil` and why not.
pub const RESOLVE: Slot = 3;

/// The arguments of a constructor, and the calls that make one of them.
const SLOTS_PER_LEVEL: Slot = NARROW as Slot + 20;

#[derive(Default)]
pub struct Store {
    document: UnsafeCell<Option<Rc<Document>>>,
    /// Reads under way. A finalizer may run in the middle of one, and ask to unload the file.
    readers: Cell<u32>,
    /// The heap that blobs made from it may keep alive.
    lent: Cell<usize>,
    pub sizes: RecordSizes,
    pub uses: ShapeUses,
    pub forecast: Forecast,
}

impl Kind for Store {
    const MARK: u64 = 0x7265_735F_9B1D_E203;
}

impl Owner for Store {
    const NAME: &'static CStr = c"resource.store";
}

impl Store {
    /// During a read this does nothing, and the old document stays until the store is collected.
    pub fn set(&self, document: Option<Document>) {
        if self.readers.get() == 0 {
            // SAFETY: the document is only borrowed while `readers` counts that.
            unsafe { *self.document.get() = document.map(Rc::new) };
        }
    }

    /// Returns the bytes that blobs may still hold, of which Lua's collector knows nothing.
    pub fn release(&self) -> usize {
        self.set(None);
        self.lent.take()
    }
}

/// Why a value could not be read.
#[derive(Clone, Copy)]
pub enum Fault {
    Format(Error),
    Inexact(i64),
    /// The cause is at the top of the stack.
    Pushed,
}

impl From<Error> for Fault {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Format(error)
    }
}

impl Fault {
    pub fn push_cause(self, stack: Stack) {
        match self {
            Self::Format(error) => stack.push_message(error),
            Self::Inexact(int) => stack.push_message(format_args!(
                "the integer {int} is beyond 2^53, which this Lua cannot hold exactly"
            )),
            Self::Pushed => {}
        }
    }
}

/// One call's access to the store in [`STORE`].
pub struct Reading<'s> {
    pub stack: Stack,
    pub reader: Reader<'s>,
    pub document: &'s Rc<Document>,
    pub store: &'s Store,
    /// The slots up to here are reserved.
    room: Cell<Slot>,
}

/// Runs `work`, which returns its number of results. A fault makes the results `nil, cause`.
#[inline]
pub fn read(stack: Stack, work: impl FnOnce(&Reading<'_>) -> Result<c_int, Fault>) -> c_int {
    let store: &Store = stack.owner(STORE).unwrap_or_else(|| stack.raise("a store was expected"));
    store.readers.update(|count| count.saturating_add(1));
    // SAFETY: `set` leaves the document alone while this read is counted.
    let result = match unsafe { &*store.document.get() } {
        None => Err(Error::Unreadable("the file was unloaded in the middle of a read").into()),
        Some(document) => match document.reader() {
            Ok(reader) => work(&Reading { stack, reader, document, store, room: Cell::new(0) }),
            Err(error) => Err(error.into()),
        },
    };
    store.readers.update(|count| count.saturating_sub(1));
    result.unwrap_or_else(|fault| {
        fault.push_cause(stack);
        stack.push_nil();
        stack.insert(-2);
        2
    })
}

impl<'s> Reading<'s> {
    /// Reserves what one more level of tables may push, and returns the top.
    #[inline(always)]
    pub fn make_room(&self) -> Result<Slot, Fault> {
        let top = self.stack.top();
        if top + SLOTS_PER_LEVEL > self.room.get() {
            if !self.stack.reserve(2 * SLOTS_PER_LEVEL) {
                return Err(Error::Unreadable("not enough memory").into());
            }
            self.room.set(top + 2 * SLOTS_PER_LEVEL);
        }
        Ok(top)
    }

    /// Pushes any item but a table. `holder` is the table that it is for, if `resolve` should know.
    #[inline(always)]
    pub fn push_leaf(&self, item: Item<'s>, holder: Option<Slot>) -> Result<(), Fault> {
        let stack = self.stack;
        match item {
            Item::Null => stack.push_pointer(std::ptr::null()),
            Item::Bool(truth) => stack.push_bool(truth),
            Item::Int(int) if holds_value(int) => stack.push_exact(int),
            Item::Int(int) => return Err(Fault::Inexact(int)),
            Item::Float(float) => stack.push_float(float),
            Item::Str(text) => stack.push_string(text),
            Item::Shared(index) => stack.push_string(self.reader.shared(index)?),
            Item::Blob(index) => return self.push_blob(index),
            Item::Ref(index) => return self.push_reference(index, holder),
            Item::Table(_) => stack.push_nil(),
        }
        Ok(())
    }

    #[inline(never)]
    fn push_blob(&self, index: u32) -> Result<(), Fault> {
        let len = Blob::push(self.stack, self.document, index)?;
        if !self.document.is_mapped() {
            self.store.lent.update(|lent| lent.saturating_add(len).min(self.document.size()));
        }
        Ok(())
    }

    #[inline(never)]
    fn push_reference(&self, index: u32, holder: Option<Slot>) -> Result<(), Fault> {
        let stack = self.stack;
        let path = self.reader.link(index)?;
        stack.push_copy(RESOLVE);
        stack.push_string(path);
        holder.map_or_else(|| stack.push_nil(), |holder| stack.push_copy(holder));
        stack.call(2, 2);
        if stack.is_nil(-2) {
            return Err(Fault::Pushed);
        }
        stack.pop(1);
        Ok(())
    }

    #[inline]
    pub fn push_key(&self, key: Key<'_>) -> Result<(), Fault> {
        match key {
            Key::Int(int) if !holds_key(int) => return Err(Fault::Inexact(int)),
            _ => self.stack.push_key(key),
        }
        Ok(())
    }
}
