//! The numbers that the reader and the writer agree on.

use twox_hash::XxHash3_64;

/// Bytes of body under one checksum.
pub const BLOCK: usize = 1024;
pub const CHECKSUM: usize = 8;

/// A column of more values than this has an index, and so has a shape of more keys.
pub const NARROW: usize = 32;
/// An indexed column notes where every so many values start.
pub const STRIDE: usize = 8;

/// Every body starts with the empty table.
pub const EMPTY_TABLE_AT: usize = 0;

/// Bits of a table's head.
pub const SHAPED: u64 = 1;
pub const PACKED: u64 = 2;
pub const HEAD_BITS: u32 = 2;

pub const POWERS_OF_TEN: [f64; 6] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5];

/// The first byte of a tagged value. Each constant starts a range that ends at the next one.
pub mod tag {
    // The tag holds the payload.
    pub const SMALL_INT: u8 = 0;
    pub const SHORT_STRING: u8 = 64;
    pub const COMMON_STRING: u8 = 96;
    pub const NEAR_TABLE: u8 = 144;
    // The tag holds the payload's width, 1 to 8 bytes.
    pub const POSITIVE: u8 = 176;
    pub const NEGATIVE: u8 = 184;
    pub const STRING: u8 = 192;
    pub const SHARED_STRING: u8 = 200;
    pub const TABLE_BACK: u8 = 208;
    pub const TABLE_AT: u8 = 216;
    /// Plus 4 for each decimal place, plus the width, 1 to 4 bytes, less one.
    pub const DECIMAL: u8 = 224;
    pub const NULL: u8 = 248;
    pub const FALSE: u8 = 249;
    pub const TRUE: u8 = 250;
    pub const FLOAT32: u8 = 251;
    pub const FLOAT64: u8 = 252;
    pub const EMPTY_TABLE: u8 = 253;
    pub const BLOB: u8 = 254;
    pub const REFERENCE: u8 = 255;
}

/// What the numbers of a packed column stand for.
pub mod packed {
    pub const INT: u8 = 0;
    pub const TABLE: u8 = 1;
    pub const SHARED_STRING: u8 = 2;
    pub const FLOAT32: u8 = 3;
    pub const FLOAT64: u8 = 4;
    /// Plus the number of decimal places.
    pub const DECIMAL: u8 = 5;
    pub const LAST: u8 = DECIMAL + 5;
}

/// Widths between 56 and 64 are left out, so that one 8-byte load reads any field.
pub fn is_bit_width(bits: u64) -> bool {
    matches!(bits, 1..=56 | 64)
}

pub fn block_checksum(content_id: u64, index: usize, block: &[u8]) -> [u8; CHECKSUM] {
    XxHash3_64::oneshot_with_seed(content_id.wrapping_add(index as u64), block).to_le_bytes()
}

pub fn bucket_count(string_keys: usize) -> usize {
    string_keys.div_ceil(2)
}

#[inline]
pub fn bucket_of(key: &[u8], buckets: usize) -> usize {
    (((XxHash3_64::oneshot(key) >> 32) * buckets as u64) >> 32) as usize
}
