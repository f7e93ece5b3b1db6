//! The native side of one file. It is one table, which is also the metatable of its cold proxies.

use std::cell::Cell;
use std::ffi::c_int;

use super::source::Source;
use super::store::Fault;
use crate::binding::raw::{Kind, Shared, Slot, Stack, State};
use crate::retention::Rereads;

// What the table has beside its metamethods. Index 5 may be taken by the function for `pairs`.
pub const STATE: usize = 1;
/// The file as Lua knows it.
pub const RECORD: usize = 2;
/// A store or a loader's result, while it has any.
pub const DATA: usize = 3;
/// See `live/registry.rs`.
pub const REGISTRY: usize = 4;
// See `proxy/sampling.rs`.
pub const WARM: usize = 6;
pub const RESTING: usize = 7;
pub const SUSPENDED: usize = 8;
/// Those that every file has room for. The queues fit in the spare slots beside the metamethods.
pub const FIELDS: usize = 4;

/// The slots of a function that reads a file. The first three are its arguments.
pub mod frame {
    use super::Slot;

    pub const PROXY: Slot = 1;
    pub const ARGUMENT: Slot = 2;
    pub const SECOND_ARGUMENT: Slot = 3;
    pub const FILE: Slot = 4;
    pub const DATA: Slot = 5;
    pub const RECORD: Slot = 6;
    /// After a fault, the keys that lead to it.
    pub const TRAIL: Slot = 7;
}

/// The indices of a queue's items, in a Lua table: those after `taken`, up to `added`.
#[derive(Default)]
pub struct Span {
    pub taken: Cell<u32>,
    pub added: Cell<u32>,
}

#[derive(Default)]
pub struct FileState {
    /// Whether reads may go ahead without Lua hearing of them.
    pub is_open: Cell<bool>,
    pub is_sampling: Cell<bool>,
    /// Whether the collector ended a cycle in the middle of a read, when places cannot be moved.
    pub is_compaction_due: Cell<bool>,
    pub rereads: Rereads,
    /// Counts changes of the data, so that nothing made from older data is trusted.
    pub generation: Cell<u32>,
    /// Counts the calls that may make proxies or live tables. If it changes in the middle of one,
    /// a finalizer has made another.
    pub calls: Cell<u32>,
    /// Those of them that are under way.
    pub reads: Cell<u32>,
    pub warm: Span,
    pub resting: Span,
    pub suspended: Span,
    /// What is left of the current sample.
    pub to_retire: Cell<u32>,
    pub to_cool: Cell<u32>,
}

impl Kind for FileState {
    const MARK: u64 = 0x7265_735F_9B1D_E206;
}

/// A file whose table is on the stack.
#[derive(Clone, Copy)]
pub struct File<'s> {
    pub stack: Stack,
    pub slot: Slot,
    pub state: &'s FileState,
}

impl<'s> File<'s> {
    #[inline]
    pub fn at(stack: Stack, slot: Slot) -> Self {
        stack.raw_get_at(slot, STATE);
        let state = stack.expect_marked(-1);
        stack.pop(1);
        Self { stack, slot, state }
    }

    /// Counts a call, and returns what [`FileState::calls`] stays at unless another is made.
    #[inline]
    pub fn count_call(self) -> u32 {
        self.state.calls.update(|calls| calls.wrapping_add(1));
        self.state.calls.get()
    }

    /// Runs `work`, from which no Lua error may leave, as a read that is under way.
    #[inline]
    pub fn while_reading<R>(self, work: impl FnOnce() -> R) -> R {
        let counts = [&self.state.reads, &State::of(self.stack).reads];
        self.count_call();
        counts.iter().for_each(|reads| reads.update(|count| count + 1));
        let result = work();
        counts.iter().for_each(|reads| reads.update(|count| count - 1));
        result
    }

    /// Runs `work` on the data, in a [`frame`], and returns its number of results or those of its
    /// fault. The stack must end with this file, in [`frame::FILE`].
    #[inline]
    pub fn read(self, mut work: impl FnMut(&Source<'_>) -> Result<c_int, Fault>) -> c_int {
        let stack = self.stack;
        if !stack.raw_find_at(self.slot, DATA) {
            return Fault::Closed.answer(stack, None);
        }
        let has_ended = self.while_reading(|| {
            Source::open(stack, frame::DATA, |access| {
                stack.catch(frame::DATA, &mut |stack| {
                    stack.raw_get_at(frame::FILE, RECORD);
                    stack.push_nil();
                    Source::new(stack, access, frame::DATA, frame::RECORD)
                        .and_then(|source| work(&source))
                        .unwrap_or_else(|fault| fault.answer(stack, Some(frame::TRAIL)))
                })
            })
        });
        if !has_ended {
            stack.raise_top();
        }
        stack.top() - frame::DATA
    }
}

/// Pushes the weak table that `holder` has at `index`, which is made if need be.
#[inline]
pub fn push_weak_field(stack: Stack, holder: Slot, index: usize, weakness: Shared) {
    if stack.find_table_at(holder, index) {
        return;
    }
    weakness.push_weak_table(stack);
    // A finalizer may have made one meanwhile.
    if stack.find_table_at(holder, index) {
        stack.replace(-2);
    } else {
        stack.raw_put_at(holder, index, -1);
    }
}

/// Has `tidy` look at a file or a node after the collector's next cycle.
pub fn tidy_later(stack: Stack, slot: Slot) {
    Shared::Untidy.insert(stack, slot);
    let state = State::of(stack);
    if !state.awaits_collection.get() {
        stack.push_userdata(0, false);
        stack.push_table(0, 1);
        Shared::AfterCollection.push(stack);
        stack.set_field(-2, c"__gc");
        stack.set_metatable(-2);
        stack.pop(1);
        state.awaits_collection.set(true);
    }
}

/// `is_reading() -> boolean`: whether the caller has interrupted a native read.
pub fn is_reading(stack: Stack) -> c_int {
    stack.push_bool(State::of(stack).reads.get() > 0);
    1
}
