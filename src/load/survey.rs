//! Reads a file for all that is wrong with it, and for as much of its data as can be had.

use super::source::{self, Draft};
use super::{Options, Origin, shared, steps};
use crate::document::{Document, Template};
use crate::format;
use crate::path::OwnedKey;
use crate::storage::{Host, Mounts};
use crate::syntax::report::Report;
use crate::syntax::{Findings, Place, Syntax, SyntaxError};

pub struct Survey {
    pub name: String,
    pub syntax: Syntax,
    pub report: Report,
    is_one_sheet: bool,
    data: Result<shared::Held, String>,
}

impl Survey {
    /// While a survey without faults lives, a load with the same options takes its data unparsed.
    pub fn of(mounts: &Mounts, name: &str, options: &Options, host: &dyn Host) -> Self {
        let (mut syntax, mut findings) = (options.syntax_of(name), Findings::of_survey());
        let data = steps::catching_panics(name, || {
            let mut origin = Origin::default();
            let file = source::locate(mounts, name, options, host)?;
            let bytes = source::read_own(name, file, options, &mut origin)?;
            if format::starts_binary(&bytes) == Ok(true) {
                syntax = Syntax::Binary;
            }
            let key = shared::key_of(mounts, name, &bytes, options, &origin);
            let mut draft = Draft::parse(name, bytes, options, &mut findings)?;
            while draft.has_file_to_locate() {
                draft.locate_file(mounts, host)?;
            }
            let document = shared::open(name, draft, options, &mut origin)?;
            if !document.root_is_table() {
                return Err(source::root_is_no_table(name));
            }
            let is_sound = findings.report().is_some_and(|report| report.faults.is_empty());
            let key = (is_sound && origin.files.len() == 1).then_some(key);
            Ok(shared::Held::new(Template::from(document), key))
        });
        let mut report = findings.into_report();
        if let Some(cause) = idle_option(syntax, options) {
            report.warnings.add(SyntaxError::new(Place::Whole, cause));
        }
        let is_one_sheet = syntax != Syntax::Xlsx || options.sheet.sheet.is_some();
        Self { name: name.to_owned(), syntax, report, is_one_sheet, data }
    }

    /// The fault that ended it, which starts with the file's name.
    pub fn failure(&self) -> Option<&str> {
        self.data.as_ref().err().map(String::as_str)
    }

    /// The data, in which a cell with a fault is text or missing.
    pub fn document(&self) -> Result<Document, String> {
        self.data.as_ref().map(shared::Held::document).map_err(String::clone)
    }

    /// Whether `keys` lead to a sheet that has no option `key`, and so is a list.
    pub fn is_numbered(&self, keys: &[OwnedKey]) -> bool {
        let mut unkeyed = self.report.sheets.iter().filter(|sheet| sheet.key.is_empty());
        unkeyed.any(|sheet| match keys {
            [] => self.is_one_sheet,
            [OwnedKey::Str(name)] => {
                !self.is_one_sheet && sheet.name.as_ref().is_some_and(|own| own.as_bytes() == name)
            }
            _ => false,
        })
    }
}

/// Rules that are not applied would pass for rules that are kept.
fn idle_option(syntax: Syntax, options: &Options) -> Option<String> {
    let (option, reader) = match syntax {
        Syntax::Binary | Syntax::Xlsx => return None,
        _ if !options.sheet.sheets.is_empty() => ("sheets", "workbook"),
        Syntax::Csv | Syntax::Tsv => return None,
        _ if !options.sheet.columns.is_empty() => ("columns", "sheet"),
        _ => return None,
    };
    Some(format!(
        "the option `{option}` does nothing, as this {} file is no {reader}",
        syntax.name()
    ))
}
