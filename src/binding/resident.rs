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
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    };
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the address is only compared, and the handle may be written.
    unsafe { GetModuleHandleExW(flags, stay_loaded as *const u16, &mut std::ptr::null_mut()) != 0 }
}

#[cfg(target_os = "emscripten")]
pub fn stay_loaded() -> bool {
    false
}
