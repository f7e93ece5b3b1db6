//! Looks through a workbook's zip before `calamine` does, which sets no limit on what it unpacks
//! and reads every number as a float.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use ahash::AHashSet;
use quick_xml::events::Event;
use zip::ZipArchive;

use crate::syntax::sheet::table::grid::quote;
use crate::syntax::sheet::table::number::is_inexact_integer;

/// A workbook may unpack to this, plus `UNPACKED_RATIO` times its size.
const UNPACKED_BASE: u64 = 32 << 20;
const UNPACKED_RATIO: u64 = 100;
const MAX_UNPACKED: u64 = 4 << 30;
/// Shared strings beyond one for each byte of the file.
const SPARE_STRINGS: usize = 1 << 20;
/// Four times the cell formats that Excel allows, as fonts, fills and borders count too.
const MAX_STYLES: usize = 1 << 18;
/// Each cell format gets its own copy of a font's name and of a number format.
const MAX_STYLE_TAG_BYTES: usize = 1024;

#[derive(Default)]
pub struct Package {
    pub is_ods: bool,
    pub has_merges: bool,
    /// Its writer asks for every formula to be computed when it is opened.
    pub wants_computing: bool,
    /// How much text the cells of all sheets may hold, counting a shared string at each use.
    pub max_text_bytes: usize,
    /// The bits of the floats nearest to the integers that no float equals.
    rounded: AHashSet<u64>,
    strings_left: usize,
    styles: usize,
}

impl Package {
    pub fn inspect(bytes: &[u8]) -> Result<Self, String> {
        let mut zip = open(bytes)?;
        let limit = (UNPACKED_BASE + UNPACKED_RATIO * bytes.len() as u64).min(MAX_UNPACKED);
        let mut unpacked = 0u64;
        for index in 0..zip.len() {
            unpacked = unpacked.saturating_add(zip.by_index_raw(index).map_err(damaged)?.size());
        }
        if unpacked > limit {
            return Err(format!(
                "the workbook unpacks to {unpacked} bytes, beyond the limit of {limit} for its size"
            ));
        }
        let mut package = Self {
            max_text_bytes: usize::try_from(2 * limit).unwrap_or(usize::MAX),
            is_ods: ["mimetype", "content.xml"]
                .iter()
                .all(|name| zip.index_for_name(name).is_some()),
            strings_left: SPARE_STRINGS + bytes.len(),
            ..Self::default()
        };
        for index in 0..zip.len() {
            let part = zip.by_index(index).map_err(damaged)?;
            let (name, size) = (String::from_utf8_lossy(part.name_raw()).into_owned(), part.size());
            let mut content = BufReader::new(part.take(size + 1));
            package.scan(&mut content, name.to_ascii_lowercase().ends_with("styles.xml"))?;
            io::copy(&mut content, &mut io::sink()).map_err(damaged)?;
            if content.get_ref().limit() == 0 {
                return Err(damaged(format!("{} unpacks to more than it declares", quote(&name))));
            }
        }
        Ok(package)
    }

    pub fn was_rounded(&self, float: f64) -> bool {
        !self.rounded.is_empty() && self.rounded.contains(&float.to_bits())
    }

    /// Any part may be a sheet, whatever its name. One that is not XML is left where that shows.
    fn scan(&mut self, content: impl io::BufRead, holds_styles: bool) -> Result<(), String> {
        let mut xml = quick_xml::Reader::from_reader(content);
        xml.config_mut().check_end_names = false;
        let mut buffer = Vec::new();
        let mut in_value = false;
        loop {
            buffer.clear();
            match xml.read_event_into(&mut buffer) {
                Ok(Event::Start(tag) | Event::Empty(tag)) => {
                    let name = tag.local_name();
                    in_value = name.as_ref() == "v";
                    if name.as_ref() == "calcPr" {
                        let flag = tag.try_get_attribute("fullCalcOnLoad").ok().flatten();
                        self.wants_computing =
                            flag.is_some_and(|it| matches!(&*it.value, "1" | "true"));
                    }
                    if self.is_ods
                        && let Ok(Some(number)) = tag.try_get_attribute("office:value")
                    {
                        self.note_number(&number.value);
                    }
                    self.count(name.as_ref(), tag.len(), holds_styles)?;
                }
                Ok(Event::Text(text)) if in_value => self.note_number(text.trim_ascii()),
                Err(quick_xml::Error::Io(error)) => return Err(damaged(error)),
                Ok(Event::Eof) | Err(_) => return Ok(()),
                Ok(_) => in_value = false,
            }
        }
    }

    fn note_number(&mut self, text: &str) {
        if is_inexact_integer(text) {
            self.rounded.extend(text.parse().map(f64::to_bits));
        }
    }

    fn count(&mut self, tag: &str, tag_bytes: usize, holds_styles: bool) -> Result<(), String> {
        match tag {
            "mergeCell" => self.has_merges = true,
            "si" => {
                self.strings_left = (self.strings_left.checked_sub(1))
                    .ok_or("more shared strings than the limit for a workbook of this size")?;
            }
            "xf" | "font" | "fill" | "border" if holds_styles => {
                self.styles += 1;
                if self.styles > MAX_STYLES {
                    return Err(format!("more styles than the limit of {MAX_STYLES}"));
                }
            }
            "numFmt" | "name" if holds_styles && tag_bytes > MAX_STYLE_TAG_BYTES => {
                return Err(format!(
                    "a style is longer than the limit of {MAX_STYLE_TAG_BYTES} bytes"
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

pub fn open(bytes: &[u8]) -> Result<ZipArchive<Cursor<&[u8]>>, String> {
    let cause = match bytes {
        [b'P', b'K', ..] => return ZipArchive::new(Cursor::new(bytes)).map_err(damaged),
        [] => "the file is empty",
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            "it has a password, or is an .xls file; to read one of those, register its type with \
             syntax = \"xlsx\""
        }
        _ => "it is no zip; if it is text, give it a name that ends in .csv",
    };
    Err(format!("not an xlsx workbook: {cause}"))
}

pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the workbook is damaged: {cause}")
}

/// The file's bytes, to be read only a few times over. Many sheets may name one large part, which
/// would multiply the size that `Package` has checked.
pub struct Metered<'a> {
    bytes: Cursor<&'a [u8]>,
    left: usize,
}

impl<'a> Metered<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), left: bytes.len().saturating_mul(4) + (64 << 10) }
    }
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let spent = || io::Error::other("its sheets reuse the same data beyond the limit");
        self.left = self.left.checked_sub(count).ok_or_else(spent)?;
        Ok(count)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
