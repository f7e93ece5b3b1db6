//! Finds a file's live tables by their places, without keeping them alive.

use std::cell::{Cell, RefCell};
use std::ffi::CStr;

use super::places::{Id, NoRoom, Places};
use crate::binding::data::file::{File, REGISTRY, push_weak_field, tidy_later};
use crate::binding::data::store::{Fault, OUT_OF_MEMORY};
use crate::binding::raw::{Kind, Owner, Shared, Slot, Stack, State};
use crate::format::{Error, Key};

// The fields of a registry's own table.
const LEDGER: usize = 1;
/// The live table of each place, weakly, at its number plus one. An array costs the collector far
/// less than weak keys would.
const TABLES: usize = 2;
/// For a live table whose stored values cannot be read again, the level that it was last given.
const BASES: usize = 3;
/// What [`Shared::LiveTables`] has for each of them: a weak list of the file, until it is unloaded.
const TOKEN: usize = 4;
/// The places of the tables that [`Registry::find_place`] has passed. They may be out of date.
const IDS: usize = 5;

/// Fewer places than this are not worth compacting.
const FEW: Id = 64;

#[derive(Default)]
pub struct Ledger {
    pub places: RefCell<Places>,
    /// The tables before this place are in [`Shared::LiveTables`].
    announced: Cell<Id>,
    /// The places that the last compaction kept only for those below them.
    ancestors: Cell<Id>,
    pub is_unannounced: Cell<bool>,
    is_untidy: Cell<bool>,
}

impl Kind for Ledger {
    const MARK: u64 = 0x7265_735F_9B1D_E207;
}

impl Owner for Ledger {
    const NAME: &'static CStr = c"resource.ledger";
}

impl From<NoRoom> for Fault {
    fn from(_: NoRoom) -> Self {
        OUT_OF_MEMORY
    }
}

/// A registry that is on the stack.
#[derive(Clone, Copy)]
pub struct Registry<'s> {
    pub file: File<'s>,
    pub ledger: &'s Ledger,
    slot: Slot,
    tables: Slot,
}

impl<'s> Registry<'s> {
    /// Pushes two values, or none if the file has no live tables.
    #[inline]
    pub fn find(file: File<'s>) -> Option<Self> {
        let stack = file.stack;
        stack.find_table_at(file.slot, REGISTRY).then(|| {
            let slot = stack.top();
            stack.raw_get_at(slot, LEDGER);
            let ledger = stack.expect_marked(-1);
            stack.pop(1);
            stack.raw_get_at(slot, TABLES);
            stack.expect_table(-1);
            Self { file, ledger, slot, tables: slot + 1 }
        })
    }

    /// Pushes two values.
    #[inline]
    pub fn of(file: File<'s>) -> Result<Self, Fault> {
        let registry = Self::find(file).or_else(|| Self::create(file));
        let is_alive = |registry: &Self| registry.len() > 0;
        registry.filter(is_alive).ok_or(Error::Unreadable("it has been collected").into())
    }

    #[cold]
    fn create(file: File<'s>) -> Option<Self> {
        let stack = file.stack;
        stack.push_table(TABLES, 0);
        stack.push_owner::<Ledger>().places.replace(Places::with_root());
        stack.raw_set_at(-2, LEDGER);
        Shared::WeakValues.push_weak_table(stack);
        stack.raw_set_at(-2, TABLES);
        // A finalizer may have made one meanwhile.
        if stack.raw_find_at(file.slot, REGISTRY) {
            stack.pop(2);
        } else {
            stack.raw_set_at(file.slot, REGISTRY);
        }
        Self::find(file)
    }

    pub fn len(self) -> Id {
        self.ledger.places.borrow().len()
    }

    /// Pushes the live table of a place, if there is one.
    #[inline(always)]
    pub fn push_table(self, id: Id) -> bool {
        self.file.stack.raw_find_at(self.tables, id as usize + 1)
    }

    pub fn has_table(self, id: Id) -> bool {
        self.push_table(id) && {
            self.file.stack.pop(1);
            true
        }
    }

    /// Makes the table at the top the live table of a place.
    #[inline(always)]
    pub fn set_table(self, id: Id) {
        self.file.stack.raw_put_at(self.tables, id as usize + 1, -1);
        if id < self.ledger.announced.get() {
            self.announce(id);
        } else if !self.ledger.is_unannounced.replace(true) {
            Shared::Unannounced.insert(self.file.stack, self.file.slot);
            State::of(self.file.stack).has_unannounced.set(true);
        }
    }

    /// Follows each call that has made tables.
    #[inline]
    pub fn note_growth(self) {
        let Self { file, ledger, .. } = self;
        if !ledger.is_untidy.get() {
            tidy_later(file.stack, file.slot);
            ledger.is_untidy.set(true);
        }
    }

    /// The place of the table in `slot`. It leaves values on the stack.
    pub fn find_place(self, slot: Slot) -> Option<Id> {
        let stack = self.file.stack;
        push_weak_field(stack, self.slot, IDS, Shared::WeakKeys);
        let ids = stack.top();
        let known = stack.raw_find(ids, slot).then(|| stack.size(-1) as Id);
        // The newest first, as a table is mostly asked about soon after it is made.
        known.into_iter().chain((0..self.len()).rev()).find(|&id| {
            stack.set_top(ids);
            self.push_table(id) && {
                stack.push_size(id as usize);
                stack.raw_put(ids, ids + 1, ids + 2);
                stack.is_same(ids + 1, slot)
            }
        })
    }

    pub fn push_bases(self) -> Slot {
        push_weak_field(self.file.stack, self.slot, BASES, Shared::WeakKeys);
        self.file.stack.top()
    }

    /// `buffer` has the key meanwhile, as a finalizer may move the places while Lua copies it.
    pub fn push_key(self, id: Id, buffer: &mut Vec<u8>) {
        let key = match self.ledger.places.borrow().key(id) {
            Key::Str(text) => {
                text.clone_into(buffer);
                Key::Str(buffer)
            }
            Key::Int(int) => Key::Int(int),
            Key::Float(float) => Key::Float(float),
            Key::Bool(truth) => Key::Bool(truth),
        };
        self.file.stack.push_key(key);
    }

    /// Pushes the list of the keys that lead to a place, and returns their number.
    pub fn push_keys(self, mut id: Id, buffer: &mut Vec<u8>) -> usize {
        let parent = |id| self.ledger.places.borrow().parent(id);
        let depth = std::iter::successors(Some(id), |&id| (id > 0).then(|| parent(id))).count() - 1;
        self.file.stack.push_table(depth, 0);
        for position in (1..depth + 1).rev() {
            self.push_key(id, buffer);
            self.file.stack.raw_set_at(-2, position);
            id = parent(id);
        }
        depth
    }

    /// Puts the tables that were made since the last call in [`Shared::LiveTables`].
    pub fn announce_all(self) {
        let stack = self.file.stack;
        push_weak_field(stack, self.slot, TOKEN, Shared::WeakValues);
        stack.raw_put_at(stack.top(), 1, self.file.slot);
        stack.pop(1);
        // The collector may have compacted the registry meanwhile.
        stack.raw_get_at(self.slot, TABLES);
        stack.replace(self.tables);
        (self.ledger.announced.get()..self.len()).for_each(|id| self.announce(id));
        self.ledger.announced.set(self.len());
        self.ledger.is_unannounced.set(false);
    }

    fn announce(self, id: Id) {
        let stack = self.file.stack;
        Shared::LiveTables.push(stack);
        if self.push_table(id) {
            stack.raw_get_at(self.slot, TOKEN);
            stack.raw_set(-3);
        }
        stack.pop(1);
    }

    /// Makes its tables plain ones.
    pub fn disband(self) {
        let stack = self.file.stack;
        if stack.find_table_at(self.slot, TOKEN) {
            stack.raw_clear_at(stack.top(), 1);
            stack.pop(1);
        }
        stack.raw_clear_at(self.file.slot, REGISTRY);
    }

    /// Compacts the registry if a few probes say that it is half empty. No read may be under way.
    pub fn compact_if_sparse(self, spare: &mut Spare) {
        const PROBES: u64 = 31;
        let len = u64::from(self.len());
        let probe = |number: u64| (number * 0x9E37_79B9 % len) as Id;
        let empty = (1..PROBES + 1).filter(|&number| len > 0 && !self.has_table(probe(number)));
        let ancestors = u64::from(self.ledger.ancestors.get());
        if self.len() > FEW && empty.count() as u64 * len / PROBES > ancestors + len / 2 {
            self.compact(spare);
        }
    }

    /// Takes the registry from its file if it is empty, and returns whether it did that. No read
    /// may be under way.
    pub fn tidy(self, spare: &mut Spare) -> bool {
        self.compact_if_sparse(spare);
        self.ledger.is_untidy.set(false);
        if self.len() > FEW {
            self.note_growth();
        } else if !self.has_any() {
            self.file.stack.raw_clear_at(self.file.slot, REGISTRY);
            return true;
        }
        false
    }

    pub fn has_any(self) -> bool {
        (0..self.len()).any(|id| self.has_table(id))
    }

    /// Forgets the places of tables that were collected. No read may be under way.
    pub fn compact(self, spare: &mut Spare) {
        let stack = self.file.stack;
        Shared::WeakValues.push_weak_table(stack);
        // A finalizer may have compacted it meanwhile.
        stack.raw_get_at(self.slot, TABLES);
        stack.replace(self.tables);
        let compacted = self.ledger.places.borrow().compacted(|id| self.has_table(id));
        let Ok(compacted) = compacted else { return stack.pop(1) };
        let (places, old_ids) = spare.insert(compacted);
        let mut ancestors = 0;
        for (id, &old_id) in old_ids.iter().enumerate() {
            if self.push_table(old_id) {
                stack.raw_set_at(-2, id + 1);
            } else {
                ancestors += 1;
            }
        }
        let announced = self.ledger.announced.get();
        self.ledger.announced.set(old_ids.partition_point(|&id| id < announced) as Id);
        self.ledger.ancestors.set(ancestors);
        self.ledger.places.replace(std::mem::take(places));
        stack.raw_put_at(self.slot, TABLES, -1);
        stack.replace(self.tables);
    }
}

/// What a compaction owns while it calls Lua, so that it is dropped outside the protected call.
pub type Spare = Option<(Places, Vec<Id>)>;

pub fn define(stack: Stack) {
    stack.define::<Ledger>(&[]);
    stack.pop(1);
}
