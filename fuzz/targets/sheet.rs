//! Sheet detection: the encoding, delimiter, header and column types of any bytes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::syntax::{self, ColumnType, SheetOptions, Syntax};
use resource_fuzz::{assert_printable, canonical};

/// One option for each bit of `choice`.
fn options(choice: u8) -> SheetOptions {
    let has = |bit: u8| choice >> bit & 1 == 1;
    SheetOptions {
        header: has(0).then_some(usize::from(choice % 3)),
        skip: has(1).into(),
        types: Vec::from_iter(has(2).then(|| ("id".to_owned(), ColumnType::Float))),
        key: ["id", "name"].map(String::from)[..usize::from(choice >> 3 & 3) % 3].to_vec(),
        encoding: has(5).then(|| "shift_jis".to_owned()),
        delimiter: has(6).then(|| ";".to_owned()),
        decimal: has(7).then(|| ",".to_owned()),
        ..SheetOptions::default()
    }
}

fn read(syntax: Syntax, text: &[u8], options: &SheetOptions) -> Option<Vec<u8>> {
    let parsed = syntax::parse(syntax, &text.to_vec().into(), options);
    parsed.inspect_err(|error| assert_printable(&error.to_string())).ok().map(canonical)
}

fuzz_target!(|text: &[u8]| {
    let plain = read(Syntax::Csv, text, &SheetOptions::default());
    if let Some((&choice, rest)) = text.split_last() {
        read(if rest.contains(&b'\t') { Syntax::Tsv } else { Syntax::Csv }, rest, &options(choice));
    }

    // The same text in another encoding is the same sheet.
    if let Ok(text) = str::from_utf8(text)
        && plain.is_some()
        && !text.contains(['\0', '\u{FEFF}'])
    {
        let wide: Vec<u8> =
            format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(read(Syntax::Csv, &wide, &SheetOptions::default()) == plain, "{text:?}");
    }
});
