//! A tree as indented text. The layout is here; the spelling is each [`Dialect`]'s.

mod json;
mod lua;

pub use json::{Json, JsonWithTextKeys};
pub use lua::Lua;

use super::limits::{MAX_WRITTEN_BYTES, expands_too_far};
use super::marker::{self, Meaning};
use super::{Place, SyntaxError};
use crate::format::{Blob, Key, Table, Tree, Value};
use crate::path::{format_keys, printable};

/// Lists of plain values fill lines of about this many bytes.
const LINE_WIDTH: usize = 100;
const INDENT: &str = "  ";
/// More than the indentation, punctuation and usual key between two values.
const LAYOUT_BYTES: usize = 2048;

/// How one syntax spells values. An error is the cause why it cannot.
pub trait Dialect {
    /// What comes before the root value.
    const PREAMBLE: &str;
    /// What encloses a list that is on one line.
    const LIST: [&str; 2];
    /// An empty table that was read from `[]`.
    const EMPTY_ARRAY: &str;
    /// What follows the last entry of a table that is on several lines.
    const LAST_COMMA: &str;
    /// Whether a table may have both positional and keyed entries.
    const MIXES_ENTRIES: bool;

    fn int(int: i64, out: &mut String) {
        out.push_str(itoa::Buffer::new().format(int));
    }

    fn float(float: f64, out: &mut String) -> Result<(), String>;

    fn string(text: &[u8], out: &mut String) -> Result<(), String>;

    /// The key, and what parts it from its value.
    fn key(key: Key<'_>, out: &mut String) -> Result<(), String>;

    /// Refuses a table that has two keys with one spelling.
    fn check_keys(_: Table<'_>) -> Result<(), String> {
        Ok(())
    }
}

/// The shortest digits that read back as the finite `float`, with a point or an exponent.
fn push_finite(float: f64, out: &mut String) {
    use std::fmt::Write;
    // Writing to a `String` cannot fail.
    let _ = write!(out, "{float:?}");
}

pub fn write<D: Dialect>(tree: &Tree) -> Result<Vec<u8>, SyntaxError> {
    if !tree.expands_within_limit() {
        return Err(SyntaxError::new(Place::Whole, expands_too_far("the shared subtrees")));
    }
    let mut writer = Writer { tree, out: D::PREAMBLE.to_owned(), path: Vec::new() };
    if let Err(cause) = writer.value::<D>(tree.root()) {
        let place = match writer.path.is_empty() {
            true => Place::Whole,
            false => Place::Named(format!("at {}", format_keys(writer.path))),
        };
        return Err(SyntaxError::new(place, cause));
    }
    writer.out.push('\n');
    Ok(writer.out.into_bytes())
}

struct Writer<'a> {
    tree: &'a Tree,
    out: String,
    /// The keys that lead to the value being written. An error leaves them in place.
    path: Vec<Key<'a>>,
}

impl<'a> Writer<'a> {
    fn value<D: Dialect>(&mut self, value: Value) -> Result<(), String> {
        self.make_room(if let Value::Str(id) = value { self.tree.string(id).len() } else { 0 })?;
        match value {
            Value::Null => self.out.push_str("null"),
            Value::Bool(truth) => self.out.push_str(if truth { "true" } else { "false" }),
            Value::Int(int) => D::int(int, &mut self.out),
            Value::Float(float) => D::float(float, &mut self.out)?,
            Value::Str(id) => D::string(self.tree.string(id), &mut self.out)?,
            Value::Table(_) if self.tree.is_empty_array(value) => self.out.push_str(D::EMPTY_ARRAY),
            Value::Table(id) => self.table::<D>(self.tree.table(id))?,
            Value::Ref(id) => self.marker::<D>(marker::REF, self.tree.string(id))?,
            Value::Blob(id) => match self.tree.blob(id) {
                Blob::File(name) => self.marker::<D>(marker::BLOB, name.as_bytes())?,
                Blob::Bytes(_) => {
                    return Err("a blob cannot be written as text; use the binary format".into());
                }
            },
        }
        Ok(())
    }

    /// A small tree can stand for much text, and a `String` that cannot grow aborts the host.
    fn make_room(&mut self, bytes: usize) -> Result<(), String> {
        if self.out.len() > MAX_WRITTEN_BYTES {
            return Err(format!("the text passes the limit of {} GiB", MAX_WRITTEN_BYTES >> 30));
        }
        let refuse = |_| "there is not enough memory for the text".to_owned();
        self.out.try_reserve(bytes + LAYOUT_BYTES).map_err(refuse)
    }

    fn marker<D: Dialect>(&mut self, key: &[u8], target: &[u8]) -> Result<(), String> {
        if marker::meaning(key, target) == Meaning::Data {
            let target = printable(target);
            return Err(format!("'{target}' would read back as a URL or a fragment, not a file"));
        }
        self.lone_entry::<D>(key, target)
    }

    fn lone_entry<D: Dialect>(&mut self, key: &[u8], text: &[u8]) -> Result<(), String> {
        self.out.push_str("{ ");
        D::key(Key::Str(key), &mut self.out)?;
        D::string(text, &mut self.out)?;
        self.out.push_str(" }");
        Ok(())
    }

    fn table<D: Dialect>(&mut self, table: Table<'a>) -> Result<(), String> {
        if table.values.len() == 1
            && let ([Value::Str(key)], [Value::Str(text)]) =
                (table.keys.first(), table.values.first())
        {
            let (key, text) = (self.tree.string(key), self.tree.string(text));
            if marker::meaning(key, text) != Meaning::Data {
                return self.lone_entry::<D>(&[b"$", key].concat(), text);
            }
        }
        if table.values.is_empty() {
            self.out.push_str("{}");
            return Ok(());
        }
        D::check_keys(table)?;
        let is_flat = table.is_list() && !{ table.values }.any(|v| matches!(v, Value::Table(_)));
        if is_flat && self.on_one_line::<D>(table)? {
            return Ok(());
        }
        // Numbers fill their lines, so that a tile map is not one line per tile.
        let is_number = |value| matches!(value, Value::Int(_) | Value::Float(_));
        self.on_several_lines::<D>(table, is_flat && { table.values }.all(is_number))
    }

    /// Writes nothing, and says so, if `list` is too long for a line.
    fn on_one_line<D: Dialect>(&mut self, list: Table<'a>) -> Result<bool, String> {
        let start = self.out.len();
        let room = LINE_WIDTH.saturating_sub(INDENT.len() * self.path.len()).max(LINE_WIDTH / 2);
        for (position, (key, value)) in list.entries().enumerate() {
            self.out.push_str(if position == 0 { D::LIST[0] } else { ", " });
            self.path.push(key);
            self.value::<D>(value)?;
            self.path.pop();
            if self.out.len() - start > room {
                self.out.truncate(start);
                return Ok(false);
            }
        }
        self.out.push_str(D::LIST[1]);
        Ok(true)
    }

    fn on_several_lines<D: Dialect>(&mut self, table: Table<'a>, fill: bool) -> Result<(), String> {
        let [open, close] = if table.is_list() { D::LIST.map(str::trim) } else { ["{", "}"] };
        let positional = if table.is_list() || D::MIXES_ENTRIES { table.len } else { 0 };
        let mut line_start = 0;
        for (position, (key, value)) in table.entries().enumerate() {
            self.out.push_str(if position == 0 { open } else { "," });
            self.path.push(key);
            if fill && position > 0 && self.out.len() - line_start < LINE_WIDTH * 4 / 5 {
                self.out.push(' ');
            } else {
                self.new_line();
                line_start = self.out.len();
            }
            if position >= positional {
                D::key(key, &mut self.out)?;
            }
            self.value::<D>(value)?;
            self.path.pop();
        }
        self.make_room(0)?;
        self.out.push_str(D::LAST_COMMA);
        self.new_line();
        self.out.push_str(close);
        Ok(())
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(INDENT, self.path.len()));
    }
}
