//! What `resource.edit` needs: a source's bytes, the same with changes, and a way to put them back.

use mlua::{BString, Function, Lua, Table, UserDataRef, Value};

use super::answer::Answer;
use super::host::LuaHost;
use super::io::Io;
use super::options::ReadOptions;
use super::raw::{self, EmptyArrays};
use crate::storage::{self, MapPolicy};
use crate::{format, panics, syntax};

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("read_editable", lua.create_function(read_editable)?)?;
    core.set("edit_source", lua.create_function(edit_source)?)?;
    core.set("replace_source", lua.create_function(replace_source)?)
}

fn read(io: &Io, host: &LuaHost<'_>, name: &str) -> Result<(std::path::PathBuf, Vec<u8>), String> {
    let (mounts, refuse) = (io.mounts(), |cause: String| format!("{name}: {cause}"));
    let file = mounts.locate(name, host)?;
    let os_path = file.writable_path().map_err(refuse)?;
    let bytes = file.read(MapPolicy::Never).0?;
    let bytes = bytes.get().map_err(|error| refuse(error.to_string()))?;
    if format::is_binary(bytes) {
        return Err(refuse("it is packed; edit its source".to_owned()));
    }
    Ok((os_path, bytes.to_vec()))
}

/// `read_editable(io, host, name) -> bytes`
fn read_editable(
    lua: &Lua,
    (io, function, name): (UserDataRef<Io>, Function, String),
) -> mlua::Result<Answer<BString>> {
    Ok(Answer(read(&io, &LuaHost { lua, function }, &name).map(|(_, bytes)| bytes.into())))
}

/// `edit_source(name, bytes, options, changes, expand) -> bytes`. See [`syntax::edit`].
fn edit_source(
    lua: &Lua,
    (name, bytes, options, changes, expand): (
        String,
        BString,
        UserDataRef<ReadOptions>,
        Value,
        Function,
    ),
) -> mlua::Result<Answer<BString>> {
    let options = &options.0;
    let edited = raw::tree(lua, changes, expand, EmptyArrays::Keep)?.and_then(|changes| {
        let syntax = options.syntax_of(&name);
        let edit = || syntax::edit(syntax, &bytes, &options.sheet, options.markers, &changes);
        panics::catch(edit)?.map_err(|error| error.to_string())
    });
    Ok(Answer(edited.map(BString::from).map_err(|cause| format!("{name}: {cause}"))))
}

/// `replace_source(io, host, name, old, new) -> true`, unless the file no longer holds `old`.
fn replace_source(
    lua: &Lua,
    (io, function, name, old, new): (UserDataRef<Io>, Function, String, BString, BString),
) -> mlua::Result<Answer<bool>> {
    Ok(Answer(read(&io, &LuaHost { lua, function }, &name).and_then(|(os_path, bytes)| {
        if bytes != *old {
            return Err(format!("{name}: another program saved it meanwhile"));
        }
        storage::save(&os_path, &new).map(|()| true)
    })))
}
