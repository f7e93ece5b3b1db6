//! The paths at which two values differ.

use super::excerpt::{Blobs, Fallible, Subtree};
use crate::format::{Blob, Builder, Key, Table, Tree, Value};
use crate::path::{escape, format_keys};

/// A table on one line is cut after about this many bytes.
const MAX_SHOWN: usize = 100;

/// The values are each on one line, and absent on the side that lacks the key.
pub struct Difference {
    pub keys: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Calls `report` for each difference, for as long as it returns true.
pub fn diff(
    old: Subtree<'_>,
    new: Subtree<'_>,
    report: &mut dyn FnMut(Difference) -> bool,
) -> Fallible<()> {
    // In one tree, equal subtrees have equal ids, and are passed over at once.
    let mut builder = Builder::new();
    let old = old.add_to(&mut builder, Blobs::Keep)?;
    let new = new.add_to(&mut builder, Blobs::Keep)?;
    Comparison { tree: builder.tree(), keys: Vec::new(), report }.values(Some(old), Some(new));
    Ok(())
}

struct Comparison<'a> {
    tree: &'a Tree,
    keys: Vec<Key<'a>>,
    report: &'a mut dyn FnMut(Difference) -> bool,
}

impl<'a> Comparison<'a> {
    /// Returns whether to go on.
    fn values(&mut self, old: Option<Value>, new: Option<Value>) -> bool {
        let tree = self.tree;
        match (old, new) {
            _ if old == new => true,
            (Some(Value::Table(old)), Some(Value::Table(new))) => {
                self.tables(tree.table(old), tree.table(new))
            }
            _ => (self.report)(Difference {
                keys: format_keys(self.keys.iter().copied()),
                old: old.map(|value| line(tree, value)),
                new: new.map(|value| line(tree, value)),
            }),
        }
    }

    fn tables(&mut self, old: Table<'a>, new: Table<'a>) -> bool {
        let (in_old, in_new) = (old.finder(), new.finder());
        let kept = old.entries().map(|(key, value)| (key, Some(value), in_new(key)));
        let added = new.entries().filter(|&(key, _)| in_old(key).is_none());
        kept.chain(added.map(|(key, value)| (key, None, Some(value)))).all(|(key, old, new)| {
            self.keys.push(key);
            let goes_on = self.values(old, new);
            self.keys.pop();
            goes_on
        })
    }
}

fn line(tree: &Tree, value: Value) -> String {
    let mut out = String::new();
    show(tree, value, &mut out);
    out
}

fn show(tree: &Tree, value: Value, out: &mut String) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(truth) => out.push_str(&truth.to_string()),
        Value::Int(int) => out.push_str(&int.to_string()),
        Value::Float(float) => out.push_str(&format!("{float:?}")),
        Value::Str(id) => quote(tree.string(id), out),
        Value::Ref(id) => {
            out.push_str("$ref ");
            quote(tree.string(id), out);
        }
        Value::Blob(id) => match tree.blob(id) {
            Blob::Bytes(bytes) => out.push_str(&format!("<{} bytes>", bytes.len())),
            Blob::File(name) => quote(name.as_bytes(), out),
        },
        Value::Table(id) => show_table(tree, tree.table(id), out),
    }
}

fn show_table(tree: &Tree, table: Table<'_>, out: &mut String) {
    out.push('{');
    for (position, (key, value)) in table.entries().enumerate() {
        out.push_str(if position == 0 { " " } else { ", " });
        if out.len() > MAX_SHOWN {
            out.push_str("...");
            break;
        }
        match key {
            _ if position < table.len => {}
            Key::Int(int) => out.push_str(&format!("[{int}] = ")),
            _ => out.push_str(&format!("{} = ", format_keys([key]))),
        }
        show(tree, value, out);
    }
    out.push_str(if table.values.is_empty() { "}" } else { " }" });
}

fn quote(text: &[u8], out: &mut String) {
    out.push('"');
    escape(text, &['"', '\\'], out);
    out.push('"');
}
