//! Lua's numerals.

use super::lexer::is_in_word;
use crate::format::Value;
use crate::path::printable;

/// The value of the numeral that begins `text`, and its length.
pub fn read(text: &[u8]) -> Result<(Value, usize), String> {
    let is_hex = matches!(text, [b'0', b'x' | b'X', ..]);
    let exponent_mark = if is_hex { b'p' } else { b'e' };
    let continues = |pair: &&[u8]| match pair[1] {
        b'+' | b'-' => pair[0].to_ascii_lowercase() == exponent_mark,
        byte => is_in_word(byte) || byte == b'.',
    };
    let numeral = &text[..1 + text.windows(2).take_while(continues).count()];
    let value = str::from_utf8(numeral).ok().and_then(|numeral| match is_hex {
        true => hexadecimal(&numeral[2..]),
        false => decimal(numeral),
    });
    let value = value.ok_or_else(|| format!("malformed number '{}'", printable(numeral)))?;
    Ok((value, numeral.len()))
}

/// An integer that overflows is a float.
fn decimal(numeral: &str) -> Option<Value> {
    numeral.parse().map(Value::Int).or_else(|_| numeral.parse().map(Value::Float)).ok()
}

/// An integer that overflows wraps around.
fn hexadecimal(numeral: &str) -> Option<Value> {
    let (digits, exponent) = split(numeral, ['p', 'P']);
    let (whole, fraction) = split(digits, ['.', '.']);
    let all = || whole.chars().chain(fraction.unwrap_or("").chars()).map(|c| c.to_digit(16));
    if all().next().is_none() || all().any(|digit| digit.is_none()) {
        return None;
    }
    let digits = all().flatten().map(u64::from);
    if fraction.is_none() && exponent.is_none() {
        return Some(Value::Int(digits.fold(0, |int, digit| int << 4 | digit) as i64));
    }
    let mut exponent = exponent.map_or(Some(0), binary_exponent)?;
    exponent -= 4 * fraction.map_or(0, str::len) as i64;
    let mut mantissa = 0u64;
    for digit in digits {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down can only break a tie, which one low bit does for them all.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(Value::Float(nearest_float(mantissa, exponent)))
}

fn split(text: &str, marks: [char; 2]) -> (&str, Option<&str>) {
    text.split_once(marks).map_or((text, None), |(before, after)| (before, Some(after)))
}

fn binary_exponent(text: &str) -> Option<i64> {
    const BEYOND_ANY_FILE: i64 = 1 << 56;
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = digits.parse().unwrap_or(i64::MAX).min(BEYOND_ANY_FILE);
    Some(if text.starts_with('-') { -size } else { size })
}

/// `mantissa` times two to the `exponent`, rounded once, with ties to even.
fn nearest_float(mantissa: u64, exponent: i64) -> f64 {
    const LOWEST_BIT: i64 = -1074;
    let Some(width) = mantissa.checked_ilog2() else { return 0.0 };
    let highest_bit = exponent + i64::from(width);
    if highest_bit > 1023 {
        return f64::INFINITY;
    } else if highest_bit < LOWEST_BIT - 1 {
        return 0.0;
    }
    let last_bit = (highest_bit - 52).max(LOWEST_BIT);
    let fixed_point = u128::from(mantissa) << (64 + exponent - last_bit);
    let (kept, dropped) = ((fixed_point >> 64) as u64, fixed_point as u64);
    let rounds_up = (dropped, kept & 1) > (1 << 63, 0);
    // The leading bit of `kept` carries into the exponent field, as does a rounding overflow.
    f64::from_bits((((last_bit - LOWEST_BIT) as u64) << 52) + kept + u64::from(rounds_up))
}
