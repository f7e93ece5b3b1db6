//! What the tools ask of a store. Keys are passed as the text after a path's colon.

use mlua::{BString, Function, Lua, Table, Value};

use super::answer::Answer;
use super::convert::syntax_named;
use super::data;
use crate::document::Document;
use crate::inspect::{self, Difference, Share, Subtree};
use crate::path::parse_keys;

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("audit", lua.create_function(audit)?)?;
    core.set("text_of", lua.create_function(text_of)?)?;
    core.set("diff", lua.create_function(diff)?)?;
    core.set("sizes", lua.create_function(sizes)?)
}

type Fault = Box<dyn std::error::Error>;

fn answer<T>(work: impl FnOnce() -> Result<T, Fault>) -> mlua::Result<Answer<T>> {
    Ok(Answer(work().map_err(|fault| fault.to_string())))
}

/// `audit(store) -> { keys, link } for each reference, whether it has a $prefab`, unless any of it
/// is damaged.
fn audit(lua: &Lua, store: Value) -> mlua::Result<Answer<(Table, bool)>> {
    answer(|| {
        let document = data::document(lua, store)??;
        inspect::verify(&document)?;
        let guard = document.reader()?;
        let (links, list) = (inspect::links(guard.reader())?, lua.create_table()?);
        for (keys, link) in links.references {
            let fields = [("keys", BString::from(keys)), ("link", link.into())];
            list.raw_push(lua.create_table_from(fields)?)?;
        }
        Ok((list, links.has_prefab))
    })
}

/// `text_of(store, keys, syntax) -> text`
fn text_of(
    lua: &Lua,
    (store, keys, syntax): (Value, BString, String),
) -> mlua::Result<Answer<BString>> {
    answer(|| {
        let subtree =
            Subtree { document: &*data::document(lua, store)??, keys: &parse_keys(&keys)? };
        Ok(inspect::text(subtree, syntax_named(&syntax)?)?.into())
    })
}

/// `diff(store, keys, store, keys, report) -> true`. It goes on while `report(keys, old, new)`
/// returns true.
fn diff(
    lua: &Lua,
    (old, old_keys, new, new_keys, report): (Value, BString, Value, BString, Function),
) -> mlua::Result<Answer<bool>> {
    answer(|| {
        let old = Subtree { document: &*data::document(lua, old)??, keys: &parse_keys(&old_keys)? };
        let new = Subtree { document: &*data::document(lua, new)??, keys: &parse_keys(&new_keys)? };
        let mut last = Ok(true);
        inspect::diff(old, new, &mut |Difference { keys, old, new }| {
            last = report.call((keys, old, new));
            matches!(last, Ok(true))
        })?;
        Ok(last.map(|_| true)?)
    })
}

/// `sizes(store, depth) -> table`, of the file that `pack` would write if the store is no file.
fn sizes(lua: &Lua, (store, depth): (Value, usize)) -> mlua::Result<Answer<Table>> {
    answer(|| {
        let mut document = data::document(lua, store)??;
        inspect::verify(&document)?;
        let is_stored = document.is_sealed();
        if !is_stored {
            document = Document::open(inspect::rewrite(&document, false)?.into())?.into();
        }
        let (sizes, fields) = (inspect::sizes(&document, depth)?, document.header().fields());
        let result = lua.create_table_from([
            ("version", fields.version as usize),
            ("bytes", document.size()),
            ("body_bytes", fields.body_len as usize),
            ("tables", sizes.tables),
            ("table_bytes", sizes.table_bytes),
            ("values", sizes.values),
            ("key_lists", fields.shapes as usize),
            ("key_bytes", sizes.key_bytes),
            ("strings", fields.strings as usize),
            ("string_bytes", sizes.string_bytes),
            ("links", fields.links as usize),
            ("link_bytes", sizes.link_bytes),
            ("blobs", fields.blobs as usize),
            ("blob_bytes", sizes.blob_bytes),
        ])?;
        result.raw_set("is_stored", is_stored)?;
        result.raw_set("is_built", document.header().is_built())?;
        result.raw_set("content_id", format!("{:016x}", fields.content_id))?;
        result.raw_set("root", share_table(lua, "", &sizes.root)?)?;
        Ok(result)
    })
}

/// `{ key, bytes }`, with its parts in its list.
fn share_table(lua: &Lua, key: &str, share: &Share) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("key", key)?;
    table.raw_set("bytes", share.bytes)?;
    for (key, part) in share.parts() {
        table.raw_push(share_table(lua, key, part)?)?;
    }
    Ok(table)
}
