//! Luban's spellings of rules: `drops#sep=|` as a name, `(list#sep=|),int#range=[1,9]` as a type,
//! and `c,s` as groups.

use std::ops::Bound;

use super::fields::{Field, Shape};
use super::grid::{Cell, Grid, quote};
use super::marker::type_named;
use crate::syntax::{ColumnType, Rule, SyntaxError};

/// The groups of Luban's project template, which `pack --group` also takes in full.
const USUAL_GROUPS: [(&str, &str); 3] = [("c", "client"), ("s", "server"), ("e", "editor")];

/// Where the next `#name=` or `&name=` starts.
fn next_attribute(text: &str) -> Option<usize> {
    text.match_indices(['#', '&']).map(|(at, _)| at).find(|&at| {
        let rest = text[at + 1..].trim_start();
        let after = rest.trim_start_matches(|own: char| own.is_ascii_alphabetic() || own == '_');
        after.len() < rest.len() && after.trim_start().starts_with('=')
    })
}

pub fn without_attributes(text: &str) -> &str {
    match next_attribute(text) {
        Some(end @ 1..) => text[..end].trim_end(),
        _ => text,
    }
}

fn attribute<'a>(text: &'a str, wanted: &str) -> Option<&'a str> {
    let mut rest = &text[next_attribute(text).filter(|&at| at > 0)?..];
    loop {
        let (name, after) = rest.get(1..)?.split_once('=')?;
        let (value, next) = after.split_at(next_attribute(after).unwrap_or(after.len()));
        if name.trim() == wanted {
            return Some(value);
        }
        rest = next;
    }
}

/// The older spelling of `*name`.
pub fn is_multi_row(name: &str) -> bool {
    matches!(attribute(name, "multi_rows").map(str::trim), Some("1" | "true"))
}

/// The `list#sep=|` and the `int` of `(list#sep=|),int`.
fn container(text: &str) -> Option<(&str, &str)> {
    let (outer, item) = match text.strip_prefix('(') {
        Some(rest) => rest.split_once("),")?,
        None => text.split_once(',')?,
    };
    let item = item.trim();
    let bare = item.strip_prefix('(').and_then(|item| item.strip_suffix(')'));
    matches!(without_attributes(outer).trim(), "list" | "array" | "set" | "map")
        .then_some((outer, bare.unwrap_or(item)))
}

/// What the cells above a field say of it.
pub struct Attributes {
    pub rule: Rule,
    /// The text after `default=`, which is read as the column's cells are.
    pub default: Option<Cell>,
}

pub fn attributes(
    grid: &Grid,
    field: &Field,
    in_type_row: Option<&Cell>,
    in_group_row: Option<&Cell>,
) -> Result<Attributes, SyntaxError> {
    let word = |cell: Option<&Cell>| cell.and_then(|cell| grid.word(cell)).unwrap_or("");
    let (name, written) = (word(field.head.as_ref()), word(in_type_row));
    let (outer, item) = container(written).unwrap_or(("", written));
    let groups = in_group_row.map(|cell| grid.text(cell));
    let groups = groups.as_deref().or(attribute(written, "group")).or(attribute(name, "group"));
    let mut rule = Rule { groups: groups_in(groups.unwrap_or("")), ..Rule::default() };
    let is_nested = outer.trim_start().starts_with("map") || container(item).is_some();
    if matches!(field.shape, Shape::Record(_)) || is_nested || attribute(name, "format").is_some() {
        return Ok(Attributes { rule, default: None });
    }

    let kind = type_named(item).map(|(kind, _)| kind);
    // After a plain item, as in `list,int#sep=|`, it can only mean the list's.
    let separators = (attribute(outer, "sep").or(attribute(name, "sep")))
        .or(attribute(item, "sep").filter(|_| kind.is_some()));
    // The cells of one row of a `*name` may be the parts of one item.
    let has_wide_items = field.repeats && kind.is_none();
    rule.is_list =
        !has_wide_items && (!outer.is_empty() || written.is_empty() && separators.is_some());
    if rule.is_list {
        let usual = if kind.is_some_and(|kind| kind != ColumnType::String) { ",;|" } else { "" };
        let separators = separators.unwrap_or(usual).replace("\\#", "#").replace("\\&", "&");
        rule.separators = separators.chars().map(String::from).collect();
        rule.kind = kind;
    }
    let find = |wanted| {
        let in_name = attribute(name, wanted).zip(field.head);
        in_name.or(attribute(item, wanted).zip(in_type_row.copied()))
    };
    if let Some((text, cell)) = find("range") {
        let cause = || format!("{} is no range; write one such as [1,10] or (0,]", quote(text));
        (rule.min, rule.max) = range(text).ok_or_else(|| grid.error_at(cell.at, cause()))?;
    }
    let is_one_value = rule.is_list || matches!(field.shape, Shape::Cell) && !field.repeats;
    let default = find("default").filter(|(text, _)| is_one_value && !text.trim().is_empty());
    Ok(Attributes { rule, default: default.map(|(text, cell)| grid.part(cell.at, text.trim())) })
}

fn groups_in(text: &str) -> Vec<String> {
    let names = text.split([',', ';', '|', '，']).map(str::trim).filter(|name| !name.is_empty());
    let in_full = |name| USUAL_GROUPS.iter().find(|own| own.0 == name).map(|own| own.1);
    names.flat_map(|name| [Some(name), in_full(name)]).flatten().map(str::to_owned).collect()
}

/// `10`, `[1,10]`, `(1,10)`, or with one end left out.
fn range(text: &str) -> Option<(Bound<f64>, Bound<f64>)> {
    let text = text.trim();
    let bound = |number: &str, is_included| match number.trim() {
        "" => Some(Bound::Unbounded),
        number => (number.parse().ok().filter(|number: &f64| !number.is_nan()))
            .map(if is_included { Bound::Included } else { Bound::Excluded }),
    };
    let Some(inside) = text.strip_prefix(['[', '(']) else {
        return bound(text, true).map(|only| (only, only));
    };
    let (min, max) = inside.strip_suffix([']', ')'])?.split_once([',', ';'])?;
    Some((bound(min, text.starts_with('['))?, bound(max, text.ends_with(']'))?))
}
