//! Rows that start with `##`: names, types and notes, as the Luban tool writes them.

use super::grid::{Grid, Row};
use crate::syntax::ColumnType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// `##` alone: the header if it comes first, else notes.
    Bare,
    /// `##var`: the header, or a further level of it.
    Names,
    Types,
    Groups,
    Notes,
}

impl Marker {
    pub fn of(grid: &Grid, row: Row<'_>) -> Option<Self> {
        let tags = tags(grid, row)?;
        let has = |wanted: &[&str]| tags.split('#').any(|tag| wanted.contains(&tag.trim()));
        Some(if tags.is_empty() {
            Self::Bare
        } else if has(&["var", "+", "column", "row"]) {
            Self::Names
        } else if has(&["type"]) {
            Self::Types
        } else if has(&["group"]) {
            Self::Groups
        } else {
            Self::Notes
        })
    }
}

/// What follows the `##`. A longer run of `#` is data, such as a wall in a map.
fn tags<'a>(grid: &'a Grid, row: Row<'_>) -> Option<&'a str> {
    let first = row.first().filter(|cell| cell.at.column == 0)?;
    grid.word(first)?.strip_prefix("##").filter(|tags| !tags.starts_with('#'))
}

/// Whether names run down the first column, and each record is a column.
pub fn is_vertical(grid: &Grid) -> bool {
    let tags = grid.cells().next().and_then(|first| tags(grid, &[first]));
    tags.is_some_and(|tags| tags.split('#').any(|tag| tag.trim() == "column"))
}

/// The type that a word such as `int`, `long?` or `string#path=icons` stands for, and whether
/// it ends in `?`. Lists, enums and classes have none.
pub fn type_named(word: &str) -> Option<(ColumnType, bool)> {
    let name = word.split(['#', '&']).next()?.trim();
    let kind = match name.trim_end_matches(['?', '!']).to_ascii_lowercase().as_str() {
        "byte" | "short" | "int" | "long" | "int32" | "int64" | "integer" => ColumnType::Integer,
        "float" | "double" | "number" => ColumnType::Float,
        "bool" | "boolean" => ColumnType::Boolean,
        "str" | "string" | "text" => ColumnType::String,
        _ => return None,
    };
    Some((kind, name.ends_with('?')))
}
