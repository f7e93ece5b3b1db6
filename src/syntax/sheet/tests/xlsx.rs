//! Writes small workbooks.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Style 1 is a date and time, and style 2 a duration.
pub const STYLES: (&str, &str) = (
    "xl/styles.xml",
    r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
);

/// A sheet with `|` between its cells. A cell is a number, XML, or text, which `'` forces.
pub fn sheet(rows: &[&str], merges: &[&str]) -> String {
    let cell = |text: &str| match text {
        "" => "<c/>".to_owned(),
        _ if text.starts_with('<') => text.to_owned(),
        _ if text.parse::<f64>().is_ok() => format!("<c><v>{text}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, text.trim_start_matches('\'')),
    };
    let row = |row: &&str| format!("<row>{}</row>", row.split('|').map(cell).collect::<String>());
    let rows: String = rows.iter().map(row).collect();
    let merges: String =
        merges.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    format!("<worksheet><sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>")
}

/// `sheets` pairs each name with its part, and `parts` each path with its content.
pub fn package(sheets: &[(&str, &str)], parts: &[(&str, &str)]) -> Vec<u8> {
    let relation = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let relations = |inner: String| format!("<Relationships>{inner}</Relationships>");
    let names: String =
        sheets.iter().map(|(name, _)| format!(r#"<sheet name="{name}" r:id="{name}"/>"#)).collect();
    let targets =
        sheets.iter().map(|(name, part)| relation(name, "worksheet", &format!("/{part}")));
    let own = [
        ("_rels/.rels", relations(relation("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", format!("<workbook><sheets>{names}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", relations(targets.collect())),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let own = own.iter().map(|(path, content)| (*path, content.as_str()));
    for (path, content) in own.chain(parts.iter().copied()) {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A workbook of the one sheet `S`.
pub fn single(rows: &[&str], merges: &[&str]) -> Vec<u8> {
    package(&[("S", "s.xml")], &[("s.xml", &sheet(rows, merges)), STYLES])
}
