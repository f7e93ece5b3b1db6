//! A list of cells in memory. Each is told by how it differs from the one before, which for most
//! cells of a text file takes one byte.

use super::grid::{Cell, Content, Position, Span};
use crate::format::reserve;

/// A first byte below this is the length of a text that follows the last one, in the next column.
/// Any other holds a step, a kind of content, and `GAP` if a text starts somewhere else.
const LONG_FORM: u8 = 0x80;
const GAP: u8 = 0x40;
const LONGEST: usize = 32;

mod step {
    pub const DOWN: u8 = 0;
    pub const NEW_ROW: u8 = 1 << 3;
    /// The number of rows down follows, and the column.
    pub const JUMP: u8 = 2 << 3;
    pub const MASK: u8 = 3 << 3;
}

mod kind {
    pub const TEXT: u8 = 0;
    pub const ERROR: u8 = 1;
    pub const NUMBER: u8 = 2;
    pub const ROUNDED: u8 = 3;
    pub const FALSE: u8 = 4;
    pub const TRUE: u8 = 5;
    pub const UNCOMPUTED: u8 = 6;
    pub const MASK: u8 = 7;
}

/// What the next cell is told against.
#[derive(Clone, Copy, Default)]
struct Last {
    at: Position,
    text_end: u32,
}

#[derive(Default)]
pub struct CellList {
    bytes: Vec<u8>,
    len: usize,
    last: Last,
}

impl CellList {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> Cells<'_> {
        Cells { bytes: &self.bytes, last: Last::default() }
    }

    #[inline]
    pub fn push(&mut self, Cell { at, content }: Cell) {
        reserve(&mut self.bytes, LONGEST);
        self.len += 1;
        let last = std::mem::replace(&mut self.last.at, at);
        let down = at.row.wrapping_sub(last.row);
        if let Content::Text(Span(start, end)) = content
            && (down, at.column, start) == (0, last.column.wrapping_add(1), self.last.text_end)
            && end - start < u32::from(LONG_FORM)
        {
            self.last.text_end = end;
            return self.bytes.push((end - start) as u8);
        }
        let head = self.bytes.len();
        self.bytes.push(LONG_FORM);
        self.bytes[head] |= match down {
            1 if at.column == last.column => step::DOWN,
            1 if at.column == 0 => step::NEW_ROW,
            _ => {
                self.put(down);
                self.put(at.column);
                step::JUMP
            }
        };
        self.bytes[head] |= match content {
            Content::Text(span) => kind::TEXT | self.put_span(span),
            Content::Error(span) => kind::ERROR | self.put_span(span),
            Content::Number(number) => self.put_float(kind::NUMBER, number),
            Content::Rounded(number) => self.put_float(kind::ROUNDED, number),
            Content::Bool(false) => kind::FALSE,
            Content::Bool(true) => kind::TRUE,
            Content::Uncomputed => kind::UNCOMPUTED,
        };
    }

    #[inline]
    fn put_span(&mut self, Span(start, end): Span) -> u8 {
        let gap = start.wrapping_sub(std::mem::replace(&mut self.last.text_end, end));
        if gap != 0 {
            self.put(gap);
        }
        self.put(end - start);
        if gap == 0 { 0 } else { GAP }
    }

    fn put_float(&mut self, kind: u8, number: f64) -> u8 {
        self.bytes.extend(number.to_le_bytes());
        kind
    }

    /// Seven bits a byte, lowest first.
    #[inline]
    fn put(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

impl FromIterator<Cell> for CellList {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut list = Self::default();
        cells.into_iter().for_each(|cell| list.push(cell));
        list
    }
}

#[derive(Clone)]
pub struct Cells<'a> {
    bytes: &'a [u8],
    last: Last,
}

impl Cells<'_> {
    #[inline(always)]
    fn number(&mut self) -> Option<u32> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *self.bytes.split_off_first()?;
            number |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }

    #[inline(always)]
    fn span(&mut self, head: u8) -> Option<Span> {
        let gap = if head & GAP == 0 { 0 } else { self.number()? };
        let start = self.last.text_end.wrapping_add(gap);
        self.last.text_end = start + self.number()?;
        Some(Span(start, self.last.text_end))
    }

    fn float(&mut self) -> Option<f64> {
        let (bytes, rest) = self.bytes.split_first_chunk()?;
        self.bytes = rest;
        Some(f64::from_le_bytes(*bytes))
    }
}

impl Iterator for Cells<'_> {
    type Item = Cell;

    #[inline]
    fn next(&mut self) -> Option<Cell> {
        let head = *self.bytes.split_off_first()?;
        let Last { at: Position { row, column }, text_end } = self.last;
        if head < LONG_FORM {
            let at = Position { row, column: column.wrapping_add(1) };
            self.last = Last { at, text_end: text_end + u32::from(head) };
            return Some(Cell { at, content: Content::Text(Span(text_end, self.last.text_end)) });
        }
        let (down, column) = match head & step::MASK {
            step::DOWN => (1, column),
            step::NEW_ROW => (1, 0),
            _ => (self.number()?, self.number()?),
        };
        self.last.at = Position { row: row.wrapping_add(down), column };
        let content = match head & kind::MASK {
            kind::TEXT => Content::Text(self.span(head)?),
            kind::ERROR => Content::Error(self.span(head)?),
            kind::NUMBER => Content::Number(self.float()?),
            kind::ROUNDED => Content::Rounded(self.float()?),
            kind::FALSE => Content::Bool(false),
            kind::TRUE => Content::Bool(true),
            _ => Content::Uncomputed,
        };
        Some(Cell { at: self.last.at, content })
    }
}
