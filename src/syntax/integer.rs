//! Decimal integers that may not fit 64 bits.

use crate::format::Value;
use crate::path::printable;

/// The value of `digits`, which may have a sign.
///
/// Beyond 64 bits it is a float if the digits are those of one, in full or as JavaScript prints
/// it. Otherwise it is an id or a hash that rounding would ruin, and is refused.
pub fn decimal(digits: &str) -> Result<Value, String> {
    if let Ok(int) = digits.parse() {
        return Ok(Value::Int(int));
    }
    let magnitude = digits.trim_start_matches(['+', '-', '0']);
    let is_spelt = |float: &f64| {
        magnitude == format!("{:.0}", float.abs()) || magnitude == float.abs().to_string()
    };
    digits.parse().ok().filter(is_spelt).map(Value::Float).ok_or_else(|| too_wide(digits))
}

pub fn too_wide(literal: &str) -> String {
    format!(
        "the integer {} does not fit a signed 64-bit integer; quote it to keep its digits, or \
         write it as a float to have it rounded",
        printable(literal.as_bytes())
    )
}
