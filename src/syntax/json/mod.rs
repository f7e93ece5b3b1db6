//! JSON, from `serde_json` straight into the builder.

mod comments;
mod keys;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Findings, Markers, SyntaxError, integer, marker, text};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Tree, Value};

pub fn parse(source: &str, markers: Markers, findings: &mut Findings) -> Result<Tree, SyntaxError> {
    // Strict JSON never pays for the search for comments.
    read(source, source, markers, findings).or_else(|error| match comments::blank_extras(source)? {
        Some(strict) => read(&strict, source, markers, findings),
        None => Err(error),
    })
}

/// `written` is what the file has in the place of `source`, byte for byte.
fn read(
    source: &str,
    written: &str,
    markers: Markers,
    findings: &mut Findings,
) -> Result<Tree, SyntaxError> {
    let mut reader = Reader {
        builder: Builder::new(),
        markers,
        depth: 0,
        saw_huge_number: false,
        repeats_key: findings.report().map(|_| false),
    };
    let mut json = serde_json::Deserializer::from_str(source);
    json.disable_recursion_limit();
    let root = reader.deserialize(&mut json).and_then(|root| json.end().map(|()| root));
    let root = root.map_err(|error| explain(source, written, &error))?;
    if reader.saw_huge_number {
        check_integers(source, written)?;
    }
    if let Some(report) = findings.report().filter(|_| reader.repeats_key == Some(true)) {
        keys::repeated(source).warn(written.as_bytes(), report);
    }
    Ok(reader.builder.finish(root))
}

struct Reader {
    builder: Builder,
    markers: Markers,
    depth: usize,
    /// Whether a number lay beyond 64 bits. Only the text tells if it was written as an integer.
    saw_huge_number: bool,
    /// Whether an object had more entries than keys. Only a survey asks.
    repeats_key: Option<bool>,
}

impl Reader {
    #[inline]
    fn enter<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(E::custom(BuildError::TooDeep)) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = Value;

    #[inline]
    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = Value;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Value, E> {
        Ok(Value::Int(int))
    }

    #[inline]
    fn visit_u64<E: de::Error>(self, int: u64) -> Result<Value, E> {
        i64::try_from(int).map(Value::Int).or_else(|_| self.visit_f64(int as f64))
    }

    #[inline]
    fn visit_f64<E>(self, float: f64) -> Result<Value, E> {
        self.saw_huge_number |= float.abs() >= i64::MAX as f64;
        Ok(Value::Float(float))
    }

    #[inline]
    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(self.builder.string(text.as_bytes()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        self.enter()?;
        let mark = self.builder.mark();
        while let Some(item) = items.next_element_seed(&mut *self)? {
            self.builder.push(item);
        }
        self.depth -= 1;
        self.builder.array(mark).map_err(de::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        self.enter()?;
        let mark = self.builder.mark();
        while let Some(key) = entries.next_key_seed(&mut *self)? {
            self.builder.push(key);
            let value = entries.next_value_seed(&mut *self)?;
            self.builder.push(value);
        }
        self.depth -= 1;
        let written = self.builder.pushed(mark).len() / 2;
        let table = marker::table(&mut self.builder, mark, self.markers);
        if let (Some(false), Ok(table)) = (self.repeats_key, table) {
            self.repeats_key = Some(match table {
                Value::Table(id) => written > self.builder.tree().table(id).values.len(),
                _ => written > 1,
            });
        }
        table.map_err(de::Error::custom)
    }
}

/// Refuses the first integer in the valid JSON `source` that reading has rounded.
fn check_integers(source: &str, written: &str) -> Result<(), SyntaxError> {
    let bytes = source.as_bytes();
    let (mut at, mut in_string) = (0, false);
    while let Some(&byte) = bytes.get(at) {
        let mut len = 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => len = 2,
            b'-' | b'0'..=b'9' if !in_string => {
                len = bytes[at..].iter().take_while(|c| b"0123456789+-.eE".contains(c)).count();
                let number = &source[at..at + len];
                if !number.contains(['.', 'e', 'E']) {
                    integer::decimal(number)
                        .map_err(|cause| text::error_at(written.as_bytes(), at, cause))?;
                }
            }
            _ => {}
        }
        at += len;
    }
    Ok(())
}

/// `serde_json` counts columns in bytes, and does not know the usual mistakes by name.
fn explain(source: &str, written: &str, error: &serde_json::Error) -> SyntaxError {
    let bytes = source.as_bytes();
    let lines = source.split_inclusive('\n').take(error.line().saturating_sub(1));
    let past = lines.map(str::len).sum::<usize>() + error.column();
    let offset = if error.is_eof() { bytes.len() } else { past.saturating_sub(1) };
    let offset = source.floor_char_boundary(offset);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let hint = match &bytes[offset..] {
        _ if source.trim_ascii().is_empty() => {
            return text::error_at(
                written.as_bytes(),
                offset,
                "the text is empty; expected a JSON value",
            );
        }
        [b'#', ..] => "; a comment starts with //",
        [b'\'', ..] => "; JSON strings take double quotes",
        [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..] => "; JSON has no NaN or Infinity",
        _ => "",
    };
    text::error_at(
        written.as_bytes(),
        offset,
        format!("{}{hint}", cause.replace("EOF", "the text ends")),
    )
}
