//! Aseprite: what parses has four bytes for each pixel of its sheet.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::format::{Blob, Key, Value};
use resource::syntax::{self, SheetOptions, Syntax};
use resource_fuzz::assert_printable;

/// A larger canvas is allowed, but would spend the fuzzer's time on blank pixels.
const MAX_PIXELS: u64 = 1 << 16;

fuzz_target!(|source: &[u8]| {
    let Some(sizes) = source.get(6..12) else { return };
    let sizes = sizes.as_chunks().0.iter().map(|word| u64::from(u16::from_le_bytes(*word)));
    if sizes.product::<u64>() > MAX_PIXELS {
        return;
    }
    let parsed = syntax::parse(Syntax::Aseprite, &source.to_vec().into(), &SheetOptions::default());
    let mut tree = match parsed {
        Ok(tree) => tree,
        Err(error) => return assert_printable(&error.to_string()),
    };
    let Value::Table(root) = tree.root() else { panic!("a sprite is a table") };
    let [width, height] =
        ["width", "height"].map(|name| match tree.table(root).get(Key::Str(name.as_bytes())) {
            Some(Value::Int(size)) => size as usize,
            _ => panic!("a sprite has a {name}"),
        });
    for blob in tree.blobs_mut() {
        let Blob::Bytes(pixels) = blob else { panic!("a sprite holds its pixels") };
        assert_eq!(pixels.len(), width * height * 4);
    }
});
