//! How a type's files are read, from the table that `register` or the project file gives.

mod given;
mod sheets;
pub mod survey;

use std::collections::BTreeMap;

use mlua::{IntoLuaMulti, Lua, Table, UserData, UserDataRef, Value};

use super::convert::syntax_named;
use super::raw;
use crate::load::Options;
use crate::syntax::limits::SourceSizes;
use crate::syntax::{ColumnType, MARKERS_HINT, Markers, Syntax};
use given::{Checked, Given, Mistake};

pub struct ReadOptions(pub Options);

impl UserData for ReadOptions {}

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("COLUMN_TYPES", ColumnType::NAMES)?;
    core.set("MARKERS_HINT", MARKERS_HINT)?;
    core.set("SIZED_SYNTAXES", SourceSizes::DEFAULTS.map(|(syntax, _)| syntax.name()))?;
    core.set("with_source_sizes", lua.create_function(with_source_sizes)?)?;
    let for_module = |_: &Lua, options: UserDataRef<ReadOptions>| {
        Ok(ReadOptions(Options { is_module: true, ..options.0.clone() }))
    };
    core.set("options_for_module", lua.create_function(for_module)?)?;
    let read_options = |lua: &Lua, spec: Table| match read_options(&Given::root(Value::Table(spec)))
    {
        Ok(options) => raw::object(lua, options)?.into_lua_multi(lua),
        Err(Mistake { cause, trail }) => (mlua::Nil, cause, trail).into_lua_multi(lua),
    };
    core.set("read_options", lua.create_function(read_options)?)
}

/// `read_options(spec) -> options`, or `nil`, the cause, and the keys down to the mistake.
fn read_options(spec: &Given) -> Checked<ReadOptions> {
    let named =
        |given: &Given| syntax_named(&given.string()?).map_err(|cause| given.mistake(cause));
    let syntax = spec.field("syntax", named)?;
    let mut sheet = sheets::sheet_options(spec)?;
    sheet.any_workbook = sheet.in_project || syntax == Some(Syntax::Xlsx);
    let markers = markers(spec.field("markers", Given::boolean)?);
    Ok(ReadOptions(Options { syntax, sheet, markers, ..Options::default() }))
}

pub fn markers(option: Option<bool>) -> Markers {
    if option == Some(false) { Markers::Off } else { Markers::On }
}

/// `with_source_sizes(options, bytes by syntax) -> options`
fn with_source_sizes(
    _: &Lua,
    (options, sizes): (UserDataRef<ReadOptions>, BTreeMap<String, f64>),
) -> mlua::Result<ReadOptions> {
    let mut options = options.0.clone();
    for (syntax, bytes) in
        sizes.iter().filter_map(|(name, bytes)| Some((Syntax::named(name)?, bytes)))
    {
        options.max_source_size.set(syntax, *bytes as u64);
    }
    Ok(ReadOptions(options))
}
