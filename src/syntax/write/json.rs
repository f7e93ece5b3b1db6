//! JSON's spelling.

use super::{Dialect, push_finite};
use crate::format::Key;
use crate::path::disturbs_layout;

const REMEDY: &str = "write Lua or the binary format instead";

pub struct Json;

impl Dialect for Json {
    const PREAMBLE: &str = "";
    const LIST: [&str; 2] = ["[", "]"];
    const LAST_COMMA: &str = "";
    const MIXES_ENTRIES: bool = false;

    fn float(float: f64, out: &mut String) -> Result<(), String> {
        if !float.is_finite() {
            return Err(format!("JSON has no NaN or infinity; {REMEDY}"));
        }
        push_finite(float, out);
        Ok(())
    }

    fn string(text: &[u8], out: &mut String) -> Result<(), String> {
        let text = str::from_utf8(text)
            .map_err(|_| format!("a JSON string must be UTF-8, and this is not; {REMEDY}"))?;
        out.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                '\n' => out.push_str("\\n"),
                '\r' => out.push_str("\\r"),
                '\t' => out.push_str("\\t"),
                _ if disturbs_layout(character) => {
                    out.push_str(&format!("\\u{:04x}", u32::from(character)));
                }
                _ => out.push(character),
            }
        }
        out.push('"');
        Ok(())
    }

    fn key(key: Key<'_>, out: &mut String) -> Result<(), String> {
        let Key::Str(text) = key else {
            return Err(format!(
                "a JSON table is a list 1..n or has only string keys, and this key fits neither; \
                 {REMEDY}"
            ));
        };
        Self::string(text, out)?;
        out.push_str(": ");
        Ok(())
    }
}
