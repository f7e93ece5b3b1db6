//! Tells the encodings before Unicode apart.
//!
//! `chardetng` is reliable on a few sentences, but often wrong on the two or three words that a
//! small sheet holds. There its guess is checked against what everyday text looks like in the
//! four encodings that sheets are most often saved in.

use ahash::AHashSet;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1252};

/// With this many bytes outside ASCII, in different cells, the guess stands.
const ENOUGH_BYTES: usize = 40;
/// Hangul fills only part of the range of Chinese, so a run of it soon stops being chance.
const ENOUGH_KOREAN_BYTES: usize = 24;

/// Two encodings that read `cell` differently, and equally well.
pub struct Doubt<'a> {
    pub cell: &'a [u8],
    pub encodings: [&'static Encoding; 2],
}

/// The encoding of `sample`, whose cells outside ASCII are `cells`.
pub fn detect<'a>(sample: &[u8], cells: &[&'a [u8]]) -> Result<&'static Encoding, Doubt<'a>> {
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
    let differs = |cell: &&[u8]| {
        let [first, second] = encodings.map(|own| own.decode_without_bom_handling(cell).0);
        first != second
    };
    cells
        .iter()
        .copied()
        .find(differs)
        .map_or(Ok(encodings[0]), |cell| Err(Doubt { cell, encodings }))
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
        (0xA1 | 0xA4..=0xC5, 0x40..=0x7E | 0xA1..=0xFE) | (0xC6, 0x40..=0x7E) => encoding == BIG5,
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
