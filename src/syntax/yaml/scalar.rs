//! What an unquoted YAML scalar means, by the core schema of YAML 1.2.

use crate::format::Value;
use crate::path::printable;
use crate::syntax::integer;

/// The null, boolean or number that `text` spells, or `None` if it is just text.
pub fn resolve(text: &str) -> Result<Option<Value>, String> {
    Ok(Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        _ => return number(text),
    }))
}

/// The value of a scalar that has the tag `!!kind`, or `None` if it is just text.
pub fn resolve_as(kind: &str, text: &str) -> Result<Option<Value>, String> {
    if matches!(kind, "str" | "timestamp") {
        return Ok(None);
    }
    match (kind, resolve(text)?) {
        ("float", Some(Value::Int(int))) => Ok(Some(Value::Float(int as f64))),
        ("null", value @ Some(Value::Null))
        | ("bool", value @ Some(Value::Bool(_)))
        | ("int", value @ Some(Value::Int(_)))
        | ("float", value @ Some(Value::Float(_))) => Ok(value),
        _ => Err(format!("'{}' is not a !!{kind}", printable(text.as_bytes()))),
    }
}

fn number(text: &str) -> Result<Option<Value>, String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let is_in = |radix, digits: &str| {
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    let in_radix = |radix| {
        let int = i128::from_str_radix(&unsigned[2..], radix).ok();
        let int = int.and_then(|int| (int * i128::from(sign)).try_into().ok());
        int.map(|int| Some(Value::Int(int))).ok_or_else(|| integer::too_wide(text))
    };
    match unsigned.as_bytes() {
        b".inf" | b".Inf" | b".INF" => Ok(Some(Value::Float(f64::from(sign) * f64::INFINITY))),
        [b'0', b'x', ..] if is_in(16, &unsigned[2..]) => in_radix(16),
        [b'0', b'o', ..] if is_in(8, &unsigned[2..]) => in_radix(8),
        // `010` is eight in YAML 1.1, ten in 1.2, and most often an id. As text it loses nothing.
        [b'0', _, ..] if is_in(10, unsigned) => Ok(None),
        _ if is_in(10, unsigned) => integer::decimal(text).map(Some),
        [b'0'..=b'9' | b'.', ..] => match text.parse::<f64>() {
            Ok(float) if float.is_finite() => Ok(Some(Value::Float(float))),
            Ok(_) => Err("number out of range; quote it if it is text".to_owned()),
            Err(_) => Ok(None),
        },
        _ => Ok(None),
    }
}
