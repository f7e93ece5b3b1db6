//! Windows and macOS find a file by a name in any letter case. A zip and Linux do not, so a game
//! that leant on that would break when it ships, and each spelling would load a copy of its own.
#![cfg_attr(windows, allow(unsafe_code))]

use std::path::Path;

/// Whether `name`, which exists below `top`, has the letter case that the disk has.
pub fn has_right_case(top: &Path, name: &str) -> bool {
    if !cfg!(any(windows, target_vendor = "apple")) {
        return true;
    }
    let mut path = top.to_owned();
    name.split_terminator('/').all(|part| {
        path.push(part);
        stored_name(&path)
            .is_none_or(|own| own == part || own.to_uppercase() != part.to_uppercase())
    })
}

/// The last part of `path` as its folder lists it.
#[cfg(windows)]
fn stored_name(path: &Path) -> Option<String> {
    use std::os::windows::ffi::OsStrExt;

    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::Storage::FileSystem::{FindClose, FindFirstFileW, WIN32_FIND_DATAW};

    let path: Vec<_> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut found = WIN32_FIND_DATAW::default();
    // SAFETY: the path ends in NUL, `found` may be written, and the search is closed once.
    unsafe {
        let search = FindFirstFileW(path.as_ptr(), &mut found);
        (search != INVALID_HANDLE_VALUE).then(|| FindClose(search))?;
    }
    String::from_utf16(found.cFileName.split(|&unit| unit == 0).next()?).ok()
}

/// The last part of `path` as its folder lists it. That of a link is unknown.
#[cfg(not(windows))]
fn stored_name(path: &Path) -> Option<String> {
    let real = Some(path).filter(|path| !path.is_symlink())?.canonicalize().ok()?;
    Some(real.file_name()?.to_str()?.to_owned())
}
