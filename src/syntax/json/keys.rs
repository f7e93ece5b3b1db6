//! Finds where JSON repeats a key. `serde_json` tells no place unless it fails.

use std::borrow::Cow;

use ahash::AHashMap;

use super::comments::string_len;
use crate::format::Key;
use crate::syntax::text::RepeatedKeys;

/// `source` must be valid strict JSON.
pub fn repeated(source: &str) -> RepeatedKeys {
    let (bytes, mut repeated) = (source.as_bytes(), RepeatedKeys::default());
    let mut objects: Vec<AHashMap<Cow<'_, str>, usize>> = Vec::new();
    let mut at = 0;
    while let Some(step) = memchr::memchr3(b'"', b'{', b'}', &bytes[at..]) {
        let start = at + step;
        at = start + 1;
        match bytes[start] {
            b'{' => objects.push(AHashMap::new()),
            b'}' => drop(objects.pop()),
            _ => {
                at = start + string_len(&bytes[start..]);
                let is_key = bytes[at..].trim_ascii_start().starts_with(b":");
                let Some(keys) = objects.last_mut().filter(|_| is_key) else { continue };
                let key = match &source[start..at] {
                    quoted if quoted.contains('\\') => {
                        serde_json::from_str::<String>(quoted).unwrap_or_default().into()
                    }
                    quoted => Cow::from(&quoted[1..quoted.len() - 1]),
                };
                if let Some(earlier) = keys.insert(key.clone(), start) {
                    repeated.add(Key::Str(key.as_bytes()), earlier, start);
                }
            }
        }
    }
    repeated
}
