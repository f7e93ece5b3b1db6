//! The records of a sheet under their keys.

use std::cmp::Ordering;

use super::fields::Field;
use super::grid::{Grid, Position, quote};
use crate::format::{BuildError, Builder, Key, Value, ValueList, reserve};
use crate::syntax::report::show;
use crate::syntax::{Findings, SyntaxError};

pub struct Keyed<'a> {
    keys: &'a [&'a Field],
    /// For each record its keys, then itself, then its row.
    values: ValueList,
    /// Where each record starts in `values`, which the limit on cells keeps within 32 bits.
    starts: Vec<u32>,
}

impl<'a> Keyed<'a> {
    /// `keys` are fields of one column each.
    pub fn new(keys: &'a [&'a Field]) -> Self {
        Self { keys, values: ValueList::default(), starts: Vec::new() }
    }

    pub fn add(&mut self, keys: &[Value], record: Value, row: u32) {
        reserve(&mut self.starts, 1);
        self.starts.push(self.values.end() as u32);
        keys.iter().for_each(|&key| self.values.push(key));
        self.values.push(record);
        self.values.push(Value::Int(row.into()));
    }

    pub fn finish(
        mut self,
        grid: &Grid,
        builder: &mut Builder,
        findings: &mut Findings,
    ) -> Result<Value, SyntaxError> {
        let mut starts = std::mem::take(&mut self.starts);
        starts.sort_by(|&a, &b| self.order(a, b, builder));
        let groups = starts.chunk_by(|&a, &b| self.order(a, b, builder).is_eq());
        let mut repeats: Vec<(u32, u32)> =
            groups.flat_map(|group| group[1..].iter().map(|&later| (later, group[0]))).collect();
        repeats.sort_unstable();
        for (later, first) in repeats {
            findings.fault(self.duplicate(grid, later, first, builder))?;
        }
        let mark = builder.mark();
        self.push(&starts, 0, builder)?;
        drop((self, starts));
        Ok(builder.table(mark)?)
    }

    fn part(&self, start: u32, position: usize) -> Value {
        self.values.at(start as usize).nth(position).unwrap_or(Value::Null)
    }

    fn order(&self, a: u32, b: u32, builder: &Builder) -> Ordering {
        let pairs = self.values.at(a as usize).zip(self.values.at(b as usize));
        let mut orders = pairs.take(self.keys.len()).map(|(a, b)| key_order(a, b, builder));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn duplicate(&self, grid: &Grid, later: u32, first: u32, builder: &Builder) -> SyntaxError {
        let at = |start| match self.part(start, self.keys.len() + 1) {
            Value::Int(row) => Position { row: row as u32, column: self.keys[0].first },
            _ => Position::default(),
        };
        let shown = |(field, value): (&&Field, Value)| {
            let text = match builder.tree().key(value)? {
                key @ Key::Str(_) => show(key),
                key => quote(&show(key)),
            };
            Some(format!("{} = {text}", field.name.escape_debug()))
        };
        let shown: Vec<_> =
            self.keys.iter().zip(self.values.at(later as usize)).filter_map(shown).collect();
        let cause = format!(
            "duplicate key {}, first in cell {}; mend it, or add a column to the option `key`",
            shown.join(", "),
            grid.cell_name(at(first)),
        );
        grid.error_at(at(later), cause)
    }

    /// Pushes the entries of the sorted records at `starts`, nested by their keys from `level` on.
    fn push(&self, starts: &[u32], level: usize, builder: &mut Builder) -> Result<(), BuildError> {
        let mut rest = starts;
        while let Some(&first) = rest.first() {
            let key = self.part(first, level);
            let is_same = |start: &&u32| key_order(self.part(**start, level), key, builder).is_eq();
            let (own, after) = rest.split_at(1 + rest[1..].iter().take_while(is_same).count());
            builder.push(key);
            let value = if level + 1 == self.keys.len() {
                self.part(first, level + 1)
            } else {
                let mark = builder.mark();
                self.push(own, level + 1, builder)?;
                builder.table(mark)?
            };
            builder.push(value);
            rest = after;
        }
        Ok(())
    }
}

fn key_order(a: Value, b: Value, builder: &Builder) -> Ordering {
    let tree = builder.tree();
    tree.key(a).zip(tree.key(b)).map_or(Ordering::Equal, |(a, b)| a.order(&b))
}
