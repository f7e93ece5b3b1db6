//! From a grid of cells to records: `header` finds where the data starts, `fields` names the
//! columns, `declare` gives them their rules, `columns` types them, and `records` builds the tables.

mod cells;
mod columns;
mod decimal;
mod declare;
mod faults;
mod fields;
pub mod grid;
mod header;
mod keyed;
mod luban;
mod marker;
pub mod number;
mod reading;
mod records;
mod summary;
mod type_row;

use std::borrow::Cow;

use crate::format::{Builder, Tree, Value};
use crate::suggest;
use crate::syntax::{Findings, Link, Place, SheetOptions, SyntaxError};
use columns::Typed;
use fields::{Field, Shape};
use grid::{Grid, quote};
use header::Layout;
use reading::Reading;

/// A grid whose columns have their names and types.
struct Table<'a> {
    grid: &'a Grid,
    options: &'a SheetOptions,
    layout: Layout,
    fields: Vec<Field>,
    /// The columns that hold data or have a name, in order.
    types: Vec<Typed>,
    /// In a survey, one for each of `types`.
    tallies: Vec<summary::Tally>,
}

/// The value of each of a file's sheets. Only a survey has `None`, for one that is no table.
pub fn read(
    grids: &mut [Grid],
    options: &SheetOptions,
    builder: &mut Builder,
    findings: &mut Findings,
) -> Result<Vec<Option<Value>>, SyntaxError> {
    for grid in grids.iter_mut().filter(|grid| marker::is_vertical(grid)) {
        grid.transpose()?;
    }
    let of_grid =
        |grid: &Grid| grid.sheet().map_or(Cow::Borrowed(options), |it| options.of_sheet(it));
    let by_sheet: Vec<_> = grids.iter().map(of_grid).collect();
    let has_marked = grids.iter().any(|grid| header::marked_header(grid).is_some());
    let as_notes = SheetOptions { header: Some(0), ..SheetOptions::default() };
    let mut tables = Vec::new();
    for (grid, own) in grids.iter().zip(&by_sheet) {
        let table = if has_marked && is_notes(grid, options) {
            let notes = Table::of(grid, &as_notes, &mut Findings::default());
            notes.map(|notes| Table { options: own, ..notes })
        } else {
            Table::of(grid, own, findings)
        };
        tables.push(findings.attempt(table)?);
    }
    refuse_unknown_columns(&tables, options, findings)?;
    let build = |table: &Option<Table<'_>>| {
        let Some(table) = table else { return Ok(None) };
        let keys = findings.attempt(table.keys())?.unwrap_or_default();
        let (value, records) = records::build(table, &keys, builder, findings)?;
        if let Some(report) = findings.report().filter(|_| table.tallies.len() == table.types.len())
        {
            report.sheets.push(summary::of_sheet(table, records));
        }
        Ok(Some(value).filter(|_| keys.len() == table.options.key.len() || table.fields.is_empty()))
    };
    tables.iter().map(build).collect()
}

/// The tree of a file whose root is its one sheet.
pub fn only(sheets: &[Option<Value>], builder: Builder) -> Result<Tree, SyntaxError> {
    let unread = || SyntaxError::new(Place::Whole, "its rows cannot be read until that is mended");
    Ok(builder.finish(sheets[0].ok_or_else(unread)?))
}

/// Beside `##` sheets the others are free-form notes, which need not be tables.
fn is_notes(grid: &Grid, options: &SheetOptions) -> bool {
    let fails = |options| Table::of(grid, options, &mut Findings::default()).is_err();
    let without_rules = SheetOptions { columns: Vec::new(), ..options.clone() };
    header::marked_header(grid).is_none()
        && options.types.is_empty()
        && grid.sheet().and_then(|sheet| options.own_of(sheet)).is_none()
        && fails(options)
        && fails(&without_rules)
}

/// A sheet's own options must name its columns, and a workbook's those of any sheet.
fn refuse_unknown_columns(
    tables: &[Option<Table<'_>>],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<(), SyntaxError> {
    let filled = || tables.iter().flatten().filter(|table| !table.fields.is_empty());
    let lacks = |table: &Table<'_>, name| fields::find(&table.fields, name).is_none();
    if let Some(first) = filled().next().filter(|_| tables.iter().all(Option::is_some)) {
        for (option, name) in options.named_columns() {
            if filled().all(|table| lacks(table, name)) {
                findings.fault(first.no_column(option, name))?;
            }
        }
    }
    for table in filled() {
        let Some(own) = table.grid.sheet().and_then(|sheet| options.own_of(sheet)) else {
            continue;
        };
        for (option, name) in own.named_columns().filter(|(_, name)| lacks(table, name)) {
            findings.fault(table.no_column(option, name))?;
        }
    }
    Ok(())
}

impl<'a> Table<'a> {
    fn of(
        grid: &'a Grid,
        options: &'a SheetOptions,
        findings: &mut Findings,
    ) -> Result<Self, SyntaxError> {
        let layout = Layout::of(grid, options, findings)?;
        let filled = columns::filled(grid, &layout);
        let indices: Vec<u32> = filled.iter().map(|column| column.0).collect();
        let mut fields = fields::of(grid, &layout, &indices, options, findings)?;
        declare::all(grid, &layout, &mut fields, options, findings)?;
        let (types, tallies) = columns::types(grid, &layout, &fields, filled, options, findings)?;
        Ok(Self { grid, options, layout, fields, types, tallies })
    }

    /// Where `column` is in `types`, or else the next one.
    #[inline]
    fn slot(&self, column: u32) -> usize {
        self.types.partition_point(|own| own.index < column)
    }

    fn reading(&self, Typed { index, kind, decimal }: Typed) -> Reading<'_> {
        let leaf = fields::path(&self.fields, index).last();
        Reading { kind, decimal, declared: leaf.and_then(|field| field.declared.as_deref()) }
    }

    fn keys(&self) -> Result<Vec<&Field>, SyntaxError> {
        if self.fields.is_empty() {
            return Ok(Vec::new());
        }
        let key = |name: &String| {
            let field =
                fields::find(&self.fields, name).ok_or_else(|| self.no_column("key", name))?;
            let repeats = fields::path(&self.fields, field.first).any(|field| field.repeats);
            let what = match field.declared.as_ref().and_then(|own| own.rule.link.as_ref()) {
                _ if repeats || !matches!(field.shape, Shape::Cell) => "more than one cell",
                _ if field.has_items() => "a list",
                Some(Link::Ref(_)) => "a reference; give it `key_of` in place of `ref`",
                _ => return Ok(field),
            };
            Err(self.grid.error(format!("the option `key` names {name:?}, which is {what}")))
        };
        self.options.key.iter().map(key).collect()
    }

    fn no_column(&self, option: &str, name: &str) -> SyntaxError {
        let leaves = fields::leaves(&self.fields);
        let outermost = self.fields.iter().map(|field| field.name.as_str());
        let names: Vec<&str> = match name.contains('.') {
            true => leaves.iter().map(|leaf| leaf.0.as_str()).collect(),
            false => outermost.collect(),
        };
        let hint = hint(name, &names);
        self.grid.error(format!("the option `{option}` names {name:?}, which is no column; {hint}"))
    }
}

/// Points from a name that is not there to the nearest of `names`, or to the first few.
pub fn hint(wanted: &str, names: &[&str]) -> String {
    const LISTED: usize = 12;
    if let Some(name) = suggest::nearest(wanted, names) {
        return format!("did you mean {}?", quote(&name));
    }
    let listed: Vec<String> = names.iter().take(LISTED).map(|name| quote(name)).collect();
    let more = if names.len() > LISTED { ", ..." } else { "" };
    format!("there are {}{more}", listed.join(", "))
}
