//! The native half of `resource`. Only `binding` knows of Lua.

#[cfg(feature = "binding")]
mod binding;
pub mod bytes;
pub mod document;
pub mod fingerprint;
pub mod format;
pub mod index;
pub mod inspect;
pub mod load;
pub mod pack;
mod panics;
pub mod path;
mod per_process;
pub mod pool;
mod registry;
pub mod retention;
pub mod storage;
pub mod suggest;
pub mod syntax;

#[cfg(feature = "binding")]
pub use binding::open;
