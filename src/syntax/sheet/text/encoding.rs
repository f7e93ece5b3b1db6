//! Finds the encoding of a text file, and decodes it without replacing anything.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::scanner::line_breaks;
use crate::syntax::{Place, SyntaxError};

/// This much of a file decides its encoding.
const SAMPLE_BYTES: usize = 1 << 17;

/// A byte order mark outranks `label`, which outranks the look of the bytes.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, SyntaxError> {
    refuse_other_formats(bytes)?;
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| {
        let given = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
        (given.unwrap_or_else(|| detect(bytes)), 0)
    });
    let bytes = &bytes[mark..];
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let text = text.ok_or_else(|| malformed(encoding, bytes))?;
    if label.is_none() && !is_unicode(encoding) && text.contains('\0') {
        let cause = "not a text file, or in an encoding that the option `encoding` must name";
        return Err(SyntaxError::new(Place::Whole, cause));
    }
    Ok(match text {
        // A tool that added a mark to a file that had one leaves two.
        text if text.starts_with('\u{feff}') => {
            text.trim_start_matches('\u{feff}').to_owned().into()
        }
        text => text,
    })
}

fn is_unicode(encoding: &'static Encoding) -> bool {
    [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)
}

fn refuse_other_formats(bytes: &[u8]) -> Result<(), SyntaxError> {
    let cause = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            "this is a workbook, not text; save it as CSV, or as a file that ends in .xlsx"
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => "UTF-32 is not read; save it as UTF-8",
        _ => return Ok(()),
    };
    Err(SyntaxError::new(Place::Whole, cause))
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    if let Some(encoding) = utf16(&bytes[..bytes.len().min(SAMPLE_BYTES)], is_utf8) {
        return encoding;
    }
    if is_utf8 {
        return UTF_8;
    }
    let sample = non_ascii_lines(bytes);
    if is_damaged_utf8(&sample) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    detector.guess(None, Utf8Detection::Deny)
}

/// UTF-16 shows in the zero byte beside each line end and other ASCII character.
fn utf16(bytes: &[u8], is_utf8: bool) -> Option<&'static Encoding> {
    memchr::memchr(0, bytes)?;
    let units = bytes.as_chunks::<2>().0;
    let tally = |low: usize| {
        let ascii =
            || units.iter().filter(move |unit| unit[1 - low] == 0).map(move |unit| unit[low]);
        (
            ascii().filter(|byte| matches!(byte, b'\n' | b'\r')).count(),
            ascii().filter(|&byte| byte != 0).count(),
        )
    };
    let (little, big) = (tally(0), tally(1));
    let (line_ends, ascii) = little.max(big);
    let all_line_ends = memchr::memchr2_iter(b'\n', b'\r', bytes).count();
    let is_utf16 = 2 * ascii > units.len()
        || (line_ends > 0 && ascii > line_ends && (!is_utf8 || 2 * line_ends > all_line_ends));
    is_utf16.then_some(if little >= big { UTF_16LE } else { UTF_16BE })
}

fn non_ascii_lines(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    lines.filter(|line| !line.is_ascii()).flatten().copied().take(SAMPLE_BYTES).collect()
}

/// Read in an older encoding, a UTF-8 file with a few bad bytes would be garbled throughout.
fn is_damaged_utf8(sample: &[u8]) -> bool {
    let (mut sound, mut broken) = (0, 0);
    let cells = sample.split(|byte| matches!(byte, b'\n' | b'\r' | b',' | b';' | b'\t' | b' '));
    for cell in cells.filter(|cell| !cell.is_ascii()) {
        match std::str::from_utf8(cell) {
            Ok(_) => sound += 1,
            Err(_) => broken += 1,
        }
    }
    sound >= broken
}

fn malformed(encoding: &'static Encoding, bytes: &[u8]) -> SyntaxError {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut sound = String::with_capacity(room.unwrap_or(0));
    let _ = decoder.decode_to_string_without_replacement(bytes, &mut sound, true);
    let column = sound.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() + 1;
    let cause = format!(
        "these bytes are not {}; the file is damaged, mixes encodings, or needs the option `encoding`",
        encoding.name()
    );
    SyntaxError::new(Place::Text { line: line_breaks(&sound) + 1, column }, cause)
}
