use super::*;

/// A sheet with the single column `v`.
fn column(cells: &[&str]) -> String {
    cells.iter().fold("v\n".to_owned(), |text, cell| format!("{text}\"{cell}\"\n"))
}

fn values(lua: &[&str]) -> String {
    format!("{{ {} }}", lua.iter().map(|value| format!("{{ v = {value} }},")).collect::<String>())
}

#[test]
fn a_column_has_the_type_of_all_its_cells() {
    reads(csv(column(&["1", " -2 ", "+3", "−4", "５"])), &values(&["1", "-2", "3", "-4", "5"]));
    reads(csv(column(&["1", ".5", "2E3"])), &values(&["1.0", "0.5", "2000.0"]));
    reads(csv(column(&["true", "FALSE"])), &values(&["true", "false"]));
    reads(csv(column(&["1", "9223372036854775807"])), &values(&["1", "9223372036854775807"]));
}

#[test]
fn one_cell_that_is_no_number_keeps_the_column_as_written() {
    for odd in [
        "007", "n/a", "true", "NaN", "0x10", "1e999", "1e-999", "5.", "1.2.3", "1,2", "1 200", "-",
        "1e", ".",
    ] {
        reads(csv(column(&["1.50", odd])), &values(&["'1.50'", &format!("'{odd}'")]));
    }
}

#[test]
fn a_large_integer_is_never_rounded_unasked() {
    let huge = "18446744073709551615";
    reads(csv(column(&["1", huge])), &values(&["'1'", &format!("'{huge}'")]));
    reads(csv(column(&["0.5", "9007199254740993"])), &values(&["'0.5'", "'9007199254740993'"]));
    fails(csv_with(column(&[huge]), typed("v", ColumnType::Integer)), &["cell A2", "64-bit"]);
    reads(
        csv_with(column(&[huge]), typed("v", ColumnType::Float)),
        &values(&["1.8446744073709552e19"]),
    );
}

#[test]
fn the_sheet_shows_what_its_marks_mean() {
    reads(csv("a;b\n0,25;1.200"), "{ { a = 0.25, b = 1200 } }");
    reads(csv("a;b\n0.25;1.200"), "{ { a = 0.25, b = 1.2 } }");
    reads(csv("a\tb\n1\u{a0}234,5\t1,200"), "{ { a = 1234.5, b = 1.2 } }");
    reads(csv("a,b\n\"1,234.5\",\"1,200\""), "{ { a = 1234.5, b = 1200 } }");
    reads(csv("##,a\n,\"100,200\""), "{ { a = '100,200' } }");
}

#[test]
fn a_doubtful_mark_is_an_error_that_the_option_settles() {
    for text in ["a;b\nx;1.200", "a;b\nx;1,200", "a,b\nx,\"1,200\"", "a\tb\nx\t1,5", "a;b\n0.5;1,5"]
    {
        fails(csv(text), &["line 2, cell B2", "ambiguous", "`decimal = ", "`types`"]);
    }
    let decimal = |mark: &str| csv_with("a;b\nx;1.200", |o| o.decimal = Some(mark.into()));
    reads(decimal("."), "{ { a = 'x', b = 1.2 } }");
    reads(decimal(","), "{ { a = 'x', b = 1200 } }");
    reads(csv_with("a;b\nx;1.200", typed("b", ColumnType::String)), "{ { a = 'x', b = '1.200' } }");
}

#[test]
fn types_convert_or_name_the_cell() {
    use ColumnType::*;
    reads(csv_with(column(&["007", "12.0"]), typed("v", Integer)), &values(&["7", "12"]));
    reads(csv_with(column(&["1", "2,5"]), typed("v", Float)), &values(&["1.0", "2.5"]));
    reads(csv_with(column(&["1", "No"]), typed("v", Boolean)), &values(&["true", "false"]));
    fails(csv_with(column(&["1", "1.5"]), typed("v", Integer)), &["line 3, cell A3", "\"1.5\""]);
    fails(csv_with("price\n1", typed("prise", Float)), &["`types`", "did you mean \"price\"?"]);
    assert_eq!(
        ColumnType::NAMES.map(ColumnType::named),
        [String, Integer, Float, Boolean].map(Some)
    );
}

#[test]
fn the_type_row_declares_types() {
    let head = "##var,a,b,c,d\n##type,string,float,bool,int?\n";
    reads(csv(format!("{head},1,2,0,null")), "{ { a = '1', b = 2.0, c = false } }");
    reads(csv(format!("{head},,,,MAX_LEVEL")), "{ { d = 'MAX_LEVEL' } }");
    fails(csv(format!("{head},,,,1O")), &["cell E3", "##type"]);
    reads(csv_with(format!("{head},,,,1O"), typed("d", ColumnType::String)), "{ { d = '1O' } }");
}

#[test]
fn failed_formulas_and_totals_do_not_turn_numbers_into_text() {
    fails(csv(column(&["1", "#DIV/0!"])), &["cell A3", "#DIV/0!", "`types`"]);
    fails(csv("id,hp\n1,5\n2,6\nTotal,11"), &["cell A4", "\"Total\"", "##"]);
    reads(csv("id,hp\n1,5\n## Total,5"), "{ { id = 1, hp = 5 } }");
}

#[test]
fn keys_nest_and_must_be_filled_and_distinct() {
    let text = "a,b\n2,x\n1,y\n2,z\n";
    let expected =
        "{ { y = { a = 1, b = 'y' } }, { x = { a = 2, b = 'x' }, z = { a = 2, b = 'z' } } }";
    reads(csv_with(text, keyed(&["a", "b"])), expected);
    fails(
        csv_with(text, keyed(&["a"])),
        &["line 4, cell A4", "duplicate key a = \"2\"", "cell A2"],
    );
    fails(csv_with("a\n0.0\n-0.0", keyed(&["a"])), &["duplicate key"]);
    fails(csv_with("a,b\n,x", keyed(&["a"])), &["cell A2", "blank"]);
    fails(csv_with(text, keyed(&["id"])), &["`key`", "there are \"a\", \"b\""]);
}
