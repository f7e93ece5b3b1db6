//! JSON: comments and trailing commas change nothing, and what parses can be written again.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::format::Tree;
use resource::syntax::{self, SheetOptions, Syntax, SyntaxError};
use resource_fuzz::{assert_printable, canonical};

fn parse(text: &[u8]) -> Result<Tree, SyntaxError> {
    syntax::parse(Syntax::Json, &text.to_vec().into(), &SheetOptions::default())
}

fuzz_target!(|source: &[u8]| {
    let tree = match parse(source) {
        Ok(tree) => tree,
        Err(error) => return assert_printable(&error.to_string()),
    };
    let strict = syntax::write(Syntax::Json, &tree).expect("JSON can be written as JSON");
    let strict = String::from_utf8(strict).expect("the writer gives UTF-8");
    let expected = canonical(tree);

    // The writer breaks lines only between entries, and gives a closing bracket a line of its own.
    let mut loose = String::new();
    for line in strict.lines() {
        let comma = if line.trim_start().starts_with([']', '}']) { "," } else { "" };
        loose.push_str(&format!("{comma}/* \"], */{line} // \"/*\n"));
    }
    for text in [strict, loose] {
        let again = parse(text.as_bytes()).expect(&text);
        assert!(canonical(again) == expected, "another value came back from {text}");
    }
});
