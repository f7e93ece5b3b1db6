//! The sheet options of `register`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnType {
    String,
    Integer,
    Float,
    Boolean,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SheetOptions {
    /// Read only this sheet of a workbook.
    pub sheet: Option<String>,
    /// The header's row, from 1. Found by looking when absent.
    pub header: Option<usize>,
    /// Rows to leave out below the header.
    pub skip: usize,
    /// Types by column name, sorted by name.
    pub types: Vec<(String, ColumnType)>,
    /// The columns that key the records, outermost first. Empty for a list.
    pub key: Vec<String>,
}
