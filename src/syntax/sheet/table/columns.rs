//! Gives each column its one type.

use super::cells::CellList;
use super::decimal::{Convention, Fits};
use super::declare::{Declared, Source};
use super::fields::{self, Field};
use super::grid::{Cell, Grid};
use super::header::Layout;
use super::number::{Decimal, Number, is_numeric};
use super::reading::{Reading, boolean, is_null};
use super::{faults, summary};
use crate::path::OwnedKey;
use crate::syntax::{ColumnType, Findings, SheetOptions, SyntaxError};

/// The cells that are not blank, by column.
pub type Filled = Vec<(u32, CellList)>;

/// The columns that hold data, in order.
pub fn filled(grid: &Grid, layout: &Layout) -> Filled {
    let mut by_index = ahash::AHashMap::<u32, CellList>::new();
    for cell in layout.body(grid) {
        let cells = by_index.entry(cell.at.column).or_default();
        if grid.word(&cell) != Some("") {
            cells.push(cell);
        }
    }
    let mut columns: Vec<_> = by_index.into_iter().collect();
    columns.sort_unstable_by_key(|column| column.0);
    columns
}

/// What a column's cells were found to be.
#[derive(Clone, Copy)]
pub struct Typed {
    pub index: u32,
    pub kind: ColumnType,
    pub decimal: Decimal,
}

/// The type of each column that is filled or named, in order, and what a survey wants of it.
pub fn types(
    grid: &Grid,
    layout: &Layout,
    fields: &[Field],
    mut filled: Filled,
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<(Vec<Typed>, Vec<summary::Tally>), SyntaxError> {
    let leaves = fields::leaves(fields);
    filled.extend(
        leaves.iter().filter(|leaf| leaf.1.named).map(|it| (it.1.first, CellList::default())),
    );
    filled.sort_by_key(|column| column.0);
    filled.dedup_by_key(|column| column.0);
    let mut columns = Vec::new();
    for (index, cells) in filled {
        let (name, field, _) = &leaves[leaves.partition_point(|leaf| leaf.1.last < index)];
        columns.push(Column::of(grid, name, field, index, cells, findings)?);
    }
    let fits: Vec<Fits> = columns.iter().map(Column::fits).collect();
    let convention = Convention::of(grid, layout.marked, options.decimal.as_deref(), &fits);
    let (mut types, mut tallies) = (Vec::new(), Vec::new());
    for (column, fits) in columns.iter().zip(fits) {
        let reading = column.reading(&convention, fits, findings)?;
        if let Some(report) = findings.report() {
            tallies.push(summary::survey(column, &reading, layout, options, report));
        }
        types.push(Typed { index: column.index, kind: reading.kind, decimal: reading.decimal });
    }
    Ok((types, tallies))
}

pub struct Column<'a> {
    pub grid: &'a Grid,
    pub name: &'a str,
    pub field: &'a Field,
    pub index: u32,
    /// Those that are not blank, or their items. A default in the header is the first.
    pub cells: CellList,
    /// The type that is asked for.
    pub wanted: Option<ColumnType>,
}

impl<'a> Column<'a> {
    fn of(
        grid: &'a Grid,
        name: &'a str,
        field: &'a Field,
        index: u32,
        mut cells: CellList,
        findings: &mut Findings,
    ) -> Result<Self, SyntaxError> {
        let mut wanted = None;
        if let Some(own) = field.declared.as_deref() {
            if own.nullable || own.default.is_some() {
                let all =
                    own.default.filter(|_| index == field.first).into_iter().chain(cells.iter());
                cells = all.filter(|cell| !(own.nullable && is_null(grid, cell))).collect();
            }
            if own.has_parts() {
                cells = cells.iter().flat_map(|cell| own.items(grid, cell)).collect();
            }
            let is_constant =
                |cell: Cell| boolean(grid, &cell).is_none() && is_constant(grid, &cell);
            wanted = own.rule.implied_kind().filter(|&kind| {
                own.source != Source::MarkedRow
                    || kind == ColumnType::String
                    || !cells.iter().any(is_constant)
            });
        }
        let mut column = Self { grid, name, field, index, cells, wanted };
        faults::remove_unreadable(&mut column, findings)?;
        Ok(column)
    }

    pub fn declared(&self) -> Option<&'a Declared> {
        self.field.declared.as_deref()
    }

    fn fits(&self) -> Fits {
        match self.wanted {
            Some(ColumnType::String | ColumnType::Boolean) => Fits::default(),
            wanted => Fits::of(self.grid, &self.cells, wanted.is_some()),
        }
    }

    fn reading(
        &self,
        convention: &Convention,
        fits: Fits,
        findings: &mut Findings,
    ) -> Result<Reading<'a>, SyntaxError> {
        let chosen = convention.choose(self.grid, &self.cells, fits, self.wanted.is_some());
        let chosen = findings.attempt(chosen)?.flatten();
        let fit = chosen.and_then(|decimal| fits.under(decimal));
        let is_boolean = || self.cells.iter().all(|cell| boolean(self.grid, &cell).is_some());
        let kind = match (self.wanted, fit) {
            (Some(_), Some(fit)) if !fit.has_float && self.may_be_integer() => ColumnType::Integer,
            (Some(kind), _) => kind,
            _ if self.cells.len() == 0 || self.is_text_on_purpose() => ColumnType::String,
            (_, Some(fit)) if !fit.has_float => ColumnType::Integer,
            (_, Some(fit)) if !fit.rounds => ColumnType::Float,
            (_, None) if is_boolean() => ColumnType::Boolean,
            _ => ColumnType::String,
        };
        let decimal = chosen.or(convention.known()).unwrap_or_else(|| self.likeliest(kind));
        let reading = Reading { kind, decimal, declared: self.declared() };
        faults::refuse_misfits(self, &reading, findings)?;
        Ok(reading)
    }

    /// Whether its rule asks for numbers without saying which kind, and holds no fraction.
    fn may_be_integer(&self) -> bool {
        let is_whole = |literal: &OwnedKey| matches!(literal, OwnedKey::Int(_));
        self.declared()
            .is_some_and(|own| own.rule.kind.is_none() && own.rule.literals().all(is_whole))
    }

    /// The mark to blame cells under, when none fits the whole column.
    fn likeliest(&self, kind: ColumnType) -> Decimal {
        let fitting = |mark| {
            self.cells
                .iter()
                .filter(|cell| Number::in_cell(self.grid, cell, mark).is_some())
                .count()
        };
        let has_commas =
            kind == ColumnType::Float && fitting(Decimal::Comma) > fitting(Decimal::Point);
        if has_commas { Decimal::Comma } else { Decimal::Point }
    }

    /// A workbook's text cells keep a spelling that a number would lose: `1.10`, `+49`, `1E5`.
    fn is_text_on_purpose(&self) -> bool {
        let is_spelt = |word: &str| {
            word.contains(['+', 'e', 'E']) || (word.contains('.') && word.ends_with('0'))
        };
        let word = |cell: Cell| self.grid.word(&cell).filter(|_| is_numeric(self.grid, &cell));
        self.grid.delimiter().is_none()
            && !self.field.has_items()
            && self.cells.iter().all(|cell| word(cell).is_some())
            && self.cells.iter().filter_map(word).any(is_spelt)
    }
}

/// Luban lets a name such as `MAX_LEVEL` stand for a number that is defined elsewhere.
fn is_constant(grid: &Grid, cell: &Cell) -> bool {
    grid.word(cell).is_some_and(|word| {
        word.len() > 3
            && word.starts_with(|first: char| first.is_ascii_uppercase())
            && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    })
}
