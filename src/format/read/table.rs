//! Tables, their shapes, and finding a key.

use std::cmp::Ordering;

use super::column::{Column, Items};
use super::cursor::{Bits, index, size};
use super::{Item, Reader};
use crate::format::error::Error;
use crate::format::key::Key;
use crate::format::wire::{HEAD_BITS, NARROW, PACKED, SHAPED, bucket_count, bucket_of};

/// The string keys of a wide shape, grouped by hash.
#[derive(Clone, Copy, Debug)]
struct Buckets {
    string_keys: usize,
    starts: Bits,
    positions: Bits,
}

/// The keys of a table that is not a list: 1..`len`, then `keys`.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub id: u32,
    pub len: usize,
    pub keys: Column,
    buckets: Option<Buckets>,
}

impl Shape {
    /// Refuses a key that does not come after the one before it, or that the list part has too.
    /// Iteration goes from key to key, so a repeated one would never let it end.
    #[inline]
    pub fn check_order(&self, previous: Option<Key<'_>>, key: Key<'_>) -> Result<(), Error> {
        let is_listed = matches!(key, Key::Int(int) if int >= 1 && int as u64 <= self.len as u64);
        let is_after = previous.is_none_or(|previous| previous.order(&key).is_lt());
        if is_after && !is_listed { Ok(()) } else { Err(self.keys.malformed()) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StoredTable {
    /// The keys 1..`len` come first.
    pub len: usize,
    /// `None` for a list.
    pub shape: Option<Shape>,
    pub values: Column,
}

/// The keys of a table, in iteration order.
pub struct Keys<'r, 'a> {
    reader: &'r Reader<'a>,
    position: usize,
    shaped: Option<(&'r Shape, Items<'r, 'a>)>,
}

impl<'a> Keys<'_, 'a> {
    /// The next key, which must exist.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn read(&mut self) -> Result<Key<'a>, Error> {
        self.position += 1;
        match &mut self.shaped {
            Some((shape, items)) if self.position > shape.len => {
                self.reader.key(shape, items.read()?)
            }
            _ => Ok(Key::Int(self.position as i64)),
        }
    }
}

impl<'a> Reader<'a> {
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn table(&self, at: usize) -> Result<StoredTable, Error> {
        let mut cursor = self.cursor(at);
        let head = cursor.varint()?;
        let (len, count, shape) = if head & SHAPED == 0 {
            (size(head >> HEAD_BITS), size(head >> HEAD_BITS), None)
        } else {
            let shape = self.shape(index(head >> HEAD_BITS))?;
            (shape.len, shape.len.saturating_add(shape.keys.count), Some(shape))
        };
        let values = Column::read(&mut cursor, at, count, head & PACKED != 0)?;
        Ok(StoredTable { len, shape, values })
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn shape(&self, id: u32) -> Result<Shape, Error> {
        let fields = &self.header.0;
        let first = u64::from(fields.strings) + u64::from(fields.links);
        let mut cursor = self.record(first, fields.shapes, id)?;
        let len = size(cursor.varint()?);
        let head = cursor.varint()?;
        let count = size(head >> HEAD_BITS);
        let string_keys = if count > NARROW { size(cursor.varint()?) } else { 0 };
        if string_keys > count.min(u32::MAX as usize) {
            return Err(cursor.malformed());
        }
        let mut buckets = None;
        if string_keys > 0 {
            let starts = cursor.bits(bucket_count(string_keys) + 1)?;
            buckets = Some(Buckets { string_keys, starts, positions: cursor.bits(string_keys)? });
        }
        let keys = Column::read(&mut cursor, 0, count, head & PACKED != 0)?;
        Ok(Shape { id, len, keys, buckets })
    }

    /// The position of `key` in iteration order, from 0.
    #[inline]
    pub fn find(&self, table: &StoredTable, key: Key<'_>) -> Result<Option<usize>, Error> {
        match (key, &table.shape) {
            (Key::Int(int), _) if int >= 1 && int as u64 <= table.len as u64 => {
                Ok(Some(int as usize - 1))
            }
            (_, None) => Ok(None),
            (_, Some(shape)) => Ok(self.find_in_shape(shape, key)?.map(|at| table.len + at)),
        }
    }

    pub fn get(&self, table: &StoredTable, key: Key<'_>) -> Result<Option<Item<'a>>, Error> {
        self.find(table, key)?.map(|position| table.values.get(self, position)).transpose()
    }

    /// The keys from `position` on, which counts from 0.
    #[inline]
    pub fn keys<'r>(
        &'r self,
        table: &'r StoredTable,
        position: usize,
    ) -> Result<Keys<'r, 'a>, Error> {
        let start = |shape: &'r Shape| {
            shape.keys.items(self, position.saturating_sub(shape.len)).map(|items| (shape, items))
        };
        Ok(Keys { reader: self, position, shaped: table.shape.as_ref().map(start).transpose()? })
    }

    /// The key at `position` in iteration order, from 0.
    pub fn key_at(&self, table: &StoredTable, position: usize) -> Result<Key<'a>, Error> {
        match &table.shape {
            Some(shape) if position >= table.len => self.shape_key(shape, position - table.len),
            _ => Ok(Key::Int(position as i64 + 1)),
        }
    }

    fn shape_key(&self, shape: &Shape, position: usize) -> Result<Key<'a>, Error> {
        self.key(shape, shape.keys.get(self, position)?)
    }

    fn find_in_shape(&self, shape: &Shape, key: Key<'_>) -> Result<Option<usize>, Error> {
        match (key, shape.buckets) {
            (Key::Str(text), Some(buckets)) => self.find_by_hash(shape, buckets, text),
            _ if shape.keys.count > NARROW => self.find_by_order(shape, key),
            _ => {
                for (position, own) in shape.keys.items(self, 0)?.enumerate() {
                    if self.key(shape, own?)? == key {
                        return Ok(Some(position));
                    }
                }
                Ok(None)
            }
        }
    }

    fn find_by_hash(
        &self,
        shape: &Shape,
        buckets: Buckets,
        text: &[u8],
    ) -> Result<Option<usize>, Error> {
        let bucket = bucket_of(text, bucket_count(buckets.string_keys));
        let start = size(buckets.starts.get(self, bucket)?);
        let end = size(buckets.starts.get(self, bucket + 1)?);
        for slot in start..end.min(buckets.string_keys) {
            let position = size(buckets.positions.get(self, slot)?);
            if self.shape_key(shape, position)? == Key::Str(text) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    fn find_by_order(&self, shape: &Shape, key: Key<'_>) -> Result<Option<usize>, Error> {
        let (mut low, mut high) = (0, shape.keys.count);
        while low < high {
            let middle = low + (high - low) / 2;
            match self.shape_key(shape, middle)?.order(&key) {
                Ordering::Equal => return Ok(Some(middle)),
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }
}
