//! Splits text into fields. `csv_core` accepts any input and hides blank lines, so this adds the
//! check for broken quotes and keeps count of every line.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

const UNCLOSED: &str = "the quote that opens this cell is never closed";
const STRAY: &str = "the quote that opens this cell does not close at its end; close it, and \
                     write a quote inside a quoted cell twice";

pub struct Field<'a> {
    pub text: &'a str,
    pub quoted: bool,
    pub ends_row: bool,
}

pub struct Scanner<'a> {
    rest: &'a str,
    line: usize,
    delimiter: u8,
    padded: bool,
    /// Made at the first quote, as that takes longer than reading a small file.
    reader: Option<Reader>,
    unquoted: Vec<u8>,
}

impl<'a> Scanner<'a> {
    /// If `padded`, the spaces around a field are layout and not part of it.
    pub fn new(text: &'a str, delimiter: u8, padded: bool) -> Self {
        Self { rest: text, line: 1, delimiter, padded, reader: None, unquoted: vec![0; 256] }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// The line that the next field starts on.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn field(&mut self) -> Result<Field<'_>, &'static str> {
        let indented =
            if self.delimiter == b' ' { self.rest } else { self.rest.trim_start_matches(' ') };
        let bare_end = memchr::memchr3(self.delimiter, b'\r', b'\n', self.rest.as_bytes());
        let bare = &self.rest[..bare_end.unwrap_or(self.rest.len())];
        if indented.starts_with('"') {
            match self.unquote(indented) {
                Ok((read, written)) => {
                    self.line += line_breaks(&indented[..read]);
                    let ends_row = self.move_past(&indented[read..]);
                    let text = std::str::from_utf8(&self.unquoted[..written]).map_err(|_| STRAY)?;
                    return Ok(Field { text, quoted: true, ends_row });
                }
                // Many TSV writers never quote, and leave the like of `"Run," she said` as it is.
                Err(_) if self.delimiter == b'\t' && bare.matches('"').count() > 1 => {}
                // After a stray space, the quote may be part of the text.
                Err(_) if !self.padded && indented.len() < self.rest.len() => {}
                Err(cause) => return Err(cause),
            }
        }
        let ends_row = self.move_past(&self.rest[bare.len()..]);
        let text = if self.padded { bare.trim_matches(' ') } else { bare };
        Ok(Field { text, quoted: false, ends_row })
    }

    /// Reads the quoted field at the start of `text`. Returns its length there, up to the
    /// delimiter, and the length of its content in `self.unquoted`.
    fn unquote(&mut self, text: &str) -> Result<(usize, usize), &'static str> {
        let build = || ReaderBuilder::new().delimiter(self.delimiter).build();
        let reader = self.reader.get_or_insert_with(build);
        reader.reset();
        let (mut read, mut written) = (0, 0);
        let reached_end = loop {
            let (result, taken, given) =
                reader.read_field(&text.as_bytes()[read..], &mut self.unquoted[written..]);
            read += taken;
            written += given;
            match result {
                ReadFieldResult::OutputFull => self.unquoted.resize(written * 2, 0),
                ReadFieldResult::Field { .. } if taken > 0 => break false,
                _ => break true,
            }
        };
        let raw = &text[..read - usize::from(!reached_end)];
        let spaces = raw.len() - raw.trim_end_matches(' ').len();
        let quotes = memchr::memchr_iter(b'"', &self.unquoted[..written]).count();
        // Well formed, it lost two outer quotes and one of each inner pair, and nothing else.
        if raw.trim_end_matches(' ').ends_with('"') && raw.len() == written + quotes + 2 {
            Ok((raw.len(), written - spaces))
        } else if reached_end && raw.len() == written + quotes + 1 {
            Err(UNCLOSED)
        } else {
            Err(STRAY)
        }
    }

    /// Goes on after the delimiter or line end that `rest` starts with. True unless a delimiter.
    fn move_past(&mut self, rest: &'a str) -> bool {
        let ends_row = rest.as_bytes().first() != Some(&self.delimiter);
        self.rest = rest.strip_prefix("\r\n").or_else(|| rest.get(1..)).unwrap_or("");
        self.line += usize::from(ends_row);
        ends_row
    }
}

fn line_breaks(text: &str) -> usize {
    let bytes = text.as_bytes();
    let breaks = memchr::memchr2_iter(b'\r', b'\n', bytes);
    breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}
