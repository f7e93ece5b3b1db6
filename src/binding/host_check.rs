//! Refuses a host whose Lua is not the one that this build is for.
#![allow(unsafe_code)]

use mlua::ffi;

const BUILT_FOR: &str = if cfg!(lua = "5.1") {
    "5.1"
} else if cfg!(lua = "5.2") {
    "5.2"
} else if cfg!(lua = "5.3") {
    "5.3"
} else if cfg!(lua = "5.4") {
    "5.4"
} else {
    "5.5"
};

// The functions that some Lua lacks. Were they required, the system's loader would stop at the
// first one with "undefined symbol" before `check` could explain. This reaches the uses in its own
// object file, which in a release build is all of them.
#[cfg(all(module, target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
std::arch::global_asm!(
    ".weak luaL_addgsub, luaL_buffinitsize, luaL_checkunsigned, luaL_checkversion_",
    ".weak luaL_execresult, luaL_fileresult, luaL_findtable, luaL_getsubtable, luaL_len",
    ".weak luaL_loadbuffer, luaL_loadbufferx, luaL_loadfile, luaL_loadfilex, luaL_optunsigned",
    ".weak luaL_prepbuffer, luaL_prepbuffsize, luaL_pushresultsize, luaL_register, luaL_requiref",
    ".weak luaL_setfuncs, luaL_setmetatable, luaL_testudata, luaL_tolstring, luaL_traceback",
    ".weak luaL_typeerror, luaL_typerror, lua_absindex, lua_arith, lua_call, lua_callk",
    ".weak lua_closeslot, lua_closethread, lua_compare, lua_copy, lua_cpcall, lua_equal",
    ".weak lua_getctx, lua_getfenv, lua_getglobal, lua_geti, lua_getiuservalue, lua_getuservalue",
    ".weak lua_insert, lua_isinteger, lua_isyieldable, lua_len, lua_lessthan, lua_newuserdata",
    ".weak lua_newuserdatauv, lua_numbertocstring, lua_objlen, lua_pcall, lua_pcallk",
    ".weak lua_pushexternalstring, lua_pushunsigned, lua_rawgetp, lua_rawlen, lua_rawsetp",
    ".weak lua_remove, lua_replace, lua_resetthread, lua_rotate, lua_setfenv, lua_setglobal",
    ".weak lua_seti, lua_setiuservalue, lua_setuservalue, lua_setwarnf, lua_stringtonumber",
    ".weak lua_toclose, lua_tointeger, lua_tointegerx, lua_tonumber, lua_tonumberx",
    ".weak lua_tounsignedx, lua_upvalueid, lua_upvaluejoin, lua_version, lua_warning, lua_yield",
    ".weak lua_yieldk",
);

/// Raises a Lua error in the wrong host. It uses only what is the same in every Lua.
///
/// # Safety
///
/// `state` is running a C function, and the caller owns nothing that needs dropping.
pub unsafe fn check(state: *mut ffi::lua_State) {
    if let Some(host) = host_version().filter(|host| *host != BUILT_FOR) {
        let parts = [
            "resource: this library was built for Lua ",
            BUILT_FOR,
            ", but the host runs Lua ",
            host,
            "; build it with `luarocks --lua-version ",
            host,
            " make` or `make LUA_VERSION=",
            host,
            "`",
        ];
        // SAFETY: a C function has 20 free stack slots, and nothing here needs dropping.
        unsafe {
            for part in parts {
                ffi::lua_pushlstring(state, part.as_ptr().cast(), part.len());
            }
            ffi::lua_concat(state, parts.len() as _);
            ffi::lua_error(state);
        }
    }
    // Catches a Lua compiled with other number types, and a version newer than any known here.
    #[cfg(not(any(lua = "5.1", lua = "5.2")))]
    {
        let version = 500.0 + f64::from(BUILT_FOR.as_bytes()[2] - b'0');
        let number_sizes = size_of::<ffi::lua_Integer>() * 16 + size_of::<ffi::lua_Number>();
        // SAFETY: as above.
        unsafe { ffi::luaL_checkversion_(state, version, number_sizes) };
    }
}

/// Tells the version by a function that only it has, looking only in the Lua that this library's
/// calls reach: a process may hold several.
#[cfg(all(module, unix))]
fn host_version() -> Option<&'static str> {
    let home_of = |symbol: &std::ffi::CStr| {
        // SAFETY: the name ends in NUL, zeros are a valid `Dl_info`, and `dladdr` takes any address.
        unsafe {
            let address = libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr());
            let mut info: libc::Dl_info = std::mem::zeroed();
            (!address.is_null() && libc::dladdr(address, &mut info) != 0).then_some(info.dli_fbase)
        }
    };
    let lua = home_of(c"lua_gettop")?;
    // Later versions keep the marks of 5.4 and 5.3, so the order matters.
    let marks = [
        (c"lua_getfenv", "5.1"),
        (c"lua_getctx", "5.2"),
        (c"lua_pushexternalstring", "5.5"),
        (c"lua_newuserdatauv", "5.4"),
        (c"lua_rotate", "5.3"),
    ];
    let mark = marks.into_iter().find(|(symbol, _)| home_of(symbol) == Some(lua));
    mark.map(|(_, version)| version)
}

/// A Windows module names the DLL of its Lua, so the system refuses it where that is missing.
/// A linker does the same.
#[cfg(not(all(module, unix)))]
fn host_version() -> Option<&'static str> {
    None
}
