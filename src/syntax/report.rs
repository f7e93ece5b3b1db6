//! What a survey learns of a file. A read stops at the first fault, and a survey goes on.

use super::{ColumnType, Link, Place, Rule, SyntaxError};
use crate::format::Key;
use crate::path::{self, OwnedKey, Path};

/// Where the syntaxes put what they find. The default is a read's, which keeps nothing.
#[derive(Default)]
pub struct Findings(Option<Report>);

impl Findings {
    pub fn of_survey() -> Self {
        Self(Some(Report::default()))
    }

    /// Reports a fault after which the rest of the file still makes sense.
    pub fn fault(&mut self, fault: SyntaxError) -> Result<(), SyntaxError> {
        let Some(report) = self.report() else { return Err(fault) };
        report.faults.add(fault);
        Ok(())
    }

    /// As [`fault`](Self::fault), for the outcome of a step. `None` if a survey must do without it.
    pub fn attempt<T>(&mut self, step: Result<T, SyntaxError>) -> Result<Option<T>, SyntaxError> {
        step.map(Some).or_else(|fault| self.fault(fault).map(|()| None))
    }

    /// `None` unless this is a survey.
    pub fn report(&mut self) -> Option<&mut Report> {
        self.0.as_mut()
    }

    pub fn into_report(self) -> Report {
        self.0.unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Report {
    pub faults: Messages,
    pub warnings: Messages,
    /// The encoding, if it was guessed.
    pub encoding: Option<String>,
    pub sheets: Vec<SheetSummary>,
    /// What the cells name in other files, which a syntax cannot check.
    pub links: Vec<LinkColumn>,
}

#[derive(Default)]
pub struct Messages {
    kept: Vec<SyntaxError>,
    left_out: usize,
}

impl Messages {
    const MAX_KEPT: usize = 10_000;

    pub fn add(&mut self, message: SyntaxError) {
        if self.kept.len() < Self::MAX_KEPT {
            self.kept.push(message);
        } else {
            self.left_out += 1;
        }
    }

    /// Counts messages that are not worth making.
    pub fn leave_out(&mut self, count: usize) {
        self.left_out += count;
    }

    pub fn len(&self) -> usize {
        self.kept.len() + self.left_out
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The whole messages for the file called `name`, in the order of their places.
    pub fn in_file(&self, name: &str) -> Vec<String> {
        let placed = |own: &SyntaxError| (own.place != Place::Whole, own.in_file(name));
        let mut lines: Vec<_> = self.kept.iter().map(placed).collect();
        lines.sort_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| Key::Str(a.1.as_bytes()).order(&Key::Str(b.1.as_bytes())))
        });
        let rest = (self.left_out > 0).then(|| format!("{name}: and {} more", self.left_out));
        lines.into_iter().map(|(_, line)| line).chain(rest).collect()
    }
}

pub struct SheetSummary {
    /// `None` in a text file.
    pub name: Option<String>,
    pub records: usize,
    /// As the option `header` counts.
    pub header: usize,
    pub key: Vec<String>,
    pub columns: Vec<ColumnSummary>,
}

/// A column as it was read.
pub struct ColumnSummary {
    /// As `columns` spells it: `pos.x` for a nested one.
    pub name: String,
    pub kind: ColumnType,
    pub rule: Rule,
    /// The header makes it a list, by a merged name or a `*`.
    pub is_spread: bool,
    /// The header or an option says something of it.
    pub is_declared: bool,
    /// A few cells keep it from being numbers or booleans.
    pub has_odd_cells: bool,
    pub is_unique: bool,
    pub has_blanks: bool,
    pub is_empty: bool,
    /// The type of the items and the separator, if it is text that looks like lists of numbers.
    pub likely_list: Option<(ColumnType, char)>,
}

/// The cells of a column with `key_of`, `ref` or `file`.
pub struct LinkColumn {
    pub sheet: Option<String>,
    pub name: String,
    pub link: Link,
    /// Of its name.
    pub head: Spot,
    pub cells: Vec<(OwnedKey, Spot)>,
}

impl LinkColumn {
    /// The table whose keys its cells must be.
    pub fn table(&self) -> Option<&Path> {
        match &self.link {
            Link::KeyOf(table) | Link::Ref(table) => Some(table),
            Link::File => None,
        }
    }

    /// The path that a cell of this column stands for, in the file `owner`.
    pub fn target(&self, key: &OwnedKey, owner: &str) -> Option<Path> {
        let Some(table) = self.table() else {
            let name = path::normalize(text_of(key.as_key())?, Some(owner)).ok()?;
            return Some(Path { name, keys: Vec::new() });
        };
        let mut row = table.clone();
        row.keys.push(key.clone());
        Some(row)
    }

    pub fn fault(&self, at: Spot, cause: impl std::fmt::Display) -> SyntaxError {
        let cause = format!("in column {}, {cause}", quote(&self.name));
        SyntaxError::new(at.place(self.sheet.as_deref()), cause)
    }
}

/// A cell of a sheet, as the file has it. Rows and columns count from 0.
#[derive(Clone, Copy)]
pub struct Spot {
    pub row: u32,
    pub column: u32,
    /// In a text file, from 1.
    pub line: Option<u32>,
}

impl Spot {
    /// Such as `C7`.
    pub fn cell_name(self) -> String {
        format!("{}{}", letters(self.column), u64::from(self.row) + 1)
    }

    pub fn place(self, sheet: Option<&str>) -> Place {
        Place::Named(self.describe(sheet))
    }

    /// Such as `line 7, cell C7`.
    pub fn describe(self, sheet: Option<&str>) -> String {
        let cell = self.cell_name();
        match (sheet, self.line) {
            (Some(sheet), _) => format!("sheet {}, cell {cell}", quote(sheet)),
            (_, Some(line)) => format!("line {line}, cell {cell}"),
            (_, None) => format!("cell {cell}"),
        }
    }
}

pub(super) fn letters(column: u32) -> String {
    let mut name = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    name.push(char::from(b'A' + (column % 26) as u8));
    name
}

/// `text` in quotes, escaped and cut to a length that suits a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub fn text_of(value: Key<'_>) -> Option<&str> {
    let Key::Str(text) = value else { return None };
    str::from_utf8(text).ok()
}

/// A cell's value or a key, for a message.
pub fn show(value: Key<'_>) -> String {
    match value {
        Key::Int(int) => int.to_string(),
        Key::Float(float) => float.to_string(),
        Key::Str(text) => quote(&String::from_utf8_lossy(text)),
        Key::Bool(truth) => truth.to_string(),
    }
}
