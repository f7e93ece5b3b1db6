//! JSON's spelling.

use super::{Dialect, push_finite};
use crate::format::{Key, Table};
use crate::path::disturbs_layout;

const REMEDY: &str = "write Lua or the binary format instead";

pub struct Spelling<const HAS_TEXT_KEYS: bool>;

pub type Json = Spelling<false>;
/// Writes a number key as a string, so it does not read back the same.
pub type JsonWithTextKeys = Spelling<true>;

fn number_as_text(key: Key<'_>) -> Option<String> {
    match key {
        Key::Int(int) => Some(int.to_string()),
        Key::Float(float) if float.is_finite() => Some(format!("{float:?}")),
        _ => None,
    }
}

impl<const HAS_TEXT_KEYS: bool> Dialect for Spelling<HAS_TEXT_KEYS> {
    const PREAMBLE: &str = "";
    const LIST: [&str; 2] = ["[", "]"];
    const EMPTY_ARRAY: &str = "[]";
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
        const RULE: &str =
            "a JSON table is a list 1..n or has only string keys, and this key fits neither";
        match (key, number_as_text(key)) {
            (Key::Str(text), _) => Self::string(text, out)?,
            (_, Some(text)) if HAS_TEXT_KEYS => Self::string(text.as_bytes(), out)?,
            (_, Some(_)) => {
                return Err(format!("{RULE}; {REMEDY}, or encode it with keys = \"text\""));
            }
            (_, None) => return Err(format!("{RULE}; {REMEDY}")),
        }
        out.push_str(": ");
        Ok(())
    }

    fn check_keys(table: Table<'_>) -> Result<(), String> {
        if !HAS_TEXT_KEYS || table.is_list() {
            return Ok(());
        }
        let find = table.finder();
        let mut numbers = table.entries().filter_map(|(key, _)| number_as_text(key));
        match numbers.find(|text| find(Key::Str(text.as_bytes())).is_some()) {
            Some(text) => Err(format!("the keys {text} and \"{text}\" would be written alike")),
            None => Ok(()),
        }
    }
}
