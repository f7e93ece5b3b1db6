//! The filled cells of one sheet. Blank cells take no room, however far apart the others are.

// Each source uses its own part of this.
#![cfg_attr(not(all(feature = "csv", feature = "xlsx")), allow(dead_code))]

use std::borrow::Cow;
use std::iter::Peekable;

use ahash::AHashMap;

use super::cells::{CellList, Cells};
use crate::format::reserve;
pub use crate::syntax::report::quote;
use crate::syntax::report::{Spot, letters};
use crate::syntax::{Place, SyntaxError};

pub const MAX_CELLS: usize = 1 << 25;
const MAX_COLUMNS: u32 = 1 << 20;
const MAX_TEXT_BYTES: usize = 1 << 31;

pub enum Origin {
    Text { delimiter: u8 },
    Workbook { sheet: String },
}

/// Rows and columns count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub row: u32,
    pub column: u32,
}

impl Position {
    fn flipped(self) -> Self {
        Self { row: self.column, column: self.row }
    }
}

impl From<(u32, u32)> for Position {
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}

/// A piece of the grid's text.
#[derive(Clone, Copy)]
pub struct Span(pub(super) u32, pub(super) u32);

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

#[derive(Clone, Copy)]
pub struct Cell {
    pub at: Position,
    pub content: Content,
}

/// The filled cells of one row, from left to right. Never empty.
pub type Row<'a> = &'a [Cell];

/// Where a row of a text file starts, and how many cells it spells out, blank ones included.
#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub row: u32,
    pub number: u32,
    pub width: u32,
}

impl Line {
    /// The line of a later row of the run that this one starts.
    fn continued(self, row: u32) -> Self {
        Self { row, number: self.number.saturating_add(row - self.row), ..self }
    }
}

pub struct Grid {
    pub origin: Origin,
    /// The last cell of each merged range, by its first.
    pub merges: AHashMap<Position, Position>,
    text: String,
    cells: CellList,
    /// Runs of rows that take one line each and are equally wide: the first, and the last row.
    lines: Vec<(Line, u32)>,
    transposed: bool,
}

impl Grid {
    pub fn new(origin: Origin) -> Self {
        Self {
            origin,
            lines: Vec::new(),
            merges: AHashMap::new(),
            text: String::new(),
            cells: CellList::default(),
            transposed: false,
        }
    }

    pub fn store(&mut self, text: &str) -> Result<Span, SyntaxError> {
        let start = self.text.len();
        if start + text.len() > MAX_TEXT_BYTES {
            return Err(self.error(format!("more text than the limit of {MAX_TEXT_BYTES} bytes")));
        }
        if self.text.capacity() - start < text.len() {
            self.text.reserve_exact(text.len().max(start / 4).max(256));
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
        if self.cells.iter().is_sorted_by(|a, b| a.at < b.at) {
            return Ok(());
        }
        let mut cells: Vec<Cell> = self.cells.iter().collect();
        cells.sort_unstable_by_key(|cell| cell.at);
        if let Some(pair) = cells.windows(2).find(|pair| pair[0].at == pair[1].at) {
            return Err(self.error_at(pair[0].at, "the file holds this cell twice"));
        }
        self.cells = cells.into_iter().collect();
        Ok(())
    }

    pub fn replace(&mut self, is_chosen: impl Fn(Position) -> bool, content: Content) {
        let replace = |cell: Cell| if is_chosen(cell.at) { Cell { content, ..cell } } else { cell };
        self.cells = self.cells.iter().map(replace).collect();
    }

    /// Swaps rows and columns. Messages still name cells as the file has them.
    pub fn transpose(&mut self) -> Result<(), SyntaxError> {
        self.transposed = !self.transposed;
        self.cells = self.cells.iter().map(|cell| Cell { at: cell.at.flipped(), ..cell }).collect();
        self.merges = self.merges.iter().map(|(from, to)| (from.flipped(), to.flipped())).collect();
        self.sort()
    }

    pub fn cells(&self) -> Cells<'_> {
        self.cells.iter()
    }

    pub fn rows(&self) -> impl Iterator<Item = Vec<Cell>> + Clone {
        rows_of(self.cells())
    }

    /// `None` in a text file.
    pub fn sheet(&self) -> Option<&str> {
        match &self.origin {
            Origin::Text { .. } => None,
            Origin::Workbook { sheet } => Some(sheet),
        }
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

    pub fn add_line(&mut self, line: Line) {
        match self.lines.last_mut() {
            Some((first, last)) if *last + 1 == line.row && first.continued(line.row) == line => {
                *last = line.row;
            }
            _ => {
                reserve(&mut self.lines, 1);
                self.lines.push((line, line.row));
            }
        }
    }

    pub fn line(&self, row: u32) -> Option<Line> {
        let (first, _) = self.lines.get(self.lines.partition_point(|&(_, last)| last < row))?;
        (first.row <= row).then(|| first.continued(row))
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
            Content::Text(span) => Some(trim(self.slice(span))),
            _ => None,
        }
    }

    /// A cell at `at` that holds `piece`, which must be a part of some [`word`](Self::word).
    pub fn part(&self, at: Position, piece: &str) -> Cell {
        let start = (piece.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Cell { at, content: Content::Text(Span(start, start + piece.len() as u32)) }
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
        self.spot(at).cell_name()
    }

    pub fn spot(&self, at: Position) -> Spot {
        let Position { row, column } = if self.transposed { at.flipped() } else { at };
        Spot { row, column, line: self.line(row).map(|line| line.number) }
    }

    pub fn error(&self, cause: impl ToString) -> SyntaxError {
        let place = match &self.origin {
            Origin::Text { .. } => Place::Whole,
            Origin::Workbook { sheet } => Place::Named(format!("sheet {}", quote(sheet))),
        };
        SyntaxError::new(place, cause)
    }

    pub fn error_at(&self, at: Position, cause: impl ToString) -> SyntaxError {
        SyntaxError::new(self.spot(at).place(self.sheet()), cause)
    }
}

/// The rows of `cells`, which are in reading order.
pub fn rows_of(
    cells: impl Iterator<Item = Cell> + Clone,
) -> impl Iterator<Item = Vec<Cell>> + Clone {
    let mut cells = cells.peekable();
    std::iter::from_fn(move || {
        let mut row = Vec::new();
        read_row(&mut cells, &mut row).then_some(row)
    })
}

/// Replaces `row` with the next row of `cells`, and says whether there was one.
#[inline]
pub fn read_row(cells: &mut Peekable<impl Iterator<Item = Cell>>, row: &mut Vec<Cell>) -> bool {
    row.clear();
    let Some(number) = cells.peek().map(|cell| cell.at.row) else { return false };
    while let Some(cell) = cells.next_if(|cell| cell.at.row == number) {
        row.push(cell);
    }
    true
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

/// [`str::trim`], made quick for the usual cell, which is asked for many times.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}
