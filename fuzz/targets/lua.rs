//! Lua data: what parses is written as plain text, which parses to the same value.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::format::{Tree, Value};
use resource::syntax::{self, SheetOptions, Syntax, SyntaxError};
use resource_fuzz::{assert_printable, canonical};

/// Locals let a short file stand for a gigabyte, which is too slow to write at every run.
const MAX_VALUES_WRITTEN: usize = 20_000;

fn parse(syntax: Syntax, text: &[u8]) -> Result<Tree, SyntaxError> {
    syntax::parse(syntax, &text.to_vec().into(), &SheetOptions::default())
}

fn fits(tree: &Tree, value: Value, room: &mut usize) -> bool {
    *room = room.saturating_sub(1);
    match value {
        _ if *room == 0 => false,
        Value::Table(id) => tree.table(id).values.all(|own| fits(tree, own, room)),
        _ => true,
    }
}

fuzz_target!(|source: &[u8]| {
    let tree = match parse(Syntax::Lua, source) {
        Ok(tree) => tree,
        Err(error) => return assert_printable(&error.to_string()),
    };
    if !fits(&tree, tree.root(), &mut { MAX_VALUES_WRITTEN }) {
        return;
    }
    let written = [Syntax::Lua, Syntax::Json].map(|syntax| (syntax, syntax::write(syntax, &tree)));
    let expected = canonical(tree);
    for (syntax, text) in written {
        match text {
            Ok(text) => {
                let text = String::from_utf8(text).expect("the writers give UTF-8");
                assert_printable(&text.replace('\n', " "));
                let again = parse(syntax, text.as_bytes()).expect(&text);
                assert!(canonical(again) == expected, "another value came back from {text}");
            }
            Err(error) if syntax == Syntax::Json => assert_printable(&error.to_string()),
            Err(error) => panic!("Lua data cannot be written as Lua: {error}"),
        }
    }
});
