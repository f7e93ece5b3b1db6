//! Paths, names and near matches.

use std::path::PathBuf;

use mlua::{BString, IntoLua, Lua, Table, Value};

use super::answer::Answer;
use super::raw::{HAS_INTEGERS, holds_key};
use crate::format::{Key, sort_for_iteration};
use crate::path::{self, OwnedKey};
use crate::suggest;

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("parse_path", lua.create_function(parse_path)?)?;
    core.set("format_path", lua.create_function(format_path)?)?;
    core.set("iteration_order", lua.create_function(iteration_order)?)?;
    core.set("fold_name", lua.create_function(fold_name)?)?;
    core.set("nearest", lua.create_function(nearest)?)?;
    core.set("printable", lua.create_function(|_, text: BString| Ok(path::printable(&text)))?)
}

/// A path of the operating system, which need not be UTF-8.
pub fn os_path(text: BString) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(text.into()).into();
    #[cfg(windows)]
    return super::windows::decode(text.into()).into();
}

/// `parse_path(text [, relative_to]) -> name, keys or nil`
fn parse_path(
    lua: &Lua,
    (text, relative_to): (BString, Option<String>),
) -> mlua::Result<Answer<(String, Option<Table>)>> {
    let path = match path::parse(&text, relative_to.as_deref()) {
        Ok(path) => path,
        Err(message) => return Ok(Answer(Err(message))),
    };
    if path.keys.is_empty() {
        return Ok(Answer(Ok((path.name, None))));
    }
    let keys = lua.create_table_with_capacity(path.keys.len(), 0)?;
    for key in &path.keys {
        keys.raw_push(match key.as_key() {
            Key::Int(int) if !holds_key(int) => {
                return Ok(Answer(Err(format!("{path}: this Lua cannot hold the key {int}"))));
            }
            Key::Int(int) if HAS_INTEGERS => int.into_lua(lua)?,
            Key::Int(int) => Value::Number(int as f64),
            Key::Float(float) => Value::Number(float),
            Key::Bool(truth) => Value::Boolean(truth),
            Key::Str(text) => Value::String(lua.create_string(text)?),
        })?;
    }
    Ok(Answer(Ok((path.name, Some(keys)))))
}

pub fn key_of(value: &Value) -> Option<OwnedKey> {
    match value {
        Value::Boolean(truth) => Some(OwnedKey::Bool(*truth)),
        #[allow(clippy::useless_conversion, reason = "Lua's integers are narrower on some targets")]
        Value::Integer(int) => Some(OwnedKey::Int((*int).into())),
        Value::Number(float) => Key::from_float(*float).map(OwnedKey::from),
        Value::String(text) => Some(OwnedKey::Str(text.as_bytes().to_vec())),
        _ => None,
    }
}

/// Converts one key at a time, as `mlua` can hold only so many Lua values at once.
fn keys_of(list: &Table) -> mlua::Result<Vec<Option<OwnedKey>>> {
    list.sequence_values().map(|value| Ok(key_of(&value?))).collect()
}

/// `format_path(name or nil, keys) -> text`. A key that no path can hold is shown as `["?"]`.
fn format_path(_: &Lua, (name, keys): (Option<String>, Table)) -> mlua::Result<String> {
    let keys = keys_of(&keys)?;
    let keys = keys.iter().map(|key| key.as_ref().map_or(Key::Str(b"?"), OwnedKey::as_key));
    Ok(match name {
        Some(name) => path::format(&name, keys),
        None => path::format_keys(keys),
    })
}

/// `iteration_order(keys) -> positions`. Keys of other types come last, as they were given.
fn iteration_order(_: &Lua, keys: Table) -> mlua::Result<Vec<usize>> {
    let keys = keys_of(&keys)?;
    let numbered = || keys.iter().zip(1..);
    let mut sorted: Vec<_> =
        numbered().filter_map(|(key, position)| Some((key.as_ref()?.as_key(), position))).collect();
    sort_for_iteration(&mut sorted, |entry| entry.0);
    let others = numbered().filter(|(key, _)| key.is_none()).map(|(_, position)| position);
    Ok(sorted.into_iter().map(|entry| entry.1).chain(others).collect())
}

/// `fold_name(name) -> text` that is the same for names in any letter case and Unicode form.
fn fold_name(_: &Lua, name: BString) -> mlua::Result<String> {
    Ok(path::composed(&String::from_utf8_lossy(&name).to_lowercase()).into_owned())
}

/// `nearest(word, strings) -> string or nil`
fn nearest(_: &Lua, (wanted, candidates): (BString, Vec<BString>)) -> mlua::Result<Option<String>> {
    let candidates = candidates.iter().filter_map(|own| str::from_utf8(own).ok());
    Ok(suggest::nearest(&String::from_utf8_lossy(&wanted), candidates))
}
