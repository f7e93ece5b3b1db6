//! Formulas that were never computed, though they have a result. Libraries such as XlsxWriter store
//! 0 for each, and ask the program that opens the workbook to compute them.

use ahash::AHashSet;
use calamine::DataRef;

use crate::syntax::sheet::table::grid::{Content, Grid, Position};

/// The formulas of one sheet of such a workbook.
#[derive(Default)]
pub struct Placeholders {
    zeros: AHashSet<Position>,
    /// Columns in which a formula has another result, so that a 0 is a result too.
    computed: AHashSet<u32>,
}

impl Placeholders {
    pub fn note(&mut self, at: Position, result: &DataRef<'_>) {
        let is_zero = match result {
            DataRef::Float(number) => *number == 0.0,
            DataRef::DateTime(date) => date.as_f64() == 0.0,
            _ => false,
        };
        if is_zero {
            self.zeros.insert(at);
        } else {
            self.computed.insert(at.column);
        }
    }

    pub fn mark_in(mut self, grid: &mut Grid) {
        self.zeros.retain(|at| !self.computed.contains(&at.column));
        if !self.zeros.is_empty() {
            grid.replace(|at| self.zeros.contains(&at), Content::Uncomputed);
        }
    }
}
