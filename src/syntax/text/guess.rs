//! The encoding of a text that has neither a byte order mark nor the option `encoding`. This is
//! only for games without a project file, whose files have always been read this way.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::error_at;
use crate::syntax::{Findings, Place, Syntax, SyntaxError};

type Guess = Result<&'static Encoding, SyntaxError>;

pub fn encoding(bytes: &[u8], syntax: Syntax, findings: &mut Findings) -> Guess {
    let encoding = match (syntax, bytes) {
        #[cfg(feature = "csv")]
        (Syntax::Csv | Syntax::Tsv, _) => sheet::encoding(bytes)?,
        // The other syntaxes start with an ASCII character, whose zeros show.
        (_, [1..=0x7F, 0, ..]) => UTF_16LE,
        (_, [0, 1..=0x7F, ..]) => UTF_16BE,
        _ => UTF_8,
    };
    if let Some(report) = findings.report().filter(|_| encoding != UTF_8) {
        let label = encoding.name().to_ascii_lowercase();
        let cause = format!(
            "the encoding is a guess; save the file as UTF-8, or set `encoding = {label:?}`"
        );
        report.warnings.add(SyntaxError::new(Place::Whole, cause));
        report.encoding = Some(label);
    }
    Ok(encoding)
}

/// The text, if it starts as UTF-32 does. `encoding_rs` lacks that encoding.
pub fn utf32(bytes: &[u8]) -> Option<Result<String, SyntaxError>> {
    let unit = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [1..=0x7F, 0, 0, 0, ..] => u32::from_le_bytes,
        [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=0x7F, ..] => u32::from_be_bytes,
        _ => return None,
    };
    let mut text = String::new();
    for chunk in bytes.chunks(4) {
        let Some(character) = chunk.try_into().ok().map(unit).and_then(char::from_u32) else {
            let cause = "the text begins as UTF-32, but is not valid UTF-32 here";
            return Some(Err(error_at(text.as_bytes(), text.len(), cause)));
        };
        text.extend(Some(character).filter(|&own| own != '\u{FEFF}' || !text.is_empty()));
    }
    Some(Ok(text))
}

#[cfg(feature = "csv")]
mod sheet {
    use ahash::AHashSet;
    use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1252};

    use super::*;
    use crate::syntax::report::quote;

    /// This much of a file decides its encoding.
    const SAMPLE_BYTES: usize = 1 << 17;
    /// With this many bytes outside ASCII, in different cells, the guess stands.
    const ENOUGH_BYTES: usize = 40;
    /// Hangul fills only part of the range of Chinese, so a run of it soon stops being chance.
    const ENOUGH_KOREAN_BYTES: usize = 24;

    pub fn encoding(bytes: &[u8]) -> Guess {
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
        let lines = bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
        let sample: Vec<u8> =
            lines.filter(|line| !line.is_ascii()).flatten().copied().take(SAMPLE_BYTES).collect();
        let cells = sample.split(|byte| matches!(byte, b'\n' | b'\r' | b',' | b';' | b'\t' | b' '));
        let cells: Vec<&[u8]> = cells.filter(|cell| !cell.is_ascii()).collect();
        if is_damaged_utf8(&cells) { Ok(UTF_8) } else { legacy(bytes, &sample, &cells) }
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
            || (line_ends > 0
                && (!is_utf8 || (ascii > line_ends && 2 * line_ends > all_line_ends)));
        is_utf16.then_some(if little >= big { UTF_16LE } else { UTF_16BE })
    }

    /// Read in an older encoding, a UTF-8 file with a few bad bytes would be garbled throughout.
    fn is_damaged_utf8(cells: &[&[u8]]) -> bool {
        // One or two Chinese characters are now and then sound UTF-8 by chance.
        let is_chance = |text: &str| text.len() <= 4 && text.chars().all(|own| own.len_utf8() == 2);
        let texts = || cells.iter().map(|cell| std::str::from_utf8(cell));
        texts().flatten().filter(|text| !is_chance(text)).count()
            >= texts().filter(Result::is_err).count()
    }

    /// `chardetng` is reliable on a few sentences, but often wrong on the two or three words that a
    /// small sheet holds. There its guess is checked against everyday text in four usual encodings.
    fn legacy(bytes: &[u8], sample: &[u8], cells: &[&[u8]]) -> Guess {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, false);
        let guess = detector.guess(None, Utf8Detection::Deny);
        let distinct: AHashSet<&[u8]> = cells.iter().copied().collect();
        let enough = if guess == EUC_KR { ENOUGH_KOREAN_BYTES } else { ENOUGH_BYTES };
        if distinct.into_iter().flatten().filter(|byte| !byte.is_ascii()).count() >= enough {
            return Ok(guess);
        }
        let is_everyday = |own: &&'static Encoding| cells.iter().all(|cell| is_everyday(own, cell));
        let likely: Vec<_> =
            [GBK, BIG5, SHIFT_JIS, WINDOWS_1252].into_iter().filter(is_everyday).collect();
        let encodings = match likely[..] {
            [] => return Ok(guess),
            _ if likely.contains(&guess) => return Ok(guess),
            // Korean has the very bytes of Chinese, and Czech or Turkish those of French.
            [first, ..] if guess == EUC_KR => [first, guess],
            [only] if only == WINDOWS_1252 && guess.is_single_byte() => [only, guess],
            [only] => return Ok(only),
            // GBK often passes for Big5, but Big5 seldom for GBK.
            [first, second] if [first, second] == [GBK, BIG5] => return Ok(GBK),
            [first, second, ..] => [first, second],
        };
        let read = |cell| encodings.map(|own| own.decode_without_bom_handling(cell).0);
        let Some(cell) = cells.iter().find(|cell| matches!(read(cell), [a, b] if a != b)) else {
            return Ok(encodings[0]);
        };
        let [first, second] = [0, 1].map(|own| {
            let label = encodings[own].name().to_ascii_lowercase();
            format!("{} with `encoding = {label:?}`", quote(&read(cell)[own]))
        });
        let [before, _] = read(&bytes[..memchr::memmem::find(bytes, cell).unwrap_or(0)]);
        let cause = format!(
            "too little text to tell the encoding: this is {first}, and {second}; set that option, or \
         save the file as UTF-8"
        );
        Err(error_at(before.as_bytes(), before.len(), cause))
    }

    fn is_everyday(encoding: &'static Encoding, cell: &[u8]) -> bool {
        if encoding == WINDOWS_1252 {
            return is_western(cell);
        }
        let mut rest = cell;
        let mut after_letter = false;
        loop {
            match *rest {
                [] => return true,
                [byte, ..] if byte.is_ascii() => {
                    after_letter = byte.is_ascii_lowercase();
                    rest = &rest[1..];
                }
                // Inside a Latin word the pair is an accent and the letter after it.
                [lead, trail, ref after @ ..]
                    if is_common(encoding, lead, trail)
                        && !after_letter
                        && !after.first().is_some_and(u8::is_ascii_lowercase) =>
                {
                    rest = after;
                }
                _ => return false,
            }
        }
    }

    /// Punctuation, kana, and the first level of characters, which each standard keeps for common ones.
    fn is_common(encoding: &'static Encoding, lead: u8, trail: u8) -> bool {
        match (lead, trail) {
            (0xA1 | 0xA3 | 0xB0..=0xD7, 0xA1..=0xFE) if encoding == GBK => true,
            (0xA1 | 0xA4..=0xC5, 0x40..=0x7E | 0xA1..=0xFE) | (0xC6, 0x40..=0x7E) => {
                encoding == BIG5
            }
            (0x81..=0x83 | 0x88..=0x98, 0x40..=0x7E | 0x80..=0xFC) => encoding == SHIFT_JIS,
            _ => false,
        }
    }

    /// Accents among plain letters, and the usual signs, never more than two in a row.
    fn is_western(cell: &[u8]) -> bool {
        let text: Vec<char> = WINDOWS_1252.decode_without_bom_handling(cell).0.chars().collect();
        let has_plain_letter = text.iter().any(char::is_ascii_alphabetic);
        let fits = |&own: &char| {
            own.is_ascii()
                || "€£°‘’“”–—…«»×©®™§µ²½¡¿\u{a0}àéèÀ".contains(own)
                || (has_plain_letter && matches!(own, 'À'..='ÿ' | 'œ' | 'Œ'))
        };
        text.iter().all(fits) && text.windows(3).all(|run| run.iter().any(char::is_ascii))
    }
}
