//! What reads have learnt of a store's shapes, to make later ones faster.

use std::cell::Cell;

use super::forecast::Forecast;
use crate::binding::raw::{Kind, Slot, Stack};
use crate::format::{COMMON_SHAPES, Reader, RecordSizes};

/// Where the table of a store's shapes has the counters.
const COUNTERS: usize = 0;

struct Counters;

impl Kind for Counters {
    const MARK: u64 = 0x7265_735F_9B1D_E209;
}

pub struct Notes<'s> {
    pub sizes: &'s RecordSizes,
    /// Counts the tables of each common shape that were made without a constructor.
    pub uses: &'s [Cell<u8>],
    pub forecast: Forecast<'s>,
}

const fn size(shapes: usize) -> usize {
    2 * shapes + Forecast::size(shapes)
}

impl Notes<'_> {
    /// Pushes the table for the shapes of the store in `store`, which is made if need be.
    #[inline]
    pub fn push(stack: Stack, store: Slot, reader: &Reader<'_>) -> Self {
        static ZEROS: [u8; size(COMMON_SHAPES)] = [0; size(COMMON_SHAPES)];
        let table = stack.top() + 1;
        let shapes = (reader.header().fields().shapes as usize).min(COMMON_SHAPES);
        let find = || {
            stack.push_attached(store);
            stack.expect_table(-1);
            stack.raw_find_at(-1, COUNTERS)
        };
        if !find() {
            stack.push_table(0, 0);
            stack.push_marked(|| Counters, &ZEROS[..size(shapes)]);
            stack.raw_set_at(-2, COUNTERS);
            // A finalizer may have made one meanwhile.
            if !find() {
                stack.pop(1);
                stack.attach(store);
            }
            stack.set_top(table - 1);
            find();
        }
        let counters = stack.counters::<Counters>(-1).filter(|all| all.len() == size(shapes));
        let counters = counters.unwrap_or_else(|| stack.raise("internal error: a wrong userdata"));
        stack.set_top(table);
        let (sizes, rest) = counters.split_at(shapes);
        let (uses, rest) = rest.split_at(shapes);
        Self { sizes, uses, forecast: Forecast::new(rest) }
    }

    /// Drops those of the store at the top. Some Luas must have a table there, so its metatable
    /// stands for none.
    pub fn forget(stack: Stack) {
        if stack.push_metatable(-1) {
            stack.attach(-2);
        }
    }
}
