//! Groups the keys of a table's rows by the value of one field.

use ahash::AHashMap;

use crate::document::Document;
use crate::format::{Builder, Item, Key, Reader, Value};

/// A key that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Group<'a> {
    Int(i64),
    Float(u64),
    Str(&'a [u8]),
    Bool(bool),
}

fn value_of(builder: &mut Builder, key: Key<'_>) -> Value {
    match key {
        Key::Int(int) => Value::Int(int),
        Key::Float(float) => Value::Float(float),
        Key::Str(text) => builder.string(text),
        Key::Bool(truth) => Value::Bool(truth),
    }
}

/// A map from each value of `field` to the list of the keys of its rows. There is none if the table
/// is damaged, a row is a reference, or a value cannot be a key: the caller finds out which.
pub fn build(reader: &Reader<'_>, at: usize, field: Key<'_>) -> Option<Document> {
    let table = reader.table(at).ok()?;
    let mut keys = reader.keys(&table, 0).ok()?;
    let (mut builder, mut numbers) = (Builder::new(), AHashMap::new());
    let (mut values, mut rows) = (Vec::new(), Vec::new());
    for item in table.values.items(reader, 0).ok()? {
        let key = keys.read().ok()?;
        let cell = match item.ok()? {
            Item::Table(row) => reader.get(&reader.table(row).ok()?, field).ok()?,
            Item::Ref(_) => return None,
            _ => None,
        };
        let value = match cell {
            None | Some(Item::Null) => continue,
            Some(Item::Int(int)) => Key::Int(int),
            Some(Item::Float(float)) => Key::from_float(float)?,
            Some(Item::Bool(truth)) => Key::Bool(truth),
            Some(other) => Key::Str(reader.string(other).ok()??),
        };
        let group = match value {
            Key::Int(int) => Group::Int(int),
            Key::Float(float) => Group::Float(float.to_bits()),
            Key::Str(text) => Group::Str(text),
            Key::Bool(truth) => Group::Bool(truth),
        };
        let number = *numbers.entry(group).or_insert_with(|| {
            values.push(value_of(&mut builder, value));
            values.len() - 1
        });
        rows.push((number, value_of(&mut builder, key)));
    }
    rows.sort_by_key(|&(number, _)| number);

    let map = builder.mark();
    for group in rows.chunk_by(|a, b| a.0 == b.0) {
        builder.push(values[group[0].0]);
        let list = builder.mark();
        group.iter().for_each(|&(_, key)| builder.push(key));
        let list = builder.list(list).ok()?;
        builder.push(list);
    }
    let root = builder.table(map).ok()?;
    Document::from_tree(&builder.finish(root)).ok()
}
