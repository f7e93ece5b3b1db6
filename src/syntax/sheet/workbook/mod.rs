//! Workbooks.

mod dates;
mod other;
mod outline;
mod package;
mod placeholders;

use calamine::{DataRef, Reader, Sheet, SheetType, Xlsx, XlsxError};

use super::SheetOptions;
use super::table::grid::{Content, Grid, Origin, Position, quote};
use super::table::{self, hint};
use crate::format::{Builder, Tree};
use crate::syntax::{Place, SyntaxError};
use package::{Metered, Package};
use placeholders::Placeholders;

const MAX_SHEETS: usize = 4096;

/// Reads a workbook: a table of its sheets by name, or the one that `options` names.
pub fn parse_workbook(bytes: &[u8], options: &SheetOptions) -> Result<Tree, SyntaxError> {
    options.validate().map_err(whole)?;
    let mut grids = read_grids(bytes, options)?;
    let has_several = grids.len() > 1;
    let mut builder = Builder::new();
    let sheets = table::read(&mut grids, options, &mut builder).map_err(|mut error| {
        if has_several {
            error.cause.push_str(" (the option `sheet` reads one sheet alone)");
        }
        error
    })?;
    if options.sheet.is_some() {
        return Ok(builder.finish(sheets[0]));
    }
    let mark = builder.mark();
    for (grid, sheet) in grids.iter().zip(sheets) {
        let name = builder.string(grid.sheet().as_bytes());
        builder.push(name);
        builder.push(sheet);
    }
    let root = builder.table(mark)?;
    Ok(builder.finish(root))
}

fn read_grids(bytes: &[u8], options: &SheetOptions) -> Result<Vec<Grid>, SyntaxError> {
    let wanted = options.sheet.as_deref();
    if options.any_workbook && other::is_xls(bytes) {
        return other::read_xls(bytes, wanted);
    }
    let package = Package::inspect(bytes).map_err(whole)?;
    if package.is_ods && options.any_workbook {
        return other::read_ods(bytes, wanted, &package);
    } else if package.is_ods {
        let cause = "this is an .ods file; to read it, register its type with syntax = \"xlsx\"";
        return Err(whole(cause.to_owned()));
    }
    let mut workbook = Xlsx::new(Metered::new(bytes)).map_err(|error| whole(unreadable(error)))?;
    let mut grids = Vec::new();
    let mut text_left = package.max_text_bytes;
    for name in sheet_names(workbook.sheets_metadata(), wanted).map_err(whole)? {
        let grid = read_grid(&mut workbook, &name, &package, text_left)?;
        text_left -= grid.text_bytes();
        grids.push(grid);
    }
    Ok(grids)
}

fn sheet_names(sheets: &[Sheet], wanted: Option<&str>) -> Result<Vec<String>, String> {
    if sheets.len() > MAX_SHEETS {
        return Err(format!("more sheets than the limit of {MAX_SHEETS}"));
    }
    let with_cells = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<&str> = with_cells.map(|sheet| sheet.name.as_str()).collect();
    let mut seen = ahash::AHashSet::new();
    if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
        return Err(format!("two sheets are called {}", quote(name)));
    }
    match wanted {
        None => Ok(names.into_iter().map(str::to_owned).collect()),
        Some(name) if seen.contains(name) => Ok(vec![name.to_owned()]),
        Some(name) => Err(format!(
            "the option `sheet` names {name:?}, which is no sheet; {}",
            hint(name, &names)
        )),
    }
}

fn read_grid(
    workbook: &mut Xlsx<Metered<'_>>,
    name: &str,
    package: &Package,
    max_text_bytes: usize,
) -> Result<Grid, SyntaxError> {
    let mut grid = Grid::new(Origin::Workbook { sheet: name.to_owned() });
    if package.has_merges {
        let merges = workbook.merge_cells_by_sheet_name(name);
        let merges = merges.map_err(|error| grid.error(unreadable(error)))?;
        grid.merges = merges.iter().map(|range| (range.start.into(), range.end.into())).collect();
    }
    let mut cells =
        workbook.worksheet_cells_reader(name).map_err(|error| grid.error(unreadable(error)))?;
    let mut placeholders = Placeholders::default();
    while let Some(cell) =
        cells.next_cell_with_formula_metadata().map_err(|error| grid.error(unreadable(error)))?
    {
        let at = Position::from(cell.pos);
        if package.wants_computing && cell.formula.is_some() {
            placeholders.note(at, &cell.value);
        }
        let content = match cell.value {
            DataRef::Empty if cell.formula.is_some() => Some(Content::Uncomputed),
            value => content(&mut grid, at, value, package)?,
        };
        if grid.text_bytes() > max_text_bytes {
            let limit = package.max_text_bytes;
            let cause = format!("shared strings expand beyond the limit of {limit} bytes");
            return Err(grid.error_at(at, cause));
        }
        if let Some(content) = content {
            grid.push(at, content)?;
        }
    }
    grid.sort()?;
    placeholders.mark_in(&mut grid);
    Ok(grid)
}

/// `None` for a blank cell.
fn content(
    grid: &mut Grid,
    at: Position,
    value: DataRef<'_>,
    package: &Package,
) -> Result<Option<Content>, SyntaxError> {
    // Blank text is stored too, so that it counts towards the limit.
    let text = |grid: &mut Grid, text: &str| {
        let span = grid.store(text)?;
        Ok((!text.trim().is_empty()).then_some(Content::Text(span)))
    };
    Ok(Some(match value {
        DataRef::Empty => return Ok(None),
        DataRef::SharedString(own) => return text(grid, own),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => {
            return text(grid, &own);
        }
        DataRef::Int(int) => return text(grid, &int.to_string()),
        DataRef::Float(float) if !float.is_finite() => Content::Error(grid.store("#NUM!")?),
        DataRef::Float(float) if package.was_rounded(float) => Content::Rounded(float),
        DataRef::Float(float) => Content::Number(float),
        DataRef::Bool(truth) => Content::Bool(truth),
        DataRef::Error(error) => Content::Error(grid.store(&error.to_string())?),
        DataRef::DateTime(date) => {
            let outside = || {
                let serial = date.as_f64();
                grid.error_at(
                    at,
                    format!("{serial} is formatted as a date, but is outside the calendar"),
                )
            };
            let iso = dates::iso_8601(&date).ok_or_else(outside)?;
            return text(grid, &iso);
        }
    }))
}

fn unreadable(error: XlsxError) -> String {
    format!("not a readable xlsx workbook: {}", error.to_string().escape_debug())
}

fn whole(cause: String) -> SyntaxError {
    SyntaxError::new(Place::Whole, cause)
}
