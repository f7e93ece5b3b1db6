//! How a type's files are read, from the table that `register` has checked.

use std::collections::BTreeMap;

use mlua::{Lua, Table, UserData, UserDataRef};

use super::answer::Answer;
use super::convert::syntax_named;
use crate::load::Options;
use crate::syntax::limits::SourceSizes;
use crate::syntax::{ColumnType, MARKERS_HINT, Markers, SheetOptions, Syntax};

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
    let read_options = |_: &Lua, spec: Table| {
        Ok(Answer(read_options(&spec).unwrap_or_else(|error| Err(error.to_string()))))
    };
    core.set("read_options", lua.create_function(read_options)?)
}

fn read_options(spec: &Table) -> mlua::Result<Result<ReadOptions, String>> {
    let types = spec.get::<Option<BTreeMap<String, String>>>("types")?.unwrap_or_default();
    let known = |(column, kind): (String, String)| Some((column, ColumnType::named(&kind)?));
    let syntax = spec.get::<Option<String>>("syntax")?.as_deref().map(syntax_named).transpose();
    let sheet = SheetOptions {
        sheet: spec.get("sheet")?,
        header: spec.get("header")?,
        skip: spec.get::<Option<usize>>("skip")?.unwrap_or(0),
        types: types.into_iter().filter_map(known).collect(),
        key: spec.get::<Option<Vec<String>>>("key")?.unwrap_or_default(),
        encoding: spec.get("encoding")?,
        delimiter: spec.get("delimiter")?,
        decimal: spec.get("decimal")?,
        any_workbook: syntax == Ok(Some(Syntax::Xlsx)),
    };
    let syntax = sheet.validate().and(syntax);
    let markers = markers(spec.get("markers")?);
    Ok(syntax.map(|syntax| ReadOptions(Options { syntax, sheet, markers, ..Options::default() })))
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
