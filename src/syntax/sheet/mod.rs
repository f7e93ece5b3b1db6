//! Sheets: rows of cells, read as records keyed by a header.
//!
//! `text` and `workbook` each read a file into grids of cells, which `table` makes into records.

mod options;
mod rule;

pub use options::{ColumnType, OneSheet, SheetOptions};
pub use rule::{Link, Rule};

#[cfg(any(feature = "csv", feature = "xlsx"))]
mod table;
#[cfg(all(test, feature = "csv", feature = "xlsx"))]
mod tests;
#[cfg(feature = "csv")]
mod text;
#[cfg(feature = "xlsx")]
mod workbook;

#[cfg(feature = "csv")]
pub use text::read_text;
#[cfg(feature = "xlsx")]
pub use workbook::read_workbook;
