//! The files of `lua/resource/`, so that the library alone is a whole install.

use std::ffi::CStr;
use std::ops::Range;

/// Each module's name, its chunk name, and its place in [`sources`].
const MODULES: &[(&str, &CStr, Range<usize>)] =
    include!(concat!(env!("OUT_DIR"), "/lua_modules.rs"));

pub const COUNT: usize = MODULES.len();

/// A module's number, below [`COUNT`].
pub fn find(name: &[u8]) -> Option<usize> {
    MODULES.binary_search_by(|module| module.0.as_bytes().cmp(name)).ok()
}

/// A module's chunk name and source.
pub fn source(module: usize) -> (&'static CStr, &'static str) {
    let (_, chunk, place) = &MODULES[module];
    (chunk, &sources()[place.clone()])
}

#[cfg(not(feature = "small"))]
fn sources() -> &'static str {
    include_str!(concat!(env!("OUT_DIR"), "/lua_sources"))
}

#[cfg(feature = "small")]
fn sources() -> &'static str {
    static SOURCES: once_cell::race::OnceBox<String> = once_cell::race::OnceBox::new();
    SOURCES.get_or_init(|| {
        let deflated = &include_bytes!(concat!(env!("OUT_DIR"), "/lua_sources"))[..];
        let text = std::io::read_to_string(flate2::bufread::DeflateDecoder::new(deflated));
        text.expect("build.rs deflated UTF-8 text").into()
    })
}
