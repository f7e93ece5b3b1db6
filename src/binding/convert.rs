//! Lua values to bytes and back.

use mlua::{BString, Function, Lua, LuaString, Table, Value};

use super::answer::Answer;
use super::names::os_path;
use super::options;
use super::raw::EmptyArrays;
use super::{data, raw};
use crate::bytes::Bytes;
use crate::document::Document;
use crate::format::{self, Tree};
use crate::load::Trim;
use crate::syntax::{self, SheetOptions, Syntax};
use crate::{panics, storage};

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("SYNTAXES", Syntax::NAMES)?;
    let of_extension = |_: &Lua, (extension, in_project): (BString, Option<bool>)| {
        let of = if in_project == Some(true) {
            Syntax::of_project_extension
        } else {
            Syntax::of_extension
        };
        Ok(str::from_utf8(&extension).ok().and_then(of).map(Syntax::name))
    };
    core.set("syntax_of", lua.create_function(of_extension)?)?;
    core.set("encode", lua.create_function(encode)?)?;
    core.set("save", lua.create_function(save)?)?;
    core.set("store", lua.create_function(store)?)?;
    core.set("parse", lua.create_function(parse)?)
}

pub fn syntax_named(name: &str) -> Result<Syntax, String> {
    Syntax::named(name).ok_or_else(|| format!("unknown syntax {name:?}"))
}

fn write(
    lua: &Lua,
    value: Value,
    expand: Function,
    syntax: &str,
    has_text_keys: bool,
) -> mlua::Result<Result<Vec<u8>, String>> {
    let arrays = if syntax == Syntax::Json.name() { EmptyArrays::Keep } else { EmptyArrays::Merge };
    Ok(raw::tree(lua, value, expand, arrays)?.and_then(|tree| match syntax_named(syntax)? {
        Syntax::Binary => format::write(&tree, false).map_err(|error| error.to_string()),
        Syntax::Json if has_text_keys => {
            syntax::write_json_with_text_keys(&tree).map_err(|error| error.to_string())
        }
        text => syntax::write(text, &tree).map_err(|error| error.to_string()),
    }))
}

/// `encode(value, expand, syntax, has_text_keys) -> bytes`
fn encode(
    lua: &Lua,
    (value, expand, syntax, has_text_keys): (Value, Function, String, bool),
) -> mlua::Result<Answer<BString>> {
    Ok(Answer(write(lua, value, expand, &syntax, has_text_keys)?.map(BString::from)))
}

/// `save(value, expand, syntax, os_path) -> true`
fn save(
    lua: &Lua,
    (value, expand, syntax, path): (Value, Function, String, BString),
) -> mlua::Result<Answer<bool>> {
    let path = os_path(path);
    let bytes = write(lua, value, expand, &syntax, false)?;
    let bytes = bytes.map_err(|cause| format!("{}: {cause}", path.display()));
    Ok(Answer(bytes.and_then(|bytes| storage::save(&path, &bytes)).map(|()| true)))
}

pub fn answer_store(lua: &Lua, document: Result<Document, String>) -> mlua::Result<Answer<Value>> {
    Ok(Answer(match document {
        Ok(document) => Ok(data::store(lua, document)?),
        Err(message) => Err(message),
    }))
}

fn document_of(tree: Tree) -> Result<Document, String> {
    Document::from_tree(&tree).map_err(|error| error.to_string())
}

/// `store(value, expand) -> store`
fn store(lua: &Lua, (value, expand): (Value, Function)) -> mlua::Result<Answer<Value>> {
    answer_store(lua, raw::tree(lua, value, expand, EmptyArrays::Keep)?.and_then(document_of))
}

/// `parse(bytes, syntax, markers) -> store`. The binary magic wins over the syntax.
fn parse(
    lua: &Lua,
    (text, syntax, markers): (LuaString, String, Option<bool>),
) -> mlua::Result<Answer<Value>> {
    let text = text.as_bytes();
    let parse = || {
        let bytes = Bytes::copy_of(&text).ok_or("not enough memory")?;
        if format::is_binary(&text) {
            let verified = |document: Document| document.verify_blocks().map(|()| document);
            return Document::open(bytes).and_then(verified).map_err(|error| error.to_string());
        }
        let (syntax, markers) = (syntax_named(&syntax)?, options::markers(markers));
        let _trim = (syntax != Syntax::Raw).then(|| Trim::after_parsing(text.len()));
        let tree = syntax::parse_with(syntax, &bytes, &SheetOptions::default(), markers);
        document_of(tree.map_err(|error| error.to_string())?)
    };
    answer_store(lua, panics::catch(parse).flatten())
}
