//! The sheet options of `register`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColumnType {
    String,
    Integer,
    Float,
    Boolean,
}

impl ColumnType {
    /// What `types` may say, in the order of the variants.
    pub const NAMES: [&str; 4] = ["string", "integer", "float", "boolean"];

    pub fn named(name: &str) -> Option<Self> {
        let position = Self::NAMES.iter().position(|&own| own == name)?;
        Some([Self::String, Self::Integer, Self::Float, Self::Boolean][position])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SheetOptions {
    /// Read only this sheet of a workbook.
    pub sheet: Option<String>,
    /// The header's row, from 1, or 0 for a sheet that has none. Found by looking when absent.
    pub header: Option<usize>,
    /// Rows to leave out below the header.
    pub skip: usize,
    /// Types by column name, sorted by name.
    pub types: Vec<(String, ColumnType)>,
    /// The columns that key the records, outermost first. Empty for a list.
    pub key: Vec<String>,
    /// The encoding of a text file, by a label such as `gbk`. Found by looking when absent.
    pub encoding: Option<String>,
    /// The one character between the cells of a text file. Found by looking when absent.
    pub delimiter: Option<String>,
    /// The decimal mark, `.` or `,`. Found by looking when absent.
    pub decimal: Option<String>,
    /// Read `.xls` and `.ods` files too. They have looser limits, so the game must ask for them.
    pub any_workbook: bool,
}

impl SheetOptions {
    /// Refuses what no file could be read with.
    pub fn validate(&self) -> Result<(), String> {
        #[cfg(feature = "csv")]
        if let Some(label) = &self.encoding
            && encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).is_none()
        {
            return Err(format!(
                "unknown encoding {label:?}; try \"utf-8\", \"utf-16le\", \"gbk\", \"big5\", \
                 \"shift_jis\" or \"windows-1252\""
            ));
        }
        if let Some(delimiter) = &self.delimiter
            && (delimiter.len() != 1 || delimiter.contains(['"', '\r', '\n']))
        {
            return Err(format!(
                "delimiter must be one ASCII character, not a quote or a line end; got {delimiter:?}"
            ));
        }
        if let Some(decimal) = self.decimal.as_deref().filter(|mark| !matches!(*mark, "." | ",")) {
            return Err(format!("decimal must be \".\" or \",\"; got {decimal:?}"));
        }
        let mut columns = self.key.iter().enumerate();
        match columns.find(|(position, column)| self.key[..*position].contains(column)) {
            Some((_, column)) => Err(format!("key names the column {column:?} twice")),
            None => Ok(()),
        }
    }
}
