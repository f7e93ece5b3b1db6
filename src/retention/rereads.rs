//! Tells whether rows are likely to be read again, without remembering them all.

use std::cell::Cell;
use std::ops::Range;

/// Two positions stand for the rest. The first one catches a second pass at its start. The other
/// moves at each power of two, as in Brent's search for a cycle, so any loop meets it in the end.
#[derive(Default)]
pub struct Rereads {
    count: Cell<u32>,
    first: Cell<u32>,
    recent: Cell<u32>,
}

const FOUND: u32 = u32::MAX;

impl Rereads {
    pub fn has_any(&self) -> bool {
        self.count.get() == FOUND
    }

    /// Follows the making of rows of the table at `at`, which were not in the cache.
    pub fn note(&self, at: usize, positions: Range<usize>) {
        let Self { count, first, recent } = self;
        // Each table counts from a number of its own, so two are seldom taken for one.
        let start = (at as u32).wrapping_mul(0x9E37_79B9).wrapping_add(positions.start as u32);
        let is_among = |mark: &Cell<u32>| mark.get().wrapping_sub(start) < positions.len() as u32;
        if self.has_any() || count.get() > 0 && (is_among(first) || is_among(recent)) {
            return count.set(FOUND);
        }
        count.update(|count| count + 1);
        if count.get().is_power_of_two() {
            recent.set(start);
        }
        if count.get() == 1 {
            first.set(recent.get());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Rereads;

    fn reads_until_found(positions: impl Iterator<Item = usize>) -> Option<usize> {
        let rereads = Rereads::default();
        positions.enumerate().find_map(|(count, position)| {
            rereads.note(1, position..position + 1);
            rereads.has_any().then_some(count)
        })
    }

    #[test]
    fn one_pass_has_none() {
        assert_eq!(reads_until_found(0..10_000), None);
    }

    #[test]
    fn the_same_positions_of_another_table_are_none() {
        let rereads = Rereads::default();
        rereads.note(1, 0..100);
        rereads.note(2, 0..100);
        assert!(!rereads.has_any());
    }

    #[test]
    fn a_second_pass_is_found_at_its_first_row() {
        assert_eq!(reads_until_found((0..1000).chain(0..1000)), Some(1000));
    }

    #[test]
    fn a_loop_is_found_after_other_reads() {
        let found = reads_until_found((0..1000).chain((5000..5010).cycle().take(5000)));
        assert!(found.is_some_and(|count| count < 2020), "{found:?}");
    }
}
