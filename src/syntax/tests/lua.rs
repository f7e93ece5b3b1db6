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
fn operators_are_those_of_lua_5_4() {
    evaluates(
        "{1 + 2 * 3, 1 / 2, 7 // -2, -7 % 3, 7.5 % -2, 2 ^ 3 ^ 2, -2 ^ 2}",
        "{7 0.5 -4 2 -0.5 512.0 -4.0}",
    );
    evaluates("{1 << 63 >> 62, 1 << 64, 3.0 | 4, ~0, 5 ~ 1 & 3}", "{2 0 7 -1 4}");
    evaluates(
        "{1 == 1.0, 'a' < 'b', {} == {}, not nil, nan == nan, #'ab'}",
        "{true true false true false 2}",
    );
    evaluates("'a' .. 1 + 1 .. 2.0 .. 1e15 .. 0.1", "'a22.01e+150.1'");
    evaluates("{false and 1 // 0, 1 or x.y.z, nil or inf}", "{false 1 inf}");
    refuses(Lua, "return {\n 1 // 0 }", "line 2, column 4: an integer is divided by zero");
    refuses(Lua, "return '1' + 1", "arithmetic takes numbers");
    refuses(Lua, "return #{1, nil, 3}", "has holes");
    refuses(Lua, "return 1 or f()", "'f' is called");
}

#[test]
fn a_table_is_the_same_under_every_name() {
    reads_as(Lua, "local a = {} local b = {a, {a}} a.x = 1 return b", "{{x=1} {{x=1}}}");
    reads_as(Lua, "local t = {{}, {}} local a = t[1] a.x = 1 return t", "{{x=1} {}}");
    reads_as(Lua, "local t = {1} t[#t + 1] = 2 t[1], t[2] = t[2], t[1] return t", "{2 1}");
    reads_as(Lua, "local t = {a = 1} t.t = t t.t, t.a = nil return t", "{}");
    reads_as(
        Lua,
        "local r = {} r['$ref'] = 'a' return {r, {['$ref'] = r['$ref']}}",
        "{ref(a) ref(a)}",
    );
    reads_as(Lua, "local r = {['$ref'] = 'a'} r.x = 1 return r", r#"{["$ref"]='a' x=1}"#);
    refuses(Lua, "\nlocal t = {} t.a = {t} return t", "line 2, column 7: this table holds itself");
    refuses(Lua, "local t = {} t.a.b = 1", "column 14: 't.a' is indexed, but is no table");
    refuses(Lua, "local a <const> = 1 a = 2", "'a' is a constant");
}

#[test]
fn a_file_may_be_a_block_or_a_bare_table() {
    reads_as(Lua, "do local _ = {1}; return _; end", "{1}");
    reads_as(
        Lua,
        "local a = 1 do local a = 2 local b = a A = b end return {a, A, b or 0}",
        "{1 2 0}",
    );
    reads_as(Lua, "-- saved\n{ a = 1 }\n", "{a=1}");
    refuses(Lua, "{ 1 }, { 2 }", "expected the end of the text after the table");
    refuses(Lua, "do A = 1", "expected 'end'");
    refuses(Lua, "A = 1 end", "found 'end'");
}

#[test]
fn without_a_return_the_value_is_the_globals() {
    reads_as(Lua, "A = {1} B = nil local c = 2 C = c _G.D = A[1]", "{A={1} C=2 D=1}");
    reads_as(Lua, "A.b['c'] = 1 A.d = A.d or 2 E = E or {}", "{A={b={c=1} d=2} E={}}");
    reads_as(Lua, "tile{1} size = 2 tile({3}) rock{}", "{rock={{}} size=2 tile={{1} {3}}}");
    reads_as(Lua, "Saved = nil", "{}");
    refuses(Lua, "local t = {} t[1] = 1", "the file returns nothing and sets no global");
    refuses(Lua, "tile{} tile = 1", "'tile' is both called and assigned");
}

#[test]
fn what_another_program_would_supply_is_not_taken_for_nil() {
    refuses(Lua, "A = { kind = FIRE }", "column 14: 'FIRE' is not a local or a global");
    refuses(Lua, "Host.a = 1 B = Host.b", "'Host.b' is not set in this file");
    refuses(Lua, "Host.a = 1 return Host", "column 1: 'Host' is indexed, but is no table");
    refuses(Lua, "setup{ 1 } return {}", "'setup' is called");
    refuses(Lua, "local _ENV = {} A = 1", "'_ENV' is not read");
    for call in ["f(1)", "f'x'", "f({}, 1)", "a.f{}", "a:f{}", "local f = 1 f{}", "A = f{}"] {
        refuses(Lua, call, "is called, and code is never run");
    }
    for code in ["if A then end", "for i = 1, 2 do end", "function f() end", "A = ..."] {
        refuses(Lua, code, "a data file holds only");
    }
}

#[test]
fn what_operators_and_assignments_may_grow_to_is_limited() {
    on_pool_stack(|| {
        refuses(
            Lua,
            format!("S = 'x' {}", "S = S .. S ".repeat(60)),
            "'..' expand beyond the limit",
        );
        refuses(Lua, format!("T = 1 {}", "T = {T, T} ".repeat(60)), "expand beyond the expansion");
        refuses(Lua, format!("{}a = 1", "a.".repeat(100_000)), "deeper than the limit of 200");
        for step in ["2 ^ ", "a[", "1 + (", "{1 .. ", "{a[1 or not -2 ^ "] {
            let source = format!("a = {{}} b = {}", step.repeat(100_000));
            refuses(Lua, source, "deeper than the limit of 200");
        }
        reads_as(Lua, format!("return 0{}", " + 1".repeat(100_000)), "100000");
        reads_as(Lua, nested("do ", "A = 1", " end", 100_000), "{A=1}");
    });
}

#[test]
fn code_is_refused_with_its_place() {
    refuses(Lua, "return {\n  x = os.exit() }", "line 2, column 7: 'os' is not a local");
    refuses(Lua, "return require 'x'", "'require' is called, and code is never run");
    refuses(Lua, "return { f = function() end }", "found 'function'; a data file holds only");
    refuses(Lua, "return -'1'", "only a number may follow '-'");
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
