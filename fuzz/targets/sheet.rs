//! Sheets: the encoding, delimiter, header and column types of any bytes, with and without rules
//! for their columns. A survey must agree with a read.

#![no_main]

use std::ops::Bound;

use libfuzzer_sys::fuzz_target;
use resource::path::{self, OwnedKey};
use resource::syntax::{self, ColumnType, Findings, Link, Markers, Rule, SheetOptions, Syntax};
use resource_fuzz::{assert_printable, canonical};

/// One option for each bit of `choice`.
fn options(choice: u8) -> SheetOptions {
    let has = |bit: u8| choice >> bit & 1 == 1;
    SheetOptions {
        header: has(0).then_some(usize::from(choice % 3)),
        skip: has(1).into(),
        types: Vec::from_iter(has(2).then(|| ("id".to_owned(), ColumnType::Float))),
        key: ["id", "name"].map(String::from)[..usize::from(choice >> 3 & 3) % 3].to_vec(),
        encoding: has(5).then(|| "shift_jis".to_owned()),
        delimiter: has(6).then(|| ";".to_owned()),
        decimal: has(7).then(|| ",".to_owned()),
        ..SheetOptions::default()
    }
}

/// The low two bits of `choice` pick the type, and each other bit a part of the rule.
fn rule(choice: u8) -> Rule {
    use ColumnType::*;
    let has = |bit: u8| choice >> bit & 1 == 1;
    let kind = [None, Some(String), Some(Integer), Some(Float)][usize::from(choice & 3)];
    let is_text = kind == Some(String);
    let value =
        |int: i64| if is_text { OwnedKey::Str(int.to_string().into()) } else { OwnedKey::Int(int) };
    let table = path::parse(b"a.xlsx:Items", None).unwrap();
    Rule {
        kind,
        is_list: has(2),
        separators: Vec::from_iter((has(2) && has(3)).then(|| "、".to_owned())),
        one_of: if has(4) { vec![value(1), value(2)] } else { Vec::new() },
        default: has(5).then(|| vec![value(1)]),
        min: if has(3) && !is_text { Bound::Included(1.0) } else { Bound::Unbounded },
        max: Bound::Unbounded,
        link: has(6).then_some(if has(3) { Link::KeyOf(table) } else { Link::Ref(table) }),
        groups: Vec::from_iter(has(7).then(|| "server".to_owned())),
    }
}

fn read(syntax: Syntax, text: &[u8], options: &SheetOptions) -> Option<Vec<u8>> {
    let parsed = syntax::parse(syntax, &text.to_vec().into(), options);
    parsed.inspect_err(|error| assert_printable(&error.to_string())).ok().map(canonical)
}

/// A survey finds a fault exactly when a read fails, and otherwise gives the same data.
fn read_and_survey(syntax: Syntax, text: &[u8], options: &SheetOptions) {
    let mut findings = Findings::of_survey();
    let tree = syntax::examine(syntax, &text.to_vec().into(), options, Markers::On, &mut findings);
    let report = findings.into_report();
    for messages in [&report.faults, &report.warnings] {
        messages.in_file("a").iter().for_each(|message| assert_printable(message));
    }
    // A text key among numbers is a fault to `check` alone.
    let is_readable = report.faults.in_file("a").iter().all(|it| it.contains("so every key in"));
    let surveyed = tree.ok().map(canonical).filter(|_| is_readable);
    assert!(surveyed == read(syntax, text, options));
}

fuzz_target!(|text: &[u8]| {
    let plain = read(Syntax::Csv, text, &SheetOptions::default());
    let in_project = SheetOptions { in_project: true, ..SheetOptions::default() };
    read_and_survey(Syntax::Csv, text, &in_project);
    if let Some((rest, &[column, rule_choice, choice])) = text.split_last_chunk() {
        let syntax = if rest.contains(&b'\t') { Syntax::Tsv } else { Syntax::Csv };
        let mut options = options(choice);
        read_and_survey(syntax, rest, &options);
        let name = ["id", "name", "drops", "pos", "pos.x", "A", "B", "##"][usize::from(column & 7)];
        options.columns.push((name.to_owned(), rule(rule_choice)));
        options.in_project = column & 8 != 0;
        options.group = (column & 16 != 0).then(|| "client".to_owned());
        read_and_survey(syntax, rest, &options);
    }

    // The same text in another encoding is the same sheet.
    if let Ok(text) = str::from_utf8(text)
        && plain.is_some()
        && !text.contains(['\0', '\u{FEFF}'])
    {
        let wide: Vec<u8> =
            format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(read(Syntax::Csv, &wide, &SheetOptions::default()) == plain, "{text:?}");
    }
});
