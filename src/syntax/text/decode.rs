//! Bytes to text, for every syntax. Nothing is ever replaced: a bad byte is an error.

use std::borrow::Cow;
use std::str::Utf8Error;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{error_at, guess};
use crate::syntax::{Findings, Place, SheetOptions, Syntax, SyntaxError};

const UTF8_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// The text without its byte order mark, which outranks the option `encoding`.
pub fn decode<'a>(
    bytes: &'a [u8],
    syntax: Syntax,
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Cow<'a, str>, SyntaxError> {
    let is_sheet = matches!(syntax, Syntax::Csv | Syntax::Tsv);
    if let Some(text) = (!options.in_project && !is_sheet).then(|| guess::utf32(bytes)).flatten() {
        return text.map(Cow::Owned);
    }
    let refuse = |cause| Err(SyntaxError::new(Place::Whole, cause));
    if matches!(bytes, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) {
        return refuse("UTF-32 is not read; save it as UTF-8");
    }
    // A type of the last release may name an encoding for its sheets, and cover JSON files too.
    let label = options.encoding.as_ref();
    let label = label.filter(|_| options.in_project || is_sheet || str::from_utf8(bytes).is_err());
    let given = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (encoding, mark) = match Encoding::for_bom(bytes).or(given.map(|given| (given, 0))) {
        Some(known) => known,
        None if !options.in_project => (guess::encoding(bytes, syntax, findings)?, 0),
        None if bytes.iter().take(1024).any(|&byte| byte == 0) => {
            return refuse(
                "this text has zero bytes, as UTF-16 has; save the file as UTF-8, or set the \
                 option `encoding`, such as \"utf-16le\"",
            );
        }
        None => (UTF_8, 0),
    };
    let bytes = &bytes[mark..];
    // The other decoders and their tables would be an eighth of the small build.
    let text = match (cfg!(feature = "small"), encoding == UTF_8) {
        (true, false) => return refuse("the small build reads only UTF-8: convert it with pack"),
        (true, true) => Some(str::from_utf8(bytes).map_err(|error| not_utf8(bytes, error))?.into()),
        (false, _) => encoding.decode_without_bom_handling_and_without_replacement(bytes),
    };
    // A tool that added a mark to a file that had one leaves two.
    Ok(match text.ok_or_else(|| malformed(encoding, bytes))? {
        Cow::Borrowed(text) => text.trim_start_matches('\u{FEFF}').into(),
        text if text.starts_with('\u{FEFF}') => {
            text.trim_start_matches('\u{FEFF}').to_owned().into()
        }
        text => text,
    })
}

/// As [`decode`], but Lua's strings are bytes, so a file need not be sound UTF-8.
pub fn decode_lua<'a>(
    bytes: &'a [u8],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Cow<'a, [u8]>, SyntaxError> {
    let is_wide = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] | [_, 0, ..]);
    if !(is_wide || options.in_project && options.encoding.is_some()) {
        return Ok(bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes).into());
    }
    let options = SheetOptions {
        encoding: options.encoding.clone().filter(|_| options.in_project),
        in_project: options.in_project,
        ..SheetOptions::default()
    };
    Ok(decode(bytes, Syntax::Lua, &options, findings)?.into_owned().into_bytes().into())
}

fn not_utf8(bytes: &[u8], error: Utf8Error) -> SyntaxError {
    let at = error.valid_up_to();
    error_at(bytes, at, format!("byte 0x{:02X} is not UTF-8; save the file as UTF-8", bytes[at]))
}

fn malformed(encoding: &'static Encoding, bytes: &[u8]) -> SyntaxError {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut sound = String::with_capacity(room.unwrap_or(0));
    let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut sound, true);
    let name = encoding.name();
    let cause = match result {
        DecoderResult::Malformed(len, after) if encoding != UTF_16LE && encoding != UTF_16BE => {
            let byte = bytes[read.saturating_sub(usize::from(len + after))];
            format!(
                "byte 0x{byte:02X} is not {name}; save the file as UTF-8, or set the option \
                 `encoding` to what it is, such as \"gbk\" or \"windows-1252\""
            )
        }
        _ => format!(
            "the text begins as UTF-16, but is not valid UTF-16 here; it is damaged, or is not {name}"
        ),
    };
    error_at(sound.as_bytes(), sound.len(), cause)
}
