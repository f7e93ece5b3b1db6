//! A file's data as Lua holds it, and the reading of it into Lua values.
#![allow(unsafe_code, reason = "only that of `c_function!`")]

pub mod build;
pub mod copy;
pub mod file;
pub mod forecast;
pub mod notes;
mod query;
pub mod source;
pub mod store;

use std::rc::Rc;

use mlua::{Lua, Value};
use store::Store;

use super::raw::{self, Functions, Stack, c_function};
use crate::document::Document;

pub const FUNCTIONS: Functions<'_> = &[
    (c"describe", c_function!(query::describe)),
    (c"drop_nulls", c_function!(query::drop_nulls)),
    (c"copy_store", c_function!(query::copy_store)),
    (c"store_links", c_function!(query::store_links)),
    (c"release", c_function!(query::release)),
    (c"unmap", c_function!(query::unmap)),
    (c"is_reading", c_function!(file::is_reading)),
];

pub use query::push_links;

pub fn define(stack: Stack) {
    stack.define::<Store>(&[]);
    stack.define::<query::Paths>(&[]);
    stack.pop(2);
}

/// Hands a document to Lua.
pub fn store(lua: &Lua, document: Document) -> mlua::Result<Value> {
    let mut document = Some(document);
    raw::protected(lua, (), |stack| Store::push(stack).set(document.take()))
}

/// The document in a store, or why it cannot be read.
pub fn document(lua: &Lua, store: Value) -> mlua::Result<Result<Rc<Document>, String>> {
    let mut document = None;
    raw::protected::<()>(lua, store, |stack| {
        document = Some(Store::expect(stack, 1).document());
    })?;
    let checked = |document: Rc<Document>| document.reader().map(drop).map(|()| document);
    Ok(document
        .ok_or_else(String::new)
        .and_then(|document| document.and_then(checked).map_err(|error| error.to_string())))
}
