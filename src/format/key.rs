//! Table keys and their one order.

use std::cmp::Ordering;

/// A table key. As in Lua, a float with an integer's value is that integer, and NaN is no key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key<'a> {
    Int(i64),
    Float(f64),
    Str(&'a [u8]),
    Bool(bool),
}

const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;

impl Key<'_> {
    /// The key that a Lua float stands for.
    pub fn from_float(number: f64) -> Option<Self> {
        let whole = number as i64;
        if number.is_nan() {
            None
        } else if whole as f64 == number && number < TWO_TO_63 {
            Some(Key::Int(whole))
        } else {
            Some(Key::Float(number))
        }
    }

    /// Numbers ascending, strings in natural order, `false`, `true`.
    pub fn order(&self, other: &Key<'_>) -> Ordering {
        match (*self, *other) {
            (Key::Str(a), Key::Str(b)) => natural_order(a, b),
            (Key::Int(a), Key::Int(b)) => a.cmp(&b),
            (Key::Float(a), Key::Float(b)) => a.total_cmp(&b),
            (Key::Int(a), Key::Float(b)) => int_against_float(a, b),
            (Key::Float(a), Key::Int(b)) => int_against_float(b, a).reverse(),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Key::Int(_) | Key::Float(_) => 0,
            Key::Str(_) => 1,
            Key::Bool(truth) => 2 + u8::from(*truth),
        }
    }
}

/// A float key is fractional or out of range, so it only ties with `i64::MAX` rounded up.
fn int_against_float(int: i64, float: f64) -> Ordering {
    (int as f64).total_cmp(&float).then(Ordering::Less)
}

/// Sorts `items` into iteration order and returns `n`, the length of the run 1..n that leads it.
/// The sort is stable, and of items with equal keys only the last is kept.
pub fn sort_for_iteration<'a, T>(items: &mut Vec<T>, key: impl Fn(&T) -> Key<'a>) -> usize {
    items.sort_by(|a, b| key(a).order(&key(b)));
    items.dedup_by(|later, kept| {
        let same = key(later) == key(kept);
        if same {
            std::mem::swap(later, kept);
        }
        same
    });
    let mut in_run = 0;
    let mut first = None;
    let mut scanned = 0;
    // Fractions may sit between the integers of the run.
    while let Some(item) = items.get(scanned) {
        match key(item) {
            Key::Int(int) if int == in_run as i64 + 1 => {
                let start = *first.get_or_insert(scanned);
                items.swap(start + in_run, scanned);
                in_run += 1;
            }
            Key::Int(int) if int < 1 => {}
            Key::Float(_) => {}
            _ => break,
        }
        scanned += 1;
    }
    if let Some(start) = first {
        items[start + in_run..scanned].sort_by(|a, b| key(a).order(&key(b)));
        items[..start + in_run].rotate_left(start);
    }
    in_run
}

/// Byte order, except that runs of digits compare by value. Ties (`01`, `1`) fall to byte order.
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let mut shared = shared_prefix(a, b);
    let (x, y) = (a.get(shared), b.get(shared));
    if !x.is_some_and(u8::is_ascii_digit) && !y.is_some_and(u8::is_ascii_digit) {
        return x.cmp(&y);
    }
    while shared > 0 && a[shared - 1].is_ascii_digit() {
        shared -= 1;
    }
    let (mut left, mut right) = (&a[shared..], &b[shared..]);
    loop {
        let order = match (left.first(), right.first()) {
            (None, None) => return a.cmp(b),
            (Some(x), Some(y)) if x.is_ascii_digit() && y.is_ascii_digit() => {
                let (x, y) = (take_number(&mut left), take_number(&mut right));
                x.len().cmp(&y.len()).then_with(|| x.iter().cmp(y))
            }
            (Some(x), Some(y)) if x == y => {
                (left, right) = (&left[1..], &right[1..]);
                Ordering::Equal
            }
            (x, y) => x.cmp(&y),
        };
        if order.is_ne() {
            return order;
        }
    }
}

#[inline]
fn shared_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut shared = 0;
    for (&left, &right) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let difference = u64::from_le_bytes(left) ^ u64::from_le_bytes(right);
        if difference != 0 {
            return shared + difference.trailing_zeros() as usize / 8;
        }
        shared += 8;
    }
    shared + a[shared..].iter().zip(&b[shared..]).take_while(|(x, y)| x == y).count()
}

/// Removes the leading digits from `text` and returns them without their leading zeros.
fn take_number<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (digits, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
    *text = rest;
    &digits[digits.iter().take_while(|&&c| c == b'0').count()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iteration_order_is_the_run_then_numbers_strings_and_booleans() {
        let text = |s: &'static str| Key::Str(s.as_bytes());
        let expected = vec![
            Key::Int(1),
            Key::Int(2),
            Key::Int(3),
            Key::Float(f64::NEG_INFINITY),
            Key::Int(-4),
            Key::Int(0),
            Key::Float(0.5),
            Key::Float(1.5),
            Key::Float(2.5),
            Key::Int(5),
            Key::Int(i64::MAX),
            Key::Float(TWO_TO_63),
            text(""),
            text("01"),
            text("1"),
            text("1a"),
            text("a long shared prefix 9"),
            text("a long shared prefix 10"),
            text("run"),
            text("run 2"),
            text("run 10"),
            Key::Bool(false),
            Key::Bool(true),
        ];
        let mut keys: Vec<_> = expected.iter().rev().chain(&expected).copied().collect();
        assert_eq!(sort_for_iteration(&mut keys, |key| *key), 3);
        assert_eq!(keys, expected);
    }
}
