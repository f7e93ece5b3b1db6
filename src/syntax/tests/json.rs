use super::{nested, on_pool_stack, read, reads_as, refuses};
use crate::syntax::Syntax::Json;

#[test]
fn values_keep_their_types() {
    reads_as(Json, "[1, 1.0, 1e2, -0, 0.1, null, true]", "{1 1.0 100.0 -0.0 0.1 null true}");
    reads_as(Json, r#"{"1": "\u0000", "a": 1, "a": []}"#, r#"{["1"]='\x00' a={}}"#);
    reads_as(Json, " 7 ", "7");
}

#[test]
fn wide_integers_are_exact_or_refused() {
    reads_as(Json, "9223372036854775807", "9223372036854775807");
    reads_as(Json, "-9223372036854775808", "-9223372036854775808");
    reads_as(Json, "18446744073709551616", "1.8446744073709552e19");
    reads_as(Json, "12345678901234567000", "1.2345678901234567e19");
    reads_as(Json, r#"["\"99999999999999999999", 1e30]"#, r#"{'\"99999999999999999999' 1e30}"#);
    reads_as(Json, "18446744073709551615.0", "1.8446744073709552e19");
    refuses(Json, "[\n 18446744073709551615]", "line 2, column 2: the integer 184467");
    refuses(Json, "-9223372036854775809", "does not fit a signed 64-bit integer");
    refuses(Json, "1e999", "out of range");
}

#[test]
fn errors_give_line_column_and_cause() {
    refuses(Json, "{\n \"éé\": x}", "line 2, column 8: expected value");
    refuses(Json, "[1,\r2,,]", "line 2, column 3: expected value");
    refuses(Json, "[NaN]", "JSON has no NaN");
    refuses(Json, "{\"a\": [1", "line 1, column 9: the text ends while parsing a list");
    refuses(Json, "{} {}", "line 1, column 4: trailing characters");
    refuses(Json, b"[\"caf\xE9\"]", "line 1, column 6: byte 0xE9 is not UTF-8");
    refuses(Json, "\n", "the text is empty");
}

#[test]
fn comments_and_trailing_commas_are_read() {
    reads_as(Json, "// é\r[1, /* ] \n */ 2, // \"\n] /**/ //", "{1 2}");
    reads_as(Json, r#"{"a": "//,}", "b\"/*": ["\\",],}"#, r#"{a='//,}' ["b\"/*"]={'\\'}}"#);
    for source in
        ["[,]", "{,}", "[1,,]", "{\"a\":,}", "{\"a\",}", "[1],", "[1/**/2]", "[1 / 2]", "[1] /*/"]
    {
        assert!(read(Json, source).is_err(), "{source}");
    }
    refuses(Json, "/* é\r\n é */ [x,]", "line 2, column 8: expected value");
    refuses(Json, "/* é */ [18446744073709551615,]", "line 1, column 10: the integer");
    refuses(Json, "[1,\n /* 2]", "line 2, column 2: this comment is never closed");
    refuses(Json, "[\"a\n, \"/*\"]", "control character");
    refuses(Json, "// nothing", "the text is empty");
}

#[test]
fn a_binary_file_is_told_from_text_with_a_fault() {
    let starts: [&[u8]; 4] = [
        b"PRFB\x01\x00\xC8\xFF",
        b"\0\0\0\x09\0\0\0\x01\xF0\x10\0\0",
        b"A\0\x02\0\x03\0",
        b"\0\0\0\0",
    ];
    for start in starts {
        refuses(Json, start, "not text, so it is not json; to read its bytes, register its type");
    }
    refuses(Json, "[\"a\x01b\"]", "line 1, column 4: control character");
}

#[test]
fn depth_is_limited_by_name() {
    on_pool_stack(|| {
        assert!(read(Json, nested("{\"a\":", "1", "}", 200)).is_ok());
        refuses(Json, nested("[", "", "]", 201), "deeper than the limit of 200");
        refuses(Json, "[".repeat(1_000_000), "deeper than the limit of 200");
    });
}
