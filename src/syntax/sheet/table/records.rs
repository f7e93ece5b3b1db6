//! Builds the records of a sheet, and the list or the keyed table that holds them.

use super::Table;
use super::fields::{self, Field, Shape};
use super::grid::{MAX_CELLS, Position, read_row};
use super::keyed::Keyed;
use super::reading::Reading;
use crate::format::{BuildError, Builder, Value};
use crate::syntax::{Findings, SyntaxError};

/// A cell with its value, or with one of its items.
struct Entry {
    at: Position,
    value: Value,
    /// How many `*name` fields it is inside.
    depth: usize,
}

/// The fields of a record, with what is the same in every row.
#[derive(Default)]
struct Form<'a> {
    fields: &'a [Field],
    /// For each field its key, and the form of its own fields.
    slots: Vec<(Value, Form<'a>)>,
    /// The keys and values of a record whose cells are all blank.
    defaults: Vec<Value>,
    /// The number of defaults at any depth.
    weight: usize,
}

/// The sheet's value, and the number of its records. `keys` are fields of one column each.
pub fn build(
    table: &Table<'_>,
    keys: &[&Field],
    builder: &mut Builder,
    findings: &mut Findings,
) -> Result<(Value, usize), SyntaxError> {
    let form = Form::of(table, &table.fields, builder)?;
    let is_by_position = table.layout.levels.is_empty()
        && form.weight == 0
        && !table.fields.iter().any(Field::has_items);
    let key_defaults = keys.iter().map(|key| default_of(table, key, builder));
    let key_defaults = key_defaults.collect::<Result<Vec<_>, _>>()?;
    let (mark, mut keyed, mut own_keys) = (builder.mark(), Keyed::new(keys), Vec::new());
    let mut count = 0;
    each_record(table, form.weight, builder, |row, entries, builder| {
        count += 1;
        own_keys.clear();
        for (key, default) in keys.iter().zip(&key_defaults) {
            let at = Position { row, column: key.first };
            match entries.iter().find(|entry| entry.at == at).map(|it| it.value).or(*default) {
                Some(value) => own_keys.push(value),
                None => {
                    let cause = format!("the key {:?} is blank", key.name);
                    return findings.fault(table.grid.error_at(at, cause));
                }
            }
        }
        let record = match is_by_position {
            true => by_position(0, entries, builder)?,
            false => form.record(entries, 0, builder)?,
        };
        match keys {
            [] => builder.push(record),
            _ => keyed.add(&own_keys, record, row),
        }
        Ok(())
    })?;
    let value = match keys {
        [] => builder.list(mark)?,
        _ => keyed.finish(table.grid, builder, findings)?,
    };
    Ok((value, count))
}

/// Calls `visit` with the first row and the entries of each record.
fn each_record(
    table: &Table<'_>,
    defaults: usize,
    builder: &mut Builder,
    mut visit: impl FnMut(u32, &mut [Entry], &mut Builder) -> Result<(), SyntaxError>,
) -> Result<(), SyntaxError> {
    let depth_of = |column| fields::path(&table.fields, column).filter(|f| f.repeats).count();
    let columns: Vec<(Reading<'_>, usize)> =
        table.types.iter().map(|&typed| (table.reading(typed), depth_of(typed.index))).collect();
    let mut cells = table.layout.body(table.grid).peekable();
    let (mut row, mut entries) = (Vec::new(), Vec::new());
    let (mut first_row, mut defaults_left) = (None, MAX_CELLS);
    while read_row(&mut cells, &mut row) {
        defaults_left = defaults_left.checked_sub(defaults).ok_or_else(|| {
            table.grid.error(format!("more cells with a default than the limit of {MAX_CELLS}"))
        })?;
        let continues = row.iter().all(|cell| columns[table.slot(cell.at.column)].1 > 0);
        if let Some(first_row) = first_row.take_if(|_| !continues) {
            visit(first_row, &mut entries, builder)?;
            entries.clear();
        }
        first_row.get_or_insert(row[0].at.row);
        for cell in &row {
            let &(ref reading, depth) = &columns[table.slot(cell.at.column)];
            let take = |value| entries.push(Entry { at: cell.at, value, depth });
            reading.values(table.grid, cell, builder, take);
        }
    }
    first_row.map_or(Ok(()), |first_row| visit(first_row, &mut entries, builder))
}

/// What a field that is no record has where its cells are blank.
fn default_of(
    table: &Table<'_>,
    field: &Field,
    builder: &mut Builder,
) -> Result<Option<Value>, BuildError> {
    let Some(declared) = field.declared.as_ref().filter(|own| !own.is_left_out) else {
        return Ok(None);
    };
    let reading = table.reading(table.types[table.slot(field.first)]);
    let mut values = Vec::new();
    match (&declared.rule.default, &declared.default) {
        (Some(keys), _) => {
            values.extend(keys.iter().map(|it| reading.value_of(it.as_key(), builder)))
        }
        (_, Some(cell)) => reading.values(table.grid, cell, builder, |value| values.push(value)),
        _ => return Ok(None),
    }
    if declared.rule.is_list { list(values, builder).map(Some) } else { Ok(values.pop()) }
}

impl<'a> Form<'a> {
    fn of(
        table: &Table<'_>,
        fields: &'a [Field],
        builder: &mut Builder,
    ) -> Result<Self, BuildError> {
        let mut form = Self { fields, ..Self::default() };
        for field in fields {
            let key = match table.layout.levels.is_empty() {
                true => Value::Int(i64::from(field.first) + 1),
                false => builder.string(field.name.as_bytes()),
            };
            let (inner, default) = match &field.shape {
                Shape::Record(inner) => {
                    let inner = Self::of(table, inner, builder)?;
                    let has_default = !field.repeats && !inner.defaults.is_empty();
                    let default = has_default.then(|| inner.record(&mut [], 0, builder));
                    (inner, default.transpose()?)
                }
                _ => (Self::default(), default_of(table, field, builder)?),
            };
            form.weight += inner.weight + usize::from(default.is_some());
            form.defaults.extend(default.into_iter().flat_map(|value| [key, value]));
            form.slots.push((key, inner));
        }
        Ok(form)
    }

    fn record(
        &self,
        entries: &mut [Entry],
        depth: usize,
        builder: &mut Builder,
    ) -> Result<Value, BuildError> {
        let owner = |entry: &Entry| fields::holding(self.fields, entry.at.column);
        if entries.first().map(|entry| entry.at.row) != entries.last().map(|entry| entry.at.row) {
            entries.sort_by_key(owner);
        }
        let mark = builder.mark();
        // Of two equal keys the later wins, so a cell replaces its default.
        self.defaults.iter().for_each(|&part| builder.push(part));
        let mut rest = entries;
        while let Some(owner) = rest.first().map(owner) {
            let (field, (key, inner)) = (&self.fields[owner], &self.slots[owner]);
            let count = rest.iter().take_while(|entry| entry.at.column <= field.last).count();
            let (own, after) = rest.split_at_mut(count);
            builder.push(*key);
            let value = if field.has_items() {
                list(own.iter().map(|entry| entry.value), builder)?
            } else if field.repeats {
                inner.repeated(field, own, depth + 1, builder)?
            } else {
                inner.single(field, own, depth, builder)?
            };
            builder.push(value);
            rest = after;
        }
        builder.table(mark)
    }

    /// A row starts a new item unless all of its cells belong to lists further in.
    fn repeated(
        &self,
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
            let item = self.single(field, own, depth, builder)?;
            builder.push(item);
            rest = after;
        }
        builder.list(mark)
    }

    /// The value of `field`, whose own form this is.
    fn single(
        &self,
        field: &Field,
        entries: &mut [Entry],
        depth: usize,
        builder: &mut Builder,
    ) -> Result<Value, BuildError> {
        match &field.shape {
            Shape::Cell => Ok(entries[0].value),
            Shape::List => by_position(field.first, entries, builder),
            Shape::Record(_) => self.record(entries, depth, builder),
        }
    }
}

fn list(
    items: impl IntoIterator<Item = Value>,
    builder: &mut Builder,
) -> Result<Value, BuildError> {
    let mark = builder.mark();
    items.into_iter().for_each(|item| builder.push(item));
    builder.list(mark)
}

/// A table in which column `first` is key 1. Blank cells leave holes.
fn by_position(first: u32, entries: &[Entry], builder: &mut Builder) -> Result<Value, BuildError> {
    if entries.iter().zip(first..).all(|(entry, column)| entry.at.column == column) {
        return list(entries.iter().map(|entry| entry.value), builder);
    }
    let mark = builder.mark();
    for entry in entries {
        builder.push(Value::Int(i64::from(entry.at.column - first) + 1));
        builder.push(entry.value);
    }
    builder.table(mark)
}
