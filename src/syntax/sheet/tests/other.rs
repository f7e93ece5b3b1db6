use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// Written by xlwt. `Notes` comes first, and `Items` starts at B2 and has a merged name.
const XLS: &[u8] = include_bytes!("../../../../spec/fixtures/items.xls");

fn book(bytes: &[u8]) -> Parsed {
    parse_workbook(bytes, &options(|o| o.any_workbook = true))
}

/// A workbook of an empty sheet and the sheet `S`.
fn ods(rows: &[String]) -> Vec<u8> {
    let sheets = format!(
        r#"<table:table table:name="Empty"/><table:table table:name="S">{}</table:table>"#,
        rows.concat()
    );
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &format!("<office:spreadsheet>{sheets}</office:spreadsheet>")),
    ] {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn row(times: u32, cells: &[String]) -> String {
    let cells = cells.concat();
    format!(r#"<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>"#)
}

fn cell(attributes: &str) -> String {
    format!("<table:table-cell {attributes}/>")
}

fn text(text: &str, more: &str) -> String {
    cell(&format!(r#"office:value-type="string" office:string-value="{text}" {more}"#))
}

fn number(number: &str, more: &str) -> String {
    cell(&format!(r#"office:value-type="float" office:value="{number}" {more}"#))
}

#[test]
fn an_xls_file_is_read_when_the_syntax_is_named() {
    reads(
        book(XLS),
        "{ Notes = { { text = 'hi' } },
           Items = { { id = 1, name = 'Épée', drop = { 2.5, 3 }, rare = true, since = '2024-01-31' } } }",
    );
    fails(parse_workbook(XLS, &SheetOptions::default()), &["register", "syntax = \"xlsx\""]);
    fails(book(&XLS[..XLS.len() / 2]), &["not a readable workbook"]);
}

#[test]
fn an_ods_file_is_read_with_its_repeats_and_merges() {
    let blanks = [cell(r#"table:number-columns-repeated="16384""#)];
    let bytes = ods(&[
        row(3, &blanks),
        row(1, &[text("id", ""), text("drop", r#"table:number-columns-spanned="2""#)]),
        row(2, &[number("1", ""), number("0.5", r#"table:number-columns-repeated="2""#)]),
        row(1_048_570, &blanks),
    ]);
    let record = "{ id = 1, drop = { 0.5, 0.5 } }";
    reads(book(&bytes), &format!("{{ Empty = {{}}, S = {{ {record}, {record} }} }}"));
    fails(parse_workbook(&bytes, &SheetOptions::default()), &["register", "syntax = \"xlsx\""]);
}

#[test]
fn an_ods_cell_without_its_value_is_an_error() {
    let below_a_name = |cell| book(&ods(&[row(1, &[text("a", "")]), row(1, &[cell])]));
    fails(below_a_name(cell(r#"table:formula="of:=1+1""#)), &["cell A2", "without its result"]);
    fails(below_a_name(number("9007199254740993", "")), &["cell A2", "store it as text"]);
}

#[test]
fn what_an_ods_file_may_repeat_is_limited() {
    let wide = r#"table:number-columns-repeated="1000""#;
    fails(book(&ods(&[row(1_000_000, &[number("1", wide)])])), &["more cells than the limit"]);
    fails(book(&ods(&[row(1000, &[text(&"x".repeat(1000), wide)])])), &["repeated cells expand"]);
}
