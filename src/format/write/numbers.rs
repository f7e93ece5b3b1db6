//! Numbers as bytes.

use crate::format::wire::POWERS_OF_TEN;

#[inline]
pub fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn varint_len(number: u64) -> usize {
    ((number | 1).ilog2() / 7 + 1) as usize
}

pub fn put_string(out: &mut Vec<u8>, text: &[u8]) {
    put_varint(out, text.len() as u64);
    out.extend_from_slice(text);
}

#[inline]
pub fn byte_width(number: u64) -> u8 {
    ((number | 1).ilog2() / 8 + 1) as u8
}

/// Writes `number` in as few bytes as it needs, after a tag that counts them from `first_tag`.
#[inline]
pub fn put_sized(out: &mut Vec<u8>, first_tag: u8, number: u64) {
    let width = byte_width(number);
    let mut bytes = [first_tag + width - 1; 9];
    bytes[1..].copy_from_slice(&number.to_le_bytes());
    let end = out.len() + 1 + usize::from(width);
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

#[inline]
pub fn bit_width(largest: u64) -> u8 {
    match (largest | 1).ilog2() + 1 {
        bits @ ..=56 => bits as u8,
        _ => 64,
    }
}

/// Writes a width that fits `largest`, then the fields.
pub fn put_bits(out: &mut Vec<u8>, largest: u64, fields: impl Iterator<Item = u64>) {
    let width = bit_width(largest);
    out.push(width);
    put_fields(out, width, fields);
}

pub fn put_fields(out: &mut Vec<u8>, width: u8, fields: impl Iterator<Item = u64>) {
    let (mut pending, mut filled) = (0u128, 0);
    for field in fields {
        pending |= u128::from(field) << filled;
        filled += usize::from(width);
        if filled >= 64 {
            out.extend_from_slice(&(pending as u64).to_le_bytes());
            pending >>= 64;
            filled -= 64;
        }
    }
    out.extend_from_slice(&pending.to_le_bytes()[..filled.div_ceil(8)]);
}

#[inline]
pub fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

/// The fewest decimal places, and the 32-bit digits, that give exactly `float` when divided.
#[inline]
pub fn as_decimal(float: f64) -> Option<(u8, i64)> {
    POWERS_OF_TEN.iter().enumerate().find_map(|(places, power)| {
        let digits = (float * power + 0.5f64.copysign(float)) as i32;
        let is_exact = (f64::from(digits) / power).to_bits() == float.to_bits();
        is_exact.then_some((places as u8, digits.into()))
    })
}

/// The bits of `float` in single precision, if that loses nothing. All NaNs are one.
#[inline]
pub fn as_float32(float: f64) -> Option<u32> {
    if float.is_nan() {
        return Some(0x7FC0_0000);
    }
    (f64::from(float as f32) == float).then(|| (float as f32).to_bits())
}
