//! From a cell to its value, once its column has a type.

use super::declare::Declared;
use super::grid::{Cell, Content, Grid};
use super::number::{Decimal, Number, shown_integer};
use crate::format::{Builder, Key, Value};
use crate::path;
use crate::syntax::{ColumnType, Link};

/// What a column that is declared boolean may hold beside `true` and `false`.
const TRUE_WORDS: [&str; 8] = ["1", "yes", "y", "是", "wahr", "vrai", "verdadero", "vero"];
const FALSE_WORDS: [&str; 7] = ["0", "no", "n", "否", "falsch", "faux", "falso"];

/// How to read the cells of one column.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub kind: ColumnType,
    pub decimal: Decimal,
    pub declared: Option<&'a Declared>,
}

impl Reading<'_> {
    /// Calls `take` with each value in a cell of the column: none for a blank, many for a list.
    #[inline]
    pub fn values(
        &self,
        grid: &Grid,
        cell: &Cell,
        builder: &mut Builder,
        mut take: impl FnMut(Value),
    ) {
        match self.declared {
            Some(own) if own.is_left_out || own.nullable && is_null(grid, cell) => {}
            Some(own) if own.has_parts() => {
                for item in own.items(grid, *cell) {
                    take(self.with_key(grid, &item, |key| self.value_of(key, builder)));
                }
            }
            _ => match self.scalar(grid, cell) {
                Some(value) => take(value),
                None if self.kind != ColumnType::String && grid.word(cell) == Some("") => {}
                None => take(builder.string(grid.text(cell).as_bytes())),
            },
        }
    }

    /// `None` in a column of text, and for a cell that does not fit.
    #[inline]
    pub fn scalar(&self, grid: &Grid, cell: &Cell) -> Option<Value> {
        let number = || Number::in_cell(grid, cell, self.decimal);
        match self.kind {
            ColumnType::Integer => {
                number()?.as_integer().or_else(|| shown_integer(cell)).map(Value::Int)
            }
            ColumnType::Float => Some(Value::Float(number()?.float)),
            ColumnType::Boolean => {
                boolean(grid, cell).or_else(|| yes_or_no(grid, cell)).map(Value::Bool)
            }
            ColumnType::String => None,
        }
    }

    /// Lends `work` the value of one item, in the form that is compared and looked up.
    pub fn with_key<T>(&self, grid: &Grid, item: &Cell, work: impl FnOnce(Key<'_>) -> T) -> T {
        // References have no type to share, so one bad id does not make text of the others.
        let own_integer = || {
            let rule = &self.declared?.rule;
            let is_free = matches!(rule.link, Some(Link::Ref(_))) && rule.kind.is_none();
            let number = is_free.then(|| Number::in_cell(grid, item, self.decimal))??;
            number.int.filter(|_| !number.padded && !number.grouped).map(Value::Int)
        };
        match self.scalar(grid, item).or_else(own_integer) {
            Some(Value::Int(int)) => work(Key::Int(int)),
            Some(Value::Float(float)) => work(Key::from_float(float).unwrap_or(Key::Float(float))),
            Some(Value::Bool(truth)) => work(Key::Bool(truth)),
            _ => work(Key::Str(grid.text(item).as_bytes())),
        }
    }

    /// What an item or a default reads as.
    pub fn value_of(&self, key: Key<'_>, builder: &mut Builder) -> Value {
        if let Some(Link::Ref(table)) = self.declared.and_then(|own| own.rule.link.as_ref()) {
            let keys = table.keys.iter().map(|own| own.as_key()).chain([key]);
            return Value::Ref(builder.intern(path::format(&table.name, keys).as_bytes()));
        }
        match key {
            Key::Int(int) if self.kind == ColumnType::Float => Value::Float(int as f64),
            Key::Int(int) => Value::Int(int),
            Key::Float(float) => Value::Float(float),
            Key::Bool(truth) => Value::Bool(truth),
            Key::Str(text) => builder.string(text),
        }
    }
}

pub fn boolean(grid: &Grid, cell: &Cell) -> Option<bool> {
    match (cell.content, grid.word(cell)) {
        (Content::Bool(truth), _) => Some(truth),
        (_, Some(word)) if word.eq_ignore_ascii_case("true") => Some(true),
        (_, Some(word)) if word.eq_ignore_ascii_case("false") => Some(false),
        _ => None,
    }
}

fn yes_or_no(grid: &Grid, cell: &Cell) -> Option<bool> {
    let text = grid.text(cell);
    let is_in = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if is_in(&TRUE_WORDS) { Some(true) } else { is_in(&FALSE_WORDS).then_some(false) }
}

pub fn is_null(grid: &Grid, cell: &Cell) -> bool {
    grid.word(cell) == Some("null")
}
