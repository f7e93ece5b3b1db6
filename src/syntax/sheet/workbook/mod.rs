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
use crate::syntax::{Findings, Place, SyntaxError};
use package::{Metered, Package};
use placeholders::Placeholders;

const MAX_SHEETS: usize = 4096;

/// Reads a workbook: a table of its sheets by name, or the one that `options` names.
pub fn read_workbook(
    bytes: &[u8],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Tree, SyntaxError> {
    options.validate().map_err(|(_, cause)| whole(cause))?;
    let mut grids = read_grids(bytes, options, findings)?;
    let has_several = grids.len() > 1 && options.sheets.is_empty() && options.columns.is_empty();
    let mut builder = Builder::new();
    let sheets =
        table::read(&mut grids, options, &mut builder, findings).map_err(|mut error| {
            if has_several {
                error.cause.push_str(" (the option `sheet` reads one sheet alone)");
            }
            error
        })?;
    if options.sheet.is_some() {
        return table::only(&sheets, builder);
    }
    let mark = builder.mark();
    for (grid, sheet) in grids.iter().zip(sheets) {
        let Some((name, sheet)) = grid.sheet().zip(sheet) else { continue };
        let name = builder.string(name.as_bytes());
        builder.push(name);
        builder.push(sheet);
    }
    let root = builder.table(mark)?;
    Ok(builder.finish(root))
}

fn read_grids(
    bytes: &[u8],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Vec<Grid>, SyntaxError> {
    if options.any_workbook && other::is_xls(bytes) {
        return other::read_xls(bytes, options, findings);
    }
    let package = Package::inspect(bytes).map_err(whole)?;
    if package.is_ods && options.any_workbook {
        return other::read_ods(bytes, options, &package, findings);
    } else if package.is_ods {
        let cause = "this is an .ods file; to read it, register its type with syntax = \"xlsx\"";
        return Err(whole(cause.to_owned()));
    }
    let mut workbook = Xlsx::new(Metered::new(bytes)).map_err(|error| whole(unreadable(error)))?;
    let mut grids = Vec::new();
    let mut text_left = package.max_text_bytes;
    for name in sheet_names(workbook.sheets_metadata(), options).map_err(whole)? {
        let grid = read_grid(&mut workbook, &name, &package, text_left, findings)?;
        text_left -= grid.text_bytes();
        grids.push(grid);
    }
    Ok(grids)
}

fn sheet_names(sheets: &[Sheet], options: &SheetOptions) -> Result<Vec<String>, String> {
    if sheets.len() > MAX_SHEETS {
        return Err(format!("more sheets than the limit of {MAX_SHEETS}"));
    }
    let with_cells = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<&str> = with_cells.map(|sheet| sheet.name.as_str()).collect();
    let mut seen = ahash::AHashSet::new();
    if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
        return Err(format!("two sheets are called {}", quote(name)));
    }
    let own = options.sheets.iter().map(|(name, _)| ("sheets", name));
    let mut named = options.sheet.iter().map(|name| ("sheet", name)).chain(own);
    if let Some((option, name)) = named.find(|(_, name)| !seen.contains(name.as_str())) {
        let hint = hint(name, &names);
        return Err(format!("the option `{option}` names {name:?}, which is no sheet; {hint}"));
    }
    let is_wanted = |name: &&str| options.sheet.as_ref().is_none_or(|wanted| wanted == name);
    Ok(names.into_iter().filter(is_wanted).map(str::to_owned).collect())
}

fn read_grid(
    workbook: &mut Xlsx<Metered<'_>>,
    name: &str,
    package: &Package,
    max_text_bytes: usize,
    findings: &mut Findings,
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
            value => content(&mut grid, at, value, package, findings)?,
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
    findings: &mut Findings,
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
            let iso = findings.attempt(dates::iso_8601(&date).ok_or_else(outside))?;
            return iso.map_or(Ok(None), |iso| text(grid, &iso));
        }
    }))
}

fn unreadable(error: XlsxError) -> String {
    format!("not a readable xlsx workbook: {}", error.to_string().escape_debug())
}

fn whole(cause: String) -> SyntaxError {
    SyntaxError::new(Place::Whole, cause)
}
