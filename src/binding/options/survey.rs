//! The native half of `lua/resource/tools/survey.lua`, which describes these functions.

use std::cell::RefCell;

use mlua::{Function, IntoLua, Lua, Table, UserData, UserDataMethods, UserDataRef, Value};

use super::ReadOptions;
use crate::binding::answer::Answer;
use crate::binding::convert::answer_store;
use crate::binding::host::LuaHost;
use crate::binding::io::Io;
use crate::binding::{data, raw};
use crate::inspect::{Subtree, Targets};
use crate::load::{Options, Survey};
use crate::path::{self, OwnedKey};
use crate::syntax::report::{ColumnSummary, LinkColumn, Report, SheetSummary};
use crate::syntax::{Link, Syntax};

struct LuaSurvey(RefCell<Survey>);

struct LuaTargets(Targets);

impl UserData for LuaTargets {}

pub fn add_functions(lua: &Lua, core: &Table) -> mlua::Result<()> {
    type Arguments = (UserDataRef<Io>, Function, String, UserDataRef<ReadOptions>, bool);
    let survey = |lua: &Lua, (io, function, name, options, map): Arguments| {
        let options = Options { map, ..options.0.clone() };
        let survey = Survey::of(&io.mounts(), &name, &options, &LuaHost { lua, function });
        raw::object(lua, LuaSurvey(survey.into()))
    };
    core.set("survey", lua.create_function(survey)?)?;
    let files = |lua: &Lua, (io, function): (UserDataRef<Io>, Function)| {
        raw::object(lua, LuaTargets(Targets::files_of(&io.mounts(), &LuaHost { lua, function })))
    };
    core.set("file_targets", lua.create_function(files)?)?;
    core.set("key_targets", lua.create_function(key_targets)?)
}

fn key_targets(lua: &Lua, (store, table): (Value, String)) -> mlua::Result<Answer<Value>> {
    let document = data::document(lua, store)?;
    let targets = document.and_then(|document| {
        let keys = &path::parse(table.as_bytes(), None)?.keys;
        Targets::keys_of(Subtree { document: &document, keys }).map_err(|cause| cause.to_string())
    });
    Answer::object(lua, targets.map(LuaTargets))
}

fn is_link_to(column: &LinkColumn, table: &str) -> bool {
    column.table().is_some_and(|own| own.to_string() == table)
}

impl UserData for LuaSurvey {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("store", |lua, this, ()| {
            let document = this.0.borrow().document();
            answer_store(lua, document)
        });
        methods.add_method("links", |_, this, ()| {
            let links = &this.0.borrow().report.links;
            let mut tables: Vec<_> =
                links.iter().filter_map(LinkColumn::table).map(ToString::to_string).collect();
            tables.sort();
            tables.dedup();
            Ok((tables, links.iter().any(|column| column.link == Link::File)))
        });
        methods.add_method("is_numbered", |_, this, table: String| {
            let keys = path::parse(table.as_bytes(), None).map(|path| path.keys);
            Ok(keys.is_ok_and(|keys| this.0.borrow().is_numbered(&keys)))
        });
        methods.add_method(
            "check_keys",
            |_, this, (table, keys): (String, UserDataRef<LuaTargets>)| {
                let Report { links, faults, .. } = &mut this.0.borrow_mut().report;
                for column in links.iter().filter(|column| is_link_to(column, &table)) {
                    keys.0.check_keys(column, &table, faults);
                }
                Ok(())
            },
        );
        methods.add_method(
            "remark",
            |_, this, (table, cause, is_fault): (String, String, bool)| {
                let Report { links, faults, warnings, .. } = &mut this.0.borrow_mut().report;
                let messages = if is_fault { faults } else { warnings };
                // A merged name has a column for each of its cells.
                let mut columns: Vec<_> =
                    links.iter().filter(|it| is_link_to(it, &table)).collect();
                columns.dedup_by_key(|column| (&column.sheet, &column.name));
                columns.iter().for_each(|column| messages.add(column.fault(column.head, &cause)));
                Ok(())
            },
        );
        type Files = (UserDataRef<Io>, Function, UserDataRef<LuaTargets>);
        methods.add_method("check_files", |lua, this, (io, function, files): Files| {
            let Survey { name, report, .. } = &mut *this.0.borrow_mut();
            let (mounts, host) = (io.mounts(), LuaHost { lua, function });
            for column in report.links.iter().filter(|column| column.link == Link::File) {
                files.0.check_files(column, name, (&mounts, &host), &mut report.faults);
            }
            Ok(())
        });
        methods.add_method("cells_naming", |lua, this, file: String| {
            cells_naming(lua, &this.0.borrow(), &file)
        });
        methods.add_method("result", |lua, this, ()| result(lua, &this.0.borrow()));
        methods.add_method("forget_links", |_, this, ()| {
            this.0.borrow_mut().report.links = Vec::new();
            Ok(())
        });
    }
}

fn cells_naming(
    lua: &Lua,
    Survey { name, report, .. }: &Survey,
    file: &str,
) -> mlua::Result<Table> {
    let mut cells = Vec::new();
    for column in report.links.iter().filter(|it| it.table().is_none_or(|own| own.name == file)) {
        for (key, spot) in &column.cells {
            let target = column.target(key, name).filter(|target| target.name == file);
            cells.extend(target.map(|target| (column.sheet.as_deref(), *spot, target)));
        }
    }
    cells.sort_by_key(|(sheet, spot, _)| (*sheet, spot.row, spot.column));
    list(lua, &cells, |lua, (sheet, spot, target)| {
        let place = spot.describe(*sheet);
        lua.create_table_from([("place", format!("{name}: {place}")), ("link", target.to_string())])
    })
}

fn result(lua: &Lua, survey: &Survey) -> mlua::Result<Table> {
    let Survey { name, syntax, report, .. } = survey;
    let mut faults = report.faults.in_file(name);
    faults.extend(survey.failure().map(str::to_owned));
    let result = lua.create_table()?;
    result.raw_set("syntax", syntax.name())?;
    result.raw_set("faults", faults)?;
    result.raw_set("warnings", report.warnings.in_file(name))?;
    result.raw_set("encoding", report.encoding.as_deref())?;
    if matches!(syntax, Syntax::Csv | Syntax::Tsv | Syntax::Xlsx) {
        result.raw_set("sheets", list(lua, &report.sheets, sheet_table)?)?;
    }
    Ok(result)
}

/// Converts one item at a time, as `mlua` can hold only so many Lua values at once.
fn list<T, V: IntoLua>(
    lua: &Lua,
    items: &[T],
    convert: impl Fn(&Lua, &T) -> mlua::Result<V>,
) -> mlua::Result<Table> {
    let list = lua.create_table()?;
    items.iter().try_for_each(|item| list.raw_push(convert(lua, item)?))?;
    Ok(list)
}

fn sheet_table(lua: &Lua, sheet: &SheetSummary) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.raw_set("name", sheet.name.as_deref())?;
    table.raw_set("rows", sheet.records)?;
    table.raw_set("header", sheet.header)?;
    table.raw_set("key", Some(sheet.key.clone()).filter(|key| !key.is_empty()))?;
    table.raw_set("columns", list(lua, &sheet.columns, column_table)?)?;
    Ok(table)
}

fn column_table(lua: &Lua, column: &ColumnSummary) -> mlua::Result<Table> {
    let rule = &column.rule;
    let table = lua.create_table_from([
        ("list", rule.is_list || column.is_spread),
        ("is_spread", column.is_spread),
        ("is_declared", column.is_declared),
        ("has_odd_cells", column.has_odd_cells),
        ("is_unique", column.is_unique),
        ("has_blanks", column.has_blanks),
        ("is_empty", column.is_empty),
    ])?;
    table.raw_set("name", column.name.as_str())?;
    table.raw_set("type", column.kind.name())?;
    table.raw_set("separator", rule.separators.first().map(String::as_str))?;
    table.raw_set("groups", Some(rule.groups.clone()).filter(|groups| !groups.is_empty()))?;
    if !rule.one_of.is_empty() {
        table.raw_set("one_of", list(lua, &rule.one_of, literal)?)?;
    }
    if let Some(Link::Ref(target)) = &rule.link {
        table.raw_set("ref", target.to_string())?;
    }
    if let Some((kind, separator)) = column.likely_list {
        let fields = [("list", kind.name().to_owned()), ("separator", separator.into())];
        table.raw_set("looks_like", lua.create_table_from(fields)?)?;
    }
    Ok(table)
}

fn literal(lua: &Lua, literal: &OwnedKey) -> mlua::Result<Value> {
    match literal {
        OwnedKey::Int(int) => int.into_lua(lua),
        OwnedKey::Float(float) => float.into_lua(lua),
        OwnedKey::Bool(truth) => truth.into_lua(lua),
        OwnedKey::Str(text) => lua.create_string(text).map(Value::String),
    }
}
