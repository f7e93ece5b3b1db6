//! Lua's string literals.

use super::lexer::is_space;
use super::{Fault, fault};

/// The value of the quoted string at `start`, and its length in the source.
pub fn quoted<'a>(
    source: &'a [u8],
    start: usize,
    scratch: &'a mut Vec<u8>,
) -> Result<(&'a [u8], usize), Fault> {
    let quote = source[start];
    let is_plain = |&&byte: &&u8| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r');
    let mut at = start + 1;
    scratch.clear();
    loop {
        let end = at + source[at..].iter().take_while(is_plain).count();
        let is_closed = source.get(end) == Some(&quote);
        if is_closed && at == start + 1 {
            return Ok((&source[at..end], end + 1 - start));
        }
        scratch.extend_from_slice(&source[at..end]);
        match &source[end..] {
            _ if is_closed => return Ok((scratch, end + 1 - start)),
            [b'\\', after @ ..] if !after.is_empty() => {
                at = end + 1 + escape(after, scratch).map_err(|cause| fault(end, cause))?;
            }
            _ => return Err(fault(start, "this string has no closing quote on its line")),
        }
    }
}

/// Appends the value of the escape whose backslash is before `text`, and returns its length.
fn escape(text: &[u8], value: &mut Vec<u8>) -> Result<usize, &'static str> {
    let (byte, len) = match text[0] {
        b'a' => (0x07, 1),
        b'b' => (0x08, 1),
        b'f' => (0x0C, 1),
        b'n' => (b'\n', 1),
        b'r' => (b'\r', 1),
        b't' => (b'\t', 1),
        b'v' => (0x0B, 1),
        itself @ (b'\\' | b'"' | b'\'') => (itself, 1),
        b'\n' | b'\r' => (b'\n', line_end_len(text)),
        b'x' => {
            let byte = text.get(1..3).and_then(|digits| in_radix(digits, 16));
            (byte.ok_or("the escape \\x takes two hexadecimal digits")? as u8, 3)
        }
        b'0'..=b'9' => {
            let len = text.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
            let byte = in_radix(&text[..len], 10).and_then(|number| number.try_into().ok());
            (byte.ok_or("a decimal escape is at most \\255")?, len)
        }
        b'z' => return Ok(1 + text[1..].iter().take_while(|&&byte| is_space(byte)).count()),
        b'u' => {
            return code_point(text, value)
                .ok_or("the escape \\u takes up to 7FFFFFFF in braces, as in \\u{20AC}");
        }
        _ => return Err("unknown escape; a backslash itself is written \\\\"),
    };
    value.push(byte);
    Ok(len)
}

fn in_radix(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |number, &digit| {
        number.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
    })
}

/// Lua encodes any 31-bit number in the manner of UTF-8, surrogates too.
fn code_point(text: &[u8], value: &mut Vec<u8>) -> Option<usize> {
    let inside = text.strip_prefix(b"u{")?;
    let digits = inside.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    if digits == 0 || inside.get(digits) != Some(&b'}') {
        return None;
    }
    let code = in_radix(&inside[..digits], 16)?;
    let followers = [7, 11, 16, 21, 26, 31].iter().position(|&bits| code >> bits == 0)?;
    let lead = if followers == 0 { 0 } else { 0xFF << (7 - followers) };
    value.push(lead | (code >> (6 * followers)) as u8);
    value.extend((0..followers).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3F));
    Some(digits + 3)
}

/// What the long brackets at `start` enclose, and their whole length, if any open there.
pub fn long<'a>(
    source: &'a [u8],
    start: usize,
    what: &str,
) -> Result<Option<(&'a [u8], usize)>, Fault> {
    let level_of = |text: &[u8], bracket: u8| {
        let after = text.strip_prefix(&[bracket])?;
        let level = after.iter().take_while(|&&byte| byte == b'=').count();
        (after.get(level) == Some(&bracket)).then_some(level)
    };
    let Some(level) = level_of(&source[start..], b'[') else { return Ok(None) };
    let inside = &source[start + level + 2..];
    let end = memchr::memchr_iter(b']', inside)
        .find(|&end| level_of(&inside[end..], b']') == Some(level))
        .ok_or_else(|| fault(start, format!("this long {what} is never closed")))?;
    Ok(Some((&inside[line_end_len(inside)..end], end + 2 * (level + 2))))
}

/// `text` with each of its line ends as `\n`.
pub fn with_plain_line_ends<'a>(mut text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    if !text.contains(&b'\r') {
        return text;
    }
    scratch.clear();
    while let Some(end) = memchr::memchr2(b'\n', b'\r', text) {
        scratch.extend_from_slice(&text[..end]);
        scratch.push(b'\n');
        text = &text[end + line_end_len(&text[end..])..];
    }
    scratch.extend_from_slice(text);
    scratch
}

fn line_end_len(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] | [b'\n', b'\r', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}
