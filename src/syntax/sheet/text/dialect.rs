//! Finds what separates the cells of a text file.

use std::borrow::Cow;

use super::scanner::Scanner;
use crate::syntax::{Place, SyntaxError};

const SAMPLE_ROWS: usize = 64;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// Spaces follow the delimiters, as in `id, name`.
    pub padded: bool,
}

/// What one delimiter makes of a row.
struct Split {
    width: usize,
    /// It has several cells, and not merely because of decimal commas.
    is_split: bool,
    padded: bool,
}

impl Dialect {
    /// The dialect, and the text to read in it. A `sep=` line is left as a blank row.
    pub fn of<'a>(
        text: &'a str,
        tab_separated: bool,
        option: Option<&str>,
    ) -> Result<(&'a str, Self), SyntaxError> {
        // DOS ended its text files with Ctrl-Z.
        let (text, declared) = without_sep_line(text.trim_end_matches('\x1a'));
        let delimiter = match option.and_then(|option| option.bytes().next()).or(declared) {
            Some(delimiter) => delimiter,
            None => detect(text, if tab_separated { b'\t' } else { b',' })?,
        };
        let rows = sample(text, delimiter);
        let widest = rows.iter().rev().max_by_key(|row| row.width);
        let padded = widest.is_some_and(|row| row.is_split && row.padded);
        Ok((text, Self { delimiter, padded }))
    }
}

fn without_sep_line(text: &str) -> (&str, Option<u8>) {
    let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
    let line: Cow<'_, str> =
        if line.starts_with('"') { line.replace('"', "").into() } else { line.into() };
    match line.as_bytes().split_at_checked(4) {
        Some((key, &[delimiter, ref padding @ ..]))
            if key.eq_ignore_ascii_case(b"sep=")
                && delimiter.is_ascii()
                && delimiter != b'"'
                && padding.iter().all(|&byte| byte == delimiter || byte == b' ') =>
        {
            (rest, Some(delimiter))
        }
        _ => (text, None),
    }
}

/// The delimiter that splits the most rows, and of those the one that splits them most evenly.
fn detect(text: &str, usual: u8) -> Result<u8, SyntaxError> {
    let mut scores = Vec::new();
    for delimiter in [b'\t', b',', b';', b'|'] {
        let rows = sample(text, delimiter);
        let mut widths: Vec<usize> = rows.iter().filter(|r| r.is_split).map(|r| r.width).collect();
        widths.sort_unstable();
        let even = widths.chunk_by(|a, b| a == b).map(<[usize]>::len).max().unwrap_or(0);
        let splits_first = rows.first().is_some_and(|row| row.is_split);
        let splits_most = widths.len() > 1 && 2 * widths.len() >= rows.len();
        // A bar is more often inside a cell than between two, so a title does not excuse it.
        if splits_first || (delimiter != b'|' && splits_most) || (delimiter == usual && even > 0) {
            scores.push(((widths.len(), even), delimiter));
        }
    }
    let best = scores.iter().map(|&(score, _)| score).max();
    let mut winners = scores.iter().filter(|own| Some(own.0) == best).map(|own| own.1);
    match (winners.next(), winners.next()) {
        (Some(b','), Some(b';')) => Err(SyntaxError::new(
            Place::Named("line 1, cell A1".to_owned()),
            "commas and semicolons split the rows equally well; set the option `delimiter`",
        )),
        (first, _) => Ok(first.unwrap_or(usual)),
    }
}

/// The first rows that are not blank, as far as their quotes are sound.
fn sample(text: &str, delimiter: u8) -> Vec<Split> {
    let mut scanner = Scanner::new(text, delimiter, false);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE_ROWS && !scanner.is_done() {
        let (mut width, mut is_filled, mut padded, mut has_space) = (0, false, true, false);
        let (mut between_digits, mut has_rival, mut after_digit) = (true, false, true);
        loop {
            let Ok(field) = scanner.field() else { return rows };
            let text = field.text;
            if width > 0 {
                between_digits &= after_digit && text.starts_with(|c: char| c.is_ascii_digit());
                has_space |= !field.quoted && text.starts_with(' ');
                padded &= field.quoted || text.is_empty() || text.starts_with(' ');
            }
            after_digit = text.ends_with(|c: char| c.is_ascii_digit());
            has_rival |= !field.quoted && text.contains([';', '\t']);
            is_filled |= !text.trim().is_empty();
            width += 1;
            if field.ends_row {
                break;
            }
        }
        if is_filled {
            let are_decimals = delimiter == b',' && between_digits && has_rival;
            rows.push(Split {
                width,
                is_split: width > 1 && !are_decimals,
                padded: padded && has_space,
            });
        }
    }
    rows
}
