//! TOML, from the `toml` crate's parse tree, which keeps each value's place.

use std::ops::Range;

use toml::de::{DeTable, DeValue};
use toml::value::Datetime;
use toml_parser::lexer::TokenKind;

use super::{Markers, Place, SyntaxError, integer, marker, text};
use crate::format::limits::MAX_DEPTH;
use crate::format::{BuildError, Builder, Tree, Value};

pub fn parse(text: &str, markers: Markers) -> Result<Tree, SyntaxError> {
    // A string of several lines must not depend on which system saved the file.
    let source = &text.replace("\r\n", "\n");
    check_depth(source)?;
    let document = DeTable::parse(source).map_err(|error| explain(source, &error))?;
    let mut reader = Reader { source, builder: Builder::new(), markers };
    let root = reader.value(&DeValue::Table(document.into_inner()), 0..0, 1)?;
    Ok(reader.builder.finish(root))
}

/// The crate limits brackets and the parts of a key each to 80, but together they reach a depth
/// of 6,400, which takes over 1 MiB of stack to drop.
fn check_depth(source: &str) -> Result<(), SyntaxError> {
    let mut open = Vec::new();
    let mut dots = 0;
    let mut key_dots = 0;
    for token in toml_parser::Source::new(source).lex() {
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::Equals => key_dots = std::mem::take(&mut dots),
            TokenKind::Comma => (dots, key_dots) = (0, 0),
            TokenKind::Newline if open.is_empty() => (dots, key_dots) = (0, 0),
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                let depth = open.last().unwrap_or(&1) + std::mem::take(&mut key_dots) + 1;
                if depth > MAX_DEPTH {
                    let offset = token.span().start();
                    return Err(text::error_at(source.as_bytes(), offset, BuildError::TooDeep));
                }
                open.push(depth);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                open.pop();
            }
            _ => {}
        }
    }
    Ok(())
}

fn explain(source: &str, error: &toml::de::Error) -> SyntaxError {
    let cause = match error.message() {
        message if message.contains("recursion") => {
            "arrays, inline tables or the parts of a key nest deeper than TOML's limit of 80"
        }
        message => message,
    };
    match error.span() {
        Some(span) => text::error_at(source.as_bytes(), span.start, cause),
        None => SyntaxError::new(Place::Whole, cause),
    }
}

struct Reader<'a> {
    source: &'a str,
    builder: Builder,
    markers: Markers,
}

impl Reader<'_> {
    fn value(
        &mut self,
        value: &DeValue<'_>,
        span: Range<usize>,
        depth: usize,
    ) -> Result<Value, SyntaxError> {
        let (source, written) = (self.source.as_bytes(), || &self.source[span.clone()]);
        let refuse = |cause: String| text::error_at(source, span.start, cause);
        let refuse_table = |error: BuildError| refuse(error.to_string());
        let mark = self.builder.mark();
        match value {
            DeValue::String(text) => Ok(self.builder.string(text.as_bytes())),
            DeValue::Boolean(truth) => Ok(Value::Bool(*truth)),
            DeValue::Datetime(moment) => Ok(self.builder.string(iso_8601(*moment).as_bytes())),
            DeValue::Integer(int) => i64::from_str_radix(int.as_str(), int.radix())
                .map(Value::Int)
                .map_err(|_| refuse(integer::too_wide(written()))),
            DeValue::Float(float) => match float.as_str().parse::<f64>() {
                Ok(number) if !number.is_infinite() || float.as_str().ends_with("inf") => {
                    Ok(Value::Float(number))
                }
                _ => Err(refuse("number out of range".to_owned())),
            },
            _ if depth > MAX_DEPTH => Err(refuse_table(BuildError::TooDeep)),
            DeValue::Array(items) => {
                for item in items.iter() {
                    let item = self.value(item.get_ref(), item.span(), depth + 1)?;
                    self.builder.push(item);
                }
                self.builder.array(mark).map_err(refuse_table)
            }
            DeValue::Table(entries) => {
                for (key, item) in entries {
                    let key = self.builder.string(key.get_ref().as_bytes());
                    self.builder.push(key);
                    let item = self.value(item.get_ref(), item.span(), depth + 1)?;
                    self.builder.push(item);
                }
                marker::table(&mut self.builder, mark, self.markers).map_err(refuse_table)
            }
        }
    }
}

/// One spelling for each moment: a `T` between date and time, and always the seconds.
fn iso_8601(mut moment: Datetime) -> String {
    if let Some(time) = &mut moment.time {
        time.second.get_or_insert(0);
    }
    moment.to_string()
}
