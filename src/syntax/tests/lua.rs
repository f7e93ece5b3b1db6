use super::{nested, on_pool_stack, read, reads_as, refuses, show};
use crate::format::Value;
use crate::syntax::Syntax::Lua;

#[track_caller]
fn evaluates(expression: &str, expected: &str) {
    reads_as(Lua, format!("return {expression}"), expected);
}

#[test]
fn numbers_are_those_of_lua_5_4() {
    evaluates("{3, 3., .5, 1e2, 1E-2, 007, - -1, -0, -0.0}", "{3 3.0 0.5 100.0 0.01 7 1 0 -0.0}");
    evaluates("{0xff, 0XAe, 0xffffffffffffffff, 0x10000000000000001}", "{255 174 -1 1}");
    evaluates("{0x.8, 0x1p4, 0xA.8P-1, 0x0p99999999999999999999}", "{0.5 16.0 5.25 0.0}");
    evaluates("{0x1p-1074, 0x1p-1075, 0x1.1p-1075, 0x1p1024}", "{5e-324 0.0 5e-324 inf}");
    evaluates("{0x1.00000000000008, 0x1.0000000000000800001}", "{1.0 1.0000000000000002}");
    evaluates("0x1.fffffffffffff8p1023", "inf");
    evaluates("-9223372036854775808", "-9.223372036854776e18");
    evaluates("-math.mininteger", "-9223372036854775808");
    evaluates("{math.huge, -math.huge, 1/0, -1/0, -(0/0), 1e999}", "{inf -inf inf -inf NaN inf}");
    for numeral in ["1e", "0x", "1..2", "12px", "0x1p", "1LL", "0x1.2.3"] {
        refuses(Lua, format!("return {numeral}"), &format!("malformed number '{numeral}'"));
    }
}

#[test]
fn strings_take_every_escape() {
    evaluates(r#""\a\b\f\n\r\t\v\\\"\'""#, r#"'\x07\x08\x0c\n\r\t\x0b\\\"\''"#);
    evaluates(r"'\x41\65\0651\0\255'", r"'AAA1\x00\xff'");
    evaluates(r"'\u{41}\u{20AC}\u{7FFFFFFF}'", r"'A\xe2\x82\xac\xfd\xbf\xbf\xbf\xbf\xbf'");
    evaluates("'a\\z \n b\\\r\nc'", r"'ab\nc'");
    evaluates("[==[\r\na]]\r\nb]=]\rc\\n]==]", r"'a]]\nb]=]\nc\\n'");
    reads_as(Lua, b"return '\xE9'", r"'\xe9'");
    for escape in [r"\q", r"\256", r"\x4", r"\u{80000000}", r"\u{}", r"\u41"] {
        refuses(Lua, format!("return '{escape}'"), "line 1, column 9: ");
    }
    refuses(Lua, "return 'a\nb'", "line 1, column 8: this string has no closing quote");
    refuses(Lua, "return [=[a]]", "this long string is never closed");
    refuses(Lua, "return 1 --[[", "this long comment is never closed");
}

#[test]
fn constructors_mix_keys_as_lua_does() {
    evaluates("{1; 2, a = 3, ['b c'] = 4, [true] = null,}", r#"{1 2 a=3 ["b c"]=4 [true]=null}"#);
    evaluates("{[2.0] = 'b', [1] = 'a', [0.5] = 1}", "{'a' 'b' [0.5]=1}");
    evaluates("{1, nil, 3, nil}", "{1 3=3}");
    evaluates("{a = 1, a = nil, b = nil, b = 2, [1] = 1, nil}", "{b=2}");
    evaluates("{[1] = 'keyed', 'one', 'two', [2] = 'keyed'}", "{'one' 'two'}");
    let first_of = |count| {
        let tree = read(Lua, format!("return {{{} [1] = 2}}", "1,".repeat(count))).unwrap();
        show(&tree, tree.root())[..2].to_owned()
    };
    assert_eq!([first_of(49), first_of(50)], ["{1", "{2"]);
    for key in ["nil", "0/0", "{}", "null"] {
        refuses(Lua, format!("return {{[{key}] = 1}}"), "column 9: a key must be");
    }
}

#[test]
fn a_file_is_locals_then_a_return() {
    reads_as(Lua, "#!/usr/bin/lua\n--[=[\n]=] -- x\n;return {1}, {2}; --[x", "{1}");
    reads_as(Lua, "local a <const>, b, c = 1, {2} local a = -a return {a, b, c}", "{-1 {2}}");
    reads_as(Lua, "local a, b = 1, 2 local a, b = b, a return {a, b, [a] = nil}", "{2 1}");
    reads_as(Lua, "local null = 0 return {null}", "{0}");
}

#[test]
fn code_is_refused_with_its_place() {
    refuses(Lua, "return {\n  x = os.exit() }", "line 2, column 7: 'os' is not a local");
    refuses(Lua, "return require 'x'", "'require' is called, and code is never run");
    refuses(Lua, "return { f = function() end }", "found 'function'; a data file holds only");
    refuses(Lua, "return { 1 + 2 }", "column 12: expected ',' or '}', found '+'");
    refuses(Lua, "return 'a' .. 'b'", "found '..'");
    refuses(Lua, "return 1/2", "only 0/0, 1/0 and -1/0 may divide");
    refuses(Lua, "return -'1'", "only a number may follow '-'");
    refuses(Lua, "local t = {}\nt.a = 1\nreturn t", "line 2, column 1: 't' begins an assignment");
    refuses(Lua, "local math = {} return math.huge", "found '.'");
    refuses(Lua, "local a <close> = 1", "expected 'const'");
    refuses(Lua, "return { end = 1 }", "'end' is reserved; write [\"end\"]");
    refuses(Lua, "return {\n {1}, {", "line 2, column 7: the text ends before this '{' is closed");
    refuses(Lua, "return { “a” }", "found '“'");
    refuses(Lua, "return nil", "the value returned is nil");
    refuses(Lua, "", "expected 'local' or 'return', found the end of the text");
    refuses(Lua, b"\x1BLuaT\0", "bytecode");
    refuses(Lua, b"\x1BLJ\x02", "bytecode");
}

#[test]
fn a_table_may_pass_the_constants_that_luajit_allows() {
    let rows: String = (0..70_000).map(|id| format!("k{id} = {{ {id}.5 }},")).collect();
    let tree = read(Lua, format!("return {{{rows}}}")).unwrap();
    assert!(matches!(tree.root(), Value::Table(id) if tree.table(id).keys.len() == 70_000));
}

#[test]
fn nesting_and_expansion_are_limited_by_name() {
    on_pool_stack(|| {
        let returning = |value: String| format!("return {value}");
        assert!(read(Lua, returning(nested("{a=(", "1", ")}", 200))).is_ok());
        for opener in ["{", "(", "{[", "-(", "1/("] {
            refuses(Lua, returning(opener.repeat(100_000)), "deeper than the limit of 200");
        }
        reads_as(Lua, returning("- ".repeat(100_001) + "1"), "-1");
        let repeating =
            format!("local s = '{}' local t = {{{}}}", "x".repeat(1 << 20), "s,".repeat(2000));
        refuses(Lua, repeating, "the locals expand beyond the expansion");
        let chain = |step: &str, count| format!("local a = 1 {} return a", step.repeat(count));
        refuses(Lua, chain("local a = {a} ", 201), "deeper than the limit of 200");
        refuses(Lua, chain("local a = {a, a} ", 100), "the locals expand beyond the expansion");
    });
}
