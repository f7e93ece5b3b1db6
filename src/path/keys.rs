//! The part of a path after the colon.

use std::fmt::Write;

use super::printable;
use crate::format::Key;

/// A [`Key`] that owns its bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum OwnedKey {
    Int(i64),
    Float(f64),
    Str(Vec<u8>),
    Bool(bool),
}

impl OwnedKey {
    pub fn as_key(&self) -> Key<'_> {
        match self {
            Self::Int(int) => Key::Int(*int),
            Self::Float(float) => Key::Float(*float),
            Self::Str(text) => Key::Str(text),
            Self::Bool(truth) => Key::Bool(*truth),
        }
    }
}

impl From<Key<'_>> for OwnedKey {
    fn from(key: Key<'_>) -> Self {
        match key {
            Key::Int(int) => Self::Int(int),
            Key::Float(float) => Self::Float(float),
            Key::Str(text) => Self::Str(text.to_vec()),
            Key::Bool(truth) => Self::Bool(truth),
        }
    }
}

/// The canonical text of `keys`, such as `rows.7["max hp"]`.
pub fn format_keys<'a>(keys: impl IntoIterator<Item = Key<'a>>) -> String {
    let mut text = String::new();
    for key in keys {
        let dot = if text.is_empty() { "" } else { "." };
        // Writing to a `String` cannot fail.
        let _ = match key {
            Key::Int(int) => write!(text, "{dot}{int}"),
            Key::Str(word) if is_plain_word(word) => write!(text, "{dot}{}", word.escape_ascii()),
            Key::Str(other) => {
                text.push_str("[\"");
                escape(other, &['"', '\\'], &mut text);
                text.write_str("\"]")
            }
            Key::Float(float) => write!(text, "[{float:?}]"),
            Key::Bool(truth) => write!(text, "[{truth}]"),
        };
    }
    text
}

fn is_plain_word(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit())
        && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Appends `bytes` as text, with the escapes that every Lua reads and a backslash before `special`.
pub(crate) fn escape(bytes: &[u8], special: &[char], text: &mut String) {
    let by_number = |bytes: &[u8], text: &mut String| {
        text.extend(bytes.iter().map(|byte| format!("\\{byte:03}")));
    };
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => text.push_str("\\n"),
                '\r' => text.push_str("\\r"),
                '\t' => text.push_str("\\t"),
                _ if special.contains(&character) => text.extend(['\\', character]),
                _ if disturbs_layout(character) => {
                    by_number(character.encode_utf8(&mut [0; 4]).as_bytes(), text);
                }
                _ => text.push(character),
            }
        }
        by_number(chunk.invalid(), text);
    }
}

/// Controls, line separators and the marks that reorder text.
pub(crate) fn disturbs_layout(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Reads what [`format_keys`] writes. Brackets are optional wherever leaving them out is not
/// ambiguous, and strings take either quote.
pub fn parse_keys(text: &[u8]) -> Result<Vec<OwnedKey>, String> {
    read(text).map_err(|cause| format!("{}: {cause}", printable(text)))
}

/// As [`parse_keys`], with only the cause for an error.
pub(super) fn read(mut rest: &[u8]) -> Result<Vec<OwnedKey>, String> {
    let mut keys = Vec::new();
    while !rest.is_empty() {
        if !keys.is_empty() {
            match rest {
                [b'.', after @ ..] => rest = after,
                [b'[', ..] => {}
                _ => return Err(format!("expected '.' or '[' before '{}'", printable(rest))),
            }
        }
        keys.push(match rest {
            [b'[', after @ ..] => {
                rest = after;
                bracketed(&mut rest)?
            }
            _ => bare(take_until(&mut rest, b".["))?,
        });
    }
    Ok(keys)
}

fn take_until<'a>(rest: &mut &'a [u8], ends: &[u8]) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|c| !ends.contains(c)).count());
    *rest = after;
    taken
}

fn bare(word: &[u8]) -> Result<OwnedKey, String> {
    if word.is_empty() {
        return Err("a key is missing beside a '.'".to_owned());
    }
    if word.iter().any(|c| b"]\"".contains(c) || c.is_ascii_control()) || word.trim_ascii() != word
    {
        return Err(format!("write this key as {}", format_keys([Key::Str(word)])));
    }
    Ok(integer(word)?.map_or_else(|| OwnedKey::Str(word.to_vec()), OwnedKey::Int))
}

/// The integer that a decimal segment spells. `007` could be meant either way, so it is refused.
fn integer(word: &[u8]) -> Result<Option<i64>, String> {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Ok(None);
    }
    let word = String::from_utf8_lossy(word);
    match word.parse::<i64>() {
        Ok(int) if digits[0] != b'0' || word == "0" => Ok(Some(int)),
        Ok(int) => Err(format!("write {int} for the integer, or [\"{word}\"] for the string")),
        Err(_) => Err("an integer key must fit 64 bits; a string key is written [\"123\"]".into()),
    }
}

fn bracketed(rest: &mut &[u8]) -> Result<OwnedKey, String> {
    let key = match rest.trim_ascii_start() {
        [quote @ (b'"' | b'\''), after @ ..] => {
            *rest = after;
            OwnedKey::Str(quoted(rest, *quote)?)
        }
        _ => literal(take_until(rest, b"]").trim_ascii())?,
    };
    *rest = rest.trim_ascii_start().strip_prefix(b"]").ok_or("a '[' has no ']'")?;
    Ok(key)
}

fn literal(word: &[u8]) -> Result<OwnedKey, String> {
    if let Some(int) = integer(word)? {
        return Ok(OwnedKey::Int(int));
    }
    let text = String::from_utf8_lossy(word);
    let number = || text.parse().ok().and_then(Key::from_float);
    match text.parse().map(Key::Bool).ok().or_else(number) {
        Some(key) => Ok(key.into()),
        None => Err(format!(
            "[{}] is not a number, true or false; a string needs quotes",
            printable(word)
        )),
    }
}

fn quoted(rest: &mut &[u8], quote: u8) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    loop {
        text.extend_from_slice(take_until(rest, &[quote, b'\\']));
        match rest.split_off_first() {
            None => return Err("a string has no closing quote".to_owned()),
            Some(b'\\') => text.push(escaped(rest).ok_or("a string has an unknown escape")?),
            Some(_) => return Ok(text),
        }
    }
}

fn escaped(rest: &mut &[u8]) -> Option<u8> {
    let digits = rest.iter().take(3).take_while(|c| c.is_ascii_digit()).count();
    if digits > 0 {
        return str::from_utf8(rest.split_off(..digits)?).ok()?.parse().ok();
    }
    match *rest.split_off_first()? {
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        itself @ (b'"' | b'\'' | b'\\') => Some(itself),
        _ => None,
    }
}
