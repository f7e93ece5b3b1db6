//! The cells that a column refuses.

use super::columns::Column;
use super::declare::Source;
use super::grid::{Cell, Content, MAX_CELLS, quote};
use super::number::is_numeric;
use super::reading::Reading;
use crate::syntax::{ColumnType, Findings, SyntaxError};

/// How a spreadsheet writes a failed formula into a text file.
const ERROR_TEXTS: [&str; 8] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"];

/// What starts a row that follows the data, without being data.
const FOOTERS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "summe", "合计", "总计", "合計", "```"];

/// Refuses cells whose value the file does not hold. A survey goes on without them.
pub fn remove_unreadable(
    column: &mut Column<'_>,
    findings: &mut Findings,
) -> Result<(), SyntaxError> {
    let (grid, cells, declared) = (column.grid, &column.cells, column.declared());
    if cells.len() > MAX_CELLS {
        return Err(grid.error(format!("a column has more items than the limit of {MAX_CELLS}")));
    }
    let is_given_as_text = declared.is_some_and(|own| {
        matches!(own.source, Source::Types | Source::Columns)
            && own.rule.kind == Some(ColumnType::String)
    });
    let keeps_errors = !column.field.named || is_given_as_text;
    let is_float = declared.is_some_and(|own| own.rule.kind == Some(ColumnType::Float))
        && column.wanted.is_some();
    let assumes_separator = declared.is_some_and(|own| own.assumes_separator);
    let is_error_text = |cell: &Cell| grid.word(cell).is_some_and(|w| ERROR_TEXTS.contains(&w));
    let spoils_numbers = cells.iter().any(|cell| is_error_text(&cell))
        && cells.iter().any(|cell| is_numeric(grid, &cell))
        && cells.iter().all(|cell| is_error_text(&cell) || is_numeric(grid, &cell));
    let cause_of = |cell: &Cell| {
        let failed =
            matches!(cell.content, Content::Error(_)) || (spoils_numbers && is_error_text(cell));
        Some(match cell.content {
            Content::Uncomputed => "the formula was saved without its result; open the workbook \
                                    in a spreadsheet program and save it again"
                .to_owned(),
            Content::Rounded(_) if !is_float => "this integer is too large for a number cell to \
                hold exactly; store it as text, or make the column \"float\" in `types`"
                .to_owned(),
            _ if failed && !keeps_errors => format!(
                "the formula failed with {}; mend it, or make the column \"string\" in `types`",
                grid.quote(cell)
            ),
            _ if assumes_separator && grid.word(cell)?.contains([',', ';']) => format!(
                "{} may be one item or several; give column {} its `separator`",
                grid.quote(cell),
                quote(column.name),
            ),
            _ => return None,
        })
    };
    let mut has_faults = false;
    for cell in cells.iter() {
        if let Some(cause) = cause_of(&cell) {
            findings.fault(grid.error_at(cell.at, cause))?;
            has_faults = true;
        }
    }
    if has_faults {
        column.cells = cells.iter().filter(|cell| cause_of(cell).is_none()).collect();
    }
    Ok(())
}

/// Refuses cells that are not of the type that is asked for, or break the column's rule.
pub fn refuse_misfits(
    column: &Column<'_>,
    reading: &Reading<'_>,
    findings: &mut Findings,
) -> Result<(), SyntaxError> {
    let grid = column.grid;
    let Some(declared) = column.declared().filter(|_| column.wanted.is_some()) else {
        return footer(column).map_or(Ok(()), |fault| findings.fault(fault));
    };
    let (rule, is_text) = (&declared.rule, reading.kind == ColumnType::String);
    let has_limits = rule.has_range() || !rule.one_of.is_empty();
    if is_text && !has_limits {
        return Ok(());
    }
    let name = quote(column.name);
    for cell in column.cells.iter() {
        let cause = if !is_text && reading.scalar(grid, &cell).is_none() {
            let asker = match declared.source {
                Source::Types => "the option `types` asks for",
                Source::Columns => &format!("the option `columns` asks for in {name}"),
                Source::PlainRow => {
                    "the row of types asks for; the option `types` overrides that row"
                }
                Source::MarkedRow => {
                    "the ##type row asks for; the option `types` overrides that row"
                }
            };
            format!("{} is not {}, which {asker}", grid.quote(&cell), reading.kind.described())
        } else if has_limits
            && let Some(cause) = reading.with_key(grid, &cell, |it| rule.objection(it))
        {
            format!("in column {name}, {} {cause}", grid.quote(&cell))
        } else {
            continue;
        };
        findings.fault(grid.error_at(cell.at, cause))?;
    }
    Ok(())
}

/// A row of totals would turn the ids above its label into text.
pub fn footer(column: &Column<'_>) -> Option<SyntaxError> {
    let (grid, cells) = (column.grid, &column.cells);
    let last = &cells.iter().last().filter(|_| cells.len() > 1)?;
    let mut above = cells.iter().take(cells.len() - 1);
    let label = grid.word(last)?.trim_end_matches(':');
    let is_footer = FOOTERS.iter().any(|footer| footer.eq_ignore_ascii_case(label));
    if !(column.field.named && is_footer && above.all(|cell| is_numeric(grid, &cell))) {
        return None;
    }
    let cause = format!(
        "{} is text below a column of numbers; start its row with ## if it is no record, or make \
         the column \"string\" in `types`",
        grid.quote(last)
    );
    Some(grid.error_at(last.at, cause))
}
