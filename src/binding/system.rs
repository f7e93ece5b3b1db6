//! What the tools need of the operating system, and Lua's own library lacks.

use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};

use mlua::{BString, Lua, Table};

use super::answer::Answer;
use super::names::os_path;
use crate::path;

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("resolve", lua.create_function(resolve)?)?;
    // Emscripten calls every standard stream a terminal.
    let is_terminal = || cfg!(not(target_os = "emscripten")) && io::stderr().is_terminal();
    core.set("stderr_is_terminal", lua.create_function(move |_, ()| Ok(is_terminal()))?)?;
    core.set("survive_failed_writes", lua.create_function(survive_failed_writes)?)?;
    core.set("read_file", lua.create_function(read_file)?)?;
    #[cfg(windows)]
    super::windows::add_functions(lua, core)?;
    let escape = |_: &Lua, text: BString| {
        let mut escaped = String::new();
        path::escape(&text, &[], &mut escaped);
        Ok(escaped)
    };
    core.set("escape", lua.create_function(escape)?)
}

/// `read_file(os_path) -> bytes`. On Windows, `io.open` cannot take a path in UTF-8.
fn read_file(_: &Lua, path: BString) -> mlua::Result<Answer<BString>> {
    let path = os_path(path);
    let bytes = std::fs::read(&path).map(BString::from);
    Ok(Answer(bytes.map_err(|error| format!("{}: {error}", path.display()))))
}

/// `resolve(os_path) -> found, is_folder, rest`: the longest start of the path that exists, made
/// absolute and free of links, and what follows it. Both have `/` between their parts.
fn resolve(_: &Lua, path: BString) -> mlua::Result<Answer<(BString, bool, BString)>> {
    let path = os_path(path);
    let split = || {
        let (mut found, mut rest) = (PathBuf::new(), PathBuf::new());
        for part in std::path::absolute(&path)?.components() {
            let is_found = rest.as_os_str().is_empty();
            match part {
                Component::Prefix(_) | Component::RootDir => found.push(part),
                Component::CurDir => {}
                Component::ParentDir => drop(rest.pop() || found.pop()),
                Component::Normal(name) => {
                    match is_found.then(|| found.join(name).canonicalize()) {
                        Some(Ok(next)) => found = next,
                        Some(Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => {
                            return Err(error);
                        }
                        _ => rest.push(name),
                    }
                }
            }
        }
        Ok((with_slashes(&found), found.is_dir(), with_slashes(&rest)))
    };
    Ok(Answer(split().map_err(|error: io::Error| format!("{}: {error}", path.display()))))
}

fn with_slashes(path: &Path) -> BString {
    if cfg!(windows) {
        let text = path.to_string_lossy().replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "");
        return text.replace('\\', "/").into();
    }
    path.as_os_str().as_encoded_bytes().into()
}

/// `survive_failed_writes()`: a write to a closed pipe or past the limit on file size fails from
/// now on, where it would end the process. Threads that start later inherit this.
fn survive_failed_writes(_: &Lua, (): ()) -> mlua::Result<()> {
    #[cfg(unix)]
    {
        use nix::sys::signal::Signal;
        (Signal::SIGPIPE | Signal::SIGXFSZ).thread_block().map_err(mlua::Error::external)?;
    }
    Ok(())
}
