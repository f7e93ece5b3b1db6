//! Gives each column its one type.

use super::cells::CellList;
use super::decimal::{Convention, Fits};
use super::fields::{self, Field, Shape};
use super::grid::{Cell, Content, Grid, cell_in};
use super::header::Layout;
use super::marker::{Marker, type_named};
use super::number::{Decimal, Number, is_numeric, shown_integer};
use super::type_row::type_in_row;
use crate::format::{Builder, Value};
use crate::syntax::{ColumnType, SheetOptions, SyntaxError};

/// How a spreadsheet writes a failed formula into a text file.
const ERROR_TEXTS: [&str; 8] =
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"];

/// What starts a row that follows the data, without being data.
const FOOTERS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "summe", "合计", "总计", "合計", "```"];

/// What a column that is declared boolean may hold beside `true` and `false`.
const TRUE_WORDS: [&str; 8] = ["1", "yes", "y", "是", "wahr", "vrai", "verdadero", "vero"];
const FALSE_WORDS: [&str; 7] = ["0", "no", "n", "否", "falsch", "faux", "falso"];

/// How to read the cells of one column.
#[derive(Clone, Copy)]
pub struct Reading {
    kind: ColumnType,
    decimal: Decimal,
    /// Its `##type` ends in `?`, so `null` is a blank.
    nullable: bool,
}

impl Reading {
    /// The value of a cell of the column that this was chosen for. `None` is a blank.
    pub fn value(&self, grid: &Grid, cell: &Cell, builder: &mut Builder) -> Option<Value> {
        match self.kind {
            _ if self.nullable && is_null(grid, cell) => None,
            ColumnType::String => Some(builder.string(grid.text(cell).as_bytes())),
            _ => self.scalar(grid, cell),
        }
    }

    fn scalar(&self, grid: &Grid, cell: &Cell) -> Option<Value> {
        let number = || Number::in_cell(grid, cell, self.decimal);
        match self.kind {
            ColumnType::Integer => {
                number()?.as_integer().or_else(|| shown_integer(cell)).map(Value::Int)
            }
            ColumnType::Float => Some(Value::Float(number()?.float)),
            ColumnType::Boolean => {
                boolean(grid, cell).or_else(|| yes_or_no(grid, cell)).map(Value::Bool)
            }
            ColumnType::String => None,
        }
    }
}

/// The data cells of one column.
pub struct Column {
    pub index: u32,
    cells: CellList,
}

/// The columns that hold data, in order.
pub fn filled(grid: &Grid, layout: &Layout) -> Vec<Column> {
    let mut by_index = ahash::AHashMap::<u32, CellList>::new();
    for cell in layout.body(grid) {
        let cells = by_index.entry(cell.at.column).or_default();
        if grid.word(&cell) != Some("") {
            cells.push(cell);
        }
    }
    let mut columns: Vec<_> =
        by_index.into_iter().map(|(index, cells)| Column { index, cells }).collect();
    columns.sort_unstable_by_key(|column| column.index);
    columns
}

/// One reading for each of `columns`.
pub fn readings(
    grid: &Grid,
    layout: &Layout,
    fields: &[Field],
    columns: Vec<Column>,
    options: &SheetOptions,
) -> Result<Vec<Reading>, SyntaxError> {
    let mut typed: Vec<(&Field, ColumnType)> = (options.types.iter())
        .filter_map(|(name, kind)| Some((fields::find(fields, name)?, *kind)))
        .collect();
    typed.sort_by_key(|(field, _)| field.last - field.first);
    let survey = |column| Survey::of(grid, layout, fields, &typed, column);
    let surveys: Vec<Survey<'_>> = columns.into_iter().map(survey).collect();
    let fits: Vec<Fits> = surveys.iter().map(Survey::fits).collect();
    let convention = Convention::of(grid, layout.marked, options.decimal.as_deref(), &fits);
    surveys.iter().zip(fits).map(|(survey, fits)| survey.reading(&convention, fits)).collect()
}

/// Who asked for a column's type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Option,
    MarkedRow,
    PlainRow,
}

struct Survey<'a> {
    grid: &'a Grid,
    /// Those that are not blank.
    cells: CellList,
    declared: Option<(ColumnType, Source)>,
    nullable: bool,
    named: bool,
}

impl<'a> Survey<'a> {
    fn of(
        grid: &'a Grid,
        layout: &Layout,
        fields: &[Field],
        typed: &[(&Field, ColumnType)],
        Column { index, mut cells }: Column,
    ) -> Self {
        let leaf = fields::path(fields, index).last();
        let is_marked = layout.types.as_ref().is_some_and(|row| Marker::of(grid, row).is_some());
        let type_named = if is_marked { type_named } else { type_in_row };
        let in_row = (layout.types.as_ref())
            .filter(|_| leaf.is_some_and(|field| matches!(field.shape, Shape::Cell)))
            .and_then(|row| type_named(grid.word(cell_in(row, index)?)?));
        let nullable = in_row.is_some_and(|(_, nullable)| nullable);
        if nullable {
            cells = cells.iter().filter(|cell| !is_null(grid, cell)).collect();
        }
        let in_options =
            typed.iter().find(|(field, _)| (field.first..=field.last).contains(&index));
        let declared = in_options.map(|&(_, kind)| (kind, Source::Option)).or_else(|| {
            let (kind, _) = in_row?;
            if !is_marked {
                return Some((kind, Source::PlainRow));
            }
            let has_constant = kind != ColumnType::String
                && cells
                    .iter()
                    .any(|cell| boolean(grid, &cell).is_none() && is_constant(grid, &cell));
            (!has_constant).then_some((kind, Source::MarkedRow))
        });
        Self { grid, cells, declared, nullable, named: leaf.is_some_and(|field| field.named) }
    }

    fn fits(&self) -> Fits {
        match self.declared {
            Some((ColumnType::String | ColumnType::Boolean, _)) => Fits::default(),
            declared => Fits::of(self.grid, &self.cells, declared.is_some()),
        }
    }

    fn reading(&self, convention: &Convention, fits: Fits) -> Result<Reading, SyntaxError> {
        self.refuse_faults()?;
        let chosen = convention.choose(self.grid, &self.cells, fits, self.declared.is_some())?;
        let decimal = chosen.unwrap_or(convention.likeliest());
        let reading = |kind| Reading { kind, decimal, nullable: self.nullable };
        if let Some((kind, source)) = self.declared {
            self.refuse_misfits(reading(kind), source)?;
            return Ok(reading(kind));
        }
        self.refuse_footer()?;
        let is_boolean = || self.cells.iter().all(|cell| boolean(self.grid, &cell).is_some());
        Ok(reading(match chosen.and_then(|decimal| fits.under(decimal)) {
            _ if self.cells.len() == 0 || self.is_text_on_purpose() => ColumnType::String,
            Some(fit) if !fit.has_float => ColumnType::Integer,
            Some(fit) if !fit.rounds => ColumnType::Float,
            None if is_boolean() => ColumnType::Boolean,
            _ => ColumnType::String,
        }))
    }

    /// A workbook's text cells keep a spelling that a number would lose: `1.10`, `+49`, `1E5`.
    fn is_text_on_purpose(&self) -> bool {
        let is_spelt = |word: &str| {
            word.contains(['+', 'e', 'E']) || (word.contains('.') && word.ends_with('0'))
        };
        let word = |cell: Cell| self.grid.word(&cell).filter(|_| is_numeric(self.grid, &cell));
        self.grid.delimiter().is_none()
            && self.cells.iter().all(|cell| word(cell).is_some())
            && self.cells.iter().filter_map(word).any(is_spelt)
    }

    /// A row of totals would turn the ids above its label into text.
    fn refuse_footer(&self) -> Result<(), SyntaxError> {
        let grid = self.grid;
        let Some(last) = &self.cells.iter().last().filter(|_| self.cells.len() > 1) else {
            return Ok(());
        };
        let mut above = self.cells.iter().take(self.cells.len() - 1);
        let label = grid.word(last).unwrap_or("").trim_end_matches(':');
        let is_footer = FOOTERS.iter().any(|footer| footer.eq_ignore_ascii_case(label));
        if !(self.named && is_footer && above.all(|cell| is_numeric(grid, &cell))) {
            return Ok(());
        }
        let cause = format!(
            "{} is text below a column of numbers; start its row with ## if it is no record, or \
             make the column \"string\" in `types`",
            grid.quote(last)
        );
        Err(grid.error_at(last.at, cause))
    }

    fn refuse_misfits(&self, reading: Reading, source: Source) -> Result<(), SyntaxError> {
        let wanted = match reading.kind {
            ColumnType::String => return Ok(()),
            ColumnType::Integer => "a 64-bit integer",
            ColumnType::Float => "a number",
            ColumnType::Boolean => "a boolean",
        };
        let Some(cell) = self.cells.iter().find(|cell| reading.scalar(self.grid, cell).is_none())
        else {
            return Ok(());
        };
        let asker = match source {
            Source::Option => "the option `types` asks for",
            Source::PlainRow => "the row of types asks for; the option `types` overrides that row",
            Source::MarkedRow => "the ##type row asks for; the option `types` overrides that row",
        };
        let cause = format!("{} is not {wanted}, which {asker}", self.grid.quote(&cell));
        Err(self.grid.error_at(cell.at, cause))
    }

    /// Refuses cells whose value the file does not hold.
    fn refuse_faults(&self) -> Result<(), SyntaxError> {
        let grid = self.grid;
        let keeps_errors =
            !self.named || self.declared == Some((ColumnType::String, Source::Option));
        let is_float = self.declared.is_some_and(|(kind, _)| kind == ColumnType::Float);
        let is_error_text = |cell: &Cell| grid.word(cell).is_some_and(|w| ERROR_TEXTS.contains(&w));
        let spoils_numbers = self.cells.iter().any(|cell| is_error_text(&cell))
            && self.cells.iter().any(|cell| is_numeric(grid, &cell))
            && self.cells.iter().all(|cell| is_error_text(&cell) || is_numeric(grid, &cell));
        for cell in self.cells.iter() {
            let cell = &cell;
            let failed = matches!(cell.content, Content::Error(_))
                || (spoils_numbers && is_error_text(cell));
            let cause = match cell.content {
                Content::Uncomputed => "the formula was saved without its result; open the \
                                        workbook in a spreadsheet program and save it again"
                    .to_owned(),
                Content::Rounded(_) if !is_float => "this integer is too large for a number cell \
                    to hold exactly; store it as text, or make the column \"float\" in `types`"
                    .to_owned(),
                _ if failed && !keeps_errors => format!(
                    "the formula failed with {}; mend it, or make the column \"string\" in `types`",
                    grid.quote(cell)
                ),
                _ => continue,
            };
            return Err(grid.error_at(cell.at, cause));
        }
        Ok(())
    }
}

fn boolean(grid: &Grid, cell: &Cell) -> Option<bool> {
    match (cell.content, grid.word(cell)) {
        (Content::Bool(truth), _) => Some(truth),
        (_, Some(word)) if word.eq_ignore_ascii_case("true") => Some(true),
        (_, Some(word)) if word.eq_ignore_ascii_case("false") => Some(false),
        _ => None,
    }
}

fn yes_or_no(grid: &Grid, cell: &Cell) -> Option<bool> {
    let text = grid.text(cell);
    let is_in = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if is_in(&TRUE_WORDS) { Some(true) } else { is_in(&FALSE_WORDS).then_some(false) }
}

fn is_null(grid: &Grid, cell: &Cell) -> bool {
    grid.word(cell) == Some("null")
}

/// Luban lets a name such as `MAX_LEVEL` stand for a number that is defined elsewhere.
fn is_constant(grid: &Grid, cell: &Cell) -> bool {
    grid.word(cell).is_some_and(|word| {
        word.len() > 3
            && word.starts_with(|first: char| first.is_ascii_uppercase())
            && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    })
}
