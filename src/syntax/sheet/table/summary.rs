//! What only a survey asks of a sheet: its warnings, its links, and what its columns hold.

use ahash::AHashSet;

use super::columns::Column;
use super::fields::{self, Shape};
use super::grid::{Cell, Position, quote};
use super::header::Layout;
use super::number::{Decimal, Number};
use super::reading::{Reading, boolean};
use super::{Table, faults};
use crate::format::Value;
use crate::path::OwnedKey;
use crate::syntax::report::{ColumnSummary, LinkColumn, Report, SheetSummary};
use crate::syntax::{ColumnType, Link, SheetOptions};

/// This many odd cells are always named one by one. More are, if they are under a tenth.
const FEW: usize = 5;

/// What one column's cells hold.
pub struct Tally {
    filled_rows: usize,
    is_unique: bool,
    has_odd_cells: bool,
    likely_list: Option<(ColumnType, char)>,
}

pub fn survey(
    column: &Column<'_>,
    reading: &Reading<'_>,
    layout: &Layout,
    options: &SheetOptions,
    report: &mut Report,
) -> Tally {
    let link = column.declared().and_then(|own| own.rule.link.as_ref());
    report.links.extend(link.map(|link| links(column, reading, link)));
    let is_text_by_chance = reading.kind == ColumnType::String
        && column.wanted.is_none()
        && !matches!(link, Some(Link::Ref(_)))
        && (column.field.named || layout.levels.is_empty())
        && matches!(column.field.shape, Shape::Cell);
    let likely_list =
        (is_text_by_chance && !column.field.has_items()).then(|| likely_list(column)).flatten();
    let is_key = options.key.iter().any(|key| key == column.name);
    let has_odd_cells = is_text_by_chance && name_odd_cells(column, is_key, likely_list, report);
    let mut last_row = None;
    let starts_row = |cell: &Cell| last_row.replace(cell.at.row) != Some(cell.at.row);
    let filled_rows = column.cells.iter().filter(starts_row).count();
    Tally { filled_rows, is_unique: is_unique(column, reading), has_odd_cells, likely_list }
}

fn links(column: &Column<'_>, reading: &Reading<'_>, link: &Link) -> LinkColumn {
    let Column { grid, field, .. } = *column;
    let head = grid.spot(field.head.map_or(Position { row: 0, column: field.first }, |it| it.at));
    let default = column.declared().and_then(|own| own.rule.default.as_ref());
    let default = default.filter(|_| column.index == field.first).into_iter().flatten();
    let mut cells: Vec<_> = default.map(|key| (key.clone(), head)).collect();
    cells.reserve(column.cells.len());
    for cell in column.cells.iter() {
        let key = reading.with_key(grid, &cell, |key| OwnedKey::from(key));
        // A cell of the wrong type has its fault already.
        if reading.kind == ColumnType::String || !matches!(key, OwnedKey::Str(_)) {
            cells.push((key, grid.spot(cell.at)));
        }
    }
    let (sheet, name) = (grid.sheet().map(str::to_owned), column.name.to_owned());
    LinkColumn { sheet, name, link: link.clone(), head, cells }
}

fn is_unique(column: &Column<'_>, reading: &Reading<'_>) -> bool {
    let (mut numbers, mut texts) = (AHashSet::new(), AHashSet::new());
    !column.field.has_items()
        && column.cells.iter().all(|cell| match reading.scalar(column.grid, &cell) {
            Some(Value::Int(int)) => numbers.insert(int as u64),
            Some(Value::Float(float)) => numbers.insert((float + 0.0).to_bits()),
            Some(Value::Bool(truth)) => numbers.insert(truth.into()),
            _ => texts.insert(column.grid.text(&cell)),
        })
}

/// The items' type and the separator, if every cell is numbers with that between them.
fn likely_list(column: &Column<'_>) -> Option<(ColumnType, char)> {
    let grid = column.grid;
    ['|', ';', ','].into_iter().find_map(|separator| {
        let (mut kind, mut is_split) = (ColumnType::Integer, false);
        for cell in column.cells.iter() {
            let Some(word) = grid.word(&cell) else { continue };
            is_split |= word.contains(separator);
            for item in word.split_terminator(separator) {
                let number = Number::in_cell(grid, &grid.part(cell.at, item), Decimal::Point);
                // `1,200` is more likely one number.
                let may_be_thousands = separator == ',' && item.len() == 3 && item != word;
                let number = number.filter(|it| !it.padded && !it.grouped && !may_be_thousands)?;
                kind = if number.int.is_none() { ColumnType::Float } else { kind };
            }
        }
        is_split.then_some((kind, separator))
    })
}

/// Names the cells that alone keep a column from being numbers or booleans, and tells whether there
/// are any. Among keys they are faults, as no record is then found by its number.
fn name_odd_cells(
    column: &Column<'_>,
    is_key: bool,
    likely_list: Option<(ColumnType, char)>,
    report: &mut Report,
) -> bool {
    let (grid, cells) = (column.grid, &column.cells);
    let is_number = |cell: &Cell| {
        let under = |mark| Number::in_cell(grid, cell, mark).is_some_and(|number| !number.padded);
        under(Decimal::Point) || under(Decimal::Comma)
    };
    let is_boolean = |cell: &Cell| boolean(grid, cell).is_some();
    let kinds = [(&is_number as &dyn Fn(&Cell) -> bool, "number"), (&is_boolean, "boolean")];
    // A key or a lone pair has no majority to show, but there a text costs the most.
    let most_odd =
        if is_key || cells.len() == 2 { cells.len() } else { cells.len().saturating_sub(1) } / 2;
    for (fits, kind) in kinds {
        let odd: Vec<Cell> = cells.iter().filter(|cell| !fits(cell)).take(most_odd + 1).collect();
        if odd.is_empty() || odd.len() > most_odd || faults::footer(column).is_some() {
            continue;
        }
        let are_few = likely_list.is_none() && (odd.len() <= FEW || 10 * odd.len() <= cells.len());
        let others = match odd.len() - 1 {
            count if are_few || count == 0 => String::new(),
            count => format!(" (nor are {count} more)"),
        };
        let what = if is_key { "every key" } else { "every cell" };
        let remedy = match likely_list {
            Some((kind, separator)) => {
                format!("give the column `list = \"{}\", separator = \"{separator}\"`", kind.name())
            }
            None => "mend it".to_owned(),
        };
        for cell in odd.iter().take(if are_few { usize::MAX } else { 1 }) {
            let cause = format!(
                "{} is no {kind}{others}, so {what} in column {} reads as text; {remedy}, or make \
                 the column \"string\"",
                grid.quote(cell),
                quote(column.name),
            );
            let messages = if is_key { &mut report.faults } else { &mut report.warnings };
            messages.add(grid.error_at(cell.at, cause));
        }
        return true;
    }
    false
}

/// A merged name over columns of several types is left out, as no rule could describe it.
pub fn of_sheet(table: &Table<'_>, records: usize) -> SheetSummary {
    let mut columns = Vec::new();
    for (name, field, repeats) in fields::leaves(&table.fields) {
        let own = table.slot(field.first)..table.slot(field.last.saturating_add(1));
        let filled = || own.clone().filter(|&slot| table.tallies[slot].filled_rows > 0);
        let Some(first) = filled().next().or(own.clone().next()) else { continue };
        let (kind, tally) = (table.types[first].kind, &table.tallies[first]);
        if filled().any(|slot| table.types[slot].kind != kind) {
            continue;
        }
        let declared = field.declared.as_deref();
        let rule = declared.map(|own| own.rule.clone()).unwrap_or_default();
        let has_default =
            rule.default.is_some() || declared.is_some_and(|own| own.default.is_some());
        let is_spread = repeats || matches!(field.shape, Shape::List);
        columns.push(ColumnSummary {
            name,
            kind,
            rule,
            is_spread,
            is_declared: declared.is_some(),
            has_odd_cells: tally.has_odd_cells,
            is_unique: tally.is_unique
                && !is_spread
                && (!has_default || tally.filled_rows == records),
            has_blanks: !has_default && (repeats || tally.filled_rows < records),
            is_empty: tally.filled_rows == 0,
            likely_list: tally.likely_list.filter(|_| !is_spread),
        });
    }
    SheetSummary {
        name: table.grid.sheet().map(str::to_owned),
        records,
        header: table.layout.header_number(),
        key: table.options.key.clone(),
        columns,
    }
}
