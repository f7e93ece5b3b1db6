//! A row of type names under a plain header, as many exporters ask for.

use super::grid::{Cell, Content, Grid, Row, cell_in};
use super::marker::type_named;
use super::number::is_numeric;
use crate::syntax::ColumnType;

#[derive(Clone, Copy, PartialEq)]
enum Named {
    Plain(ColumnType),
    Date,
    /// A list, a table or the like, whose column goes by its cells.
    Other,
}

/// As [`type_named`], with the further names that such a row uses.
pub fn type_in_row(word: &str) -> Option<(ColumnType, bool)> {
    let Named::Plain(kind) = named(word)? else { return None };
    Some((kind, type_named(word).map_or(word.ends_with('?'), |(_, nullable)| nullable)))
}

fn named(word: &str) -> Option<Named> {
    if let Some((kind, _)) = type_named(word) {
        return Some(Named::Plain(kind));
    }
    let name = word.trim_end_matches('?').to_ascii_lowercase();
    let is_generic = |outer: &str| matches!(outer, "list" | "array" | "map" | "dict" | "enum");
    Some(match name.as_str() {
        "int8" | "int16" | "uint" | "uint8" | "uint16" | "uint32" | "uint64" => {
            Named::Plain(ColumnType::Integer)
        }
        "float32" | "float64" => Named::Plain(ColumnType::Float),
        "date" | "time" | "datetime" => Named::Date,
        "table" | "json" => Named::Other,
        name if name.ends_with("[]") || name.split('<').next().is_some_and(is_generic) => {
            Named::Other
        }
        _ => return None,
    })
}

/// Whether `row` holds types, and not a record that happens to be of such words. `below` are the
/// next few rows.
pub fn is_type_row(grid: &Grid, row: Row<'_>, below: impl Iterator<Item = Vec<Cell>>) -> bool {
    let kinds = || row.iter().filter_map(|cell| grid.word(cell).and_then(named));
    let are_all_known = kinds().count() == row.len();
    // A game has types of its own, such as `Vector3`, but `number,date,name` may be a header.
    let are_most_known = 2 * kinds().count() > row.len()
        && kinds().any(|kind| kind == Named::Plain(ColumnType::Integer))
        && !row.iter().any(|cell| is_numeric(grid, cell));
    if !are_all_known && !are_most_known {
        return false;
    }
    let below: Vec<_> = below.collect();
    let is_borne_out = |name: &Cell| {
        let kind = grid.word(name).and_then(named);
        let cells = || below.iter().filter_map(|row| cell_in(row, name.at.column));
        let fitting =
            cells().filter(|cell| kind.is_some_and(|kind| shows(grid, cell, kind))).count();
        fitting > 0 && 2 * fitting >= cells().count()
    };
    let is_string = |cell: &Cell| {
        grid.word(cell).is_some_and(|word| matches!(word, "string" | "String" | "str"))
            && grid.word(cell) == grid.word(&row[0])
    };
    row.iter().any(is_borne_out)
        || are_all_known && row.len() > 1 && (below.is_empty() || row.iter().all(is_string))
}

/// Whether `cell` is of that kind, and could not be mere words.
fn shows(grid: &Grid, cell: &Cell, kind: Named) -> bool {
    let word = grid.word(cell).unwrap_or("");
    match kind {
        Named::Plain(ColumnType::String) | Named::Other => false,
        Named::Plain(ColumnType::Boolean) => {
            matches!(cell.content, Content::Bool(_))
                || is_numeric(grid, cell)
                || ["true", "false", "yes", "no"].iter().any(|own| own.eq_ignore_ascii_case(word))
        }
        Named::Plain(_) => is_numeric(grid, cell),
        Named::Date => is_numeric(grid, cell) || word.starts_with(|c: char| c.is_ascii_digit()),
    }
}
