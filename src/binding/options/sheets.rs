//! The options that concern sheets, from Lua's tables.

use std::ops::Bound;

use super::given::{Checked, Given};
use crate::path::{self, Path};
use crate::syntax::{ColumnType, Link, OneSheet, Rule, SheetOptions};

const SHEET_KEYS: [&str; 6] = ["header", "skip", "types", "columns", "key", "decimal"];
const RULE_KEYS: [&str; 10] =
    ["type", "list", "separator", "one_of", "default", "min", "max", "key_of", "ref", "groups"];
const RULE_TYPES: [&str; 5] = ["string", "integer", "float", "boolean", "file"];

pub fn sheet_options(spec: &Given) -> Checked<SheetOptions> {
    // That build reads no sheet, and these two concern JSON too.
    if cfg!(feature = "small") {
        return Ok(SheetOptions {
            encoding: spec.field("encoding", Given::string)?,
            in_project: spec.field("in_project", Given::boolean)?.unwrap_or(false),
            ..SheetOptions::default()
        });
    }
    let OneSheet { header, skip, types, columns, key, decimal } = one_sheet(spec)?;
    let own_sheet = |own: &Given| own.refuse_other_keys(&SHEET_KEYS).and_then(|()| one_sheet(own));
    let options = SheetOptions {
        header,
        skip: skip.unwrap_or(0),
        types,
        columns,
        key: key.unwrap_or_default(),
        decimal,
        sheet: spec.field("sheet", Given::string)?,
        sheets: spec.field("sheets", |all| all.entries(own_sheet))?.unwrap_or_default(),
        group: spec.field("group", Given::string)?,
        encoding: spec.field("encoding", Given::string)?,
        delimiter: spec.field("delimiter", Given::string)?,
        in_project: spec.field("in_project", Given::boolean)?.unwrap_or(false),
        any_workbook: false,
    };
    options.validate().map_err(|wrong| spec.blame(wrong))?;
    Ok(options)
}

fn one_sheet(spec: &Given) -> Checked<OneSheet> {
    let plain_type = |given: &Given| {
        Ok(ColumnType::named(given.type_name(&ColumnType::NAMES)?).unwrap_or(ColumnType::String))
    };
    let sheet = OneSheet {
        header: spec.field("header", Given::count)?,
        skip: spec.field("skip", Given::count)?,
        types: spec.field("types", |all| all.entries(plain_type))?.unwrap_or_default(),
        columns: spec.field("columns", |all| all.entries(rule))?.unwrap_or_default(),
        key: spec.field("key", Given::strings)?,
        decimal: spec.field("decimal", Given::string)?,
    };
    sheet.validate().map_err(|wrong| spec.blame(wrong))?;
    Ok(sheet)
}

/// A rule that holds only the type that `given` names.
fn typed(given: &Given) -> Checked<Rule> {
    let (kind, link) = match ColumnType::named(given.type_name(&RULE_TYPES)?) {
        Some(kind) => (kind, None),
        None => (ColumnType::String, Some(Link::File)),
    };
    Ok(Rule { kind: Some(kind), link, ..Rule::default() })
}

fn rule(given: &Given) -> Checked<Rule> {
    if !given.is_table() {
        return typed(given);
    }
    given.refuse_other_keys(&RULE_KEYS)?;
    let refuse = |field, cause: &str| Err(given.blame((field, cause.to_owned())));
    let mut rule = match (given.field("type", typed)?, given.field("list", typed)?) {
        (Some(_), Some(_)) => return refuse("type", "list gives the items' type; leave out type"),
        (_, Some(items)) => Rule { is_list: true, ..items },
        (single, None) => single.unwrap_or_default(),
    };
    for (field, link) in [("key_of", Link::KeyOf as fn(Path) -> Link), ("ref", Link::Ref)] {
        let Some(table) = given.field(field, table_path)? else { continue };
        if rule.link.replace(link(table)).is_some() {
            return refuse(field, "a column takes only one of key_of, ref and the type \"file\"");
        } else if matches!(rule.kind, Some(ColumnType::Float | ColumnType::Boolean)) {
            return refuse(field, &format!("{field} is only for integers and strings"));
        }
    }
    let filled = |field: &Given, wanted| Err(field.must_be(wanted));
    let separator = |field: &Given| match field.string()? {
        text if text.is_empty() => Err(field.must_be("one character or more")),
        text => Ok(text),
    };
    let choices = |field: &Given| match field.list("a list of values", Given::scalar)? {
        values if values.is_empty() => filled(field, "a list of one value or more"),
        values => Ok(values),
    };
    let default = |field: &Given| match field.scalar() {
        _ if rule.is_list => field.list("a list of values, as the column is a list", Given::scalar),
        Some(value) => Ok(vec![value]),
        None => Err(field.must_be("one value, as the column is no list")),
    };
    let bound =
        |field| Ok(given.field(field, Given::number)?.map_or(Bound::Unbounded, Bound::Included));
    rule.default = given.field("default", default)?;
    rule.separators.extend(given.field("separator", separator)?);
    rule.one_of = given.field("one_of", choices)?.unwrap_or_default();
    rule.groups = given.field("groups", Given::strings)?.unwrap_or_default();
    let (min, max): (Checked<_>, Checked<_>) = (bound("min"), bound("max"));
    (rule.min, rule.max) = (min?, max?);
    rule.validate().map_err(|wrong| given.blame(wrong))?;
    Ok(rule)
}

fn table_path(given: &Given) -> Checked<Path> {
    path::parse(given.string()?.as_bytes(), None).map_err(|cause| given.mistake(cause))
}
