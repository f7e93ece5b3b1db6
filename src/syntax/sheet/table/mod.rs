//! From a grid of cells to records: `header` finds where the data starts, `fields` names the
//! columns, `columns` types them, and `records` builds the tables.

mod cells;
mod columns;
mod decimal;
mod fields;
pub mod grid;
mod header;
mod marker;
pub mod number;
mod records;
mod type_row;

use crate::format::{Builder, Value};
use crate::suggest;
use crate::syntax::{SheetOptions, SyntaxError};
use columns::Reading;
use fields::{Field, Shape};
use grid::{Grid, quote};
use header::Layout;

/// A grid whose columns have their names and types.
struct Table<'a> {
    grid: &'a Grid,
    layout: Layout,
    fields: Vec<Field>,
    /// The columns that hold data, in order.
    columns: Vec<u32>,
    /// One for each of `columns`.
    readings: Vec<Reading>,
}

/// The value of each of a file's sheets.
pub fn read(
    grids: &mut [Grid],
    options: &SheetOptions,
    builder: &mut Builder,
) -> Result<Vec<Value>, SyntaxError> {
    for grid in grids.iter_mut().filter(|grid| marker::is_vertical(grid)) {
        grid.transpose()?;
    }
    let is_marked = |grid: &Grid| header::marked_header(grid).is_some();
    let has_marked = grids.iter().any(is_marked);
    let mut tables = Vec::new();
    for grid in &*grids {
        tables.push(match Table::of(grid, options) {
            // Beside `##` sheets the others are free-form notes, which need not be tables.
            Err(_) if has_marked && !is_marked(grid) && options.types.is_empty() => {
                Table::of(grid, &SheetOptions { header: Some(0), ..SheetOptions::default() })?
            }
            table => table?,
        });
    }
    if let Some(first) = tables.iter().find(|table| !table.fields.is_empty()) {
        for (name, _) in &options.types {
            if tables.iter().all(|table| fields::find(&table.fields, name).is_none()) {
                return Err(first.no_column("types", name));
            }
        }
    }
    let build = |table: &Table<'_>| records::build(table, &table.keys(options)?, builder);
    tables.iter().map(build).collect()
}

impl<'a> Table<'a> {
    fn of(grid: &'a Grid, options: &SheetOptions) -> Result<Self, SyntaxError> {
        let layout = Layout::of(grid, options)?;
        let filled = columns::filled(grid, &layout);
        let columns: Vec<u32> = filled.iter().map(|column| column.index).collect();
        let fields = fields::of(grid, &layout, &columns)?;
        let readings = columns::readings(grid, &layout, &fields, filled, options)?;
        Ok(Self { grid, layout, fields, columns, readings })
    }

    fn keys(&self, options: &SheetOptions) -> Result<Vec<&Field>, SyntaxError> {
        if self.fields.is_empty() {
            return Ok(Vec::new());
        }
        let key = |name: &String| {
            let field =
                fields::find(&self.fields, name).ok_or_else(|| self.no_column("key", name))?;
            let repeats = fields::path(&self.fields, field.first).any(|field| field.repeats);
            if repeats || !matches!(field.shape, Shape::Cell) {
                let cause = format!("the option `key` names {name:?}, which is more than one cell");
                return Err(self.grid.error(cause));
            }
            Ok(field)
        };
        options.key.iter().map(key).collect()
    }

    fn no_column(&self, option: &str, name: &str) -> SyntaxError {
        let names: Vec<&str> = self.fields.iter().map(|field| field.name.as_str()).collect();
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
