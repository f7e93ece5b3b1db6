//! Names (`dir/file.json`) and paths (`dir/file.json:key.1["other key"]`).

mod keys;
mod name;
#[cfg(test)]
mod tests;

pub use keys::{OwnedKey, format_keys, parse_keys};
pub(crate) use keys::{disturbs_layout, escape};
pub use name::{
    as_relative, composed, is_absolute, join, normalize, normalize_folder, strip_folder,
};

use crate::format::Key;

/// One subtree of one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub name: String,
    pub keys: Vec<OwnedKey>,
}

/// Reads `name` or `name:keys`. `relative_to` is the name of the file that holds the path, if one
/// does: `./` and `../` start in its folder, and `:keys` is in that file.
pub fn parse(text: &[u8], relative_to: Option<&str>) -> Result<Path, String> {
    let (name, keys) = match (text, memchr::memchr(b':', text)) {
        ([drive, b':', b'/' | b'\\', ..], _) if drive.is_ascii_alphabetic() => (text, &[][..]),
        (_, Some(colon)) => (&text[..colon], &text[colon + 1..]),
        (_, None) => (text, &[][..]),
    };
    let refuse = |cause: &str| format!("{}: {cause}", printable(text));
    let name = match (name, relative_to) {
        ([], Some(file)) if !text.is_empty() => normalize(file, None)?,
        ([], None) if !text.is_empty() => return Err(refuse("the path names no file")),
        _ => {
            let name = str::from_utf8(name).map_err(|_| refuse("a name must be UTF-8 text"))?;
            normalize(name, relative_to)?
        }
    };
    let keys = keys::read(keys).map_err(|cause| refuse(&cause))?;
    Ok(Path { name, keys })
}

/// The canonical path of `keys` in the file `name`.
pub fn format<'a>(name: &str, keys: impl IntoIterator<Item = Key<'a>>) -> String {
    let keys = format_keys(keys);
    if keys.is_empty() { name.to_owned() } else { format!("{name}:{keys}") }
}

impl std::fmt::Display for Path {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&format(&self.name, self.keys.iter().map(OwnedKey::as_key)))
    }
}

/// Any bytes as text for a message: escaped, and cut if very long.
pub fn printable(text: &[u8]) -> String {
    const MAX_SHOWN: usize = 300;
    let mut shown = String::new();
    keys::escape(&text[..text.len().min(MAX_SHOWN)], &[], &mut shown);
    if text.len() > MAX_SHOWN {
        shown.push_str("...");
    }
    shown
}
