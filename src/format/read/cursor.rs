//! Numbers and tagged values, from bytes that are verified just before they are read.

use super::{Item, Reader};
use crate::format::error::Error;
use crate::format::wire::{EMPTY_TABLE_AT, POWERS_OF_TEN, is_bit_width, tag};

/// A stored size. One that does not fit is out of bounds in any case.
#[inline]
pub fn size(stored: u64) -> usize {
    usize::try_from(stored).unwrap_or(usize::MAX)
}

/// A stored index. One that does not fit is beyond any directory.
#[inline]
pub fn index(stored: u64) -> u32 {
    u32::try_from(stored).unwrap_or(u32::MAX)
}

/// A range of tags. Matching on the ranges themselves would compile to a chain of comparisons.
#[derive(Clone, Copy)]
enum Family {
    SmallInt,
    ShortString,
    CommonString,
    NearTable,
    Positive,
    Negative,
    String,
    SharedString,
    TableBack,
    TableAt,
    Decimal,
    Single,
}

impl Family {
    /// For each 8 tags: every range starts at a multiple of that.
    const OF_TAGS: [Self; 32] = {
        let mut families = [Self::Single; 32];
        let mut group = 0;
        while group < families.len() {
            families[group] = match group as u8 * 8 {
                tag::SMALL_INT..tag::SHORT_STRING => Self::SmallInt,
                tag::SHORT_STRING..tag::COMMON_STRING => Self::ShortString,
                tag::COMMON_STRING..tag::NEAR_TABLE => Self::CommonString,
                tag::NEAR_TABLE..tag::POSITIVE => Self::NearTable,
                tag::POSITIVE..tag::NEGATIVE => Self::Positive,
                tag::NEGATIVE..tag::STRING => Self::Negative,
                tag::STRING..tag::SHARED_STRING => Self::String,
                tag::SHARED_STRING..tag::TABLE_BACK => Self::SharedString,
                tag::TABLE_BACK..tag::TABLE_AT => Self::TableBack,
                tag::TABLE_AT..tag::DECIMAL => Self::TableAt,
                tag::DECIMAL..tag::NULL => Self::Decimal,
                tag::NULL.. => Self::Single,
            };
            group += 1;
        }
        families
    };
}

/// Moves forwards only. No method lends it to a function that is not inlined, so it can live in
/// registers.
#[derive(Clone, Copy)]
pub struct Cursor<'r, 'a> {
    pub reader: &'r Reader<'a>,
    pub at: usize,
    /// A start of the body that is verified from `at` on, so one comparison checks for both.
    checked: &'a [u8],
}

impl<'r, 'a> Cursor<'r, 'a> {
    #[inline]
    pub fn new(reader: &'r Reader<'a>, at: usize) -> Self {
        Self { reader, at, checked: reader.checked }
    }

    #[inline(always)]
    pub fn malformed(&self) -> Error {
        self.reader.malformed(self.at)
    }

    /// The next 8 bytes, of which only the first `len` count.
    #[cfg_attr(not(feature = "small"), inline(always))]
    fn peek(&mut self, len: usize) -> Result<u64, Error> {
        if let Some(word) = self.checked.get(self.at..).and_then(<[u8]>::first_chunk) {
            return Ok(u64::from_le_bytes(*word));
        }
        self.checked = self.reader.verify(self.at, len)?;
        let word = self.reader.bytes.get(self.at..).and_then(<[u8]>::first_chunk);
        word.map(|word| u64::from_le_bytes(*word)).ok_or_else(|| self.malformed())
    }

    /// An unsigned number of 1 to 8 bytes.
    #[inline(always)]
    fn uint(&mut self, width: u8) -> Result<u64, Error> {
        let word = self.peek(width.into())?;
        self.at += usize::from(width);
        Ok(word & u64::MAX >> (64 - 8 * u32::from(width)))
    }

    #[inline(always)]
    pub fn byte(&mut self) -> Result<u8, Error> {
        if self.at >= self.checked.len() {
            self.checked = self.reader.verify(self.at, 1)?;
        }
        let byte = *self.checked.get(self.at).ok_or_else(|| self.malformed())?;
        self.at += 1;
        Ok(byte)
    }

    #[inline(always)]
    fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        let end = self.at.saturating_add(len);
        if end > self.checked.len() {
            self.checked = self.reader.verify(self.at, len)?;
        }
        let taken = self.checked.get(self.at..end).ok_or_else(|| self.malformed())?;
        self.at = end;
        Ok(taken)
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn varint(&mut self) -> Result<u64, Error> {
        let first = self.byte()?;
        if first < 0x80 {
            return Ok(first.into());
        }
        let mut number = u64::from(first & 0x7F);
        let mut shift = 7;
        while shift < 64 {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
        Err(self.malformed())
    }

    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn string(&mut self) -> Result<&'a [u8], Error> {
        let len = size(self.varint()?);
        self.take(len)
    }

    /// Steps over a width and `count` fields of that width, without touching them.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn bits(&mut self, count: usize) -> Result<Bits, Error> {
        let width = self.byte()?;
        let bits = Bits { at: self.at, width };
        let len = (count as u64).saturating_mul(width.into()).div_ceil(8);
        self.at = self.at.saturating_add(size(len));
        if !is_bit_width(width.into()) || self.at > self.reader.body.len() {
            return Err(self.malformed());
        }
        Ok(bits)
    }

    /// Field `position` of `bits`. Positions must not go down from one call to the next.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn field(&mut self, bits: Bits, position: usize) -> Result<u64, Error> {
        let bit = (position as u64).wrapping_mul(bits.width.into());
        let skipped = (bit % 8) as usize;
        self.at = bits.at.saturating_add(size(bit / 8));
        let word = self.peek((skipped + usize::from(bits.width)).div_ceil(8))?;
        Ok(word >> skipped & u64::MAX >> (64 - bits.width))
    }

    /// Tables only point backwards from `owner`, their parent, so they cannot form a cycle.
    #[inline(always)]
    pub fn child(&self, at: u64, owner: usize) -> Result<Item<'a>, Error> {
        if at < owner as u64 { Ok(Item::Table(at as usize)) } else { Err(self.malformed()) }
    }

    /// The next tagged value of the table at `owner`.
    #[cfg_attr(not(feature = "small"), inline(always))]
    pub fn value(&mut self, owner: usize) -> Result<Item<'a>, Error> {
        let tag = self.byte()?;
        let width = (tag & 7) + 1;
        let back = |distance: u64| (owner as u64).checked_sub(distance).unwrap_or(u64::MAX);
        Ok(match Family::OF_TAGS[usize::from(tag >> 3)] {
            Family::SmallInt => Item::Int(tag.into()),
            Family::ShortString => Item::Str(self.take((tag - tag::SHORT_STRING).into())?),
            Family::CommonString => Item::Shared((tag - tag::COMMON_STRING).into()),
            Family::NearTable => self.child(back(u64::from(tag - tag::NEAR_TABLE) + 1), owner)?,
            Family::Positive => Item::Int(self.uint(width)? as i64),
            Family::Negative => Item::Int(!self.uint(width)? as i64),
            Family::String => {
                let len = size(self.uint(width)?);
                Item::Str(self.take(len)?)
            }
            Family::SharedString => Item::Shared(index(self.uint(width)?)),
            Family::TableBack => {
                let distance = self.uint(width)?;
                self.child(back(distance), owner)?
            }
            Family::TableAt => {
                let at = self.uint(width)?;
                self.child(at, owner)?
            }
            Family::Decimal => {
                let digits = unzigzag(self.uint((tag & 3) + 1)?);
                Item::Float(digits as f64 / POWERS_OF_TEN[usize::from(tag - tag::DECIMAL) / 4])
            }
            Family::Single => match tag {
                tag::NULL => Item::Null,
                tag::FALSE => Item::Bool(false),
                tag::TRUE => Item::Bool(true),
                tag::FLOAT32 => float32(self.uint(4)?),
                tag::FLOAT64 => float64(self.uint(8)?),
                tag::EMPTY_TABLE => self.child(EMPTY_TABLE_AT as u64, owner)?,
                tag::BLOB => Item::Blob(index(self.varint()?)),
                tag::REFERENCE => Item::Ref(index(self.varint()?)),
                _ => return Err(self.malformed()),
            },
        })
    }
}

#[inline]
pub fn unzigzag(stored: u64) -> i64 {
    (stored >> 1) as i64 ^ -((stored & 1) as i64)
}

#[inline]
pub fn float32(bits: u64) -> Item<'static> {
    float64(f64::from(f32::from_bits(bits as u32)).to_bits())
}

/// LuaJIT keeps pointers in the payload of NaNs, so only the plain NaN may leave here.
#[inline]
pub fn float64(bits: u64) -> Item<'static> {
    let float = f64::from_bits(bits);
    Item::Float(if float.is_nan() { f64::NAN } else { float })
}

/// Unsigned fields of `width` bits each, lowest bit first.
#[derive(Clone, Copy, Debug)]
pub struct Bits {
    pub at: usize,
    pub width: u8,
}

impl Bits {
    #[inline]
    pub fn get(self, reader: &Reader<'_>, position: usize) -> Result<u64, Error> {
        reader.cursor(self.at).field(self, position)
    }
}
