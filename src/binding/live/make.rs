//! Makes the live table of a place, out of new tables and those that someone still holds.

use super::places::{Id, ROOT};
use super::registry::Registry;
use crate::binding::data::build::Entry;
use crate::binding::data::copy::{self, Tracker};
use crate::binding::data::file::frame::TRAIL;
use crate::binding::data::source::{Source, is_loaded_subtree};
use crate::binding::data::store::{Fault, Reading};
use crate::binding::raw::{Shared, Slot, Stack, arrays};
use crate::format::limits::MAX_DEPTH;
use crate::format::{Error, Key};

/// A table of a loader's that is reached twice is made twice, up to this many entries in all.
const MAX_REPEATED_ENTRIES: u64 = 1 << 23;

#[derive(Clone, Copy)]
pub struct Position {
    id: Id,
    /// Whether the place had no table and no children when this maker came to it.
    is_new: bool,
}

impl Position {
    pub fn at(id: Id) -> Self {
        Self { id, is_new: false }
    }
}

pub struct Maker<'s> {
    pub registry: Registry<'s>,
    pub position: Position,
    /// A set that gets each table that is made.
    pub made: Option<Slot>,
    /// See `FileState::calls`.
    calls: u32,
}

impl<'s> Maker<'s> {
    /// It starts at the root.
    #[inline]
    pub fn new(registry: Registry<'s>) -> Self {
        let calls = registry.file.state.calls.get();
        let is_new = registry.len() == 1 && !registry.has_table(ROOT);
        Self { registry, position: Position { id: ROOT, is_new }, made: None, calls }
    }

    /// Goes to the place at `key` below the current one, which it returns.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn descend(&mut self, key: Key<'_>) -> Result<Position, Fault> {
        let outer = self.position;
        let mut places = self.registry.ledger.places.borrow_mut();
        let (id, is_new) = if outer.is_new && self.calls == self.registry.file.state.calls.get() {
            (places.append(outer.id, key)?, true)
        } else {
            places.child(outer.id, key)?
        };
        self.position = Position { id, is_new };
        Ok(outer)
    }

    /// As [`Self::descend`], for a key on the stack.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn descend_by(&mut self, key: Slot) -> Result<Position, Fault> {
        self.descend(self.stack().key(key).ok_or(Error::Unreadable("no path has such a key"))?)
    }

    /// Comes to rest, so that several tables may be made below this place.
    #[inline]
    pub fn settle(&mut self) -> Position {
        self.position.is_new = false;
        self.position
    }

    /// Pushes the live table of the current place, whose data is the table `at`, and returns the
    /// weight of what had to be made. A copy that would weigh more than `limit` is a fault.
    #[inline]
    pub fn push(
        &mut self,
        source: &Source<'_>,
        at: Slot,
        limit: Option<u64>,
    ) -> Result<u64, Fault> {
        if self.push_held() {
            return Ok(0);
        }
        let stack = self.stack();
        let weight = match source {
            Source::Stored(reading) => {
                copy::push_copy(reading, stack.size(at), TRAIL, limit, self)?
            }
            Source::Loaded(..) => {
                let bases = self.registry.push_bases();
                stack.push_table(0, 0);
                LoadedCopy { maker: self, source, bases, is_open: bases + 1, repeated: 0 }
                    .push(at, 1)?;
                stack.settle(bases);
                0
            }
        };
        self.keep();
        self.registry.note_growth();
        Ok(weight)
    }

    #[inline(always)]
    fn stack(&self) -> Stack {
        self.registry.file.stack
    }

    #[inline(always)]
    fn push_held(&self) -> bool {
        self.may_be_held() && self.registry.push_table(self.position.id)
    }

    #[inline(always)]
    fn may_be_held(&self) -> bool {
        !self.position.is_new || self.calls != self.registry.file.state.calls.get()
    }

    /// Registers the table at the top, or replaces it with one that a finalizer has made meanwhile.
    #[inline(always)]
    fn keep(&self) {
        let stack = self.stack();
        if self.push_held() {
            return stack.replace(-2);
        }
        self.registry.set_table(self.position.id);
        if let Some(made) = self.made {
            stack.raw_put(made, stack.top(), made);
        }
    }
}

impl Tracker for Maker<'_> {
    type Outer = Position;

    #[cfg_attr(not(feature = "small"), inline(always))]
    fn enter(&mut self, reading: &Reading<'_>, entry: Entry) -> Result<Option<Position>, Fault> {
        let outer = match entry {
            Entry::Listed(_, position) => self.descend(Key::Int(position as i64))?,
            Entry::Keyed(_) => self.descend_by(-1)?,
            Entry::Field(..) => {
                entry.push_key(reading);
                let outer = self.descend_by(-1)?;
                reading.stack.pop(1);
                outer
            }
        };
        if self.push_held() {
            self.position = outer;
            return Ok(None);
        }
        Ok(Some(outer))
    }

    #[inline(always)]
    fn leave(&mut self, outer: Position) {
        self.keep();
        self.position = outer;
    }
}

/// Copies a loader's result.
struct LoadedCopy<'m, 's, 'd> {
    maker: &'m mut Maker<'s>,
    source: &'m Source<'d>,
    bases: Slot,
    /// Each of the loader's tables that has been met, and whether it is still being copied.
    is_open: Slot,
    repeated: u64,
}

impl LoadedCopy<'_, '_, '_> {
    fn push(&mut self, at: Slot, depth: usize) -> Result<(), Fault> {
        let (stack, top) = (self.source.stack(), self.source.make_room()?);
        let (table, key, value) = (top + 1, top + 2, top + 3);
        let is_repeated = stack.raw_find(self.is_open, at);
        if is_repeated && stack.truth(-1) {
            return Err(Error::Unreadable("the table is cyclic: it contains itself").into());
        } else if depth > MAX_DEPTH {
            return Err(Error::TooDeep.into());
        }
        stack.set_top(top);
        self.set_open(at, true);
        stack.push_table(0, 0);
        stack.push_nil();
        let mut is_empty = true;
        while stack.next(at) {
            is_empty = false;
            self.repeated += u64::from(is_repeated);
            if self.repeated > MAX_REPEATED_ENTRIES {
                return Err(Error::Expands { limit: MAX_REPEATED_ENTRIES }.into());
            } else if is_loaded_subtree(stack, key, value) {
                self.push_subtree(key, value, depth)?;
            } else if stack.is_proxy(value) {
                mark_reference(stack, table, value, None);
            }
            stack.raw_put(table, key, stack.top());
            stack.set_top(key);
        }
        if is_empty && arrays::is_marked(stack, at) {
            arrays::mark(stack, table);
        }
        // The loader may change its tables before the next reload, or return the same ones again.
        stack.push_copy(table);
        self.source.push_level(at, TRAIL)?;
        stack.raw_set(self.bases);
        self.set_open(at, false);
        Ok(())
    }

    fn push_subtree(&mut self, key: Slot, at: Slot, depth: usize) -> Result<(), Fault> {
        let outer = self.maker.descend_by(key)?;
        if !self.maker.push_held() {
            self.push(at, depth + 1).inspect_err(|fault| {
                if matches!(fault, Fault::Format(Error::Unreadable(_))) {
                    self.source.stack().push_copy(key);
                    copy::add_to_trail(self.source.stack(), TRAIL, depth);
                }
            })?;
            self.maker.keep();
        }
        self.maker.position = outer;
        Ok(())
    }

    fn set_open(&self, at: Slot, is_open: bool) {
        let stack = self.source.stack();
        stack.push_copy(at);
        stack.push_bool(is_open);
        stack.raw_set(self.is_open);
    }
}

/// Has `proxy` stay a reference when `holder` is copied or saved: only at `key`, if
/// `holder` has it as a child too.
pub fn mark_reference(stack: Stack, holder: Slot, proxy: Slot, key: Option<Slot>) {
    Shared::MarkReference.push(stack);
    stack.push_copy(holder);
    stack.push_copy(proxy);
    key.map_or_else(|| stack.push_nil(), |key| stack.push_copy(key));
    stack.call(3, 0);
}
