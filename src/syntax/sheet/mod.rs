//! Sheets: rows of cells, read as records keyed by a header.

mod options;

pub use options::{ColumnType, SheetOptions};
