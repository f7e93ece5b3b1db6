//! Lua data files, read as Lua 5.4 would evaluate them, and never run.

mod entries;
mod expression;
mod keys;
mod lexer;
mod number;
mod operator;
mod parser;
mod statement;
mod string;
mod tables;

pub use lexer::is_portable_name;

use super::{Findings, Markers, Place, SheetOptions, SyntaxError, limits, text};
use crate::format::Tree;

/// What went wrong, and at which byte. Boxed, so that results stay small.
type Fault = Box<(usize, String)>;

#[cold]
fn fault(offset: usize, cause: impl ToString) -> Fault {
    Box::new((offset, cause.to_string()))
}

pub fn parse(
    bytes: &[u8],
    options: &SheetOptions,
    markers: Markers,
    findings: &mut Findings,
) -> Result<Tree, SyntaxError> {
    Ok(read(bytes, options, markers, findings)?.0)
}

/// For `require`, whose caller counts on a module's globals being those of the program.
pub fn parse_module(
    bytes: &[u8],
    options: &SheetOptions,
    markers: Markers,
) -> Result<Tree, SyntaxError> {
    match read(bytes, options, markers, &mut Findings::default())? {
        (tree, false) => Ok(tree),
        _ => Err(SyntaxError::new(Place::Whole, "it uses globals, so it is no data module")),
    }
}

fn read(
    bytes: &[u8],
    options: &SheetOptions,
    markers: Markers,
    findings: &mut Findings,
) -> Result<(Tree, bool), SyntaxError> {
    if bytes.starts_with(b"\x1BL") {
        let cause = "this is compiled Lua bytecode, which is never run; use its source";
        return Err(SyntaxError::new(Place::Whole, cause));
    }
    let source = text::decode_lua(bytes, options, findings)?;
    let mut keys = findings.report().map(|_| keys::Keys::default());
    let (tree, uses_globals) = parser::parse(&source, markers, keys.as_mut())
        .map_err(|fault| text::error_at(&source, fault.0, fault.1))?;
    if let Some((keys, report)) = keys.zip(findings.report()) {
        keys.repeated.warn(&source, report);
    }
    if !tree.expands_within_limit() {
        return Err(SyntaxError::new(Place::Whole, limits::expands_too_far("the locals")));
    }
    Ok((tree, uses_globals))
}
