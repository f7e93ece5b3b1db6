//! Blobs: bytes that Lua holds without a copy.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::rc::Rc;

use mlua::ffi;

use super::stack::{Slot, Stack, c_function};
use super::userdata::{Kind, Owner};
use crate::bytes::Bytes;
use crate::document::Document;
use crate::format::Error;

#[derive(Default)]
enum Content {
    #[default]
    Collected,
    /// Its checksums are verified when its bytes are first wanted.
    Unverified(Rc<Document>, u32),
    Ready(Bytes),
}

#[derive(Default)]
pub struct Blob {
    content: RefCell<Content>,
    len: std::cell::Cell<usize>,
}

impl Kind for Blob {
    const MARK: u64 = 0x7265_735F_9B1D_E202;
}

impl Owner for Blob {
    const NAME: &'static CStr = c"resource.blob";
}

impl Blob {
    /// Pushes blob `index` of `document`, and returns its length.
    pub fn push(stack: Stack, document: &Rc<Document>, index: u32) -> Result<usize, Error> {
        let len = document.blob_len(index)?;
        let blob = stack.push_owner::<Self>();
        blob.len.set(len);
        blob.content.replace(match document.attached_blob(index) {
            Some(bytes) => Content::Ready(bytes.clone()),
            None => Content::Unverified(Rc::clone(document), index),
        });
        Ok(len)
    }

    /// Whether both can be read, and hold the same bytes.
    pub fn equals(&self, other: &Self) -> bool {
        self.len == other.len
            && self
                .bytes()
                .ok()
                .zip(other.bytes().ok())
                .is_some_and(|(left, right)| left.equals(&right) == Ok(true))
    }

    /// The verified bytes.
    pub fn bytes(&self) -> Result<Bytes, Error> {
        let bytes = match &*self.content.borrow() {
            Content::Ready(bytes) => return Ok(bytes.clone()),
            Content::Unverified(document, index) => document.blob(*index)?,
            Content::Collected => return Err(Error::Unreadable("it has been collected")),
        };
        self.content.replace(Content::Ready(bytes.clone()));
        Ok(bytes)
    }
}

fn expect<'s>(stack: Stack, slot: Slot) -> &'s Blob {
    let blob = stack.owner(slot);
    blob.unwrap_or_else(|| stack.raise("a blob was expected: call its methods with a colon"))
}

/// What `work` makes of the bytes of the blob in `slot`. It must not call Lua.
fn with_bytes<T>(stack: Stack, slot: Slot, work: impl FnOnce(&Bytes) -> Result<T, Error>) -> T {
    let result = expect(stack, slot).bytes().and_then(|bytes| work(&bytes));
    result.unwrap_or_else(|error| stack.raise(format_args!("the blob cannot be read: {error}")))
}

/// `blob(string) -> blob`
pub fn new(stack: Stack) -> c_int {
    let text = stack.string(1).unwrap_or_else(|| stack.raise("a string was expected"));
    let blob = stack.push_owner::<Blob>();
    let Some(bytes) = Bytes::copy_of(text) else { stack.raise("not enough memory") };
    blob.len.set(bytes.len());
    blob.content.replace(Content::Ready(bytes));
    1
}

/// `is_blob(value) -> boolean`
pub fn is_blob(stack: Stack) -> c_int {
    stack.push_bool(stack.owner::<Blob>(1).is_some());
    1
}

/// `blob:string([i [, j]])`, with the positions of `string.sub`.
fn string(stack: Stack) -> c_int {
    let len = expect(stack, 1).len.get() as f64;
    let position = |slot, default: f64| {
        let given = if stack.is_nil(slot) { default } else { stack.float(slot) };
        if !stack.is_nil(slot) && (stack.kind(slot) != ffi::LUA_TNUMBER || given != given.floor()) {
            stack.raise("blob:string: a position must be an integer");
        }
        if given < 0.0 { len + given + 1.0 } else { given }
    };
    let (first, last) = (position(2, 1.0).max(1.0), position(3, -1.0).min(len));
    let start = first.min(len + 1.0) as usize - 1;
    let count = (last as usize).saturating_sub(start);
    let on_heap = with_bytes(stack, 1, |bytes| Ok(bytes.get().ok().map(<[u8]>::as_ptr)));
    if let Some(bytes) = on_heap {
        // SAFETY: the part is within the bytes, which the blob holds until it is collected.
        stack.push_string(unsafe { std::slice::from_raw_parts(bytes.add(start), count) });
        return 1;
    }
    // The copy of a mapped file is Lua's, so that an error cannot leak it.
    let copy = stack.push_userdata(count, false).cast::<u8>();
    // SAFETY: Lua has just allocated this much, and it stays on the stack.
    let copy = unsafe {
        copy.write_bytes(0, count);
        std::slice::from_raw_parts_mut(copy, count)
    };
    with_bytes(stack, 1, |bytes| bytes.read_into(start, copy).map_err(Error::Unreadable));
    stack.push_string(copy);
    1
}

fn pointer(stack: Stack) -> c_int {
    let place =
        |bytes: &Bytes| bytes.check().and_then(|()| bytes.address()).map_err(Error::Unreadable);
    stack.push_pointer(with_bytes(stack, 1, place).cast());
    1
}

fn len(stack: Stack) -> c_int {
    stack.push_size(expect(stack, 1).len.get());
    1
}

/// Each read of a stored blob may make a new userdata, so blobs compare by content.
fn equal(stack: Stack) -> c_int {
    let len = |slot| stack.owner::<Blob>(slot).map(|blob| blob.len.get());
    let is_equal = len(1).is_some() && len(1) == len(2) && {
        let other = expect(stack, 2);
        with_bytes(stack, 1, |own| own.equals(&other.bytes()?).map_err(Error::Unreadable))
    };
    stack.push_bool(is_equal);
    1
}

fn describe(stack: Stack) -> c_int {
    stack.push_message(format_args!("blob of {} bytes", expect(stack, 1).len.get()));
    1
}

pub fn define(stack: Stack) {
    stack.define::<Blob>(&[
        (c"__len", c_function!(len)),
        (c"__eq", c_function!(equal)),
        (c"__tostring", c_function!(describe)),
    ]);
    stack.push_functions(&[(c"string", c_function!(string)), (c"pointer", c_function!(pointer))]);
    stack.set_field(-2, c"__index");
    stack.pop(1);
}
