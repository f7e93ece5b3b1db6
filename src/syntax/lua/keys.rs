//! Finds the keys that a constructor gives twice.

use std::cmp::Ordering;

use crate::format::{Tree, Value};
use crate::syntax::text::RepeatedKeys;

#[derive(Default)]
pub struct Keys {
    /// Those of the open constructors, each with its offset.
    open: Vec<(Value, usize)>,
    pub repeated: RepeatedKeys,
}

impl Keys {
    pub fn mark(&self) -> usize {
        self.open.len()
    }

    pub fn push(&mut self, key: Value, at: usize) {
        self.open.push((key, at));
    }

    /// Ends the constructor that began at `mark`, and made `table`.
    pub fn close(&mut self, mark: usize, tree: &Tree, table: Value) {
        let written = &mut self.open[mark..];
        if !matches!(table, Value::Table(id) if tree.table(id).values.len() == written.len()) {
            let order = |a, b| tree.key(a).zip(tree.key(b)).map(|(a, b)| a.order(&b));
            written.sort_by(|a, b| order(a.0, b.0).unwrap_or(Ordering::Equal));
            for pair in written.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
                if let Some(key) = tree.key(pair[0].0) {
                    self.repeated.add(key, pair[0].1, pair[1].1);
                }
            }
        }
        self.open.truncate(mark);
    }
}
