//! Comments and trailing commas, which people add to JSON.

use crate::syntax::{SyntaxError, text};

/// `source` with spaces in their place, so that all else keeps its offset. `None` if it has none.
pub fn blank_extras(source: &str) -> Result<Option<String>, SyntaxError> {
    let bytes = source.as_bytes();
    let mut blanked = None;
    let mut blank = |from: usize, to: usize| {
        let blanked = blanked.get_or_insert_with(|| bytes.to_vec());
        blanked[from..to].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    };
    // The place of a comma after a value, until something else follows it.
    let (mut at, mut comma, mut is_after_value) = (0, None, false);
    loop {
        let rest = &bytes[at..];
        at += match rest {
            [] => break,
            [b' ' | b'\t' | b'\n' | b'\r', ..] => 1,
            [b'/', b'/', ..] => {
                let len = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                blank(at, at + len);
                len
            }
            [b'/', b'*', inside @ ..] => {
                let unclosed = || text::error_at(bytes, at, "this comment is never closed");
                let len = memchr::memmem::find(inside, b"*/").ok_or_else(unclosed)? + 4;
                blank(at, at + len);
                len
            }
            [byte, ..] => {
                if let (b']' | b'}', Some(comma)) = (byte, comma) {
                    blank(comma, comma + 1);
                }
                comma = (*byte == b',' && is_after_value).then_some(at);
                is_after_value = !matches!(byte, b',' | b':' | b'[' | b'{');
                if *byte == b'"' { string_len(rest) } else { 1 }
            }
        };
    }
    // Only whole characters were replaced.
    Ok(blanked.and_then(|bytes| String::from_utf8(bytes).ok()))
}

/// A string that is not closed on its line takes all the rest: the parser will stop there.
pub fn string_len(text: &[u8]) -> usize {
    let mut len = 1;
    while let Some(step) = text.get(len..).and_then(|it| memchr::memchr3(b'"', b'\\', b'\n', it)) {
        match text[len + step] {
            b'"' => return len + step + 1,
            b'\\' => len += step + 2,
            _ => break,
        }
    }
    text.len()
}
