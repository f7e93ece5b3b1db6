//! CSV and TSV.

mod dialect;
mod scanner;

use super::table::grid::{Content, Grid, Line, Origin, Position, trim};
use super::{SheetOptions, table};
use crate::format::{Builder, Tree};
use crate::syntax::{Findings, Place, Syntax, SyntaxError, text};
use dialect::Dialect;
use scanner::Scanner;

/// Reads a CSV or TSV file. `syntax` is what its name suggests; the content decides.
pub fn read_text(
    bytes: &[u8],
    syntax: Syntax,
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Tree, SyntaxError> {
    options.validate().map_err(|(_, cause)| SyntaxError::new(Place::Whole, cause))?;
    if matches!(bytes, [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..]) {
        let cause = "this is a workbook, not text; save it as CSV, or as a file that ends in .xlsx";
        return Err(SyntaxError::new(Place::Whole, cause));
    }
    let grid = {
        let text = text::decode(bytes, syntax, options, findings)?;
        let is_tsv = syntax == Syntax::Tsv;
        let (text, dialect) = Dialect::of(&text, is_tsv, options.delimiter.as_deref())?;
        read_grid(text, dialect)?
    };
    let mut builder = Builder::new();
    let sheets = table::read(&mut [grid], options, &mut builder, findings)?;
    table::only(&sheets, builder)
}

fn read_grid(text: &str, dialect: Dialect) -> Result<Grid, SyntaxError> {
    let mut grid = Grid::new(Origin::Text { delimiter: dialect.delimiter });
    let mut scanner = Scanner::new(text, dialect.delimiter, dialect.padded);
    // A file whose every line break is CRLF or CR got them from an editor, inside quotes too.
    let is_converted = text.match_indices('\n').all(|(at, _)| text[..at].ends_with('\r'));
    let line_of = |scanner: &Scanner<'_>| u32::try_from(scanner.line()).unwrap_or(u32::MAX);
    let mut row = 0u32;
    while !scanner.is_done() {
        let mut line = Line { row, number: line_of(&scanner), width: 0 };
        let mut is_filled = false;
        loop {
            let at = Position { row, column: line.width };
            let field = match scanner.field() {
                Ok(field) => field,
                Err(cause) => {
                    grid.add_line(Line { number: line_of(&scanner), ..line });
                    return Err(grid.error_at(at, cause));
                }
            };
            line.width = line.width.saturating_add(1);
            if !(if field.quoted { field.text } else { trim(field.text) }).is_empty() {
                let span = if is_converted && field.text.contains('\r') {
                    grid.store(&field.text.replace("\r\n", "\n").replace('\r', "\n"))?
                } else {
                    grid.store(field.text)?
                };
                grid.push(at, Content::Text(span))?;
                is_filled = true;
            }
            if field.ends_row {
                break;
            }
        }
        if is_filled {
            grid.add_line(line);
        }
        let too_long = || grid.error(format!("more rows than the limit of {}", u32::MAX));
        row = row.checked_add(1).ok_or_else(too_long)?;
    }
    Ok(grid)
}
