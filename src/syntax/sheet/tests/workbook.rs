use super::xlsx::{package, sheet, single};
use super::*;

fn book(bytes: &[u8]) -> Parsed {
    parse_workbook(bytes, &SheetOptions::default())
}

fn merged(rows: &[&str], merges: &[&str]) -> Parsed {
    parse_workbook(&single(rows, merges), &options(|o| o.sheet = Some("S".into())))
}

fn rows(rows: &[&str]) -> Parsed {
    merged(rows, &[])
}

fn pair(first: &[&str], second: &[&str]) -> Vec<u8> {
    let (first, second) = (sheet(first, &[]), sheet(second, &[]));
    package(&[("Items", "a.xml"), ("Notes", "b.xml")], &[("a.xml", &first), ("b.xml", &second)])
}

#[test]
fn a_workbook_is_a_table_of_sheets() {
    let bytes = pair(&["id", "7"], &["text", "hi"]);
    let with = |name: &str| options(|o| (o.sheet, o.key) = (Some(name.into()), vec!["id".into()]));
    reads(book(&bytes), "{ Items = { { id = 7 } }, Notes = { { text = 'hi' } } }");
    reads(parse_workbook(&bytes, &with("Items")), "{ [7] = { id = 7 } }");
    fails(parse_workbook(&bytes, &with("items")), &["did you mean \"Items\"?"]);
    fails(parse_workbook(&bytes, &options(keyed(&["id"]))), &["sheet \"Notes\"", "`sheet`"]);
}

#[test]
fn notes_beside_marked_sheets_need_not_be_tables() {
    let bytes = pair(&["##|id", "|7"], &["x|x", "y|z"]);
    reads(book(&bytes), "{ Items = { { id = 7 } }, Notes = { { 'x', 'x' }, { 'y', 'z' } } }");
}

#[test]
fn numbers_and_text_share_a_column() {
    reads(
        rows(&["a|b|c|d|e", "1|11|'1.10|'5|'007", "'2.5|14,15|'1.2|'6|7"]),
        "{ { a = 1.0, b = '11', c = '1.10', d = 5, e = '007' },
           { a = 2.5, b = '14,15', c = '1.2', d = 6, e = '7' } }",
    );
}

#[test]
fn text_among_whole_numbers_may_have_a_thousands_point() {
    fails(rows(&["a", "55", "'1.200"]), &["cell A3", "ambiguous", "`decimal"]);
    reads(rows(&["a", "0.5", "'1.125"]), "{ { a = 0.5 }, { a = 1.125 } }");
}

#[test]
fn dates_and_times_are_iso_text() {
    for (style, serial, text) in [
        (1, "45322", "2024-01-31"),
        (1, "45322.354166666664", "2024-01-31T08:30:00"),
        (1, "0.5", "12:00:00"),
        (2, "1.5", "PT36H0M0S"),
    ] {
        let cell = format!(r#"<c s="{style}"><v>{serial}</v></c>"#);
        reads(rows(&["a", &cell]), &format!("{{ {{ a = '{text}' }} }}"));
    }
    fails(rows(&["a", r#"<c s="1"><v>-3</v></c>"#]), &["cell A2", "outside the calendar"]);
}

#[test]
fn a_formula_reads_as_its_result_and_must_have_one() {
    let results =
        r#"<c><f>1+1</f><v>2</v></c>|<c t="str"><f>""</f><v></v></c>|<c t="b"><v>1</v></c>"#;
    reads(rows(&["a|b|c", results]), "{ { a = 2, c = true } }");
    fails(rows(&["a", "<c><f>1+1</f><v/></c>"]), &["sheet \"S\", cell A2", "without its result"]);
    let failed = single(&["a", r#"<c t="e"><v>#N/A</v></c>"#], &[]);
    fails(book(&failed), &["cell A2", "#N/A", "`types`"]);
    let as_text = options(typed("a", ColumnType::String));
    reads(parse_workbook(&failed, &as_text), "{ S = { { a = '#N/A' } } }");
}

#[test]
fn zeros_that_stand_in_for_results_are_no_results() {
    let (zero, two) = ("<c><f>A2*2</f><v>0</v></c>", "<c><f>A3*2</f><v>2</v></c>");
    let asking = |rows: &[&str]| book(&with_part("c.xml", r#"<calcPr fullCalcOnLoad="1"/>"#, rows));
    fails(asking(&["a|b", &format!("{two}|{zero}")]), &["cell B2", "without its result"]);
    reads(asking(&["a", zero, two]), "{ S = { { a = 0 }, { a = 2 } } }");
    reads(asking(&["a", "0"]), "{ S = { { a = 0 } } }");
    reads(rows(&["a", zero]), "{ { a = 0 } }");
}

#[test]
fn a_number_counts_to_15_digits_when_an_integer_is_asked_for() {
    let as_int = |number: &str| rows(&["##var|a", "##type|int", &format!("|{number}")]);
    reads(as_int("110.00000000000001"), "{ { a = 110 } }");
    reads(as_int("-28.999999999999996"), "{ { a = -29 } }");
    fails(as_int("110.000000000001"), &["cell B3", "not a 64-bit integer"]);
    fails(as_int("1234567890123456.5"), &["cell B3"]);
    reads(rows(&["a", "110.00000000000001"]), "{ { a = 110.00000000000001 } }");
}

#[test]
fn a_number_cell_is_never_rounded_unasked() {
    fails(rows(&["a", "9007199254740993"]), &["cell A2", "store it as text"]);
    reads(rows(&["a|b", "'9007199254740993|1.5E+30"]), "{ { a = 9007199254740993, b = 1.5e30 } }");
}

#[test]
fn merged_names_make_lists_and_levels() {
    reads(
        merged(&["id|drop", "1|orb||3"], &["B1:D1"]),
        "{ { id = 1, drop = { 'orb', [3] = 3 } } }",
    );
    reads(merged(&["id|tags", "1|a|b"], &["B1:C1"]), "{ { id = 1, tags = { 'a', 'b' } } }");
    let nested = "{ { id = 1, pos = { x = 2, y = 3 } } }";
    reads(merged(&["Title", "id|pos", "|x|y", "1|2|3"], &["A1:C1", "A2:A3", "B2:C2"]), nested);
    reads(merged(&["##|id|pos", "##var||x|y", "|1|2|3"], &["C1:D1"]), nested);
}

#[test]
fn a_far_cell_or_a_vast_merge_takes_no_room() {
    let far = r#"<c r="XFD1048576"><v>2</v></c>"#;
    reads(rows(&["a", "1", far]), "{ { a = 1 }, { XFD = 2 } }");
    reads(merged(&["a", far], &["A1:XFD1048576"]), "{ { a = { [16384] = 2 } } }");
    fails(rows(&["a", far, far]), &["cell XFD1048576", "twice"]);
}

#[test]
fn other_files_and_damage_are_named() {
    fails(book(b""), &["empty"]);
    fails(book(b"id,name"), &["no zip"]);
    fails(book(b"\xD0\xCF\x11\xE0"), &["password"]);
    let bytes = single(&["a", "1"], &[]);
    fails(book(&bytes[..bytes.len() / 2]), &["damaged"]);
}

fn with_part(path: &str, content: &str, rows: &[&str]) -> Vec<u8> {
    package(&[("S", "s.xml")], &[(path, content), ("s.xml", &sheet(rows, &[]))])
}

#[test]
fn a_zip_bomb_is_refused_whether_or_not_it_declares_its_size() {
    let mut bytes = with_part("pad.xml", &" ".repeat(48 << 20), &[]);
    fails(book(&bytes), &["unpacks to", "limit"]);
    let size = (48u32 << 20).to_le_bytes();
    for at in memchr::memmem::find_iter(&bytes, &size).collect::<Vec<_>>() {
        bytes[at..at + 4].copy_from_slice(&100u32.to_le_bytes());
    }
    fails(book(&bytes), &["damaged"]);
}

#[test]
fn what_a_small_workbook_may_expand_to_is_limited() {
    let strings =
        |content: &str, rows: &[&str]| book(&with_part("xl/sharedStrings.xml", content, rows));
    let shared = r#"<c t="s"><v>0</v></c>"#;
    let boastful = r#"<sst uniqueCount="99999999999"><si><t>a</t></si></sst>"#;
    reads(strings(boastful, &[shared, "1"]), "{ S = { { a = 1 } } }");
    fails(
        strings(&format!("<sst>{}</sst>", "<si/>".repeat(1_200_000)), &[]),
        &["more shared strings"],
    );
    let long = format!("<sst><si><t>{}</t></si></sst>", "x".repeat(1 << 20));
    fails(strings(&long, &[shared; 100]), &["shared strings expand"]);

    let styles = |content: &str| book(&with_part("xl/styles.xml", content, &[]));
    fails(styles(&"<xf/>".repeat(300_000)), &["more styles"]);
    fails(
        styles(&format!(r#"<numFmt formatCode="{}"/>"#, "0".repeat(2000))),
        &["a style is longer"],
    );

    let names: Vec<String> = (0..4000).map(|number| number.to_string()).collect();
    let sheets: Vec<_> = names.iter().map(|name| (name.as_str(), "s.xml")).collect();
    let padded = " ".repeat(1 << 20) + &sheet(&[], &[]);
    fails(book(&package(&sheets, &[("s.xml", &padded)])), &["reuse the same data"]);
}

#[test]
fn many_small_sheets_are_within_the_limits() {
    let names: Vec<String> = (0..1000).map(|number| format!("s{number}")).collect();
    let content = sheet(&["a|b", "1|2"], &["A5:B5"]);
    let sheets: Vec<_> = names.iter().map(|name| (name.as_str(), name.as_str())).collect();
    let parts: Vec<_> = names.iter().map(|name| (name.as_str(), content.as_str())).collect();
    let expected: String =
        names.iter().map(|name| format!("{name} = {{ {{ a = 1, b = 2 }} }},")).collect();
    reads(book(&package(&sheets, &parts)), &format!("{{ {expected} }}"));
}
