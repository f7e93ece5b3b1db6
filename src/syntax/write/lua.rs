//! Lua's spelling, in the part of the language that every version reads.

use super::{Dialect, push_finite};
use crate::format::Key;
use crate::path::escape;
use crate::syntax::lua::is_portable_name;

pub struct Lua;

impl Dialect for Lua {
    const PREAMBLE: &str = "return ";
    const LIST: [&str; 2] = ["{ ", " }"];
    const EMPTY_ARRAY: &str = "{}";
    const LAST_COMMA: &str = ",";
    const MIXES_ENTRIES: bool = true;

    fn int(int: i64, out: &mut String) {
        match int {
            // In decimal this would be a float, and `math.mininteger` is nil before Lua 5.3.
            i64::MIN => out.push_str("-0x8000000000000000"),
            _ => out.push_str(itoa::Buffer::new().format(int)),
        }
    }

    fn float(float: f64, out: &mut String) -> Result<(), String> {
        match float {
            f64::INFINITY => out.push_str("1/0"),
            f64::NEG_INFINITY => out.push_str("-1/0"),
            _ if float.is_nan() => out.push_str("0/0"),
            _ => push_finite(float, out),
        }
        Ok(())
    }

    fn string(text: &[u8], out: &mut String) -> Result<(), String> {
        out.push('"');
        escape(text, &['"', '\\'], out);
        out.push('"');
        Ok(())
    }

    fn key(key: Key<'_>, out: &mut String) -> Result<(), String> {
        if let Key::Str(name) = key
            && is_portable_name(name)
        {
            out.extend(name.iter().copied().map(char::from));
        } else {
            out.push('[');
            match key {
                Key::Int(int) => Self::int(int, out),
                Key::Float(float) => Self::float(float, out)?,
                Key::Str(text) => Self::string(text, out)?,
                Key::Bool(truth) => out.push_str(if truth { "true" } else { "false" }),
            }
            out.push(']');
        }
        out.push_str(" = ");
        Ok(())
    }
}
