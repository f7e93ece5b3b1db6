//! Read-ahead: after a table is read, up to 64 more with the same keys are filled before they are.

use std::cell::Cell;

use crate::format::Outline;

/// The credit for one read starts at none and doubles up to this, which bounds the waste.
const MOST_EARNED: u8 = 64;

/// Lists count by their length, up to one less than this.
const LIST_FORMS: usize = 8;
const MAX_FORMS: usize = 64;

/// What a read earns, and the credit that is left.
type Form = [Cell<u8>; 2];

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    Likely,
    /// The credit has just run out. Whether this table is read will tell about the next ones.
    Undecided,
    Unlikely,
}

pub struct Forecast<'s>(&'s [Form]);

impl<'s> Forecast<'s> {
    /// How many counters a file with this many shapes needs.
    pub const fn size(shapes: usize) -> usize {
        let forms = shapes + LIST_FORMS;
        size_of::<Form>() * if forms < MAX_FORMS { forms } else { MAX_FORMS }
    }

    #[inline]
    pub fn new(counters: &'s [Cell<u8>]) -> Self {
        Self(counters.as_chunks().0)
    }

    #[inline]
    pub fn note_read(&self, table: Outline) {
        let [earned, credit] = self.form(table);
        credit.update(|credit| credit.saturating_add(earned.get()));
        earned.update(|earned| (earned * 2).clamp(4, MOST_EARNED));
    }

    /// Whether `table` is worth warming before it is read.
    #[inline]
    pub fn take(&self, table: Outline) -> Outlook {
        let [_, credit] = self.form(table);
        match credit.replace(credit.get().saturating_sub(1)) {
            0 => Outlook::Unlikely,
            1 => Outlook::Undecided,
            _ => Outlook::Likely,
        }
    }

    /// A form is a shape, or a list's length. Rare ones share a count.
    #[inline]
    fn form(&self, table: Outline) -> &Form {
        let form = table.shape.map_or(table.len.min(LIST_FORMS - 1), |id| id as usize + LIST_FORMS);
        &self.0[(form % MAX_FORMS).min(self.0.len() - 1)]
    }
}
