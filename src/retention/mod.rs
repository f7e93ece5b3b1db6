//! Tells from the order of a program's reads which entries are worth holding for the next ones.

mod pass;
mod rereads;

pub use pass::Pass;
pub use rereads::Rereads;
