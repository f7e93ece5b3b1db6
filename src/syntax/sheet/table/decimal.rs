//! Decides what the points and commas in a sheet's numbers mean.

use super::cells::CellList;
use super::grid::{Cell, Content, Grid};
use super::number::{Decimal, Number};
use crate::syntax::SyntaxError;

/// How a column reads under one decimal mark.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub has_float: bool,
    pub rounds: bool,
    grouped: bool,
    fractional: bool,
}

/// How a column reads under each mark: `None` if some cell is then no number.
#[derive(Clone, Copy, Default)]
pub struct Fits {
    point: Option<Fit>,
    comma: Option<Fit>,
}

impl Fits {
    /// `007` only counts in a column that is `declared` to hold numbers.
    pub fn of(grid: &Grid, cells: &CellList, declared: bool) -> Self {
        let fit = |decimal| {
            cells.iter().try_fold(Fit::default(), |fit, cell| {
                let number = Number::in_cell(grid, &cell, decimal)?;
                (declared || !number.padded).then_some(Fit {
                    has_float: fit.has_float || number.int.is_none(),
                    rounds: fit.rounds || number.rounds,
                    grouped: fit.grouped || number.grouped,
                    fractional: fit.fractional || number.fractional,
                })
            })
        };
        let point = fit(Decimal::Point);
        let is_plain = point.is_some_and(|fit| !fit.grouped && !fit.fractional);
        Self { point, comma: if is_plain { point } else { fit(Decimal::Comma) } }
    }

    pub fn under(&self, decimal: Decimal) -> Option<Fit> {
        if decimal == Decimal::Point { self.point } else { self.comma }
    }

    /// The mark that the column uses, if it can only be read with that one.
    fn shows(&self) -> Option<(Decimal, Fit)> {
        let shown = match (self.point, self.comma) {
            (Some(fit), None) => (Decimal::Point, fit),
            (None, Some(fit)) => (Decimal::Comma, fit),
            _ => return None,
        };
        shown.1.fractional.then_some(shown)
    }
}

/// What the options and the columns of one sheet say of its decimal mark.
pub struct Convention {
    given: Option<Decimal>,
    shown: Option<Decimal>,
    has_decimal_points: bool,
    /// Commas in text are lists: a workbook has real numbers, and Luban writes lists that way.
    commas_are_lists: bool,
}

impl Convention {
    pub fn of(grid: &Grid, marked: bool, option: Option<&str>, columns: &[Fits]) -> Self {
        let shows = |wanted, needs_groups: bool| {
            let mut shown = columns.iter().filter_map(Fits::shows);
            shown.any(|(decimal, fit)| decimal == wanted && (fit.grouped || !needs_groups))
        };
        let has_decimal_points = shows(Decimal::Point, false);
        // Elsewhere `1,5` may be a list, and only the like of `1.234,5` is proof.
        let expects_commas = grid.delimiter() == Some(b';') && !has_decimal_points;
        let shown = match (shows(Decimal::Point, true), shows(Decimal::Comma, !expects_commas)) {
            (true, false) => Some(Decimal::Point),
            (false, true) => Some(Decimal::Comma),
            _ => None,
        };
        Self {
            given: option.map(|mark| if mark == "," { Decimal::Comma } else { Decimal::Point }),
            shown,
            has_decimal_points,
            commas_are_lists: marked || grid.delimiter().is_none(),
        }
    }

    /// The mark to read a column with, or `None` if the column is text.
    pub fn choose(
        &self,
        grid: &Grid,
        cells: &CellList,
        fits: Fits,
        declared: bool,
    ) -> Result<Option<Decimal>, SyntaxError> {
        let fitting = |decimal: &Decimal| fits.under(*decimal).is_some();
        if self.given.is_some() {
            return Ok(self.given.filter(fitting));
        }
        if let Some(shown) = self.shown.filter(fitting) {
            return Ok(Some(shown));
        }
        let Some(first_fit) = [Decimal::Point, Decimal::Comma].into_iter().find(fitting) else {
            return Ok(None);
        };
        let both_fit = fits.point.is_some() && fits.comma.is_some();
        if declared && !both_fit {
            return Ok(Some(first_fit));
        }
        let with =
            |mark| cells.iter().find(|cell| grid.word(cell).is_some_and(|w| w.contains(mark)));
        if let Some(cell) = with(',') {
            let is_quoted_list = grid.delimiter() == Some(b',') && fits.point.is_none();
            let is_list = !declared && (self.commas_are_lists || is_quoted_list);
            return if is_list { Ok(None) } else { Err(ambiguous(grid, &cell)) };
        }
        let may_be_thousands = both_fit
            && !self.has_decimal_points
            && grid.delimiter().map_or_else(|| has_only_whole_numbers(cells), |own| own == b';');
        match may_be_thousands.then(|| with('.')).flatten() {
            Some(cell) => Err(ambiguous(grid, &cell)),
            None => Ok(fits.point.map(|_| Decimal::Point)),
        }
    }

    pub fn known(&self) -> Option<Decimal> {
        self.given.or(self.shown)
    }
}

/// Whether a workbook's column has number cells, and no fraction among them.
fn has_only_whole_numbers(cells: &CellList) -> bool {
    let number = |cell: Cell| match cell.content {
        Content::Number(float) => Some(float),
        _ => None,
    };
    let mut numbers = cells.iter().filter_map(number).peekable();
    numbers.peek().is_some() && numbers.all(|float| float.fract() == 0.0)
}

fn ambiguous(grid: &Grid, cell: &Cell) -> SyntaxError {
    let reading = |decimal, mark| match Number::in_cell(grid, cell, decimal) {
        Some(number) => format!("`decimal = \"{mark}\"` to read it as {}, ", number.float),
        None => String::new(),
    };
    let cause = format!(
        "{} is ambiguous; set {}{}or make the column \"string\" in `types`",
        grid.quote(cell),
        reading(Decimal::Point, '.'),
        reading(Decimal::Comma, ','),
    );
    grid.error_at(cell.at, cause)
}
