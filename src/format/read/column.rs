//! The values of a table, or the keys of a shape.

use super::cursor::{Bits, Cursor, float32, float64, index, size, unzigzag};
use super::{Item, Reader};
use crate::format::error::Error;
use crate::format::header::HEADER_LEN;
use crate::format::limits::MAX_ENTRIES;
use crate::format::wire::{NARROW, POWERS_OF_TEN, STRIDE, packed};

#[derive(Clone, Copy, Debug)]
enum Layout {
    Tagged,
    Indexed(Bits),
    Packed { kind: u8, base: i64, numbers: Bits },
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub count: usize,
    /// The table that holds the column, from which its children are counted back.
    owner: usize,
    /// The first tagged value, or the end of a packed column.
    at: usize,
    layout: Layout,
}

impl Column {
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub(super) fn read(
        cursor: &mut Cursor<'_, '_>,
        owner: usize,
        count: usize,
        is_packed: bool,
    ) -> Result<Self, Error> {
        let layout = if is_packed {
            let kind = cursor.byte()?;
            if kind > packed::LAST {
                return Err(cursor.malformed());
            }
            Layout::Packed { kind, base: unzigzag(cursor.varint()?), numbers: cursor.bits(count)? }
        } else if count > NARROW {
            Layout::Indexed(cursor.bits(count.div_ceil(STRIDE))?)
        } else {
            Layout::Tagged
        };
        // A count that the file has no room for must not size an allocation.
        if count > MAX_ENTRIES || !is_packed && count > cursor.reader.body.len() - cursor.at {
            return Err(cursor.malformed());
        }
        Ok(Self { count, owner, at: cursor.at, layout })
    }

    #[inline(always)]
    pub fn malformed(&self) -> Error {
        Error::Malformed { at: HEADER_LEN + self.at }
    }

    /// The items from `position` on, which counts from 0.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn items<'r, 'a>(
        &self,
        reader: &'r Reader<'a>,
        position: usize,
    ) -> Result<Items<'r, 'a>, Error> {
        let position = position.min(self.count);
        let (at, first) = match self.layout {
            Layout::Packed { numbers, .. } => (numbers.at, position),
            Layout::Indexed(starts) if position >= STRIDE => {
                let group = position.min(self.count - 1) / STRIDE;
                (self.at.saturating_add(size(starts.get(reader, group)?)), group * STRIDE)
            }
            _ => (self.at, 0),
        };
        let items = Items { cursor: reader.cursor(at), column: *self, position: first };
        let items = if first < position { items.skip_to(position)? } else { items };
        if position > 0 && reader.fetch.is_some() {
            items.fetch_next_table()?;
        }
        Ok(items)
    }

    /// All the items, through the cursor that has just read the column's head.
    #[inline(always)]
    pub(super) fn items_after<'r, 'a>(self, cursor: Cursor<'r, 'a>) -> Items<'r, 'a> {
        let cursor = match self.layout {
            Layout::Packed { numbers, .. } => cursor.reader.cursor(numbers.at),
            _ => cursor,
        };
        Items { cursor, column: self, position: 0 }
    }

    pub fn get<'a>(&self, reader: &Reader<'a>, position: usize) -> Result<Item<'a>, Error> {
        self.items(reader, position)?.read()
    }

    /// Where the column ends, as an offset in the body.
    pub fn end(&self, reader: &Reader<'_>) -> Result<usize, Error> {
        match self.layout {
            Layout::Packed { .. } => Ok(self.at),
            _ => Ok(self.items(reader, self.count)?.cursor.at),
        }
    }

    /// Whether all its values are of one kind, which is never null.
    pub fn is_packed(&self) -> bool {
        matches!(self.layout, Layout::Packed { .. })
    }

    /// Whether the column is known to hold nothing but numbers.
    #[inline]
    pub fn is_numeric(&self) -> bool {
        let is_number = |kind| kind != packed::TABLE && kind != packed::SHARED_STRING;
        matches!(self.layout, Layout::Packed { kind, .. } if is_number(kind))
    }
}

pub struct Items<'r, 'a> {
    cursor: Cursor<'r, 'a>,
    column: Column,
    position: usize,
}

impl<'a> Items<'_, 'a> {
    #[inline(never)]
    fn skip_to(mut self, position: usize) -> Result<Self, Error> {
        while self.position < position {
            self.read()?;
        }
        Ok(self)
    }

    /// A table that is picked out by position is about to be read. Fetching it now fails `rows[i]`
    /// if the file was overwritten, instead of handing out a row of which no field can be read.
    #[inline(always)]
    fn fetch_next_table(&self) -> Result<(), Error> {
        #[inline(never)]
        fn fetch(mut items: Items<'_, '_>) -> Result<(), Error> {
            let Ok(Item::Table(at)) = items.read() else { return Ok(()) };
            match items.cursor.reader.verify(at, 1) {
                Err(error @ Error::Unreadable(_)) => Err(error),
                // Damage belongs to the table, not to its neighbours in this column.
                _ => Ok(()),
            }
        }
        fetch(Self { ..*self })
    }

    /// Whether the column is known to hold nothing but numbers.
    #[inline]
    pub fn are_numeric(&self) -> bool {
        self.column.is_numeric()
    }

    /// Where the next item starts, as an offset in the body. In a packed column it does not move.
    pub fn offset(&self) -> usize {
        self.cursor.at
    }

    /// The position of the item that was read last, or that failed to be.
    #[inline]
    pub fn last_position(&self) -> Option<usize> {
        self.position.checked_sub(1)
    }

    /// The next item. Reading past the last is an error.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn read(&mut self) -> Result<Item<'a>, Error> {
        let position = self.position;
        if position >= self.column.count {
            return Err(self.column.malformed());
        }
        self.position += 1;
        let Layout::Packed { kind, base, numbers } = self.column.layout else {
            return self.cursor.value(self.column.owner);
        };
        let number = base.wrapping_add(self.cursor.field(numbers, position)? as i64);
        Ok(match kind {
            packed::INT => Item::Int(number),
            packed::TABLE => self.cursor.child(number as u64, self.column.owner)?,
            packed::SHARED_STRING => Item::Shared(index(number as u64)),
            packed::FLOAT32 => float32(number as u64),
            packed::FLOAT64 => float64(number as u64),
            _ => Item::Float(number as f64 / POWERS_OF_TEN[usize::from(kind - packed::DECIMAL)]),
        })
    }
}

impl<'a> Iterator for Items<'_, 'a> {
    type Item = Result<Item<'a>, Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        (self.position < self.column.count).then(|| self.read())
    }
}
