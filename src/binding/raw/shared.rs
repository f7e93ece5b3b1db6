//! What the native functions of one Lua state have in common. Each has it as its upvalues.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use mlua::ffi::{self, lua_CFunction, lua_upvalueindex};

use super::Functions;
use super::hooks::Hooks;
use super::stack::{HAS_INTEGERS, Slot, Stack, c_function};
use super::userdata::Kind;

const VALUES: Slot = lua_upvalueindex(1);
const STATE: Slot = lua_upvalueindex(2);

/// Before 5.3 an empty table would give wrong answers in silence, to `#` and `unpack` for example.
pub const PROXY_KIND: c_int = if HAS_INTEGERS { ffi::LUA_TTABLE } else { ffi::LUA_TUSERDATA };

/// A value that all files use.
#[derive(Clone, Copy)]
pub enum Shared {
    // From `connect`. The class `resource.Callbacks` describes them.
    ColdIndex = 1,
    ColdLen,
    ColdPairs,
    Refuse,
    Describe,
    Ipairs,
    PairsKey,
    Lengths,
    ListPairs,
    WidePairs,
    PairsForKeys,
    PairsForTable,
    ConstructorFor,
    Resolve,
    MarkReference,
    Fail,
    AfterCollection,
    Extras,
    // The names of metamethods.
    IndexKey,
    NewindexKey,
    TostringKey,
    LenKey,
    IpairsKey,
    ModeKey,
    // Metatables.
    WeakValues,
    WeakKeys,
    // Functions.
    Trampoline,
    Miss,
    // Weak-keyed tables, each described by its owner.
    Untidy,
    LiveTables,
    Unannounced,
}

const CALLBACKS: [(Shared, &CStr); 18] = [
    (Shared::ColdIndex, c"index"),
    (Shared::ColdLen, c"len"),
    (Shared::ColdPairs, c"pairs"),
    (Shared::Refuse, c"refuse"),
    (Shared::Describe, c"describe"),
    (Shared::Ipairs, c"ipairs"),
    (Shared::PairsKey, c"pairs_key"),
    (Shared::Lengths, c"lengths"),
    (Shared::ListPairs, c"list_pairs"),
    (Shared::WidePairs, c"wide_pairs"),
    (Shared::PairsForKeys, c"pairs_for_keys"),
    (Shared::PairsForTable, c"pairs_for_table"),
    (Shared::ConstructorFor, c"constructor_for"),
    (Shared::Resolve, c"resolve"),
    (Shared::MarkReference, c"mark_reference"),
    (Shared::Fail, c"fail"),
    (Shared::AfterCollection, c"after_collection"),
    (Shared::Extras, c"extras"),
];

const NAMES: [(Shared, &str); 6] = [
    (Shared::IndexKey, "__index"),
    (Shared::NewindexKey, "__newindex"),
    (Shared::TostringKey, "__tostring"),
    (Shared::LenKey, "__len"),
    (Shared::IpairsKey, "__ipairs"),
    (Shared::ModeKey, "__mode"),
];

#[derive(Default)]
pub struct State {
    /// Native reads under way. More than none means that a finalizer has interrupted one.
    pub reads: Cell<u32>,
    /// Whether the collector will call `after_collection` at the end of its next cycle.
    pub awaits_collection: Cell<bool>,
    /// Whether `update` has been called, so that samples decide which rows are kept.
    pub holds_rows: Cell<bool>,
    pub has_unannounced: Cell<bool>,
    pub has_ipairs: Cell<bool>,
    pub has_listed_pairs: Cell<bool>,
    pub hooks: Hooks,
}

impl Kind for State {
    const MARK: u64 = 0x7265_735F_9B1D_E205;
}

impl State {
    #[inline]
    pub fn of<'s>(stack: Stack) -> &'s Self {
        // SAFETY: `define` gives each function that may come here a `State` as this upvalue.
        unsafe { stack.marked_unchecked(STATE) }
    }

    pub(super) fn push(stack: Stack) {
        stack.push_copy(STATE);
    }
}

impl Shared {
    #[inline(always)]
    pub fn push(self, stack: Stack) {
        stack.raw_get_at(VALUES, self as usize);
    }

    /// Pops the new value.
    pub fn set(self, stack: Stack) {
        stack.raw_set_at(VALUES, self as usize);
    }

    /// Pushes an empty table that has this as its metatable.
    #[inline]
    pub fn push_weak_table(self, stack: Stack) {
        stack.push_table(0, 0);
        self.weaken(stack);
    }

    /// Makes this the metatable of the table at the top.
    #[inline]
    pub fn weaken(self, stack: Stack) {
        self.push(stack);
        stack.set_metatable(-2);
    }

    /// Adds the value in `slot` to this set.
    pub fn insert(self, stack: Stack, slot: Slot) {
        self.push(stack);
        stack.push_copy(slot);
        stack.push_bool(true);
        stack.raw_set(-3);
        stack.pop(1);
    }

    /// Pushes this set, and leaves an empty one in its place.
    pub fn push_taken(self, stack: Stack) {
        Self::WeakKeys.push_weak_table(stack);
        self.push(stack);
        stack.insert(-2);
        self.set(stack);
    }
}

impl Stack {
    #[inline]
    pub fn is_proxy(self, slot: Slot) -> bool {
        self.kind(slot) == PROXY_KIND && self.push_metatable(slot) && {
            Shared::NewindexKey.push(self);
            self.raw_get(-2);
            Shared::Refuse.push(self);
            let is_proxy = self.is_same(-1, -2);
            self.pop(3);
            is_proxy
        }
    }

    /// Runs `work` on a stack that has this one's first `count` values, and returns whether it
    /// ended. Its results, or else its error, replace all above them. So the caller may own
    /// things, if it drops them before it raises that error again.
    #[inline]
    pub fn catch(self, count: Slot, mut work: &mut dyn FnMut(Stack) -> c_int) -> bool {
        self.set_top(count);
        Shared::Trampoline.push(self);
        (1..count + 1).for_each(|slot| self.push_copy(slot));
        self.push_pointer((&raw mut work).cast());
        self.protected_call(count + 1)
    }
}

fn trampoline(stack: Stack) -> c_int {
    let work = stack.userdata(-1).cast::<&mut dyn FnMut(Stack) -> c_int>();
    stack.pop(1);
    // SAFETY: only `catch` calls this, with a pointer to a variable that outlives the call.
    unsafe { (*work)(stack) }
}

/// Adds `functions` to the table in slot 1. `miss` is the `__index` of caches that fill lazily.
pub fn define<'a>(
    stack: Stack,
    functions: impl Iterator<Item = Functions<'a>>,
    miss: lua_CFunction,
) {
    const OWN_VALUES: Slot = 2;
    const OWN_STATE: Slot = 3;
    let keep = |shared: Shared| stack.raw_set_at(OWN_VALUES, shared as usize);
    let push_closure = |function| {
        stack.push_copy(OWN_VALUES);
        stack.push_copy(OWN_STATE);
        stack.push_closure(function, 2);
    };
    stack.set_top(1);
    stack.push_table(Shared::Unannounced as usize, 0);
    stack.push_marked(State::default, &[]);
    for (shared, name) in NAMES {
        stack.push_string(name.as_bytes());
        keep(shared);
    }
    for (shared, mode) in [(Shared::WeakValues, b"v"), (Shared::WeakKeys, b"k")] {
        stack.push_table(0, 1);
        stack.push_string(mode);
        stack.set_field(-2, c"__mode");
        keep(shared);
    }
    for shared in [Shared::Untidy, Shared::LiveTables, Shared::Unannounced] {
        stack.push_table(0, 0);
        stack.raw_get_at(OWN_VALUES, Shared::WeakKeys as usize);
        stack.set_metatable(-2);
        keep(shared);
    }
    for (shared, function) in [(Shared::Trampoline, c_function!(trampoline)), (Shared::Miss, miss)]
    {
        push_closure(function);
        keep(shared);
    }
    for &(name, function) in functions.flatten() {
        push_closure(function);
        stack.set_field(1, name);
    }
    stack.set_top(1);
}

/// `connect(callbacks)`: comes before the first file is made.
pub fn connect(stack: Stack) -> c_int {
    stack.expect_table(1);
    for (shared, name) in CALLBACKS {
        stack.get_field(1, name);
        shared.set(stack);
    }
    Shared::Ipairs.push(stack);
    Shared::PairsKey.push(stack);
    State::of(stack).has_ipairs.set(stack.truth(-2));
    State::of(stack).has_listed_pairs.set(stack.kind(-1) == ffi::LUA_TNUMBER);
    0
}
