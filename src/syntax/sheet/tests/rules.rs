//! Rules from Luban's attributes, options by sheet, groups, and what else a project file changes.

use super::xlsx::{package, sheet, single};
use super::*;
use crate::syntax::{Findings, Markers, OneSheet, Rule};

fn project(text: impl AsRef<[u8]>) -> Parsed {
    csv_with(text, |o| o.in_project = true)
}

fn list_of(kind: ColumnType) -> Rule {
    Rule { kind: Some(kind), is_list: true, ..Rule::default() }
}

#[test]
fn lubans_attributes_count_only_in_a_project() {
    let text =
        "##var,id,loot#sep=;,mp#default=3\n##type,int,\"list,long\",float\n,1,5;6,\n,2,7,0.5";
    reads(
        project(text),
        "{ { id = 1, loot = { 5, 6 }, mp = 3.0 }, { id = 2, loot = { 7 }, mp = 0.5 } }",
    );
    reads(
        csv(text),
        "{ { id = 1, ['loot#sep=;'] = '5;6' }, { id = 2, ['loot#sep=;'] = '7', ['mp#default=3'] = 0.5 } }",
    );
}

#[test]
fn each_of_lubans_spellings_of_a_list() {
    for (name, kind, cell, expected) in [
        ("a", "(list#sep=;|),int", "1;2|3", "{ 1, 2, 3 }"),
        ("a", r"(array#sep=\#),int", "1#2", "{ 1, 2 }"),
        ("a&sep=#", "set,string", "1#b", "{ '1', 'b' }"),
        ("a", "list,int#sep=-", "1-2", "{ 1, 2 }"),
        ("a", "list,float", "1,2.5", "{ 1.0, 2.5 }"),
        ("a", "list,string", "x,y", "{ 'x,y' }"),
        ("a", "(list#sep=|),(int#ref=item.TbItem)", "1|2", "{ 1, 2 }"),
        ("a", "(list#sep=;),Vec#sep=,", "1,2;3,4", "{ '1,2', '3,4' }"),
        ("a#sep=,", "", "1,2", "{ 1, 2 }"),
        ("a#sep=,", "Vec", "1,2", "'1,2'"),
        ("a", "(map#sep=,),int,int", "1,2", "'1,2'"),
        ("a", "(list#sep=|),(list#sep=,),int", "1,2|3", "'1,2|3'"),
        ("a#format=json", "list,int", "[1,2]", "'[1,2]'"),
    ] {
        let text = format!("##var\t{name}\n##type\t{kind}\n\t{cell}\n");
        let parsed = csv_with(text, |o| (o.in_project, o.delimiter) = (true, Some("\t".into())));
        reads(parsed, &format!("{{ {{ a = {expected} }} }}"));
    }
}

#[test]
fn a_list_takes_the_items_of_all_its_cells() {
    let rows = ["##var|a|||*b", "##type|list,int|||list,int", "|1||2;3|4", "||||5"];
    let in_project = options(|o| o.in_project = true);
    let parsed = parse_workbook(&single(&rows, &["B1:D1"]), &in_project);
    reads(parsed, "{ S = { { a = { 1, 2, 3 }, b = { 4, 5 } } } }");
}

#[test]
fn lubans_ranges_have_open_and_closed_ends() {
    let read = |range, cell| project(format!("##var,a\n##type,\"int#range={range}\"\n,{cell}"));
    reads(read("[1,10]", 10), "{ { a = 10 } }");
    reads(read("(1,]", 2), "{ { a = 2 } }");
    fails(read("(1,10)", 1), &["cell B3", "is not above 1"]);
    fails(read("[,10)", 10), &["is not below 10"]);
    fails(read("7", 8), &["above the maximum 7"]);
    fails(read("1-9", 8), &["cell B2", "is no range"]);
    fails(project("##var,a#default=x\n##type,int\n,1"), &["cell B1", "\"x\" is not"]);
}

#[test]
fn the_options_outrank_the_header() {
    let text = "##var,a#sep=;\n##type,\"list,int\"\n,1;2";
    let with = |change: &dyn Fn(&mut SheetOptions)| {
        csv_with(text, |o| {
            o.in_project = true;
            change(o);
        })
    };
    reads(with(&|o| typed("a", ColumnType::String)(o)), "{ { a = '1;2' } }");
    reads(
        with(&|o| o.columns.push(("a".into(), list_of(ColumnType::Float)))),
        "{ { a = { 1.0, 2.0 } } }",
    );
    let capped = Rule { max: std::ops::Bound::Included(1.0), ..Rule::default() };
    fails(with(&|o| o.columns.push(("a".into(), capped.clone()))), &["\"2\" is above"]);
}

#[test]
fn a_group_leaves_no_trace_of_the_other_columns() {
    let text = "##group,s,c,s,\n##var,id,icon,secret#default=hidden,odds\n,1,x,hush,2\n,2,y,,3";
    let read = |group: &str| {
        csv_with(text, |o| {
            (o.in_project, o.group, o.key) = (true, Some(group.into()), vec!["id".into()]);
            o.columns
                .push(("odds".into(), Rule { groups: vec!["server".into()], ..Rule::default() }));
        })
    };
    reads(read("client"), "{ { id = 1, icon = 'x' }, { id = 2, icon = 'y' } }");
    reads(read("s"), "{ { id = 1, secret = 'hush' }, { id = 2, secret = 'hidden' } }");
    let file = crate::format::write(&read("client").unwrap(), false).unwrap();
    for word in ["secret", "hush", "hidden", "odds"] {
        assert!(memchr::memmem::find(&file, word.as_bytes()).is_none(), "{word}");
    }
}

fn two_sheets(first: &[&str], second: &[&str]) -> Vec<u8> {
    let (first, second) = (sheet(first, &[]), sheet(second, &[]));
    package(&[("Items", "a.xml"), ("Quests", "b.xml")], &[("a.xml", &first), ("b.xml", &second)])
}

#[test]
fn a_sheet_may_have_options_of_its_own() {
    let bytes = two_sheets(&["id|n", "7|1"], &["a|b", "n|steps", "note|note", "4|5"]);
    let read = |name: &str, column: &str| {
        let columns = vec![(column.into(), list_of(ColumnType::Integer))];
        let own = OneSheet {
            header: Some(2),
            skip: Some(1),
            key: Some(vec![]),
            columns,
            ..OneSheet::default()
        };
        let all = options(|o| {
            (o.key, o.sheets) = (vec!["id".into()], vec![(name.into(), own)]);
            typed("n", ColumnType::String)(o);
        });
        parse_workbook(&bytes, &all)
    };
    reads(
        read("Quests", "steps"),
        "{ Items = { [7] = { id = 7, n = '1' } }, Quests = { { n = '4', steps = { 5 } } } }",
    );
    fails(read("Quest", "steps"), &["`sheets`", "did you mean \"Quests\"?"]);
    fails(read("Quests", "id"), &["sheet \"Quests\"", "\"id\", which is no column"]);
}

#[test]
fn a_survey_goes_on_past_a_sheet_that_is_no_table() {
    let bytes = two_sheets(&["1|2", "3|4"], &["a|a|b", "1|2|<c><f>1</f></c>"]).into();
    let (plain, mut findings) = (SheetOptions::default(), Findings::of_survey());
    syntax::examine(Syntax::Xlsx, &bytes, &plain, Markers::On, &mut findings).unwrap();
    let faults = findings.into_report().faults.in_file("x");
    let places: Vec<_> = faults.iter().filter_map(|fault| fault.split(": ").nth(1)).collect();
    assert_eq!(
        places,
        ["sheet \"Items\", cell A1", "sheet \"Quests\", cell B1", "sheet \"Quests\", cell C2"]
    );
}

#[test]
fn a_project_guesses_no_encoding() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fails(project(b"name\nGr\xF6\xDFe"), &["line 2, column 3", "0xF6 is not UTF-8", "`encoding`"]);
    fails(project(wide("a\nb")), &["utf-16le"]);
    reads(project(wide("\u{FEFF}a\nb")), "{ { a = 'b' } }");
    let named =
        |in_project| options(|o| (o.in_project, o.encoding) = (in_project, Some("latin1".into())));
    let read = |syntax, text: &[u8], in_project| {
        syntax::parse(syntax, &text.to_vec().into(), &named(in_project))
    };
    reads(read(Syntax::Json, b"[\"\xE9\"]", true), "{ 'é' }");
    reads(read(Syntax::Lua, b"return { '\xE9' }", true), "{ 'é' }");
    reads(read(Syntax::Json, "[\"é\"]".as_bytes(), false), "{ 'é' }");
    reads(read(Syntax::Lua, b"return { '\xE9' }", false), r"{ '\xE9' }");
}
