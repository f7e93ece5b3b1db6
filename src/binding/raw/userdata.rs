//! Rust values inside Lua userdata.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use mlua::ffi;

use super::stack::{Slot, Stack};

pub trait Kind: Sized {
    /// Tells this kind from all other userdata.
    const MARK: u64;
    /// Whether a table is attached to it. Room for one takes 24 bytes on 5.4.
    const HAS_ATTACHED: bool = false;
}

/// A kind that owns something, and so needs a metatable with `__gc`.
pub trait Owner: Kind + Default {
    /// Where the registry keeps the metatable.
    const NAME: &'static CStr;
}

#[repr(C)]
struct Layout<T> {
    /// LÖVE takes the start of any userdata for a header of its own, and only survives zeros.
    zeros: [u64; 2],
    mark: u64,
    value: T,
}

impl Stack {
    /// Pushes a userdata that holds `value` and then `tail`.
    #[inline]
    pub fn push_marked<T: Kind>(self, value: impl FnOnce() -> T, tail: &[u8]) {
        const { assert!(align_of::<Layout<T>>() <= 8) };
        let size = size_of::<Layout<T>>() + tail.len();
        let start = self.push_userdata(size, T::HAS_ATTACHED).cast::<Layout<T>>();
        // SAFETY: Lua has just allocated this much, aligned for a double.
        unsafe {
            start.write(Layout { zeros: [0; 2], mark: T::MARK, value: value() });
            start.add(1).cast::<u8>().copy_from_nonoverlapping(tail.as_ptr(), tail.len());
        }
    }

    /// The value and the tail of the userdata in `slot`, if it is a `T`. Valid while it stays there.
    #[inline]
    pub fn marked<'s, T: Kind>(self, slot: Slot) -> Option<(&'s T, &'s [u8])> {
        if self.kind(slot) != ffi::LUA_TUSERDATA {
            return None;
        }
        let tail_len = self.raw_len(slot).checked_sub(size_of::<Layout<T>>())?;
        let start = self.userdata(slot).cast::<Layout<T>>();
        // SAFETY: the block is long enough, and only `push_marked` writes that mark.
        unsafe {
            ((&raw const (*start).mark).read_unaligned() == T::MARK).then(|| {
                (&(*start).value, std::slice::from_raw_parts(start.add(1).cast(), tail_len))
            })
        }
    }

    /// As [`Self::marked`], for a tail that is written to.
    #[inline]
    pub fn counters<'s, T: Kind>(self, slot: Slot) -> Option<&'s [Cell<u8>]> {
        let len = self.marked::<T>(slot)?.1.len();
        let start = self.userdata(slot).cast::<Layout<T>>();
        // SAFETY: that is the tail, and nobody keeps another view of this kind's.
        Some(unsafe { std::slice::from_raw_parts(start.add(1).cast(), len) })
    }

    /// # Safety
    ///
    /// `slot` must hold a `T` from [`Self::push_marked`].
    #[inline(always)]
    pub unsafe fn marked_unchecked<'s, T: Kind>(self, slot: Slot) -> &'s T {
        // SAFETY: as this function requires.
        unsafe { &(*self.userdata(slot).cast::<Layout<T>>()).value }
    }

    /// The `T` in a slot that can only lack one if the host has tampered with the library's tables.
    #[inline]
    pub fn expect_marked<'s, T: Kind>(self, slot: Slot) -> &'s T {
        self.marked(slot)
            .map_or_else(|| self.raise("internal error: a wrong userdata"), |own| own.0)
    }

    /// Pushes an empty `T`. It is filled afterwards, when no Lua error can lose what it owns.
    pub fn push_owner<'s, T: Owner>(self) -> &'s T {
        self.push_marked(T::default, &[]);
        self.push_registered(T::NAME);
        self.expect_table(-1);
        self.set_metatable(-2);
        self.expect_marked(-1)
    }

    #[inline]
    pub fn owner<'s, T: Owner>(self, slot: Slot) -> Option<&'s T> {
        self.marked(slot).map(|(value, _)| value)
    }

    /// Pushes the metatable of `T`, with `functions` and a `__gc`, and keeps it in the registry.
    pub fn define<T: Owner>(self, functions: &[(&CStr, ffi::lua_CFunction)]) {
        self.push_functions(functions);
        self.push_function(collect::<T>);
        self.set_field(-2, c"__gc");
        // Nobody may call `__gc` on a value that is in use.
        self.push_string(T::NAME.to_bytes());
        self.set_field(-2, c"__metatable");
        self.push_copy(-1);
        self.register(T::NAME);
    }

    pub fn push_functions(self, functions: &[(&CStr, ffi::lua_CFunction)]) {
        self.push_table(0, functions.len());
        for &(name, function) in functions {
            self.push_function(function);
            self.set_field(-2, name);
        }
    }
}

/// Leaves an empty value behind, for a finalizer that runs later and still holds the userdata.
unsafe extern "C-unwind" fn collect<T: Owner>(lua: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua calls this as a C function, when no other one is using the userdata.
    unsafe {
        let stack = Stack::new(lua);
        if stack.owner::<T>(1).is_some() {
            (*stack.userdata(1).cast::<Layout<T>>()).value = T::default();
        }
    }
    0
}
