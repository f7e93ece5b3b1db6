//! Read-ahead: after a table is read, up to 64 more with the same keys are filled before they are.

use std::cell::Cell;

use crate::format::Outline;

/// The credit for one read starts at none and doubles up to this, which bounds the waste.
const MOST_EARNED: u8 = 64;

const FORMS: usize = 64;

#[derive(Default)]
struct Form {
    earned: Cell<u8>,
    credit: Cell<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    Likely,
    /// The credit has just run out. Whether this table is read will tell about the next ones.
    Undecided,
    Unlikely,
}

pub struct Forecast([Form; FORMS]);

impl Default for Forecast {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Form::default()))
    }
}

impl Forecast {
    #[inline]
    pub fn note_read(&self, table: Outline) {
        let Form { earned, credit } = self.form(table);
        credit.update(|credit| credit.saturating_add(earned.get()));
        earned.update(|earned| (earned * 2).clamp(4, MOST_EARNED));
    }

    /// Whether `table` is worth warming before it is read.
    #[inline]
    pub fn take(&self, table: Outline) -> Outlook {
        let credit = &self.form(table).credit;
        match credit.replace(credit.get().saturating_sub(1)) {
            0 => Outlook::Unlikely,
            1 => Outlook::Undecided,
            _ => Outlook::Likely,
        }
    }

    /// A form is a shape, or a list's length. Rare ones share a count.
    #[inline]
    fn form(&self, table: Outline) -> &Form {
        &self.0[table.shape.map_or(table.len.min(7), |id| id as usize + 8) % FORMS]
    }
}
