//! Paths: what parses stays inside the mount, and prints as text that parses to the same path.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::format::Key;
use resource::path::{self, OwnedKey};
use resource_fuzz::assert_printable;

fuzz_target!(|text: &[u8]| {
    for relative_to in [None, Some("top.json"), Some("maps/cave/level.json")] {
        match path::parse(text, relative_to) {
            Ok(parsed) => {
                assert!(parsed.name.split('/').all(|part| !matches!(part, "" | "." | "..")));
                assert!(!parsed.name.contains(['\\', ':']));
                let printed = parsed.to_string();
                assert_printable(&printed);
                assert_eq!(path::parse(printed.as_bytes(), None), Ok(parsed), "{printed}");
            }
            Err(message) => assert_printable(&message),
        }
    }

    // The other way round: any bytes as a string key, and the first eight as numbers.
    let mut keys = vec![Key::Str(text)];
    if let Some(&bytes) = text.first_chunk() {
        keys.push(Key::Int(i64::from_le_bytes(bytes)));
        keys.extend(Key::from_float(f64::from_le_bytes(bytes)));
    }
    let printed = path::format_keys(keys.iter().copied());
    assert_printable(&printed);
    let expected = keys.into_iter().map(OwnedKey::from).collect();
    assert_eq!(path::parse_keys(printed.as_bytes()), Ok(expected), "{printed}");
});
