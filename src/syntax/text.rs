//! What the text syntaxes share: encodings, and places by line and column.

use std::borrow::Cow;

use super::{Place, SyntaxError};

/// The text without its byte order mark. UTF-16 and UTF-32 become UTF-8; other bytes stay.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>, SyntaxError> {
    // Without a mark, the zeros of a first ASCII character give the encoding away.
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => Ok(Cow::Borrowed(rest)),
        [0xFF, 0xFE, 0, 0, ..] | [1..=0x7F, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=0x7F, ..] => utf32(bytes, u32::from_be_bytes),
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => Ok(Cow::Borrowed(bytes)),
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, [u8]>, SyntaxError> {
    let (units, rest) = bytes.as_chunks();
    let characters = char::decode_utf16(units.iter().copied().map(unit));
    transcode("UTF-16", characters.map(Result::ok), rest)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<Cow<'static, [u8]>, SyntaxError> {
    let (units, rest) = bytes.as_chunks();
    transcode("UTF-32", units.iter().copied().map(unit).map(char::from_u32), rest)
}

fn transcode(
    encoding: &str,
    characters: impl Iterator<Item = Option<char>>,
    left_over: &[u8],
) -> Result<Cow<'static, [u8]>, SyntaxError> {
    let mut characters = characters.chain(left_over.first().map(|_| None)).peekable();
    characters.next_if_eq(&Some('\u{FEFF}'));
    let mut text = String::new();
    for character in characters {
        let cause = || format!("the text begins as {encoding}, but is not valid {encoding} here");
        text.push(character.ok_or_else(|| error_at(text.as_bytes(), text.len(), cause()))?);
    }
    Ok(Cow::Owned(text.into_bytes()))
}

/// Decoded text as a `str`, for the syntaxes that must be Unicode.
pub fn unicode(text: &[u8]) -> Result<&str, SyntaxError> {
    str::from_utf8(text).map_err(|error| {
        let offset = error.valid_up_to();
        let cause = format!("byte 0x{:02X} is not UTF-8; save the file as UTF-8", text[offset]);
        error_at(text, offset, cause)
    })
}

/// Whether bytes that failed to parse are no text at all, rather than text with a fault.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(1024)];
    let is_control = |byte: &&u8| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F);
    match decode(start) {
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
