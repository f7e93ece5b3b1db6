//! `edit`: JSON or TOML that has been changed still parses. The input's first line is the changes.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::syntax::{self, Markers, SheetOptions, Syntax};
use resource_fuzz::assert_printable;

fuzz_target!(|input: &[u8]| {
    let Some(end) = input.iter().position(|byte| *byte == b'\n') else { return };
    let (changes, source) = input.split_at(end + 1);
    let options = SheetOptions::default();
    let parse = |syntax, text: &[u8]| {
        syntax::parse_with(syntax, &text.to_vec().into(), &options, Markers::Off)
    };
    let Ok(changes) = parse(Syntax::Json, changes) else { return };
    for syntax in [Syntax::Json, Syntax::Toml].into_iter().filter(|it| parse(*it, source).is_ok()) {
        match syntax::edit(syntax, source, &options, Markers::Off, &changes) {
            Ok(edited) => drop(parse(syntax, &edited).expect(&String::from_utf8_lossy(&edited))),
            Err(error) => assert_printable(&error.to_string()),
        }
    }
});
