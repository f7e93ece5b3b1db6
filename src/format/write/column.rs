//! Writes a run of values, tagged or packed, whichever is shorter.

use super::census::{Census, UNLISTED};
use super::numbers::{
    as_decimal, as_float32, bit_width, byte_width, put_bits, put_sized, put_varint, varint_len,
    zigzag,
};
use crate::format::tree::{StrId, Tree, Value};
use crate::format::values::Values;
use crate::format::wire::{EMPTY_TABLE_AT, NARROW, PACKED, STRIDE, packed, tag};

/// A packed column has three bytes of its own, which fewer values seldom win back.
const FEWEST_PACKED: usize = 4;

pub struct Columns<'a> {
    pub tree: &'a Tree,
    pub census: &'a Census,
    /// Where each table that is written so far starts.
    pub table_offsets: Vec<u64>,
    /// Scratch: where each group of tagged values starts.
    starts: Vec<u64>,
}

impl<'a> Columns<'a> {
    pub fn new(tree: &'a Tree, census: &'a Census) -> Self {
        let table_offsets = vec![EMPTY_TABLE_AT as u64; tree.tables.len()];
        Self { tree, census, table_offsets, starts: Vec::new() }
    }

    /// Writes the column of the table at `owner`, and notes its form in the head at `head_at`.
    pub fn put(&mut self, out: &mut Vec<u8>, head_at: usize, owner: u64, values: Values<'_>) {
        let start = out.len();
        self.put_all_tagged(out, owner, values);
        let Some((kind, base, span)) = self.packing(values) else { return };
        let fields = (values.len() * usize::from(bit_width(span))).div_ceil(8);
        if 2 + varint_len(zigzag(base)) + fields < out.len() - start {
            out.truncate(start);
            out[head_at] |= PACKED as u8;
            out.push(kind);
            put_varint(out, zigzag(base));
            let numbers = values.map_while(|value| self.number(kind, value));
            put_bits(out, span, numbers.map(|number| number.wrapping_sub(base) as u64));
        }
    }

    fn put_all_tagged(&mut self, out: &mut Vec<u8>, owner: u64, values: Values<'_>) {
        let start = out.len();
        self.starts.clear();
        self.starts.reserve(values.len().div_ceil(STRIDE));
        for (position, value) in values.enumerate() {
            if position % STRIDE == 0 {
                self.starts.push((out.len() - start) as u64);
            }
            self.put_tagged(out, owner, value);
        }
        if values.len() > NARROW {
            let mut index = Vec::new();
            put_bits(&mut index, self.starts[self.starts.len() - 1], self.starts.iter().copied());
            out.reserve_exact(index.len());
            out.splice(start..start, index);
        }
    }

    #[inline]
    pub fn put_tagged(&self, out: &mut Vec<u8>, owner: u64, value: Value) {
        match value {
            Value::Null => out.push(tag::NULL),
            Value::Bool(truth) => out.push(if truth { tag::TRUE } else { tag::FALSE }),
            Value::Int(int) if int < 0 => put_sized(out, tag::NEGATIVE, !int as u64),
            Value::Int(int) => {
                put_small(out, tag::SMALL_INT..tag::SHORT_STRING, tag::POSITIVE, int as u64);
            }
            Value::Float(float) => put_float(out, float),
            Value::Str(id) => self.put_string(out, id),
            Value::Table(id) => put_child(out, owner, self.table_offsets[id.0 as usize]),
            Value::Blob(id) => {
                out.push(tag::BLOB);
                put_varint(out, self.census.blobs.index(id.0).into());
            }
            Value::Ref(id) => {
                out.push(tag::REFERENCE);
                put_varint(out, self.census.links.index(id.0).into());
            }
        }
    }

    #[inline]
    fn put_string(&self, out: &mut Vec<u8>, id: StrId) {
        let index = self.census.strings.index(id.0);
        if index == UNLISTED {
            let text = self.tree.string(id);
            put_small(out, tag::SHORT_STRING..tag::COMMON_STRING, tag::STRING, text.len() as u64);
            out.extend_from_slice(text);
        } else {
            put_small(out, tag::COMMON_STRING..tag::NEAR_TABLE, tag::SHARED_STRING, index.into());
        }
    }

    /// If all `values` are of one packable kind: that kind, the base, and the largest field.
    fn packing(&self, values: Values<'_>) -> Option<(u8, i64, u64)> {
        if values.len() < FEWEST_PACKED {
            return None;
        }
        let kind = match values.first() {
            [Value::Float(_)] => return self.float_packing(values),
            [Value::Int(_)] => packed::INT,
            [Value::Table(_)] => packed::TABLE,
            [Value::Str(_)] => packed::SHARED_STRING,
            _ => return None,
        };
        let (mut least, mut most) = (i64::MAX, i64::MIN);
        for value in values {
            let number = self.number(kind, value)?;
            (least, most) = (least.min(number), most.max(number));
        }
        Some((kind, least, most.abs_diff(least)))
    }

    fn float_packing(&self, values: Values<'_>) -> Option<(u8, i64, u64)> {
        let (mut places, mut are_single) = (Some(0), true);
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            let Value::Float(float) = value else { return None };
            places = places.and_then(|places| Some(as_decimal(float)?.0.max(places)));
            are_single &= as_float32(float).is_some();
            (least, most) = (least.min(float), most.max(float));
        }
        Some(match places.map(|places| packed::DECIMAL + places) {
            Some(kind) => {
                let [least, most] = [least, most].map(|own| self.number(kind, Value::Float(own)));
                (kind, least?, most?.abs_diff(least?))
            }
            None if are_single => (packed::FLOAT32, 0, u32::MAX.into()),
            None => (packed::FLOAT64, 0, u64::MAX),
        })
    }

    /// What stands for `value` in a packed column of `kind`, if anything can.
    #[inline(always)]
    fn number(&self, kind: u8, value: Value) -> Option<i64> {
        match (kind, value) {
            (packed::INT, Value::Int(int)) => Some(int),
            (packed::TABLE, Value::Table(id)) => Some(self.table_offsets[id.0 as usize] as i64),
            (packed::SHARED_STRING, Value::Str(id)) => {
                let index = self.census.strings.index(id.0);
                (index != UNLISTED).then_some(index.into())
            }
            (packed::FLOAT32, Value::Float(float)) => as_float32(float).map(i64::from),
            (packed::FLOAT64, Value::Float(float)) => Some(float.to_bits() as i64),
            (packed::DECIMAL.., Value::Float(float)) => {
                let (places, digits) = as_decimal(float)?;
                Some(digits * 10i64.pow((kind - packed::DECIMAL - places).into()))
            }
            _ => None,
        }
    }
}

/// Writes `number` as one of `own_tags` if it fits there, and else after a sized tag.
#[inline]
fn put_small(out: &mut Vec<u8>, own_tags: std::ops::Range<u8>, sized_tag: u8, number: u64) {
    if number < own_tags.len() as u64 {
        out.push(own_tags.start + number as u8);
    } else {
        put_sized(out, sized_tag, number);
    }
}

#[inline]
fn put_child(out: &mut Vec<u8>, owner: u64, at: u64) {
    let distance = owner - at;
    if at == EMPTY_TABLE_AT as u64 {
        out.push(tag::EMPTY_TABLE);
    } else if distance <= u64::from(tag::POSITIVE - tag::NEAR_TABLE) {
        out.push(tag::NEAR_TABLE + distance as u8 - 1);
    } else if byte_width(distance) <= byte_width(at) {
        put_sized(out, tag::TABLE_BACK, distance);
    } else {
        put_sized(out, tag::TABLE_AT, at);
    }
}

#[inline]
fn put_float(out: &mut Vec<u8>, float: f64) {
    if let Some((places, digits)) = as_decimal(float) {
        put_sized(out, tag::DECIMAL + 4 * places, zigzag(digits));
    } else if let Some(bits) = as_float32(float) {
        out.push(tag::FLOAT32);
        out.extend_from_slice(&bits.to_le_bytes());
    } else {
        out.push(tag::FLOAT64);
        out.extend_from_slice(&float.to_le_bytes());
    }
}
