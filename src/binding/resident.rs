//! Keeps the library loaded after `lua_close`, for a thread that is still running its code.
#![allow(unsafe_code)]

/// Returns whether the library now stays until the process ends.
#[cfg(all(unix, not(target_os = "emscripten")))]
pub fn stay_loaded() -> bool {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    // SAFETY: zeros are a valid `Dl_info`, and the name that `dladdr` gives is a C string that
    // lasts while this library is loaded. With `RTLD_NOLOAD`, no other code is loaded or run.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(stay_loaded as *const libc::c_void, &mut library) != 0
            && !library.dli_fname.is_null()
            && !libc::dlopen(library.dli_fname, flags).is_null()
    }
}

#[cfg(windows)]
pub fn stay_loaded() -> bool {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const u16, module: *mut isize) -> i32;
    }
    // SAFETY: with `FROM_ADDRESS` the address is only compared, and `module` may be written.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, stay_loaded as *const u16, &mut 0) != 0 }
}

#[cfg(any(target_os = "emscripten", not(any(unix, windows))))]
pub fn stay_loaded() -> bool {
    false
}
