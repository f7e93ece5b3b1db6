//! A document that Lua holds, and the reading of its values.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::rc::Rc;

use mlua::ffi::LUA_TFUNCTION;

use super::build::NARROW;
use super::notes::Notes;
use crate::binding::raw::{Blob, Kind, Owner, Shared, Slot, Stack, holds_key, holds_value};
use crate::document::Document;
use crate::format::{Error, Item, Key, Reader};
use crate::storage;

/// The arguments of a constructor, and the calls that make one of them.
const SLOTS_PER_LEVEL: Slot = NARROW as Slot + 24;

pub const OUT_OF_MEMORY: Fault = Fault::Format(Error::Unreadable("not enough memory"));

#[derive(Default)]
pub struct Store {
    document: RefCell<Option<Rc<Document>>>,
    /// The heap that blobs made from it may keep alive.
    lent: Cell<usize>,
    pub drops_nulls: Cell<bool>,
}

impl Kind for Store {
    const MARK: u64 = 0x7265_735F_9B1D_E203;
    const HAS_ATTACHED: bool = true;
}

impl Owner for Store {
    const NAME: &'static CStr = c"resource.store";
}

impl Store {
    /// Pushes an empty store.
    pub fn push<'s>(stack: Stack) -> &'s Self {
        let store = stack.push_owner();
        Notes::forget(stack);
        store
    }

    pub fn expect<'s>(stack: Stack, slot: Slot) -> &'s Self {
        stack.owner(slot).unwrap_or_else(|| stack.raise("a store was expected"))
    }

    pub fn set(&self, document: Option<Document>) {
        self.document.replace(document.map(Rc::new));
    }

    #[inline]
    pub fn document(&self) -> Result<Rc<Document>, Error> {
        self.document.borrow().clone().ok_or(Error::Unreadable("the file has been unloaded"))
    }

    /// Returns the bytes that blobs may still hold, of which Lua's collector knows nothing.
    pub fn release(&self) -> usize {
        self.set(None);
        storage::merge_freed_blocks();
        self.lent.take()
    }

    /// Keeps the document readable while `work` runs. No Lua error may leave `work`.
    #[inline]
    pub fn open<R>(&self, work: impl FnOnce(Result<Opened<'_>, Error>) -> R) -> R {
        let document = match self.document() {
            Ok(document) => document,
            Err(error) => return work(Err(error)),
        };
        let guard = document.reader();
        let reader = guard.as_ref().map(|guard| guard.reader()).map_err(|&error| error);
        work(reader.map(|reader| Opened { reader, document: &document, store: self }))
    }
}

#[derive(Clone, Copy)]
pub struct Opened<'s> {
    reader: Reader<'s>,
    document: &'s Rc<Document>,
    store: &'s Store,
}

/// Why there is no value. Lua gets it as `nil, kind, detail, more`: see `resource.Fault`.
#[derive(Clone, Copy)]
pub enum Fault {
    Format(Error),
    Inexact(i64),
    /// The cause is at the top of the stack.
    BadReference,
    /// The file has no data, or Lua has yet to hear of this read.
    Closed,
    /// The path leads through a reference, to the proxy at the top.
    Reference,
    /// The top two values are the proxy of the last table on the path, and a key that it lacks.
    Absent,
    /// As `Absent`, but the key's value is no table.
    NoTable,
}

impl From<Error> for Fault {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Format(error)
    }
}

impl Fault {
    /// Pushes the four results. `trail` has the keys that lead to an unreadable value.
    #[cold]
    pub fn answer(self, stack: Stack, trail: Option<Slot>) -> c_int {
        match self {
            Self::Format(error) => stack.push_message(error),
            Self::Inexact(int) => stack.push_message(format_args!(
                "the integer {int} is beyond 2^53, which this Lua cannot hold exactly"
            )),
            Self::Closed => stack.push_nil(),
            _ => {}
        }
        if !matches!(self, Self::Absent | Self::NoTable) {
            trail.map_or_else(|| stack.push_nil(), |trail| stack.push_copy(trail));
        }
        stack.push_nil();
        stack.insert(-3);
        stack.push_string(match self {
            Self::Format(_) | Self::BadReference => b"unreadable",
            Self::Inexact(_) => b"inexact_integer",
            Self::Closed => b"closed",
            Self::Reference => b"reference",
            Self::Absent => b"absent",
            Self::NoTable => b"no_table",
        });
        stack.insert(-3);
        4
    }
}

/// One call's access to a store.
pub struct Reading<'s> {
    pub stack: Stack,
    pub reader: Reader<'s>,
    pub document: &'s Rc<Document>,
    pub store: &'s Store,
    pub notes: Notes<'s>,
    /// A table with the Lua values that have been made for each shape.
    pub shapes: Slot,
    /// What references are relative to: a file's record, or a function that resolves them.
    origin: Slot,
    /// The slots up to here are reserved.
    room: Cell<Slot>,
}

impl<'s> Reading<'s> {
    /// Pushes one value. `slot` has the store that was opened.
    #[inline]
    pub fn new(stack: Stack, opened: Opened<'s>, slot: Slot, origin: Slot) -> Self {
        let Opened { reader, document, store } = opened;
        let notes = Notes::push(stack, slot, &reader);
        let shapes = stack.top();
        Self { stack, reader, document, store, notes, shapes, origin, room: Cell::new(0) }
    }

    /// Reserves what one more level of tables may push, and returns the top.
    #[inline(always)]
    pub fn make_room(&self) -> Result<Slot, Fault> {
        let top = self.stack.top();
        if top + SLOTS_PER_LEVEL > self.room.get() {
            if !self.stack.reserve(2 * SLOTS_PER_LEVEL) {
                return Err(OUT_OF_MEMORY);
            }
            self.room.set(top + 2 * SLOTS_PER_LEVEL);
        }
        Ok(top)
    }

    /// Whether the table at `at` was written as `[]`.
    pub fn is_empty_array(&self, at: usize) -> Result<bool, Error> {
        Ok(self.reader.outline(at, self.notes.sizes)?.0.is_empty_array(at))
    }

    /// Whether `item` reads as `nil`.
    #[inline(always)]
    pub fn is_dropped(&self, item: Item<'_>) -> bool {
        matches!(item, Item::Null) && self.store.drops_nulls.get()
    }

    /// Pushes any item but a table. A reference is marked as one in `holder`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn push_leaf(&self, item: Item<'s>, holder: Option<Slot>) -> Result<(), Fault> {
        let stack = self.stack;
        match item {
            Item::Null if !self.is_dropped(item) => stack.push_pointer(std::ptr::null()),
            Item::Bool(truth) => stack.push_bool(truth),
            Item::Int(int) if holds_value(int) => stack.push_exact(int),
            Item::Int(int) => return Err(Fault::Inexact(int)),
            Item::Float(float) => stack.push_float(float),
            Item::Str(text) => stack.push_string(text),
            Item::Shared(index) => stack.push_string(self.reader.shared(index)?),
            Item::Blob(index) => return self.push_blob(index),
            Item::Ref(index) => return self.push_reference(index, holder),
            Item::Null | Item::Table(_) => stack.push_nil(),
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
        if stack.kind(self.origin) == LUA_TFUNCTION {
            stack.push_copy(self.origin);
        } else {
            Shared::Resolve.push(stack);
        }
        stack.push_string(path);
        holder.map_or_else(|| stack.push_nil(), |holder| stack.push_copy(holder));
        stack.push_copy(self.origin);
        stack.call(3, 2);
        if stack.is_nil(-2) {
            return Err(Fault::BadReference);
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
