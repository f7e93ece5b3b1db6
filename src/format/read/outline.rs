//! Tables that are read from start to end, which needs little of their shape.

use std::cell::Cell;

use super::Reader;
use super::column::{Column, Items};
use super::cursor::{index, size};
use crate::format::error::Error;
use crate::format::wire::{EMPTY_TABLE_AT, HEAD_BITS, PACKED, SHAPED};

/// Shapes are numbered by how often they are used, so these first ones have nearly all tables.
pub const COMMON_SHAPES: usize = 128;

/// The number of keys of each common shape that has few and no list part, or 0 until it is met.
pub type RecordSizes = [Cell<u8>];

#[derive(Clone, Copy)]
pub struct Outline {
    /// The keys 1..`len` come first.
    pub len: usize,
    /// How many other keys follow.
    pub keyed: usize,
    /// `None` for a list.
    pub shape: Option<u32>,
}

impl Outline {
    /// Whether this table, which is at `at`, was written as `[]`.
    #[inline(always)]
    pub fn is_empty_array(self, at: usize) -> bool {
        self.len == 0 && self.shape.is_none() && at != EMPTY_TABLE_AT
    }
}

impl<'a> Reader<'a> {
    /// The table at `at`, and its values. `sizes` must serve this file alone.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn outline(
        &self,
        at: usize,
        sizes: &RecordSizes,
    ) -> Result<(Outline, Items<'_, 'a>), Error> {
        let mut cursor = self.cursor(at);
        let head = cursor.varint()?;
        let outline = if head & SHAPED == 0 {
            Outline { len: size(head >> HEAD_BITS), keyed: 0, shape: None }
        } else {
            let id = index(head >> HEAD_BITS);
            let (len, keyed) = match sizes.get(id as usize).map_or(0, Cell::get) {
                0 => self.measure_shape(id, sizes)?,
                keyed => (0, keyed.into()),
            };
            Outline { len, keyed, shape: Some(id) }
        };
        let count = outline.len.saturating_add(outline.keyed);
        let values = Column::read(&mut cursor, at, count, head & PACKED != 0)?;
        Ok((outline, values.items_after(cursor)))
    }

    #[inline(never)]
    fn measure_shape(&self, id: u32, sizes: &RecordSizes) -> Result<(usize, usize), Error> {
        let shape = self.shape(id)?;
        if let (0, Some(known)) = (shape.len, sizes.get(id as usize)) {
            known.set(shape.keys.count.try_into().unwrap_or(0));
        }
        Ok((shape.len, shape.keys.count))
    }
}
