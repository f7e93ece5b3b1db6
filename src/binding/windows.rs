//! Text on Windows, where Lua's own library speaks the ANSI code page and this one speaks UTF-8.
#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::ptr::{null, null_mut};

use mlua::{BString, Lua, Table};
use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar, WideCharToMultiByte};
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("c_path", lua.create_function(c_path)?)?;
    core.set("arguments", lua.create_function(arguments)?)?;
    core.set("write", lua.create_function(write)?)
}

/// What is not UTF-8 came from `arg`, `os.getenv` or the like.
pub fn decode(text: Vec<u8>) -> OsString {
    String::from_utf8(text).map(OsString::from).unwrap_or_else(|error| {
        let ansi = error.as_bytes();
        let (mut wide, len) = (vec![0; ansi.len()], capped(ansi.len()));
        // SAFETY: both buffers have at least `len` units.
        let count =
            unsafe { MultiByteToWideChar(CP_ACP, 0, ansi.as_ptr(), len, wide.as_mut_ptr(), len) };
        OsString::from_wide(&wide[..count as usize])
    })
}

/// As the C library does it, with a stand-in for each character that the code page lacks.
fn encode(text: &OsStr) -> Vec<u8> {
    let wide: Vec<_> = text.encode_wide().collect();
    let mut ansi = vec![0; 4 * wide.len()];
    let (from, len, to, room) =
        (wide.as_ptr(), capped(wide.len()), ansi.as_mut_ptr(), capped(ansi.len()));
    // SAFETY: the buffers have at least `len` and `room` units.
    let count = unsafe { WideCharToMultiByte(CP_ACP, 0, from, len, to, room, null(), null_mut()) };
    ansi.truncate(count as usize);
    ansi
}

fn capped(len: usize) -> i32 {
    len.try_into().unwrap_or(i32::MAX)
}

/// `c_path(os_path) -> text`: the path as `loadfile` and `require` need it. One that the code page
/// cannot spell is given by its short name, if the volume keeps those.
fn c_path(_: &Lua, path: BString) -> mlua::Result<BString> {
    const MAX_LEN: u32 = 1 << 15;
    let path = decode(path.into());
    let ansi = encode(&path);
    if decode(ansi.clone()) == path {
        return Ok(ansi.into());
    }
    let long: Vec<_> = path.encode_wide().chain([0]).collect();
    let mut short = vec![0; MAX_LEN as usize];
    // SAFETY: `long` ends in NUL, and `short` has `MAX_LEN` units.
    let len = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), MAX_LEN) };
    let short = short.get(..len as usize).filter(|short| !short.is_empty());
    Ok(short.map_or(ansi, |short| encode(&OsString::from_wide(short))).into())
}

/// `arguments(arg) -> words`: the script's arguments in UTF-8. They are the last words of the
/// command line, unless the C library has expanded a wildcard.
fn arguments(_: &Lua, words: Vec<BString>) -> mlua::Result<Vec<String>> {
    let mut typed = std::env::args_os().rev();
    let restore = |word: BString| {
        let exact = typed.next().filter(|typed| encode(typed) == *word);
        exact.unwrap_or_else(|| decode(word.into())).to_string_lossy().into_owned()
    };
    let mut words: Vec<_> = words.into_iter().rev().map(restore).collect();
    words.reverse();
    Ok(words)
}

/// `write(text, is_error)`, with the results of `file:write`. A console shows it in any code page,
/// and a file or a pipe gets the bytes that it would on any other system.
fn write(
    _: &Lua,
    (text, is_error): (BString, bool),
) -> mlua::Result<(bool, Option<String>, Option<i32>)> {
    const EPIPE: i32 = 32;
    // What Wine reports, and Windows for a named pipe.
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    let to: &mut dyn Write = if is_error { &mut io::stderr() } else { &mut io::stdout() };
    Ok(match to.write_all(&text).and_then(|()| to.flush()) {
        Ok(()) => (true, None, None),
        Err(error) => {
            let has_reader_left = error.kind() == ErrorKind::BrokenPipe
                || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED);
            (false, Some(error.to_string()), has_reader_left.then_some(EPIPE))
        }
    })
}
