//! Follows a read of a wide table's entries in order. Holding a million of them, and then letting
//! them go, would stop a game for many frames. So the first long pass holds only its start, and
//! what it has just read. A second one may be a loop, and holds all.

use std::cell::Cell;
use std::ops::Range;

const LONG: usize = 1 << 14;
/// At each end.
const KEPT: usize = 512;

#[derive(Default)]
pub struct Pass {
    start: Cell<usize>,
    /// The position after the last that was let go of, or 0 until a pass is long.
    let_go_until: Cell<usize>,
    has_ended: Cell<bool>,
}

impl Pass {
    /// Returns the positions to let go of, now that the entry at `position` has been read.
    pub fn advance(&self, position: usize, goes_on: bool) -> Range<usize> {
        if !goes_on {
            self.start.set(position);
            self.has_ended.set(self.let_go_until.get() > 0);
        }
        if self.has_ended.get() || position <= self.start.get() + LONG {
            return 0..0;
        }
        let end = position - KEPT;
        self.let_go_until.replace(end).max(self.start.get() + KEPT)..end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn let_go(pass: &Pass, positions: Range<usize>) -> Vec<usize> {
        let start = positions.start;
        positions.flat_map(|position| pass.advance(position, position != start)).collect()
    }

    #[test]
    fn a_first_long_pass_holds_its_two_ends_and_a_second_holds_all() {
        let pass = Pass::default();
        let middle: Vec<_> = (KEPT..49_999 - KEPT).collect();
        assert_eq!(let_go(&pass, 0..50_000), middle);
        assert!(let_go(&pass, 0..50_000).is_empty());
    }

    #[test]
    fn short_passes_hold_all_and_do_not_count() {
        let pass = Pass::default();
        assert!(let_go(&pass, 0..10_000).is_empty());
        assert!(let_go(&pass, 30_000..40_000).is_empty());
        assert!(!let_go(&pass, 50_000..100_000).is_empty());
    }
}
