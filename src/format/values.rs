//! Lists of values in memory, each value in as few bytes as it needs.
//!
//! A [`Value`] takes 16 bytes, and `7,` in a source takes two. Equal values have equal bytes.

use super::tree::{BlobId, StrId, TableId, Value};

/// A first byte below this is an integer. Any other holds a kind and the payload's width.
const TAGGED: u8 = 0x80;
const LONGEST: usize = 9;
/// From this size on, a buffer grows by a quarter instead of doubling.
pub(super) const LARGE: usize = 1 << 20;

/// Makes room for `extra` more items. Under a cap on memory, unused room counts too.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, extra: usize) {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, extra: usize) {
        let step = if size_of_val(&items[..]) < LARGE { items.len() } else { items.len() / 4 };
        items.reserve_exact(step.max(extra).max(32));
    }
    if items.capacity() - items.len() < extra {
        grow(items, extra);
    }
}

/// A place in a [`ValueList`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    at: usize,
    len: usize,
}

#[derive(Default)]
pub struct ValueList {
    bytes: Vec<u8>,
    len: usize,
}

impl ValueList {
    #[inline]
    pub fn push(&mut self, value: Value) {
        reserve(&mut self.bytes, LONGEST);
        self.len += 1;
        let (kind, payload) = match value {
            Value::Int(int @ 0..128) => return self.bytes.push(int as u8),
            Value::Int(int) => (2, (int << 1 ^ int >> 63) as u64),
            _ => value.bits(),
        };
        if let Ok(byte) = u8::try_from(payload) {
            self.bytes.push(TAGGED | kind << 4 | 1);
            return self.bytes.push(byte);
        }
        let width = match payload.ilog2() / 8 + 1 {
            width @ ..=4 => width as u8,
            _ => 8,
        };
        let mut bytes = [TAGGED | kind << 4 | width; LONGEST];
        bytes[1..].copy_from_slice(&payload.to_le_bytes());
        let end = self.bytes.len() + 1 + usize::from(width);
        self.bytes.extend_from_slice(&bytes);
        self.bytes.truncate(end);
    }

    /// Pushes all of `ints` at once if each takes one byte, and returns whether it did.
    #[inline]
    pub(super) fn push_small(&mut self, ints: [u64; 4]) -> bool {
        let [a, b, c, d] = ints;
        let are_small = (a | b | c | d) < u64::from(TAGGED);
        if are_small {
            reserve(&mut self.bytes, ints.len());
            self.bytes.extend_from_slice(&[a as u8, b as u8, c as u8, d as u8]);
            self.len += ints.len();
        }
        are_small
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { at: self.bytes.len(), len: self.len }
    }

    pub fn values(&self) -> Values<'_> {
        self.since(Mark::default())
    }

    #[inline]
    pub fn since(&self, mark: Mark) -> Values<'_> {
        Values { bytes: &self.bytes[mark.at..], len: self.len - mark.len }
    }

    /// Where the next value will start, in bytes.
    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    /// The values from the byte `at` on, where one must start.
    #[inline]
    pub fn at(&self, at: usize) -> impl Iterator<Item = Value> {
        Values { bytes: &self.bytes[at..], len: self.len }
    }

    /// The first `N` of [`at`](Self::at).
    #[inline]
    pub fn read<const N: usize>(&self, at: usize) -> [Value; N] {
        Values { bytes: &self.bytes[at..], len: N }.first()
    }

    /// Where the value starts that is `count` after the one at the byte `at`.
    #[inline]
    pub fn after(&self, at: usize, count: usize) -> usize {
        let step = |at: usize, _| match self.bytes[at] {
            ..TAGGED => at + 1,
            first => at + 1 + usize::from(first & 0xF),
        };
        (0..count).fold(at, step)
    }

    #[inline]
    pub fn truncate(&mut self, mark: Mark) {
        let freed = self.bytes.len() - mark.at;
        self.bytes.truncate(mark.at);
        self.len = mark.len;
        if freed >= LARGE {
            self.bytes.shrink_to_fit();
        }
    }

    /// Moves the bytes since `mark` to `target`. Many go in parts, so as never to be held twice.
    #[inline]
    pub(super) fn move_to(&mut self, mark: Mark, target: &mut Vec<u8>) {
        let part = ((self.bytes.len() - mark.at) / 4).max(LARGE);
        while self.bytes.len() - mark.at > part {
            reserve(target, part);
            target.extend_from_slice(&self.bytes[mark.at..][..part]);
            self.bytes.drain(mark.at..mark.at + part);
            self.bytes.shrink_to_fit();
        }
        reserve(target, self.bytes.len() - mark.at);
        target.extend_from_slice(&self.bytes[mark.at..]);
        self.truncate(mark);
    }
}

impl FromIterator<Value> for ValueList {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut list = Self::default();
        values.into_iter().for_each(|value| list.push(value));
        list
    }
}

impl Mark {
    pub(super) fn at(self) -> usize {
        self.at
    }
}

/// Values to be read in order.
#[derive(Clone, Copy, Default)]
pub struct Values<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) len: usize,
}

impl Values<'_> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn to_vec(self) -> Vec<Value> {
        self.collect()
    }

    /// The first `N` values, with nulls for any that are missing.
    #[inline]
    pub fn first<const N: usize>(mut self) -> [Value; N] {
        std::array::from_fn(|_| self.next().unwrap_or(Value::Null))
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        self.len = self.len.checked_sub(1)?;
        let (&first, rest) = self.bytes.split_first()?;
        if first < TAGGED {
            self.bytes = rest;
            return Some(Value::Int(first.into()));
        }
        let (payload, rest) = rest.split_at_checked(usize::from(first & 0xF))?;
        self.bytes = rest;
        let payload = match *payload {
            [a] => u64::from(a),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c] => u32::from_le_bytes([a, b, c, 0]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => u64::from_le_bytes(*payload.first_chunk()?),
        };
        Some(match first >> 4 & 7 {
            0 => Value::Null,
            1 => Value::Bool(payload != 0),
            2 => Value::Int((payload >> 1) as i64 ^ -((payload & 1) as i64)),
            3 => Value::Float(f64::from_bits(payload)),
            4 => Value::Str(StrId(payload as u32)),
            5 => Value::Table(TableId(payload as u32)),
            6 => Value::Blob(BlobId(payload as u32)),
            _ => Value::Ref(StrId(payload as u32)),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}
