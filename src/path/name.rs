//! The one spelling of a file's name.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::printable;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// `name` with `/` between its parts and no `.` or `..`. A name that starts with `./` or `../` is
/// taken from the folder of the file `relative_to`; any other from the top of the mounts.
pub fn normalize(name: &str, relative_to: Option<&str>) -> Result<String, String> {
    let is_relative = matches!(name.split(SEPARATORS).next(), Some("." | ".."));
    let folder = match relative_to.filter(|_| is_relative) {
        Some(file) => {
            let mut folder = normalize(file, None)?;
            folder.truncate(folder.rfind('/').unwrap_or(0));
            folder
        }
        None => String::new(),
    };
    let normal = walk(folder, name)?;
    match (normal.is_empty(), name.is_empty()) {
        (false, _) => Ok(normal),
        (true, true) => Err("the name of a file cannot be empty".to_owned()),
        (true, false) => Err(format!("{}: the name is not a file's", printable(name.as_bytes()))),
    }
}

/// As [`normalize`], for a folder. The top of the mounts is the empty string.
pub fn normalize_folder(folder: &str) -> Result<String, String> {
    walk(String::new(), folder)
}

/// `name` inside `folder`. Both are normal, and either may be empty.
pub fn join(folder: &str, name: &str) -> String {
    let separator = if folder.is_empty() || name.is_empty() { "" } else { "/" };
    [folder, separator, name].concat()
}

/// The reverse of [`join`]: what follows `folder` in `name`, if `name` is that folder or in it.
pub fn strip_folder<'a>(name: &'a str, folder: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn is_absolute(name: &str) -> bool {
    let has_drive = matches!(name.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic());
    has_drive || name.starts_with(SEPARATORS)
}

/// Another tool's path, which starts in its own file's folder, as [`normalize`] must be given it.
pub fn as_relative(name: &str) -> String {
    if is_absolute(name) { name.to_owned() } else { format!("./{name}") }
}

fn walk(mut normal: String, name: &str) -> Result<String, String> {
    let refuse = |cause: &str| Err(format!("{}: {cause}", printable(name.as_bytes())));
    if is_absolute(name) {
        return refuse("absolute names are refused; mount the folder and name the file from there");
    }
    // Names go into messages as they are, and so to terminals and logs.
    if name.contains(char::is_control) {
        return refuse("a name cannot hold a control character");
    }
    if name.contains(':') {
        return refuse("a name cannot hold ':', which starts the keys of a path");
    }
    for part in name.split(SEPARATORS) {
        match part {
            "" | "." => {}
            ".." if normal.is_empty() => return refuse("the name leaves the mount"),
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            _ => {
                if !normal.is_empty() {
                    normal.push('/');
                }
                normal.push_str(part);
            }
        }
    }
    Ok(normal)
}

/// With each letter and its accents as one character, as a keyboard gives them. The small build has
/// no room for Unicode's tables.
pub fn composed(name: &str) -> Cow<'_, str> {
    if cfg!(feature = "small") || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}
