//! The paths in a file of Tiled, each of which starts in the folder of that file.

use super::node::{Node, Record};
use crate::path;

/// Whether the path is no file's: an embedded image, or one of the editor's own resources.
pub fn is_builtin(path: &str) -> bool {
    ["data:", "qrc:", ":/"].iter().any(|start| path.starts_with(start))
}

/// The name of the file that the file `holder` means by `written`.
pub fn name_of(written: &str, holder: &str) -> Result<String, String> {
    path::normalize(&path::as_relative(written), Some(holder))
}

/// Rewrites the paths of one record, so that they start where the path `file` to its own file does.
pub fn rebase(record: &mut Record, file: &str) {
    for key in ["image", "source", "template"] {
        if let Some(path) = record.text(key) {
            record.set(key, Node::Text(beside(file, path)));
        }
    }
    if let Some(properties) = record.entries.get_mut("properties") {
        rebase_properties(properties, file);
    }
}

fn rebase_properties(node: &mut Node, file: &str) {
    match node {
        Node::Path(path) if !path.is_empty() => *path = beside(file, path),
        Node::List(items) => items.iter_mut().for_each(|item| rebase_properties(item, file)),
        Node::Record(record) => {
            if let (Some("file"), Some(path)) = (record.text("type"), record.text("value")) {
                record.set("value", Node::Path(path.to_owned()));
            }
            record.entries.values_mut().for_each(|value| rebase_properties(value, file));
        }
        _ => {}
    }
}

fn beside(file: &str, path: &str) -> String {
    if path::is_absolute(path) || path.contains(':') {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = file.split(['/', '\\']).collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            ("..", Some(last)) if !matches!(*last, "." | "..") => drop(parts.pop()),
            (".", _) => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
