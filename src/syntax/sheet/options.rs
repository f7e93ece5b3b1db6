//! The sheet options of `register`.

use std::borrow::Cow;

use super::Rule;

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

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// For a message.
    pub fn described(self) -> &'static str {
        ["a string", "a 64-bit integer", "a number", "a boolean"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetOptions {
    /// Read only this sheet of a workbook.
    pub sheet: Option<String>,
    /// The header's row, from 1, or 0 for a sheet that has none. Found by looking when absent.
    pub header: Option<usize>,
    /// Rows to leave out below the header.
    pub skip: usize,
    /// Types by column name, sorted by name.
    pub types: Vec<(String, ColumnType)>,
    /// Rules by column name, sorted by name. They outrank `types`.
    pub columns: Vec<(String, Rule)>,
    /// What differs for single sheets of a workbook, sorted by name.
    pub sheets: Vec<(String, OneSheet)>,
    /// Leave out the columns that have groups, none of which is this one.
    pub group: Option<String>,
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
    /// Use the defaults of a project file: more extensions, Luban's attributes, and no guessing of
    /// encodings.
    pub in_project: bool,
}

/// The options of one sheet, which outrank those of its workbook.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OneSheet {
    pub header: Option<usize>,
    pub skip: Option<usize>,
    pub types: Vec<(String, ColumnType)>,
    pub columns: Vec<(String, Rule)>,
    pub key: Option<Vec<String>>,
    pub decimal: Option<String>,
}

impl SheetOptions {
    pub fn own_of(&self, sheet: &str) -> Option<&OneSheet> {
        self.sheets.iter().find(|(name, _)| name == sheet).map(|(_, own)| own)
    }

    /// The options that `sheet` is read with.
    pub fn of_sheet(&self, sheet: &str) -> Cow<'_, Self> {
        let Some(own) = self.own_of(sheet) else { return Cow::Borrowed(self) };
        let mut all = Self { sheets: Vec::new(), ..self.clone() };
        let is_own = |name: &String| own.named_columns().any(|(_, own)| own == name);
        all.types.retain(|(name, _)| !is_own(name));
        all.types.extend(own.types.iter().cloned());
        all.columns.retain(|(name, _)| !is_own(name));
        all.columns.extend(own.columns.iter().cloned());
        all.header = own.header.or(all.header);
        all.skip = own.skip.unwrap_or(all.skip);
        all.key = own.key.clone().unwrap_or(all.key);
        all.decimal = own.decimal.clone().or(all.decimal);
        Cow::Owned(all)
    }

    /// Each column of `types` and `columns`, after the name of that option.
    pub fn named_columns(&self) -> impl Iterator<Item = (&'static str, &String)> {
        named_columns(&self.types, &self.columns)
    }

    /// Refuses what no file could be read with, and names the option. Sheets and rules have their
    /// own checks.
    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        if let Some(label) = &self.encoding
            && encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).is_none()
        {
            let cause = format!(
                "unknown encoding {label:?}; try \"utf-8\", \"utf-16le\", \"gbk\", \"big5\", \
                 \"shift_jis\" or \"windows-1252\""
            );
            return Err(("encoding", cause));
        }
        if let Some(delimiter) = &self.delimiter
            && (delimiter.len() != 1 || delimiter.contains(['"', '\r', '\n']))
        {
            let cause = format!(
                "delimiter must be one ASCII character, not a quote or a line end; got {delimiter:?}"
            );
            return Err(("delimiter", cause));
        }
        validate_shared(self.decimal.as_deref(), &self.key)
    }
}

impl OneSheet {
    pub fn named_columns(&self) -> impl Iterator<Item = (&'static str, &String)> {
        named_columns(&self.types, &self.columns)
    }

    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        validate_shared(self.decimal.as_deref(), self.key.as_deref().unwrap_or_default())
    }
}

fn named_columns<'a>(
    types: &'a [(String, ColumnType)],
    columns: &'a [(String, Rule)],
) -> impl Iterator<Item = (&'static str, &'a String)> {
    let types = types.iter().map(|(name, _)| ("types", name));
    types.chain(columns.iter().map(|(name, _)| ("columns", name)))
}

fn validate_shared(decimal: Option<&str>, key: &[String]) -> Result<(), (&'static str, String)> {
    if let Some(decimal) = decimal.filter(|mark| !matches!(*mark, "." | ",")) {
        return Err(("decimal", format!("decimal must be \".\" or \",\"; got {decimal:?}")));
    }
    match key.iter().enumerate().find(|(position, column)| key[..*position].contains(column)) {
        Some((_, column)) => Err(("key", format!("key names the column {column:?} twice"))),
        None => Ok(()),
    }
}
