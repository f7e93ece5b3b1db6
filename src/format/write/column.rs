//! Writes a run of values, tagged or packed, whichever is shorter.

use super::census::{Census, UNLISTED};
use super::numbers::{
    as_decimal, as_float32, bit_width, byte_width, put_bits, put_sized, put_varint, varint_len,
    zigzag,
};
use crate::format::tree::{StrId, Tree, Value};
use crate::format::wire::{EMPTY_TABLE_AT, NARROW, PACKED, STRIDE, packed, tag};

/// A packed column has three bytes of its own, which fewer values seldom win back.
const FEWEST_PACKED: usize = 4;

pub struct Columns<'a> {
    pub tree: &'a Tree,
    pub census: &'a Census,
    /// Where each table that is written so far starts.
    pub table_offsets: Vec<u64>,
    /// Scratch: where each group of tagged values starts, and the numbers of a packed column.
    starts: Vec<u64>,
    numbers: Vec<i64>,
}

impl<'a> Columns<'a> {
    pub fn new(tree: &'a Tree, census: &'a Census) -> Self {
        let table_offsets = vec![EMPTY_TABLE_AT as u64; tree.tables.len()];
        Self { tree, census, table_offsets, starts: Vec::new(), numbers: Vec::new() }
    }

    /// Writes the column of the table at `owner`, and notes its form in the head at `head_at`.
    pub fn put(&mut self, out: &mut Vec<u8>, head_at: usize, owner: u64, values: &[Value]) {
        let start = out.len();
        self.put_all_tagged(out, owner, values);
        let Some(kind) = self.pack(values) else { return };
        let (base, span) = match kind {
            packed::FLOAT32 => (0, u32::MAX.into()),
            packed::FLOAT64 => (0, u64::MAX),
            _ => {
                let widen = |(least, most): (i64, i64), &own| (least.min(own), most.max(own));
                let (least, most) = self.numbers.iter().fold((i64::MAX, i64::MIN), widen);
                (least, most.abs_diff(least))
            }
        };
        let fields = (values.len() * usize::from(bit_width(span))).div_ceil(8);
        if 2 + varint_len(zigzag(base)) + fields < out.len() - start {
            out.truncate(start);
            out[head_at] |= PACKED as u8;
            out.push(kind);
            put_varint(out, zigzag(base));
            put_bits(out, span, self.numbers.iter().map(|own| own.wrapping_sub(base) as u64));
        }
    }

    fn put_all_tagged(&mut self, out: &mut Vec<u8>, owner: u64, values: &[Value]) {
        let start = out.len();
        self.starts.clear();
        for group in values.chunks(STRIDE) {
            self.starts.push((out.len() - start) as u64);
            for &value in group {
                self.put_tagged(out, owner, value);
            }
        }
        if values.len() > NARROW {
            let mut index = Vec::new();
            put_bits(&mut index, self.starts[self.starts.len() - 1], self.starts.iter().copied());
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

    /// If all `values` are of one packable kind, fills `numbers` and returns that kind.
    fn pack(&mut self, values: &[Value]) -> Option<u8> {
        if values.len() < FEWEST_PACKED {
            return None;
        }
        let Self { numbers, table_offsets, census, .. } = self;
        let (kind, is_whole) = match values[0] {
            Value::Float(_) => return pack_floats(numbers, values),
            Value::Int(_) => {
                let int = |value| if let Value::Int(int) = value { Some(int) } else { None };
                (packed::INT, fill(numbers, values, int))
            }
            Value::Table(_) => {
                let offset = |value| match value {
                    Value::Table(id) => Some(table_offsets[id.0 as usize] as i64),
                    _ => None,
                };
                (packed::TABLE, fill(numbers, values, offset))
            }
            Value::Str(_) => {
                let index = |value| match value {
                    Value::Str(id) if census.strings.index(id.0) != UNLISTED => {
                        Some(census.strings.index(id.0).into())
                    }
                    _ => None,
                };
                (packed::SHARED_STRING, fill(numbers, values, index))
            }
            _ => return None,
        };
        is_whole.then_some(kind)
    }
}

/// Whether every value gave a number.
#[inline]
fn fill(numbers: &mut Vec<i64>, values: &[Value], number: impl Fn(Value) -> Option<i64>) -> bool {
    numbers.clear();
    numbers.extend(values.iter().map_while(|&value| number(value)));
    numbers.len() == values.len()
}

fn pack_floats(numbers: &mut Vec<i64>, values: &[Value]) -> Option<u8> {
    if !values.iter().all(|value| matches!(value, Value::Float(_))) {
        return None;
    }
    let float = |value| if let Value::Float(float) = value { Some(float) } else { None };
    let decimal = |value| as_decimal(float(value)?);
    if let Some(most) = values.iter().try_fold(0, |most, &own| Some(decimal(own)?.0.max(most))) {
        let scale = |(places, digits): (u8, i64)| digits * 10i64.pow((most - places).into());
        fill(numbers, values, |value| decimal(value).map(scale));
        Some(packed::DECIMAL + most)
    } else if fill(numbers, values, |value| as_float32(float(value)?).map(i64::from)) {
        Some(packed::FLOAT32)
    } else {
        fill(numbers, values, |value| Some(value.bits().1 as i64));
        Some(packed::FLOAT64)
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
