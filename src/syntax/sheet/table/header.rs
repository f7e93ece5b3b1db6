//! Divides a grid into its header and its data.

use super::grid::{Cell, Grid, Row, cell_in, cells_in, rows_of};
use super::marker::{Marker, type_named};
use super::number::is_numeric;
use super::type_row::is_type_row;
use crate::syntax::{Findings, SheetOptions, SyntaxError};

/// Titles and notes are looked for in this many filled rows.
const TOP_ROWS: usize = 32;
const MAX_LEVELS: usize = 16;

#[derive(Default)]
pub struct Layout {
    /// The rows of names, outermost first. None if the sheet has no header.
    pub levels: Vec<Vec<Cell>>,
    /// The `##type` row, or a row of type names under a plain header.
    pub types: Option<Vec<Cell>>,
    /// The `##group` row.
    pub groups: Option<Vec<Cell>>,
    /// The first row that may be a record, from 0. `None` if there is none.
    first_record: Option<usize>,
    /// The header is a `##` row, so the first column holds markers and tags.
    pub marked: bool,
}

impl Layout {
    pub fn of(
        grid: &Grid,
        options: &SheetOptions,
        findings: &mut Findings,
    ) -> Result<Self, SyntaxError> {
        if grid.cells().next().is_none() || options.header == Some(0) {
            return Ok(Self { first_record: Some(options.skip), ..Self::default() });
        }
        let header = match options.header {
            Some(wanted) => grid.rows().find(|row| number(row) == wanted).ok_or_else(|| {
                grid.error(format!("the option `header` names row {wanted}, which is blank"))
            })?,
            None => {
                let header = marked_header(grid).map_or_else(|| plain_header(grid), Ok)?;
                refuse_comment_as_header(grid, &header)?;
                header
            }
        };
        let marked = matches!(Marker::of(grid, &header), Some(Marker::Bare | Marker::Names));
        let header_number = number(&header);
        let mut layout = Self { levels: vec![header], marked, ..Self::default() };
        let mut below = grid.rows().skip_while(|row| number(row) <= header_number).peekable();
        while let Some(row) = below.next().filter(|_| layout.first_record.is_none()) {
            let first = row[0].at;
            match Marker::of(grid, &row) {
                Some(Marker::Names) if marked => layout.levels.push(row),
                Some(Marker::Types) => layout.types = layout.types.or(Some(row)),
                Some(Marker::Groups) => layout.groups = layout.groups.or(Some(row)),
                Some(_) => {}
                None if number(&row) - header_number <= options.skip => {}
                None if layout.is_next_level(grid, &row, below.peek().map(Vec::as_slice)) => {
                    layout.levels.push(row);
                }
                None if layout.is_type_row(grid, &row, below.clone()) => layout.types = Some(row),
                None => layout.first_record = Some(first.row as usize),
            }
            if layout.levels.len() > MAX_LEVELS {
                let cause = format!("the header has more levels than the limit of {MAX_LEVELS}");
                return Err(grid.error_at(first, cause));
            }
        }
        if marked {
            // Luban takes these rows in any order.
            let above = || grid.rows().take_while(|row| number(row) < header_number);
            let find = |marker| above().find(|row| Marker::of(grid, row) == Some(marker));
            if options.in_project {
                layout.types = layout.types.or_else(|| find(Marker::Types));
                layout.groups = layout.groups.or_else(|| find(Marker::Groups));
            }
        } else {
            if options.header.is_none() && options.skip == 0 && options.types.is_empty() {
                findings.attempt(layout.refuse_notes_as_data(grid, options))?;
            }
            layout.refuse_long_rows(grid, findings)?;
        }
        Ok(layout)
    }

    /// The header's row, as the option `header` counts.
    pub fn header_number(&self) -> usize {
        self.levels.first().map_or(0, |row| number(row))
    }

    /// The cells of the records, in reading order.
    pub fn body<'a>(&self, grid: &'a Grid) -> impl Iterator<Item = Cell> + Clone + use<'a> {
        let (first, has_header) =
            (self.first_record.unwrap_or(usize::MAX), !self.levels.is_empty());
        let mut marked_row = None;
        grid.cells().filter(move |cell| {
            if cell.at.column == 0 && has_header && Marker::of(grid, &[*cell]).is_some() {
                marked_row = Some(cell.at.row);
            }
            cell.at.row as usize >= first && marked_row != Some(cell.at.row)
        })
    }

    /// Whether `row` names the columns that a merged cell of the level above it spans.
    fn is_next_level(&self, grid: &Grid, row: Row<'_>, next: Option<Row<'_>>) -> bool {
        let Some(above) = self.levels.last() else { return false };
        if self.marked || number(row) != number(above) + 1 || has_number(grid, row) {
            return false;
        }
        let end = |cell: &Cell| *grid.merges.get(&cell.at).unwrap_or(&cell.at);
        let under = |cell: &Cell, row| cells_in(row, cell.at.column, end(cell).column);
        let reaches_down = above.iter().any(|cell| end(cell).row > cell.at.row);
        let mut groups = above.iter().filter(|cell| under(cell, row).len() > 1).peekable();
        groups.peek().is_some() && (reaches_down || next.is_some_and(|next| has_number(grid, next)))
    }

    fn is_type_row(
        &self,
        grid: &Grid,
        row: Row<'_>,
        below: impl Iterator<Item = Vec<Cell>>,
    ) -> bool {
        let records = below.take(TOP_ROWS).filter(|row| Marker::of(grid, row).is_none());
        !self.marked && self.types.is_none() && is_type_row(grid, row, records)
    }

    /// A row of units or types that is read as a record would turn every column into text.
    fn refuse_notes_as_data(&self, grid: &Grid, options: &SheetOptions) -> Result<(), SyntaxError> {
        let top: Vec<_> = rows_of(self.body(grid)).take(TOP_ROWS).collect();
        let Some(count @ 1..=8) = top.iter().position(|row| has_number(grid, row)) else {
            return Ok(());
        };
        let notes = &top[..count];
        let mut tallies = ahash::AHashMap::<u32, (usize, bool)>::new();
        for cell in self.body(grid).skip(notes.iter().map(Vec::len).sum()) {
            let (filled, has_text) = tallies.entry(cell.at.column).or_default();
            *filled += 1;
            *has_text = *has_text || !is_numeric(grid, &cell);
        }
        // A column with a rule shows by itself whether its cells fit.
        for cell in &self.levels[0] {
            if options.columns.iter().any(|(name, _)| grid.word(cell) == Some(name)) {
                tallies.remove(&cell.at.column);
            }
        }
        let is_label = |cell: &Cell| {
            grid.word(cell).is_some_and(|word| {
                type_named(word).is_some() || word.starts_with(['(', '[', '（'])
            })
        };
        for row in notes.iter().rev() {
            let needed = if row.iter().all(is_label) { 1 } else { 2 };
            let is_over_numbers = |cell: &&Cell| {
                tallies
                    .get(&cell.at.column)
                    .is_some_and(|&(filled, text)| filled >= needed && !text)
            };
            let odd: Vec<&Cell> = row.iter().filter(is_over_numbers).collect();
            if odd.len() >= needed {
                let header = number(&self.levels[0]);
                let cause = format!(
                    "{} is text above a column of numbers; set `skip = {}` if this row holds \
                     units, types or notes, `header = {}` if it holds the names, or \
                     `header = {header}` if it is a record",
                    grid.quote(odd[0]),
                    number(&notes[count - 1]) - header,
                    number(row),
                );
                return Err(grid.error_at(odd[0].at, cause));
            }
        }
        Ok(())
    }

    /// In a text file, a row longer than the header has had its cells shifted.
    fn refuse_long_rows(&self, grid: &Grid, findings: &mut Findings) -> Result<(), SyntaxError> {
        let Some(header) = grid.line(self.levels[0][0].at.row) else { return Ok(()) };
        let mut last_row = None;
        for cell in self.body(grid).filter(|cell| cell.at.column >= header.width) {
            if last_row.replace(cell.at.row) != Some(cell.at.row) {
                let cause = format!(
                    "{} is beyond the last column of the header on line {}; quote the cell that \
                     holds a delimiter, name the column, or set the option `header` or `delimiter`",
                    grid.quote(&cell),
                    header.number,
                );
                findings.fault(grid.error_at(cell.at, cause))?;
            }
        }
        Ok(())
    }
}

/// A comment with a delimiter in it, or settings such as `##,title_rows=3`, would pass for names.
fn refuse_comment_as_header(grid: &Grid, header: Row<'_>) -> Result<(), SyntaxError> {
    let Some(next) = grid.rows().find(|row| number(row) > number(header)) else { return Ok(()) };
    let next = &next;
    let is_comment = |word: &str| word.starts_with("# ") || word.starts_with("//");
    let is_setting = |cell: &Cell| {
        let name = grid.word(cell).and_then(|word| word.split_once([':', '='])).map(|pair| pair.0);
        matches!(name, Some("row" | "align" | "orientation" | "title_rows" | "table"))
    };
    let is_doubtful = match Marker::of(grid, header) {
        Some(_) => header.len() > 1 && header[1..].iter().all(is_setting),
        None => grid.word(&header[0]).is_some_and(is_comment) && !has_number(grid, next),
    };
    if !is_doubtful {
        return Ok(());
    }
    let cause = format!(
        "{} may start a comment or the header; set `header = {}` if the names are below it, or \
         `header = {}` if they are in this row",
        grid.quote(&header[0]),
        number(next),
        number(header),
    );
    Err(grid.error_at(header[0].at, cause))
}

/// The `##` or `##var` row that holds the names, if the sheet starts with one, below any title.
pub fn marked_header(grid: &Grid) -> Option<Vec<Cell>> {
    let top: Vec<_> = grid.rows().take(TOP_ROWS).collect();
    let top = || top.iter().map(Vec::as_slice);
    let has_var = top().any(|row| Marker::of(grid, row) == Some(Marker::Names));
    let is_title = |row: &Row<'_>| row.len() == 1 || (has_var && Marker::of(grid, row).is_none());
    let mut header = None;
    for row in top().skip_while(is_title) {
        match (Marker::of(grid, row), header) {
            (Some(Marker::Bare | Marker::Names), None) => header = Some(row),
            (Some(Marker::Names), Some(first)) if captions(grid, first, row) => header = Some(row),
            (Some(_), _) => {}
            (None, _) => {
                let next = top().find(|next| number(next) > number(row));
                header = header.filter(|first| !is_remark(grid, first, row, next));
                break;
            }
        }
    }
    header.map(<[Cell]>::to_vec)
}

/// Whether `first` is a note above the plain header `row`, which `next` follows. Under a `##`
/// header the first column holds tags, not names and ids.
fn is_remark(grid: &Grid, first: Row<'_>, row: Row<'_>, next: Option<Row<'_>>) -> bool {
    let has_id = |next: Row<'_>| cell_in(next, 0).is_some_and(|cell| is_numeric(grid, cell));
    Marker::of(grid, first) == Some(Marker::Bare)
        && cell_in(row, 0).is_some()
        && !has_number(grid, row)
        && ((first.len() == 2 && row.len() > 2) || next.is_some_and(has_id))
}

/// Whether `first` only describes, one for one, the columns that `names` names.
fn captions(grid: &Grid, first: Row<'_>, names: Row<'_>) -> bool {
    Marker::of(grid, first) == Some(Marker::Bare)
        && first.len() == names.len()
        && first.iter().all(|cell| cell_in(names, cell.at.column).is_some())
}

/// The first row that is neither a title nor a note.
fn plain_header(grid: &Grid) -> Result<Vec<Cell>, SyntaxError> {
    let unmarked = grid.rows().filter(|row| Marker::of(grid, row).is_none());
    let top: Vec<_> = unmarked.take(TOP_ROWS).collect();
    let top: Vec<Row<'_>> = top.iter().map(Vec::as_slice).collect();
    if top.is_empty() {
        return Ok(grid.rows().next().unwrap_or_default());
    }
    let index = after_details(grid, &top).map_or_else(|| after_title(grid, &top), Ok)?;
    let header = top[index];
    let is_leftmost = top[index..].iter().all(|row| row[0].at.column >= header[0].at.column);
    let above = grid.rows().take_while(|row| number(row) < number(header)).last();
    let follows_marker = above.is_some_and(|row| {
        number(&row) + 1 == number(header) && row.len() > 1 && Marker::of(grid, &row).is_some()
    });
    let suspects = if follows_marker { header } else { &header[..usize::from(is_leftmost)] };
    if let Some(cell) = suspects.iter().find(|cell| is_numeric(grid, cell)) {
        let cause = format!(
            "the number {} stands where a column's name should; set `header = 0` if the sheet \
             has no header, or `header` to its row ({} for this one)",
            grid.quote(cell),
            number(header),
        );
        return Err(grid.error_at(cell.at, cause));
    }
    Ok(header.to_vec())
}

/// Finds the header below lines such as `Exported:,2024-01-31` and a blank row.
fn after_details(grid: &Grid, top: &[Row<'_>]) -> Option<usize> {
    let index = top.iter().position(|row| row.len() > 2).filter(|&index| index > 0)?;
    let (details, header, data) = (&top[..index], top[index], &top[index + 1..]);
    let is_label = |row: &Row<'_>| grid.word(&row[0]).is_some_and(|word| word.ends_with(':'));
    let is_table = data.first().is_some_and(|row| row.len() > 2 && has_number(grid, row));
    let is_set_apart = number(header) > number(details[index - 1]) + 1;
    let are_details = is_table || is_label(&details[index - 1]);
    (is_set_apart && are_details && !has_number(grid, header)).then_some(index)
}

/// Finds the header below rows of one cell, unless the sheet is a single column.
fn after_title(grid: &Grid, top: &[Row<'_>]) -> Result<usize, SyntaxError> {
    let Some(index @ 1..) = top.iter().position(|row| row.len() > 1) else { return Ok(0) };
    let (title, header, data) = (top[index - 1], top[index], &top[index + 1..]);
    let is_set_apart = number(header) > number(title) + 1;
    let wide = data.iter().filter(|row| row.len() > 1).count();
    let is_table = 2 * wide >= data.len() && (is_set_apart || wide > 0);
    if !is_table || (!is_set_apart && is_numeric(grid, &header[0])) {
        return Ok(0);
    }
    let is_name = |word: &str| word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_'));
    let may_be_one_column = !is_set_apart
        && grid.line(top[0][0].at.row).is_some_and(|line| line.width == 1)
        && grid.word(&top[0][0]).is_some_and(is_name)
        && (has_number(grid, header) || !data.iter().any(|row| has_number(grid, row)));
    if may_be_one_column {
        let cause = format!(
            "{} may be a title or the name of the only column; set `header = {}` for a title, \
             or `delimiter` to a character that the file does not hold",
            grid.quote(&top[0][0]),
            number(header),
        );
        return Err(grid.error_at(top[0][0].at, cause));
    }
    Ok(index)
}

fn has_number(grid: &Grid, row: Row<'_>) -> bool {
    row.iter().any(|cell| is_numeric(grid, cell))
}

/// The row's number as people count, from 1.
fn number(row: Row<'_>) -> usize {
    row[0].at.row as usize + 1
}
