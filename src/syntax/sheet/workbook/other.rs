//! `.xls` and `.ods` workbooks, which `calamine` reads whole, blank cells included.

use std::io::Cursor;

use calamine::{Data, DataRef, Ods, Range, Reader, Xls, XlsOptions};

use super::outline::{self, Outline};
use super::package::Package;
use super::{content, sheet_names, whole};
use crate::syntax::sheet::table::grid::{Content, Grid, Origin, Position};
use crate::syntax::{Findings, SheetOptions, SyntaxError};

/// In all sheets, up to the last filled row and column of each.
pub const MAX_SPANNED_CELLS: usize = 1 << 23;

pub fn is_xls(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xD0, 0xCF, 0x11, 0xE0])
}

pub fn read_xls(
    bytes: &[u8],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Vec<Grid>, SyntaxError> {
    let mut limits = XlsOptions::default();
    limits.max_cells = MAX_SPANNED_CELLS;
    let mut workbook = Xls::new_with_options(Cursor::new(bytes), limits).map_err(unreadable)?;
    let names = sheet_names(workbook.sheets_metadata(), options).map_err(whole)?;
    let read = |name: String| {
        let cells = workbook.worksheet_range(&name).map_err(unreadable)?;
        let merges = workbook.merge_cells_by_sheet_name(&name).map_err(unreadable)?;
        let merges = merges.iter().map(|range| (range.start.into(), range.end.into())).collect();
        grid_of(
            name,
            &cells,
            Outline { merges, ..Outline::default() },
            &Package::default(),
            findings,
        )
    };
    names.into_iter().map(read).collect()
}

pub fn read_ods(
    bytes: &[u8],
    options: &SheetOptions,
    package: &Package,
    findings: &mut Findings,
) -> Result<Vec<Grid>, SyntaxError> {
    let mut outlines = outline::of_sheets(bytes, package.max_text_bytes).map_err(whole)?;
    let mut workbook = Ods::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    outlines.resize_with(sheets.len(), Outline::default);
    let names = sheet_names(&sheets, options).map_err(whole)?;
    let read = |(sheet, outline): (calamine::Sheet, Outline)| {
        let cells = workbook.worksheet_range(&sheet.name).map_err(unreadable)?;
        grid_of(sheet.name, &cells, outline, package, findings)
    };
    sheets.into_iter().zip(outlines).filter(|it| names.contains(&it.0.name)).map(read).collect()
}

fn grid_of(
    sheet: String,
    cells: &Range<Data>,
    outline: Outline,
    package: &Package,
    findings: &mut Findings,
) -> Result<Grid, SyntaxError> {
    let mut grid = Grid::new(Origin::Workbook { sheet });
    grid.merges = outline.merges;
    let (top, left) = cells.start().unwrap_or_default();
    for (row, column, value) in cells.used_cells() {
        let at = Position { row: top + row as u32, column: left + column as u32 };
        let value = match value {
            Data::Empty => DataRef::Empty,
            Data::Int(int) => DataRef::Float(*int as f64),
            Data::Float(float) => DataRef::Float(*float),
            Data::Bool(truth) => DataRef::Bool(*truth),
            Data::DateTime(date) => DataRef::DateTime(*date),
            Data::Error(error) => DataRef::Error(error.clone()),
            Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
                DataRef::SharedString(text)
            }
        };
        if let Some(content) = content(&mut grid, at, value, package, findings)? {
            grid.push(at, content)?;
        }
    }
    for at in outline.uncomputed {
        grid.push(at, Content::Uncomputed)?;
    }
    grid.sort()?;
    Ok(grid)
}

fn unreadable(error: impl std::fmt::Display) -> SyntaxError {
    whole(format!("not a readable workbook: {}", error.to_string().escape_debug()))
}
