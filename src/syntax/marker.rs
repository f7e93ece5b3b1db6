//! `{ "$ref": path }` and `{ "$blob": name }`, which mean the same in every source syntax.

use crate::format::{BuildError, Builder, Mark, StrId, Value};

pub const REF: &[u8] = b"$ref";
pub const BLOB: &[u8] = b"$blob";

/// Whether markers are read. Another tool's files may use the same keys for something else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Markers {
    #[default]
    On,
    Off,
}

/// Ends the message about a marker that leads nowhere.
pub const MARKERS_HINT: &str = "if it is plain data, read it with the option markers = false";

/// What a table means that has one string key, with a string value.
#[derive(PartialEq)]
pub enum Meaning {
    Data,
    Ref,
    Blob,
    /// Data, whose key has one `$` too many.
    Escaped,
}

pub fn meaning(key: &[u8], value: &[u8]) -> Meaning {
    let dollars = key.iter().take_while(|&&byte| byte == b'$').count();
    match (dollars, &key[dollars..]) {
        (1, b"ref") if !is_foreign(value) => Meaning::Ref,
        (1, b"blob") if !is_foreign(value) && str::from_utf8(value).is_ok() => Meaning::Blob,
        (2.., b"ref" | b"blob") => Meaning::Escaped,
        _ => Meaning::Data,
    }
}

/// Whether `target` is JSON Schema's kind of reference: a fragment or a URL.
fn is_foreign(target: &[u8]) -> bool {
    let (name, keys) = target.split_at(memchr::memchr(b':', target).unwrap_or(target.len()));
    // A file may have a `#` in its name, as `piano_c#4.ogg` and `C#/notes.json` do.
    let has_fragment = memchr::memchr(b'#', name).is_some_and(|hash| {
        let file = name[..hash].rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let fragment = &name[hash + 1..];
        hash == 0 || file.contains(&b'.') && fragment.starts_with(b"/") || !fragment.contains(&b'.')
    });
    // One letter before the colon is a Windows drive, which the loader refuses by name.
    let is_scheme = name.len() > 1
        && name[0].is_ascii_alphabetic()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
    let is_url = is_scheme && keys.starts_with(b":/") || name == b"urn" && !keys.is_empty();
    target.is_empty() || has_fragment || is_url
}

/// The key and the value of the table that was pushed since `mark`, if it may be a marker.
#[inline]
pub fn candidate(builder: &Builder, mark: Mark) -> Option<(StrId, StrId)> {
    let mut pushed = builder.pushed(mark);
    let Value::Str(key) = pushed.next()? else { return None };
    if !builder.tree().string(key).starts_with(b"$") {
        return None;
    }
    let mut value = pushed.next()?;
    while let Some(other) = pushed.next() {
        value = pushed.next().filter(|_| other == Value::Str(key))?;
    }
    if let Value::Str(value) = value { Some((key, value)) } else { None }
}

/// [`Builder::table`] for source files: a marker becomes what it stands for.
#[inline]
pub fn table(builder: &mut Builder, mark: Mark, markers: Markers) -> Result<Value, BuildError> {
    let Some((key, value)) = candidate(builder, mark).filter(|_| markers == Markers::On) else {
        return builder.table(mark);
    };
    let (key, target) = (builder.tree().string(key), builder.tree().string(value));
    match meaning(key, target) {
        Meaning::Data => builder.table(mark),
        Meaning::Ref => {
            builder.discard(mark);
            Ok(Value::Ref(value))
        }
        Meaning::Blob => {
            let name = String::from_utf8_lossy(target).into_owned();
            builder.discard(mark);
            Ok(builder.blob_file(&name))
        }
        Meaning::Escaped => {
            let key = key[1..].to_vec();
            let key = builder.string(&key);
            builder.discard(mark);
            builder.push(key);
            builder.push(Value::Str(value));
            builder.table(mark)
        }
    }
}
