use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use super::*;

const CLEAN: &str = "{ { id = 1, name = 'Axe', w = 1.5 }, { id = 2, name = 'Bow', w = 2.0 } }";

#[test]
fn dialects_read_like_a_clean_file() {
    for text in [
        "id,name,w\n1,Axe,1.5\n2,Bow,2\n",
        "\u{feff}id,name,w\r\n1,Axe,1.5\r\n2,Bow,2",
        "\u{feff}\u{feff}id,name,w\r1,Axe,1.5\r2,Bow,2\r\x1a",
        "id;name;w\n1;Axe;1,5\r\n2;Bow;2\n",
        "id;name;w\n1;Axe;1.5\n2;Bow;2\n",
        "id\tname\tw\n1\tAxe\t1.5\n2\tBow\t2\n",
        "id|name|w\n1|Axe|1.5\n2|Bow|2\n",
        "sep=:\nid:name:w\n1:Axe:1.5\n2:Bow:2\n",
        "\"sep=;\"\r\nid;name;w\r\n1;Axe;1,5\r\n2;Bow;2\r\n",
        "\"id\",\"name\",\"w\"\n\"1\",\"Axe\",\"1.5\"\n\"2\",\"Bow\",\"2\"",
        "id, name , w\n1, \"Axe\" , 1.5\n2, Bow  , 2\n",
        "\n,id,,name,w,\n,1,,Axe,1.5,\n  \n,,,,,\n,2,,Bow,2\n\n",
        "Items, all of them\n\nid;name;w\n1;Axe;1,5\n2;Bow;2,0\n",
    ] {
        reads(csv(text), CLEAN);
    }
}

#[test]
fn other_delimiters_inside_cells_are_text() {
    reads(
        csv("id,tags\n1,a;b;c\n2,d;e;f"),
        "{ { id = 1, tags = 'a;b;c' }, { id = 2, tags = 'd;e;f' } }",
    );
    reads(csv("tags\na|b\nc|d"), "{ { tags = 'a|b' }, { tags = 'c|d' } }");
    reads(
        parse_text(b"a, b\tc\nd, e\tf", true, &options(|_| {})),
        "{ { ['a, b'] = 'd, e', c = 'f' } }",
    );
}

#[test]
fn a_doubtful_delimiter_is_an_error_that_the_option_settles() {
    fails(csv("a,b;c\nx,y;z"), &["`delimiter`"]);
    fails(csv("tags\na;b\nc;d"), &["cell A1", "`header = 2`", "`delimiter`"]);
    reads(
        csv_with("a,b;c\nx,y;z", |o| o.delimiter = Some(";".into())),
        "{ { ['a,b'] = 'x,y', c = 'z' } }",
    );
}

#[test]
fn quoted_text_is_kept_whole() {
    let expected = r#"{ { a = 'x,\n"y"', b = ' ' }, { a = '5" nail', b = ' z ' } }"#;
    let text = "a,b\n\"x,\n\"\"y\"\"\",\" \"\n5\" nail, z \n";
    reads(csv(text), expected);
    reads(csv(text.replace('\n', "\r\n")), expected);
    reads(csv("a,b\n\"x\r\ny\", \"z\" too\n"), r#"{ { a = 'x\r\ny', b = ' "z" too' } }"#);
    reads(csv("a\tb\n\"Run,\" she said\tx"), r#"{ { a = '"Run," she said', b = 'x' } }"#);
    let long = "long ".repeat(500);
    reads(csv(format!("a\n\"{long}\"")), &format!("{{ {{ a = '{long}' }} }}"));
}

#[test]
fn a_broken_quote_is_an_error() {
    fails(csv("a,b\n\"1\n\",x\n2,\"y\n3,z\n"), &["line 4, cell B3", "never closed"]);
    fails(csv("a,b\n1,\"x\"\""), &["cell B2", "never closed"]);
    fails(csv("a,b\n1,\"x\n2,\"y\"\n"), &["line 2, cell B2", "does not close"]);
    fails(csv("a\tb\n1\t\"x\n2\ty\n"), &["cell B2", "never closed"]);
}

#[test]
fn a_short_row_is_blank_and_a_long_one_is_an_error() {
    reads(csv("a,b\n1\n2,3,,"), "{ { a = 1 }, { a = 2, b = 3 } }");
    fails(csv("id,name,hp\n1,Smith, John,5"), &["line 2, cell D2", "beyond the last column"]);
}

#[test]
fn utf16_needs_no_mark() {
    for mark in ["", "\u{feff}"] {
        for (head, word) in [("name", "Меч"), ("名称", "上下不三一"), ("a", "b")] {
            let text = format!("{mark}{head}\r\n{word}\r\n");
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
                reads(csv(bytes), &format!("{{ {{ ['{head}'] = '{word}' }} }}"));
            }
        }
    }
    reads(csv("a,b\nx\0,y\n"), r"{ { a = 'x\0', b = 'y' } }");
}

#[test]
fn older_encodings_are_found_from_a_few_words() {
    for (encoding, words) in [
        (GBK, &["长剑", "生命药水"][..]),
        (GBK, &["火球术"]),
        (BIG5, &["長劍", "生命藥水"]),
        (BIG5, &["魔法"]),
        (SHIFT_JIS, &["鉄の剣"]),
        (SHIFT_JIS, &["ポーション", "表"]),
        (WINDOWS_1252, &["Épée", "10 €"]),
        (WINDOWS_1252, &["Größe"]),
        (WINDOWS_1251, &["Длинный меч", "Зелье здоровья"]),
    ] {
        let text = format!("name\n{}\n", words.join("\n"));
        let records: String = words.iter().map(|word| format!("{{ name = '{word}' }},")).collect();
        reads(csv(encoding.encode(&text).0), &format!("{{ {records} }}"));
    }
}

#[test]
fn a_doubtful_encoding_is_an_error_that_the_option_settles() {
    let bytes = GBK.encode("id,name\n1,盾牌\n").0;
    fails(csv(&bytes), &["line 2, column 3", "盾牌", "`encoding = \"gbk\"`", "euc-kr"]);
    reads(csv_with(&bytes, |o| o.encoding = Some("gbk".into())), "{ { id = 1, name = '盾牌' } }");
    let korean = EUC_KR.encode("a\n방패").0;
    reads(csv_with(korean, |o| o.encoding = Some("euc-kr".into())), "{ { a = '방패' } }");
}

#[test]
fn bytes_that_are_not_text_are_an_error() {
    fails(csv(b"a\ncaf\xC3\xA9\nth\xE9\n"), &["line 3, column 3", "not UTF-8", "`encoding`"]);
    fails(csv(b"\xFF\xFEa\0\n\0b"), &["line 2", "not UTF-16LE"]);
    fails(csv(b"PK\x03\x04"), &["workbook"]);
    fails(csv(b"\x89PNG\r\n\x1a\n\0\0\0\0"), &["not a text file"]);
}

#[test]
fn an_empty_file_has_no_records() {
    reads(csv(""), "{}");
    reads(csv_with("", keyed(&["id"])), "{}");
    reads(csv_with("id,name\n", keyed(&["id"])), "{}");
}

#[test]
fn impossible_options_are_refused() {
    fails(csv_with("", |o| o.encoding = Some("utf-9".into())), &["unknown encoding"]);
    fails(csv_with("", |o| o.delimiter = Some("ab".into())), &["one ASCII character"]);
    fails(csv_with("", |o| o.decimal = Some(";".into())), &["decimal must be"]);
    fails(csv_with("", keyed(&["id", "id"])), &["twice"]);
}

#[test]
fn an_error_has_its_line_after_blank_rows_and_breaks_in_cells() {
    let text = "a,b\n1,x\n2,x\n\n3,\"x\ny\"\n4\n5,x\n6.5,x\n7,x";
    fails(csv_with(text, typed("a", ColumnType::Integer)), &["line 9, cell A8"]);
}
