//! Finds the encoding of a text file, and decodes it without replacing anything.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::legacy::{self, Doubt};
use super::scanner::line_breaks;
use crate::syntax::sheet::table::grid::quote;
use crate::syntax::{Place, SyntaxError};

/// This much of a file decides its encoding.
const SAMPLE_BYTES: usize = 1 << 17;

/// A byte order mark outranks `label`, which outranks the look of the bytes.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, SyntaxError> {
    refuse_other_formats(bytes)?;
    let given = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (encoding, mark) = match Encoding::for_bom(bytes).or(given.map(|given| (given, 0))) {
        Some(known) => known,
        None => (detect(bytes)?, 0),
    };
    let bytes = &bytes[mark..];
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    let text = text.ok_or_else(|| malformed(encoding, bytes))?;
    Ok(match text {
        // A tool that added a mark to a file that had one leaves two.
        text if text.starts_with('\u{feff}') => {
            text.trim_start_matches('\u{feff}').to_owned().into()
        }
        text => text,
    })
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

fn detect(bytes: &[u8]) -> Result<&'static Encoding, SyntaxError> {
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    if let Some(encoding) = utf16(&bytes[..bytes.len().min(SAMPLE_BYTES)], is_utf8) {
        return Ok(encoding);
    }
    if is_utf8 {
        return Ok(UTF_8);
    }
    if bytes.contains(&0) {
        let cause = "not a text file, or in an encoding that the option `encoding` must name";
        return Err(SyntaxError::new(Place::Whole, cause));
    }
    let sample = non_ascii_lines(bytes);
    let cells = sample.split(|byte| matches!(byte, b'\n' | b'\r' | b',' | b';' | b'\t' | b' '));
    let cells: Vec<&[u8]> = cells.filter(|cell| !cell.is_ascii()).collect();
    if is_damaged_utf8(&cells) {
        return Ok(UTF_8);
    }
    legacy::detect(&sample, &cells).map_err(|doubt| doubtful(bytes, &doubt))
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
        || (line_ends > 0 && (!is_utf8 || (ascii > line_ends && 2 * line_ends > all_line_ends)));
    is_utf16.then_some(if little >= big { UTF_16LE } else { UTF_16BE })
}

fn non_ascii_lines(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
    lines.filter(|line| !line.is_ascii()).flatten().copied().take(SAMPLE_BYTES).collect()
}

/// Read in an older encoding, a UTF-8 file with a few bad bytes would be garbled throughout.
fn is_damaged_utf8(cells: &[&[u8]]) -> bool {
    // One or two Chinese characters are now and then sound UTF-8 by chance.
    let is_chance = |text: &str| text.len() <= 4 && text.chars().all(|own| own.len_utf8() == 2);
    let texts = || cells.iter().map(|cell| std::str::from_utf8(cell));
    texts().flatten().filter(|text| !is_chance(text)).count()
        >= texts().filter(Result::is_err).count()
}

fn doubtful(bytes: &[u8], doubt: &Doubt<'_>) -> SyntaxError {
    let [first, second] = doubt.encodings.map(|encoding| {
        let text = encoding.decode_without_bom_handling(doubt.cell).0;
        format!("{} with `encoding = {:?}`", quote(&text), encoding.name().to_ascii_lowercase())
    });
    let before = &bytes[..memchr::memmem::find(bytes, doubt.cell).unwrap_or(0)];
    let cause = format!(
        "too little text to tell the encoding: this is {first}, and {second}; set that option, \
         or save the file as UTF-8"
    );
    SyntaxError::new(place_after(&doubt.encodings[0].decode_without_bom_handling(before).0), cause)
}

fn place_after(text: &str) -> Place {
    let column = text.chars().rev().take_while(|own| !matches!(own, '\n' | '\r')).count() + 1;
    Place::Text { line: line_breaks(text) + 1, column }
}

fn malformed(encoding: &'static Encoding, bytes: &[u8]) -> SyntaxError {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut sound = String::with_capacity(room.unwrap_or(0));
    let _ = decoder.decode_to_string_without_replacement(bytes, &mut sound, true);
    let cause = format!(
        "these bytes are not {}; the file is damaged, mixes encodings, or needs the option `encoding`",
        encoding.name()
    );
    SyntaxError::new(place_after(&sound), cause)
}
