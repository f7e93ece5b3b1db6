//! Sets `mlua` up in a state that may be short of memory.
//!
//! `mlua` does not survive a failed allocation there: it panics, or drops fields that it has not
//! yet written. So its memory is taken from the host beforehand, where failing is safe.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::null_mut;

use mlua::{Lua, ffi};

use crate::panics;

/// The size and number of spare blocks, smallest first: over twice what `mlua` uses. On 5.1 each
/// C function takes one.
const SPARES: [(usize, usize); 3] =
    [(128, if cfg!(lua = "5.1") { 384 } else { 128 }), (2048, 16), (16384, 2)];

struct Reserve {
    host: ffi::lua_Alloc,
    host_data: *mut c_void,
    blocks: Vec<(*mut c_void, usize)>,
}

/// Returns whether there was enough memory.
///
/// # Safety
///
/// `state` must be running a C function.
pub unsafe fn start_mlua(state: *mut ffi::lua_State) -> bool {
    let mut host_data = null_mut();
    // SAFETY: as this function requires. `reserve` outlives its time as the allocator, and every
    // block that it hands out is the host's own, at the size that Lua asked for.
    unsafe {
        let host = ffi::lua_getallocf(state, &mut host_data);
        let mut reserve = Reserve { host, host_data, blocks: Vec::new() };
        let mut sizes =
            SPARES.into_iter().flat_map(|(size, count)| std::iter::repeat_n(size, count));
        let is_reserved = sizes.all(|size| {
            let block = host(host_data, null_mut(), 0, size);
            reserve.blocks.extend((!block.is_null()).then_some((block, size)));
            !block.is_null()
        });
        let is_started = is_reserved && {
            ffi::lua_setallocf(state, allocate, (&raw mut reserve).cast());
            let started = panics::catch(|| Lua::get_or_init_from_ptr(state));
            ffi::lua_setallocf(state, host, host_data);
            started.is_ok()
        };
        for (block, size) in reserve.blocks {
            host(host_data, block, size, 0);
        }
        is_started
    }
}

/// The host's allocator, except that a request it refuses gets a spare block, shrunk to fit.
unsafe extern "C" fn allocate(
    reserve: *mut c_void,
    old: *mut c_void,
    old_size: usize,
    size: usize,
) -> *mut c_void {
    // SAFETY: Lua passes the `Reserve` that it was given, and a block of `old_size` bytes or null.
    unsafe {
        let Reserve { host, host_data, blocks } = &mut *reserve.cast::<Reserve>();
        let granted = host(*host_data, old, old_size, size);
        if !granted.is_null() || size == 0 {
            return granted;
        }
        let Some(position) = blocks.iter().position(|spare| spare.1 >= size) else {
            return null_mut();
        };
        let (spare, spare_size) = blocks[position];
        let block = host(*host_data, spare, spare_size, size);
        if !block.is_null() {
            blocks.remove(position);
            if !old.is_null() {
                block.cast::<u8>().copy_from_nonoverlapping(old.cast(), old_size.min(size));
                host(*host_data, old, old_size, 0);
            }
        }
        block
    }
}
