//! Numbers as they are written in cells.

use super::grid::{Cell, Content, Grid};

/// Every integer below this is a float too.
const EXACT_LIMIT: f64 = 9_007_199_254_740_992.0;

/// What sets thousands apart whichever the decimal mark is. A plain space is left out, as
/// `100 200` is more often a pair.
const GROUP_MARKS: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// The decimal mark. The other one may set thousands apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Default)]
pub struct Number {
    /// Set if it is written as an integer, and fits one.
    pub int: Option<i64>,
    pub float: f64,
    /// `float` has lost digits before the decimal mark.
    pub rounds: bool,
    /// Written like `007`.
    pub padded: bool,
    /// Written like `1,000`.
    pub grouped: bool,
    /// Written with a decimal mark.
    pub fractional: bool,
}

impl Number {
    pub fn in_cell(grid: &Grid, cell: &Cell, decimal: Decimal) -> Option<Self> {
        match cell.content {
            Content::Number(float) => Some(Self { int: whole(float), float, ..Self::default() }),
            Content::Rounded(float) => Some(Self { float, rounds: true, ..Self::default() }),
            _ => Self::parse(grid.word(cell)?, decimal),
        }
    }

    /// Its value if that is an integer, however it is written.
    pub fn as_integer(&self) -> Option<i64> {
        self.int.or(whole(self.float))
    }

    fn parse(text: &str, decimal: Decimal) -> Option<Self> {
        if text.len() <= 15 && is_digits(text) {
            let int = text.bytes().fold(0, |int, digit| 10 * int + i64::from(digit - b'0'));
            let padded = matches!(text.as_bytes(), [b'0', _, ..]);
            return Some(Self { int: Some(int), float: int as f64, padded, ..Self::default() });
        }
        if text.starts_with(is_full_width) {
            let narrow = |own| {
                if is_full_width(own) { char::from((own as u32 - 0xFEE0) as u8) } else { own }
            };
            return Self::parse(&text.chars().map(narrow).collect::<String>(), decimal);
        }
        let negative = text.starts_with(['-', '\u{2212}']);
        let unsigned = text.strip_prefix(['-', '\u{2212}', '+']).unwrap_or(text);
        let padded = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if unsigned.len() <= 15 && is_digits(unsigned) {
            let int = unsigned.parse::<i64>().ok()? * if negative { -1 } else { 1 };
            return Some(Self { int: Some(int), float: int as f64, padded, ..Self::default() });
        }
        let (mark, other_mark) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return None;
        }
        let (mantissa, exponent) = split(unsigned, &['e', 'E']);
        let (before, fraction) = split(mantissa, &[mark]);
        if !fraction.is_none_or(is_digits) {
            return None;
        }
        let grouped = !before.is_empty() && !is_digits(before);
        let mut plain = String::from(if negative { "-" } else { "" });
        plain.push_str(&if grouped { ungroup(before, other_mark)? } else { before.to_owned() });
        let int = plain.parse().ok().filter(|_| fraction.is_none() && exponent.is_none());
        let rounds = exponent.is_none() && !padded && is_inexact_integer(&plain);
        for (lead, part) in [('.', fraction), ('e', exponent)] {
            if let Some(part) = part {
                plain.push(lead);
                plain.push_str(part);
            }
        }
        let float = plain.parse().ok().filter(|float: &f64| float.is_finite())?;
        let underflows = float == 0.0 && mantissa.contains(|digit| matches!(digit, '1'..='9'));
        let fractional = fraction.is_some();
        (!underflows).then_some(Self { int, float, rounds, padded, grouped, fractional })
    }
}

/// Whether `text` is an integer that no float equals.
pub fn is_inexact_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.len() > 15
        && is_digits(digits)
        && digits.parse().is_ok_and(|float: f64| format!("{float:.0}") != digits)
}

/// Whether the cell is a number under either decimal mark.
pub fn is_numeric(grid: &Grid, cell: &Cell) -> bool {
    [Decimal::Point, Decimal::Comma].iter().any(|&mark| Number::in_cell(grid, cell, mark).is_some())
}

/// The integer that a workbook shows for a number cell, of which it counts 15 digits: `=100*1.1`
/// is stored as 110.00000000000001.
pub fn shown_integer(cell: &Cell) -> Option<i64> {
    let Content::Number(float) = cell.content else { return None };
    whole(format!("{float:.14e}").parse().ok()?).filter(|_| float.abs() < 1e15)
}

fn whole(float: f64) -> Option<i64> {
    (float.fract() == 0.0 && float.abs() < EXACT_LIMIT).then_some(float as i64)
}

/// The digits and signs that Chinese and Japanese keyboards type.
fn is_full_width(character: char) -> bool {
    matches!(character, '０'..='９' | '＋' | '－' | '．')
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn split<'a>(text: &'a str, marks: &[char]) -> (&'a str, Option<&'a str>) {
    text.split_once(marks).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// The digits of `1,234,567`.
fn ungroup(text: &str, other_mark: char) -> Option<String> {
    let mark = text.chars().find(|mark| !mark.is_ascii_digit())?;
    let mut groups = text.split(mark);
    let first = groups.next()?;
    let is_grouped = (mark == other_mark || GROUP_MARKS.contains(&mark))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| text.replace(mark, ""))
}
