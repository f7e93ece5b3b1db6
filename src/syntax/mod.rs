//! Source syntaxes: bytes to a [`Tree`](crate::format::Tree), on any thread, running no code.

mod error;
mod sheet;

pub use error::{Place, SyntaxError};
pub use sheet::{ColumnType, SheetOptions};
