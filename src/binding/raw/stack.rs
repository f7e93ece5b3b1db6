//! The Lua C API, for the hot paths that `mlua`'s safe API makes twice as slow.

use std::ffi::{CStr, c_int, c_void};
use std::fmt::{Display, Write};

use mlua::ffi;

use crate::format::Key;

/// A position on the stack: from 1 at the bottom, or from -1 at the top.
pub type Slot = c_int;

/// Whether this Lua's numbers have an integer subtype.
pub const HAS_INTEGERS: bool = !cfg!(any(lua = "5.1", lua = "5.2"));

/// Up to here, a double holds every integer.
const EXACT_LIMIT: u64 = 1 << 53;

/// The stack of a running C function. See [`Stack::new`] for what its users must uphold.
#[derive(Clone, Copy)]
pub struct Stack(*mut ffi::lua_State);

/// Defines methods that are one call of the C API each.
macro_rules! api {
    ($($(#[$doc:meta])* fn $name:ident($lua:ident $(, $arg:ident: $kind:ty)*) $(-> $result:ty)? $body:block)*) => {
        impl Stack {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(self $(, $arg: $kind)*) $(-> $result)? {
                let $lua = self.0;
                // SAFETY: whoever made this `Stack` vouches for the state, its slots and its room.
                unsafe { $body }
            }
        )*}
    };
}

api! {
    fn top(lua) -> Slot { ffi::lua_gettop(lua) }
    fn set_top(lua, top: Slot) { ffi::lua_settop(lua, top) }
    fn pop(lua, count: c_int) { ffi::lua_pop(lua, count) }
    /// Moves the top value into `slot`, shifting those above it.
    fn insert(lua, slot: Slot) { ffi::lua_insert(lua, slot) }
    fn replace(lua, slot: Slot) { ffi::lua_replace(lua, slot) }
    fn reserve(lua, count: c_int) -> bool { ffi::lua_checkstack(lua, count) != 0 }

    fn kind(lua, slot: Slot) -> c_int { ffi::lua_type(lua, slot) }
    fn kind_name(lua, slot: Slot) -> &'static CStr { CStr::from_ptr(ffi::luaL_typename(lua, slot)) }
    fn is_same(lua, a: Slot, b: Slot) -> bool { ffi::lua_rawequal(lua, a, b) != 0 }
    fn truth(lua, slot: Slot) -> bool { ffi::lua_toboolean(lua, slot) != 0 }
    fn float(lua, slot: Slot) -> f64 { ffi::lua_tonumber(lua, slot) }
    fn address(lua, slot: Slot) -> *const c_void { ffi::lua_topointer(lua, slot) }
    fn userdata(lua, slot: Slot) -> *mut c_void { ffi::lua_touserdata(lua, slot) }
    fn is_function(lua, slot: Slot, own: ffi::lua_CFunction) -> bool {
        ffi::lua_tocfunction(lua, slot).is_some_and(|other| std::ptr::fn_addr_eq(other, own))
    }
    fn raw_len(lua, slot: Slot) -> usize { ffi::lua_rawlen(lua, slot) }

    fn push_nil(lua) { ffi::lua_pushnil(lua) }
    fn push_copy(lua, slot: Slot) { ffi::lua_pushvalue(lua, slot) }
    fn push_bool(lua, truth: bool) { ffi::lua_pushboolean(lua, truth.into()) }
    fn push_float(lua, float: f64) { ffi::lua_pushnumber(lua, float) }
    fn push_pointer(lua, pointer: *const u8) { ffi::lua_pushlightuserdata(lua, pointer as _) }
    fn push_function(lua, own: ffi::lua_CFunction) { ffi::lua_pushcfunction(lua, own) }
    fn push_closure(lua, own: ffi::lua_CFunction, upvalues: c_int) {
        ffi::lua_pushcclosure(lua, own, upvalues)
    }
    /// Pushes what the value's `__tostring` gives, or nothing if it has none.
    fn push_text_of(lua, slot: Slot) { ffi::luaL_callmeta(lua, slot, c"__tostring".as_ptr()); }
    /// Sizes are at most `MAX_ENTRIES`, which fits.
    fn push_table(lua, listed: usize, keyed: usize) {
        ffi::lua_createtable(lua, listed as c_int, keyed as c_int)
    }
    fn push_attached(lua, userdata: Slot) { ffi::lua_getuservalue(lua, userdata); }
    /// Pops a table into `userdata`.
    fn attach(lua, userdata: Slot) { ffi::lua_setuservalue(lua, userdata); }
    fn push_registered(lua, name: &CStr) {
        ffi::lua_getfield(lua, ffi::LUA_REGISTRYINDEX, name.as_ptr());
    }
    fn register(lua, name: &CStr) { ffi::lua_setfield(lua, ffi::LUA_REGISTRYINDEX, name.as_ptr()) }

    /// Replaces the key on top with its value, and returns the value's kind.
    fn get(lua, table: Slot) -> c_int { ffi::lua_gettable(lua, table) }
    /// As `raw_get`, and returns the value's kind.
    fn raw_get_kind(lua, table: Slot) -> c_int { ffi::lua_rawget(lua, table) }
    /// Pushes `table[index]`, and returns its kind.
    fn kind_at(lua, table: Slot, index: i64) -> c_int { ffi::lua_geti(lua, table, index as _) }
    fn get_field(lua, table: Slot, name: &CStr) { ffi::lua_getfield(lua, table, name.as_ptr()); }
    fn set_field(lua, table: Slot, name: &CStr) { ffi::lua_setfield(lua, table, name.as_ptr()) }
    /// Pops a key and a value into `table`, which must be one, as for all raw access.
    fn raw_set(lua, table: Slot) { ffi::lua_rawset(lua, table) }
    fn next(lua, table: Slot) -> bool { ffi::lua_next(lua, table) != 0 }
    /// Pushes nothing if there is none.
    fn push_metatable(lua, slot: Slot) -> bool { ffi::lua_getmetatable(lua, slot) != 0 }
    fn set_metatable(lua, slot: Slot) { ffi::lua_setmetatable(lua, slot); }

    fn call(lua, arguments: c_int, results: c_int) { ffi::lua_call(lua, arguments, results) }
    /// Pushes a compiled chunk, or else an error.
    fn load(lua, code: &[u8], name: &CStr) -> bool {
        ffi::luaL_loadbuffer(lua, code.as_ptr().cast(), code.len(), name.as_ptr()) == 0
    }
    fn raise_top(lua) -> ! { ffi::lua_error(lua) }
    fn protected_call(lua, arguments: c_int) -> bool {
        ffi::lua_pcall(lua, arguments, ffi::LUA_MULTRET, 0) == ffi::LUA_OK
    }
}

// On 5.1, the functions that `mlua` makes look like 5.4's cost a second call each.
#[cfg(lua = "5.1")]
api! {
    fn remove(lua, slot: Slot) { ffi::lua_remove(lua, slot) }
    fn push_string(lua, text: &[u8]) { ffi::lua_pushlstring_(lua, text.as_ptr().cast(), text.len()) }
    fn raw_get(lua, table: Slot) { ffi::lua_rawget_(lua, table) }
    fn raw_get_at(lua, table: Slot, index: usize) { ffi::lua_rawgeti_(lua, table, index as _) }
    fn raw_set_at(lua, table: Slot, index: usize) { ffi::lua_rawseti_(lua, table, index as _) }
    /// As `raw_get_at`, and returns the value's kind.
    fn raw_kind_at(lua, table: Slot, index: usize) -> c_int {
        ffi::lua_rawgeti_(lua, table, index as _);
        ffi::lua_type(lua, -1)
    }
}

#[cfg(not(lua = "5.1"))]
api! {
    fn push_string(lua, text: &[u8]) { ffi::lua_pushlstring(lua, text.as_ptr().cast(), text.len()); }
    fn raw_get(lua, table: Slot) { ffi::lua_rawget(lua, table); }
    fn raw_get_at(lua, table: Slot, index: usize) { ffi::lua_rawgeti(lua, table, index as _); }
    fn raw_set_at(lua, table: Slot, index: usize) { ffi::lua_rawseti(lua, table, index as _) }
    /// As `raw_get_at`, and returns the value's kind.
    fn raw_kind_at(lua, table: Slot, index: usize) -> c_int {
        ffi::lua_rawgeti(lua, table, index as _)
    }
}

#[cfg(any(lua = "5.4", lua = "5.5"))]
api! {
    fn push_userdata(lua, size: usize, has_attached: bool) -> *mut c_void {
        ffi::lua_newuserdatauv(lua, size, has_attached.into())
    }
}

#[cfg(not(any(lua = "5.4", lua = "5.5")))]
api! {
    fn push_userdata(lua, size: usize, _has_attached: bool) -> *mut c_void {
        ffi::lua_newuserdata(lua, size)
    }
}

#[cfg(any(lua = "5.1", lua = "5.2"))]
api! {
    fn push_exact(lua, int: i64) { ffi::lua_pushnumber(lua, int as f64) }
    /// The number in `slot`, if it counts as an integer. Negative zero does not.
    fn integer(lua, slot: Slot) -> Option<i64> {
        let float = ffi::lua_tonumber(lua, slot);
        let int = float as i64;
        let is_exact = (int as f64).to_bits() == float.to_bits();
        (is_exact && int.unsigned_abs() <= EXACT_LIMIT).then_some(int)
    }
}

#[cfg(not(any(lua = "5.1", lua = "5.2")))]
api! {
    fn push_exact(lua, int: i64) { ffi::lua_pushinteger(lua, int) }
    /// The number in `slot`, if it is an integer.
    fn integer(lua, slot: Slot) -> Option<i64> {
        (ffi::lua_isinteger(lua, slot) != 0).then(|| ffi::lua_tointeger(lua, slot))
    }
}

/// Whether this Lua can hold `int` as a value.
#[inline]
pub fn holds_value(int: i64) -> bool {
    HAS_INTEGERS || int.unsigned_abs() <= EXACT_LIMIT
}

/// Whether this Lua can hold `int` as a key, as it can any key that it wrote itself.
#[inline]
pub fn holds_key(int: i64) -> bool {
    holds_value(int) || Key::from_float(int as f64) == Some(Key::Int(int))
}

impl Stack {
    /// # Safety
    ///
    /// `lua` must be running a C function, and stay so while the `Stack` is used. Its users must
    /// name only slots that exist and [`reserve`](Self::reserve) what they push beyond 20 values.
    /// Any call that allocates may raise a Lua error, which skips destructors, or run finalizers:
    /// no frame between the C function and that call may own anything.
    pub unsafe fn new(lua: *mut ffi::lua_State) -> Self {
        Self(lua)
    }

    pub(super) fn state(self) -> *mut ffi::lua_State {
        self.0
    }

    #[inline(always)]
    pub fn is_nil(self, slot: Slot) -> bool {
        self.kind(slot) <= ffi::LUA_TNIL
    }

    #[inline(always)]
    pub fn is_table(self, slot: Slot) -> bool {
        self.kind(slot) == ffi::LUA_TTABLE
    }

    /// Has the processor start to fetch the first `len` bytes at the table or userdata in `slot`.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn prefetch(self, slot: Slot, len: usize) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // Lua gives the address of a userdata's contents, which come after its header.
            let start = self.address(slot).cast::<i8>().wrapping_sub(32);
            for offset in (0..len + 64).step_by(64) {
                // SAFETY: it is only a hint, for any address.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) };
            }
        }
    }

    /// Moves the top value down into `slot`, and drops all above that.
    #[inline(always)]
    pub fn settle(self, slot: Slot) {
        if self.top() > slot {
            self.replace(slot);
            self.set_top(slot);
        }
    }

    #[inline]
    pub fn expect_table(self, slot: Slot) {
        if !self.is_table(slot) {
            self.raise("internal error: a table was expected");
        }
    }

    /// An offset, a position or a count.
    #[inline]
    pub fn size(self, slot: Slot) -> usize {
        self.float(slot) as usize
    }

    #[inline]
    pub fn push_size(self, size: usize) {
        self.push_exact(size as i64);
    }

    /// The string in `slot`, valid while it stays there.
    #[inline]
    pub fn string<'s>(self, slot: Slot) -> Option<&'s [u8]> {
        let mut len = 0;
        // SAFETY: the slot holds a string, so nothing is converted and Lua gives its `len` bytes.
        (self.kind(slot) == ffi::LUA_TSTRING).then(|| unsafe {
            let start = ffi::lua_tolstring(self.0, slot, &mut len);
            std::slice::from_raw_parts(start.cast(), len)
        })
    }

    /// The value in `slot` as a key, if the format has such keys. Valid while it stays there.
    #[inline]
    pub fn key<'s>(self, slot: Slot) -> Option<Key<'s>> {
        match self.kind(slot) {
            ffi::LUA_TNUMBER => {
                self.integer(slot).map(Key::Int).or_else(|| Key::from_float(self.float(slot)))
            }
            ffi::LUA_TBOOLEAN => Some(Key::Bool(self.truth(slot))),
            _ => self.string(slot).map(Key::Str),
        }
    }

    /// An integer must pass [`holds_key`].
    #[inline]
    pub fn push_key(self, key: Key<'_>) {
        match key {
            Key::Int(int) => self.push_exact(int),
            Key::Float(float) => self.push_float(float),
            Key::Str(text) => self.push_string(text),
            Key::Bool(truth) => self.push_bool(truth),
        }
    }

    /// Pushes a short text without using the heap.
    #[cold]
    pub fn push_message(self, message: impl Display) {
        let mut buffer = Buffer { bytes: [0; 256], len: 0 };
        _ = write!(buffer, "{message}");
        self.push_string(&buffer.bytes[..buffer.len]);
    }

    /// Raises a string that blames the Lua code which called this function.
    #[cold]
    pub fn raise(self, message: impl Display + Copy) -> ! {
        // SAFETY: as for the other calls; a `Copy` message owns nothing.
        unsafe {
            ffi::luaL_where(self.0, 1);
            self.push_message(message);
            ffi::lua_concat(self.0, 2);
            ffi::lua_error(self.0)
        }
    }
}

struct Buffer {
    bytes: [u8; 256],
    len: usize,
}

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        let room = self.bytes.get_mut(self.len..self.len + text.len()).ok_or(std::fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.len += text.len();
        Ok(())
    }
}

/// The `lua_CFunction` for a `fn(Stack) -> c_int` that keeps the rules of [`Stack::new`].
macro_rules! c_function {
    ($function:expr) => {{
        unsafe extern "C-unwind" fn entry(lua: *mut mlua::ffi::lua_State) -> std::ffi::c_int {
            // SAFETY: only Lua calls this, as a C function.
            $function(unsafe { $crate::binding::raw::Stack::new(lua) })
        }
        entry as mlua::ffi::lua_CFunction
    }};
}
pub(crate) use c_function;
