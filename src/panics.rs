//! A fault in a parser fails one file, not the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result of `work`, or what it said when it panicked.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
        format!("internal error: {cause}")
    })
}
