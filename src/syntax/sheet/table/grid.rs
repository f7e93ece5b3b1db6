//! The filled cells of one sheet. Blank cells take no room, however far apart the others are.

// Each source uses its own part of this.
#![cfg_attr(not(all(feature = "csv", feature = "xlsx")), allow(dead_code))]

use std::borrow::Cow;

use ahash::AHashMap;

use crate::syntax::{Place, SyntaxError};

const MAX_CELLS: usize = 1 << 25;
const MAX_COLUMNS: u32 = 1 << 20;
const MAX_TEXT_BYTES: usize = 1 << 31;

pub enum Origin {
    Text { delimiter: u8 },
    Workbook { sheet: String },
}

/// Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub row: u32,
    pub column: u32,
}

impl Position {
    fn flipped(self) -> Self {
        Self { row: self.column, column: self.row }
    }
}

/// A piece of the grid's text.
#[derive(Clone, Copy)]
pub struct Span(u32, u32);

#[derive(Clone, Copy)]
pub enum Content {
    Text(Span),
    Number(f64),
    Bool(bool),
    /// A formula's failure, such as `#DIV/0!`.
    Error(Span),
    /// A formula that was saved without its result.
    Uncomputed,
    /// The nearest float to an integer that no float equals.
    Rounded(f64),
}

pub struct Cell {
    pub at: Position,
    pub content: Content,
}

/// The filled cells of one row, from left to right. Never empty.
pub type Row<'a> = &'a [Cell];

/// Where a row of a text file starts, and how many cells it spells out, blank ones included.
pub struct Line {
    pub row: u32,
    pub number: usize,
    pub width: u32,
}

pub struct Grid {
    pub origin: Origin,
    pub lines: Vec<Line>,
    /// The last cell of each merged range, by its first.
    pub merges: AHashMap<Position, Position>,
    text: String,
    cells: Vec<Cell>,
    transposed: bool,
}

impl Grid {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            lines: Vec::new(),
            merges: AHashMap::new(),
            text: String::new(),
            cells: Vec::new(),
            transposed: false,
        }
    }

    pub fn store(&mut self, text: &str) -> Result<Span, SyntaxError> {
        let start = self.text.len();
        if start + text.len() > MAX_TEXT_BYTES {
            return Err(self.error(format!("more text than the limit of {MAX_TEXT_BYTES} bytes")));
        }
        self.text.push_str(text);
        Ok(Span(start as u32, self.text.len() as u32))
    }

    pub fn push(&mut self, at: Position, content: Content) -> Result<(), SyntaxError> {
        if self.cells.len() == MAX_CELLS {
            return Err(self.error(format!("more filled cells than the limit of {MAX_CELLS}")));
        }
        if at.column >= MAX_COLUMNS {
            return Err(self.error_at(at, format!("more columns than the limit of {MAX_COLUMNS}")));
        }
        self.cells.push(Cell { at, content });
        Ok(())
    }

    /// Puts cells that were pushed in any order into reading order.
    pub fn sort(&mut self) -> Result<(), SyntaxError> {
        self.cells.sort_unstable_by_key(|cell| cell.at);
        match self.cells.windows(2).find(|pair| pair[0].at == pair[1].at) {
            Some(pair) => Err(self.error_at(pair[0].at, "the file holds this cell twice")),
            None => Ok(()),
        }
    }

    /// Swaps rows and columns. Messages still name cells as the file has them.
    pub fn transpose(&mut self) -> Result<(), SyntaxError> {
        self.transposed = !self.transposed;
        for cell in &mut self.cells {
            cell.at = cell.at.flipped();
        }
        self.merges = self.merges.iter().map(|(from, to)| (from.flipped(), to.flipped())).collect();
        self.sort()
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.cells.chunk_by(|a, b| a.at.row == b.at.row)
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn delimiter(&self) -> Option<u8> {
        match self.origin {
            Origin::Text { delimiter } => Some(delimiter),
            Origin::Workbook { .. } => None,
        }
    }

    pub fn line(&self, row: u32) -> Option<&Line> {
        self.lines.binary_search_by_key(&row, |line| line.row).ok().map(|at| &self.lines[at])
    }

    /// The cell as a text column holds it.
    pub fn text(&self, cell: &Cell) -> Cow<'_, str> {
        match cell.content {
            Content::Text(span) | Content::Error(span) => self.slice(span).into(),
            Content::Number(number) | Content::Rounded(number) => {
                let is_plain = number == 0.0 || (1e-7..1e21).contains(&number.abs());
                if is_plain { format!("{number}") } else { format!("{number:e}") }.into()
            }
            Content::Bool(truth) => if truth { "TRUE" } else { "FALSE" }.into(),
            Content::Uncomputed => "=".into(),
        }
    }

    /// The text without the spaces around it, if the cell holds text.
    pub fn word(&self, cell: &Cell) -> Option<&str> {
        match cell.content {
            Content::Text(span) => Some(self.slice(span).trim()),
            _ => None,
        }
    }

    fn slice(&self, Span(start, end): Span) -> &str {
        &self.text[start as usize..end as usize]
    }

    /// The cell's text for a message.
    pub fn quote(&self, cell: &Cell) -> String {
        quote(&self.text(cell))
    }

    /// What a column without a name is called.
    pub fn column_label(&self, column: u32) -> String {
        if self.transposed { format!("row{}", u64::from(column) + 1) } else { letters(column) }
    }

    /// Such as `C7`.
    pub fn cell_name(&self, at: Position) -> String {
        let at = self.as_saved(at);
        format!("{}{}", letters(at.column), u64::from(at.row) + 1)
    }

    fn as_saved(&self, at: Position) -> Position {
        if self.transposed { at.flipped() } else { at }
    }

    pub fn error(&self, cause: impl ToString) -> SyntaxError {
        let place = match &self.origin {
            Origin::Text { .. } => Place::Whole,
            Origin::Workbook { sheet } => Place::Named(format!("sheet {}", quote(sheet))),
        };
        SyntaxError::new(place, cause)
    }

    pub fn error_at(&self, at: Position, cause: impl ToString) -> SyntaxError {
        let cell = self.cell_name(at);
        let place = match (&self.origin, self.line(self.as_saved(at).row)) {
            (Origin::Workbook { sheet }, _) => format!("sheet {}, cell {cell}", quote(sheet)),
            (_, Some(line)) => format!("line {}, cell {cell}", line.number),
            (_, None) => format!("cell {cell}"),
        };
        SyntaxError::new(Place::Named(place), cause)
    }
}

/// The cell of `row` in `column`, if it is filled.
pub fn cell_in(row: &[Cell], column: u32) -> Option<&Cell> {
    row.binary_search_by_key(&column, |cell| cell.at.column).ok().map(|at| &row[at])
}

/// The cells of `row` from column `first` to column `last`.
pub fn cells_in(row: &[Cell], first: u32, last: u32) -> &[Cell] {
    let from = &row[row.partition_point(|cell| cell.at.column < first)..];
    &from[..from.partition_point(|cell| cell.at.column <= last)]
}

/// `text` in quotes, escaped and cut to a length that suits a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn letters(column: u32) -> String {
    let mut name = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    name.push(char::from(b'A' + (column % 26) as u8));
    name
}
