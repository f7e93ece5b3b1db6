//! What the text syntaxes share: encodings, and places by line and column.

mod decode;
mod guess;

pub use decode::{decode, decode_lua};

use super::report::{Report, show};
use super::{Findings, Place, SheetOptions, SyntaxError};
use crate::format::Key;

/// Whether bytes that failed to parse are no text at all, rather than text with a fault.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(1024)];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F);
    match decode_lua(start, &SheetOptions::default(), &mut Findings::default()) {
        Ok(text) => {
            let is_unicode = str::from_utf8(&text).err().is_none_or(|it| it.error_len().is_none());
            let line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
            line.iter().filter(is_control).count() > (line.len() / 8).max(1)
                || !is_unicode && text.iter().any(|byte| is_control(&byte))
        }
        // Damaged UTF-16 has zeros too.
        Err(_) => start.iter().filter(is_control).any(|&byte| byte != 0) && !has_mark(start),
    }
}

fn has_mark(bytes: &[u8]) -> bool {
    matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 0, 0xFE, 0xFF, ..])
}

/// An error at a byte offset. Lines end in LF, CRLF or CR.
pub fn error_at(text: &[u8], offset: usize, cause: impl ToString) -> SyntaxError {
    let before = &text[..offset.min(text.len())];
    let (mut line, mut start) = (1, 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', before) {
        if !text[end..].starts_with(b"\r\n") {
            (line, start) = (line + 1, end + 1);
        }
    }
    let column = 1 + before[start..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
    SyntaxError::new(Place::Text { line, column }, cause)
}

/// The keys that a table gives more than once, of which the later wins.
#[derive(Default)]
pub struct RepeatedKeys {
    /// The key as it is shown, and the offsets of its earlier and its later use.
    found: Vec<(String, usize, usize)>,
    count: usize,
}

impl RepeatedKeys {
    /// Finding a line takes a pass over the text.
    const MAX_PLACED: usize = 200;

    pub fn add(&mut self, key: Key<'_>, earlier: usize, later: usize) {
        self.count += 1;
        if self.found.len() < Self::MAX_PLACED {
            self.found.push((show(key), earlier, later));
        }
    }

    pub fn warn(self, text: &[u8], report: &mut Report) {
        report.warnings.leave_out(self.count - self.found.len());
        for (key, earlier, later) in self.found {
            let Place::Text { line, .. } = error_at(text, earlier, "").place else { continue };
            let cause = format!("the key {key} is also on line {line}, whose value is lost");
            report.warnings.add(error_at(text, later, cause));
        }
    }
}
