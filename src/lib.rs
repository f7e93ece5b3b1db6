//! The native half of `resource`. Only `binding` knows of Lua.

pub mod bytes;
pub mod document;
pub mod format;
pub mod path;
pub mod suggest;
pub mod syntax;
