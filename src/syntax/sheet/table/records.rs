//! Builds the records of a sheet, and the list or the keyed table that holds them.

use std::cmp::Ordering;

use super::Table;
use super::fields::{self, Field, Shape};
use super::grid::{Position, cell_in, read_row};
use crate::format::{BuildError, Builder, Value, ValueList, reserve};
use crate::syntax::SyntaxError;

/// A cell with its value.
struct Entry {
    at: Position,
    value: Value,
    /// How many `*name` fields it is inside.
    depth: usize,
}

/// The records of a keyed sheet.
struct Keyed {
    /// For each record its keys, then itself.
    values: ValueList,
    /// Where each record starts in `values`, which the limit on cells keeps within 32 bits.
    starts: Vec<u32>,
}

impl Keyed {
    /// A record's key at `level`, or the record itself at the level after its last key.
    fn part(&self, start: u32, level: usize) -> Value {
        self.values.at(start as usize).nth(level).unwrap_or(Value::Null)
    }
}

/// The sheet's value. `keys` are fields of one column each.
pub fn build(
    table: &Table<'_>,
    keys: &[&Field],
    builder: &mut Builder,
) -> Result<Value, SyntaxError> {
    let mark = builder.mark();
    if keys.is_empty() {
        each_record(table, builder, |_, entries, builder| {
            let value = whole_record(table, entries, builder)?;
            builder.push(value);
            Ok(())
        })?;
        return Ok(builder.list(mark)?);
    }
    let mut records = Keyed { values: ValueList::default(), starts: Vec::new() };
    each_record(table, builder, |row, entries, builder| {
        reserve(&mut records.starts, 1);
        records.starts.push(records.values.end() as u32);
        for key in keys {
            let at = Position { row, column: key.first };
            let blank = || table.grid.error_at(at, format!("the key {:?} is blank", key.name));
            records
                .values
                .push(entries.iter().find(|entry| entry.at == at).ok_or_else(blank)?.value);
        }
        records.values.push(whole_record(table, entries, builder)?);
        Ok(())
    })?;
    sort_by_keys(table, keys, &mut records, builder)?;
    push_keyed(&records, &records.starts, 0, keys.len(), builder)?;
    drop(records);
    Ok(builder.table(mark)?)
}

/// Calls `visit` with the first row and the entries of each record.
fn each_record(
    table: &Table<'_>,
    builder: &mut Builder,
    mut visit: impl FnMut(u32, &mut [Entry], &mut Builder) -> Result<(), SyntaxError>,
) -> Result<(), SyntaxError> {
    let depth_of =
        |&column: &u32| fields::path(&table.fields, column).filter(|f| f.repeats).count();
    let depths: Vec<usize> = table.columns.iter().map(depth_of).collect();
    let slot = |column| table.columns.partition_point(|&own| own < column);
    let mut cells = table.layout.body(table.grid).peekable();
    let (mut row, mut entries) = (Vec::new(), Vec::new());
    let mut first_row = None;
    while read_row(&mut cells, &mut row) {
        let continues = row.iter().all(|cell| depths[slot(cell.at.column)] > 0);
        if let Some(first_row) = first_row.take_if(|_| !continues) {
            visit(first_row, &mut entries, builder)?;
            entries.clear();
        }
        first_row.get_or_insert(row[0].at.row);
        for cell in &row {
            let slot = slot(cell.at.column);
            if let Some(value) = table.readings[slot].value(table.grid, cell, builder) {
                entries.push(Entry { at: cell.at, value, depth: depths[slot] });
            }
        }
    }
    first_row.map_or(Ok(()), |first_row| visit(first_row, &mut entries, builder))
}

fn whole_record(
    table: &Table<'_>,
    entries: &mut [Entry],
    builder: &mut Builder,
) -> Result<Value, BuildError> {
    if table.layout.levels.is_empty() {
        by_position(0, entries, builder)
    } else {
        record(&table.fields, entries, 0, builder)
    }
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
    if entries.iter().zip(first..).all(|(entry, column)| entry.at.column == column) {
        entries.iter().for_each(|entry| builder.push(entry.value));
        return builder.list(mark);
    }
    for entry in entries {
        builder.push(Value::Int(i64::from(entry.at.column - first) + 1));
        builder.push(entry.value);
    }
    builder.table(mark)
}

fn sort_by_keys(
    table: &Table<'_>,
    keys: &[&Field],
    records: &mut Keyed,
    builder: &mut Builder,
) -> Result<(), SyntaxError> {
    let Keyed { values, starts } = records;
    let order = |&a: &u32, &b: &u32| {
        let pairs = values.at(a as usize).zip(values.at(b as usize)).take(keys.len());
        let mut orders = pairs.map(|(a, b)| key_order(a, b, builder));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    starts.sort_by(order);
    let repeats = starts.windows(2).filter(|pair| order(&pair[0], &pair[1]).is_eq());
    let Some(&[earlier, later]) = repeats.min_by_key(|pair| pair[1]) else { return Ok(()) };
    let mut rows = Vec::new();
    each_record(table, builder, |row, _, _| {
        rows.push(row);
        Ok(())
    })?;
    let [earlier, later] =
        [earlier, later].map(|start| rows[starts.iter().filter(|&&own| own < start).count()]);
    let grid = table.grid;
    let row = grid.rows().find(|row| row[0].at.row == later).unwrap_or_default();
    let shown =
        |key: &&Field| Some(format!("{} = {}", key.name, grid.quote(cell_in(&row, key.first)?)));
    let at = |row| Position { row, column: keys[0].first };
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

/// Pushes the entries of the records at `starts`, which are sorted and have no duplicates, nested
/// by their keys from `level` up to `levels`.
fn push_keyed(
    records: &Keyed,
    starts: &[u32],
    level: usize,
    levels: usize,
    builder: &mut Builder,
) -> Result<(), BuildError> {
    let mut rest = starts;
    while let Some(&first) = rest.first() {
        let key = records.part(first, level);
        let is_same = |start: &&u32| key_order(records.part(**start, level), key, builder).is_eq();
        let (own, after) = rest.split_at(1 + rest[1..].iter().take_while(is_same).count());
        builder.push(key);
        let value = if level + 1 == levels {
            records.part(first, levels)
        } else {
            let mark = builder.mark();
            push_keyed(records, own, level + 1, levels, builder)?;
            builder.table(mark)?
        };
        builder.push(value);
        rest = after;
    }
    Ok(())
}
