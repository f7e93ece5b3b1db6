//! The two kinds of data that a file may have: a store, or the tables that a loader returned.
//!
//! Both name a table by one Lua value, called its `at`: its offset in the store, or the table.

use mlua::ffi;

use super::build::{self, Entry, Values};
use super::store::{Fault, OUT_OF_MEMORY, Opened, Reading, Store};
use crate::binding::raw::{Slot, Stack, arrays};
use crate::format::{Error, Item};

pub enum Source<'s> {
    Stored(Reading<'s>),
    /// The slot of the loader's result.
    Loaded(Stack, Slot),
}

/// What a step has pushed.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    /// Its `at`.
    Table,
    /// The proxy that it refers to.
    Reference,
    /// Nothing of use, here and below.
    Value,
    Nothing,
}

/// What [`Source::open`] holds: nothing for a loader's result.
pub type Access<'s> = Option<Result<Opened<'s>, Error>>;

/// Its address stands for each subtree in a level.
static SUBTREE: u8 = 0;

impl<'s> Source<'s> {
    /// Keeps the data in `slot` readable while `work` runs. No Lua error may leave `work`.
    #[inline]
    pub fn open<R>(stack: Stack, slot: Slot, work: impl FnOnce(Access<'_>) -> R) -> R {
        match stack.owner::<Store>(slot) {
            Some(store) => store.open(|opened| work(Some(opened))),
            None => work(None),
        }
    }

    /// May push a value, which must stay. `record` is the file's, in Lua.
    #[inline]
    pub fn new(stack: Stack, access: Access<'s>, slot: Slot, record: Slot) -> Result<Self, Fault> {
        Ok(match access {
            Some(opened) => Self::Stored(Reading::new(stack, opened?, slot, record)),
            None => Self::Loaded(stack, slot),
        })
    }

    #[inline]
    pub fn stack(&self) -> Stack {
        match self {
            Self::Stored(reading) => reading.stack,
            Self::Loaded(stack, _) => *stack,
        }
    }

    /// Reserves what one more level of tables may push, and returns the top.
    pub fn make_room(&self) -> Result<Slot, Fault> {
        match self {
            Self::Stored(reading) => reading.make_room(),
            Self::Loaded(stack, _) => stack.reserve(24).then(|| stack.top()).ok_or(OUT_OF_MEMORY),
        }
    }

    /// Pushes one value.
    pub fn push_root(&self) -> Result<Found, Fault> {
        match self {
            Self::Stored(reading) => push_stored(reading, Some(reading.reader.root()?)),
            Self::Loaded(stack, slot) => {
                stack.push_copy(*slot);
                Ok(classify(*stack))
            }
        }
    }

    /// Pushes one value, for what the table `at` has at `key`.
    #[inline]
    pub fn step(&self, at: Slot, key: Slot) -> Result<Found, Fault> {
        match self {
            Self::Stored(reading) => {
                let Reading { stack, reader, .. } = reading;
                let table = reader.table(stack.size(at))?;
                let item = stack.key(key).map(|key| reader.get(&table, key)).transpose()?;
                push_stored(reading, item.flatten())
            }
            Self::Loaded(stack, _) => {
                stack.expect_table(at);
                stack.push_copy(key);
                stack.raw_get(at);
                Ok(classify(*stack))
            }
        }
    }

    /// Whether the table `at` was written as `[]`.
    pub fn is_empty_array(&self, at: Slot) -> Result<bool, Error> {
        match self {
            Self::Stored(reading) => reading.is_empty_array(reading.stack.size(at)),
            Self::Loaded(stack, _) => Ok(stack.raw_len(at) == 0 && arrays::is_marked(*stack, at)),
        }
    }

    /// Pushes a level: the entries of the table `at`, with a mark in place of each subtree. After a
    /// fault, `trail` has the key of the value that could not be read.
    pub fn push_level(&self, at: Slot, trail: Slot) -> Result<(), Fault> {
        let (stack, top) = (self.stack(), self.make_room()?);
        if let Self::Stored(reading) = self {
            let at = stack.size(at);
            let (table, mut items) = reading.reader.outline(at, reading.notes.sizes)?;
            return build::push_table(reading, top, table, &mut items, &mut Level(reading))
                .inspect_err(|_| super::copy::trace(reading, trail, 1, at, items.last_position()));
        }
        stack.expect_table(at);
        stack.push_table(0, 0);
        stack.push_nil();
        while stack.next(at) {
            if is_loaded_subtree(stack, top + 2, top + 3) {
                stack.pop(1);
                stack.push_pointer(&raw const SUBTREE);
            }
            stack.raw_put(top + 1, top + 2, top + 3);
            stack.pop(1);
        }
        Ok(())
    }
}

/// Whether a value in a level stands for a subtree.
pub fn is_subtree_mark(stack: Stack, slot: Slot) -> bool {
    std::ptr::eq(stack.userdata(slot).cast_const().cast(), &raw const SUBTREE)
}

/// No path leads through a key that is a table or a function, so its value is left as it is.
#[inline]
pub fn is_loaded_subtree(stack: Stack, key: Slot, value: Slot) -> bool {
    stack.is_table(value) && !stack.has_metatable(value) && stack.key(key).is_some()
}

fn classify(stack: Stack) -> Found {
    match stack.kind(-1) {
        ffi::LUA_TNIL => Found::Nothing,
        ffi::LUA_TTABLE if !stack.has_metatable(-1) => Found::Table,
        _ if stack.is_proxy(-1) => Found::Reference,
        _ => Found::Value,
    }
}

#[inline]
fn push_stored<'s>(reading: &Reading<'s>, item: Option<Item<'s>>) -> Result<Found, Fault> {
    match item {
        Some(Item::Table(at)) => {
            reading.stack.push_size(at);
            Ok(Found::Table)
        }
        Some(item @ Item::Ref(_)) => reading.push_leaf(item, None).map(|()| Found::Reference),
        other => {
            reading.stack.push_nil();
            let is_value = other.is_some_and(|item| !reading.is_dropped(item));
            Ok(if is_value { Found::Value } else { Found::Nothing })
        }
    }
}

struct Level<'r, 's>(&'r Reading<'s>);

impl<'s> Values<'s> for Level<'_, 's> {
    fn push(&mut self, item: Item<'s>, _: Entry) -> Result<(), Fault> {
        if let Item::Table(_) = item {
            self.0.stack.push_pointer(&raw const SUBTREE);
            return Ok(());
        }
        self.0.push_leaf(item, None)
    }
}
