//! Compiles the library's Lua modules once for a process: its states share the bytecode.
#![allow(unsafe_code, reason = "only that of `c_function!`")]

use std::ffi::c_int;

use once_cell::race::OnceBox;

use super::embedded;
use super::raw::{Functions, Stack, c_function};

struct Compiled {
    /// Where its source was found. Another state may have another copy of the library's files.
    folder: Vec<u8>,
    bytecode: Vec<u8>,
}

/// Takes no lock, which a forked child could find held.
static COMPILED: [OnceBox<Compiled>; embedded::COUNT] = [const { OnceBox::new() }; embedded::COUNT];

pub const FUNCTIONS: Functions<'_> = &[
    (c"chunk", c_function!(chunk)),
    (c"shared_chunk", c_function!(shared_chunk)),
    (c"share_chunk", c_function!(share_chunk)),
];

/// Of the module whose name is the first argument.
fn position(stack: Stack) -> Option<usize> {
    embedded::find(stack.string(1)?)
}

/// `chunk(name) -> function`: compiles the library's own copy of a module.
pub fn chunk(stack: Stack) -> c_int {
    let Some((file, source)) = position(stack).map(embedded::source) else {
        stack.raise(if cfg!(feature = "small") {
            "resource: this is the small build, which leaves out pack, check and the command"
        } else {
            "resource: the library has no such module"
        });
    };
    if !stack.load(source.as_bytes(), file) {
        stack.raise_top();
    }
    1
}

/// `shared_chunk(name, folder) -> function`, or nothing if no state has shared it, or if this Lua
/// refuses bytecode.
fn shared_chunk(stack: Stack) -> c_int {
    let compiled = position(stack).and_then(|position| COMPILED[position].get());
    let compiled = compiled.filter(|own| stack.string(2) == Some(&own.folder));
    compiled.is_some_and(|own| stack.load(&own.bytecode, c"=[resource]")).into()
}

/// `share_chunk(name, folder, bytecode)`. The first to share a module wins.
fn share_chunk(stack: Stack) -> c_int {
    if let (Some(position), Some(folder), Some(bytecode)) =
        (position(stack), stack.string(2), stack.string(3))
    {
        let compiled = || Box::new(Compiled { folder: folder.into(), bytecode: bytecode.into() });
        COMPILED[position].get_or_init(compiled);
    }
    0
}
