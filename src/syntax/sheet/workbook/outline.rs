//! Looks through an `.ods` file before `calamine` does, which writes out every repeated row and
//! cell, and tells of neither merged cells nor formulas without a result.

use std::io::BufReader;

use ahash::AHashMap;
use quick_xml::events::{BytesStart, Event};

use super::other::MAX_SPANNED_CELLS;
use super::package::{damaged, open};
use crate::syntax::sheet::table::grid::Position;

#[derive(Default)]
pub struct Outline {
    /// The last cell of each merged range, by its first.
    pub merges: AHashMap<Position, Position>,
    pub uncomputed: Vec<Position>,
}

/// Counts saturate, as a file may give any.
#[derive(Default)]
struct Scan {
    sheets: Vec<Outline>,
    /// Where the open row and cell start, and how often each is repeated.
    at: Position,
    rows: u32,
    columns: u32,
    /// The rows and columns up to the last filled ones, in the open sheet.
    extent: Position,
    earlier_cells: u64,
    text_bytes: u64,
    /// The open cell has a formula, and has shown no result yet.
    awaits_result: bool,
    is_filled: bool,
}

/// One for each sheet, in order.
pub fn of_sheets(bytes: &[u8], max_text_bytes: usize) -> Result<Vec<Outline>, String> {
    let mut zip = open(bytes)?;
    let content = BufReader::new(zip.by_name("content.xml").map_err(damaged)?);
    let mut xml = quick_xml::Reader::from_reader(content);
    xml.config_mut().expand_empty_elements = true;
    let (mut scan, mut buffer) = (Scan::default(), Vec::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => scan.start(&tag),
            Event::End(tag) => scan.end(tag.name().as_ref()),
            Event::Eof => return Ok(scan.sheets),
            _ => {}
        }
        scan.add_text(buffer.len() as u64);
        if scan.cells() > MAX_SPANNED_CELLS as u64 {
            return Err(format!(
                "the sheets span more cells than the limit of {MAX_SPANNED_CELLS}"
            ));
        } else if scan.text_bytes > max_text_bytes as u64 {
            return Err(format!(
                "repeated cells expand beyond the limit of {max_text_bytes} bytes"
            ));
        }
    }
}

impl Scan {
    fn cells(&self) -> u64 {
        self.earlier_cells + u64::from(self.extent.row) * u64::from(self.extent.column)
    }

    fn add_text(&mut self, bytes: u64) {
        let copies = u64::from(self.is_filled) * u64::from(self.rows) * u64::from(self.columns);
        self.text_bytes = self.text_bytes.saturating_add(bytes.saturating_mul(copies));
    }

    fn start(&mut self, tag: &BytesStart<'_>) {
        let attribute = |name| tag.try_get_attribute(name).ok().flatten();
        let count = |name| {
            attribute(name).map_or(1, |count| count.value.parse().unwrap_or(u32::MAX).max(1))
        };
        match tag.name().as_ref() {
            "table:table" => {
                self.earlier_cells = self.cells();
                (self.at, self.extent) = Default::default();
                self.sheets.push(Outline::default());
            }
            "table:table-row" => {
                (self.at.column, self.rows) = (0, count("table:number-rows-repeated"))
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.columns = count("table:number-columns-repeated");
                let is_value = |name: &str| name.starts_with("office:") && name.contains("value");
                let has_value = tag.attributes().flatten().any(|it| is_value(it.key.as_ref()));
                self.awaits_result = !has_value && attribute("table:formula").is_some();
                self.is_filled = has_value || self.awaits_result;
                if self.is_filled {
                    self.extent.row = self.at.row.saturating_add(self.rows);
                    self.extent.column =
                        self.extent.column.max(self.at.column.saturating_add(self.columns));
                }
                let last = Position {
                    row: self.at.row.saturating_add(count("table:number-rows-spanned") - 1),
                    column: self
                        .at
                        .column
                        .saturating_add(count("table:number-columns-spanned") - 1),
                };
                if let Some(sheet) = self.sheets.last_mut().filter(|_| last != self.at) {
                    sheet.merges.insert(self.at, last);
                }
            }
            "text:p" => self.awaits_result = false,
            "text:s" => self.add_text(count("text:c").into()),
            _ => {}
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "table:table-row" => self.at.row = self.at.row.saturating_add(self.rows),
            "table:table-cell" | "table:covered-table-cell" => {
                if let Some(sheet) = self.sheets.last_mut().filter(|_| self.awaits_result) {
                    sheet.uncomputed.push(self.at);
                }
                self.at.column = self.at.column.saturating_add(self.columns);
                self.is_filled = false;
            }
            _ => {}
        }
    }
}
