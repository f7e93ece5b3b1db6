//! Builds the records of a sheet, and the list or the keyed table that holds them.

use std::cmp::Ordering;

use super::Table;
use super::fields::{self, Field, Shape};
use super::grid::{Position, Row, cell_in};
use crate::format::{BuildError, Builder, Value};
use crate::syntax::SyntaxError;

/// A cell with its value.
struct Entry {
    at: Position,
    value: Value,
    /// How many `*name` fields it is inside.
    depth: usize,
}

struct Record {
    row: u32,
    keys: Vec<Value>,
    value: Value,
}

/// The sheet's value. `keys` are fields of one column each.
pub fn build(
    table: &Table<'_>,
    keys: &[&Field],
    builder: &mut Builder,
) -> Result<Value, SyntaxError> {
    let depth_of =
        |&column: &u32| fields::path(&table.fields, column).filter(|f| f.repeats).count();
    let depths: Vec<usize> = table.columns.iter().map(depth_of).collect();
    let slot = |column| table.columns.partition_point(|&own| own < column);
    let continues = |row: Row<'_>| row.iter().all(|cell| depths[slot(cell.at.column)] > 0);
    let mut records = Vec::new();
    let mut entries = Vec::new();
    for rows in table.layout.body.chunk_by(|_, next| continues(next)) {
        entries.clear();
        for cell in rows.iter().copied().flatten() {
            let slot = slot(cell.at.column);
            if let Some(value) = table.readings[slot].value(table.grid, cell, builder) {
                entries.push(Entry { at: cell.at, value, depth: depths[slot] });
            }
        }
        let row = rows[0][0].at.row;
        let key_value = |key: &&Field| {
            let at = Position { row, column: key.first };
            let blank = || table.grid.error_at(at, format!("the key {:?} is blank", key.name));
            entries.iter().find(|entry| entry.at == at).map(|entry| entry.value).ok_or_else(blank)
        };
        let keys = keys.iter().map(key_value).collect::<Result<_, _>>()?;
        let value = if table.layout.levels.is_empty() {
            by_position(0, &entries, builder)?
        } else {
            record(&table.fields, &mut entries, 0, builder)?
        };
        records.push(Record { row, keys, value });
    }
    if !keys.is_empty() {
        sort_by_keys(table, keys, &mut records, builder)?;
        return Ok(keyed(&records, 0, builder)?);
    }
    let mark = builder.mark();
    records.iter().for_each(|record| builder.push(record.value));
    Ok(builder.list(mark)?)
}

fn record(
    fields: &[Field],
    entries: &mut [Entry],
    depth: usize,
    builder: &mut Builder,
) -> Result<Value, BuildError> {
    let owner = |entry: &Entry| fields::holding(fields, entry.at.column);
    if entries.first().map(|entry| entry.at.row) != entries.last().map(|entry| entry.at.row) {
        entries.sort_by_key(owner);
    }
    let mark = builder.mark();
    let mut rest = entries;
    while let Some(first) = rest.first() {
        let field = &fields[owner(first)];
        let count = rest.iter().take_while(|entry| entry.at.column <= field.last).count();
        let (own, after) = rest.split_at_mut(count);
        let name = builder.string(field.name.as_bytes());
        builder.push(name);
        let value = if field.repeats {
            repeated(field, own, depth + 1, builder)?
        } else {
            single(field, own, depth, builder)?
        };
        builder.push(value);
        rest = after;
    }
    builder.table(mark)
}

/// A row starts a new item unless all of its cells belong to lists further in.
fn repeated(
    field: &Field,
    entries: &mut [Entry],
    depth: usize,
    builder: &mut Builder,
) -> Result<Value, BuildError> {
    let mark = builder.mark();
    let mut rest = entries;
    while let Some(first) = rest.first() {
        let row = first.at.row;
        let next = rest.iter().find(|entry| entry.at.row > row && entry.depth == depth);
        let end_row = next.map(|entry| entry.at.row);
        let count = rest.iter().take_while(|entry| Some(entry.at.row) != end_row).count();
        let (own, after) = rest.split_at_mut(count);
        let item = single(field, own, depth, builder)?;
        builder.push(item);
        rest = after;
    }
    builder.list(mark)
}

fn single(
    field: &Field,
    entries: &mut [Entry],
    depth: usize,
    builder: &mut Builder,
) -> Result<Value, BuildError> {
    match &field.shape {
        Shape::Cell => Ok(entries[0].value),
        Shape::List => by_position(field.first, entries, builder),
        Shape::Record(inner) => record(inner, entries, depth, builder),
    }
}

/// A table in which column `first` is key 1. Blank cells leave holes.
fn by_position(first: u32, entries: &[Entry], builder: &mut Builder) -> Result<Value, BuildError> {
    let mark = builder.mark();
    for entry in entries {
        builder.push(Value::Int(i64::from(entry.at.column - first) + 1));
        builder.push(entry.value);
    }
    builder.table(mark)
}

fn sort_by_keys(
    table: &Table<'_>,
    keys: &[&Field],
    records: &mut [Record],
    builder: &Builder,
) -> Result<(), SyntaxError> {
    let order = |a: &Record, b: &Record| {
        let mut orders = a.keys.iter().zip(&b.keys).map(|(&a, &b)| key_order(a, b, builder));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    records.sort_by(order);
    let repeats = records.windows(2).filter(|pair| order(&pair[0], &pair[1]).is_eq());
    let Some([earlier, later]) = repeats.min_by_key(|pair| pair[1].row) else { return Ok(()) };
    let (grid, body) = (table.grid, &table.layout.body);
    let row = body[body.partition_point(|row| row[0].at.row < later.row)];
    let shown =
        |key: &&Field| Some(format!("{} = {}", key.name, grid.quote(cell_in(row, key.first)?)));
    let at = |record: &Record| Position { row: record.row, column: keys[0].first };
    let cause = format!(
        "duplicate key {}, first in cell {}; mend it, or add a column to the option `key`",
        keys.iter().filter_map(shown).collect::<Vec<_>>().join(", "),
        grid.cell_name(at(earlier)),
    );
    Err(grid.error_at(at(later), cause))
}

fn key_order(a: Value, b: Value, builder: &Builder) -> Ordering {
    let tree = builder.tree();
    tree.key(a).zip(tree.key(b)).map_or(Ordering::Equal, |(a, b)| a.order(&b))
}

/// Nests `records`, which are sorted and have no duplicates, by their keys from `level` on.
fn keyed(records: &[Record], level: usize, builder: &mut Builder) -> Result<Value, BuildError> {
    let mark = builder.mark();
    let mut rest = records;
    while let Some(first) = rest.first() {
        let key = first.keys[level];
        let is_same = |record: &&Record| key_order(record.keys[level], key, builder).is_eq();
        let (own, after) = rest.split_at(rest.iter().take_while(is_same).count());
        let is_last = level + 1 == first.keys.len();
        let value = if is_last { first.value } else { keyed(own, level + 1, builder)? };
        builder.push(key);
        builder.push(value);
        rest = after;
    }
    builder.table(mark)
}
