//! How a type's files are read, from the table that `register` has checked.

use std::collections::BTreeMap;

use mlua::{Lua, Table, UserData};

use super::answer::Answer;
use super::convert::syntax_named;
use crate::load::Options;
use crate::syntax::{ColumnType, SheetOptions, Syntax};

pub struct ReadOptions(pub Options);

impl UserData for ReadOptions {}

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    core.set("COLUMN_TYPES", ColumnType::NAMES)?;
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
    Ok(syntax.map(|syntax| ReadOptions(Options { syntax, sheet, ..Options::default() })))
}
