use super::read;
use crate::format::{Builder, Tree, Value};
use crate::syntax::Syntax::{self, Json, Lua};
use crate::syntax::write;

fn text_of(syntax: Syntax, tree: &Tree) -> String {
    match write(syntax, tree) {
        Ok(text) => String::from_utf8(text).unwrap(),
        Err(error) => error.to_string(),
    }
}

/// The text, or the error, for the value of a Lua expression.
fn written(syntax: Syntax, expression: &str) -> String {
    text_of(syntax, &read(Lua, format!("return {expression}")).unwrap())
}

#[test]
fn text_is_indented_in_iteration_order_with_short_lists_on_one_line() {
    let value = "{ z = {{}, {n = null}}, at = {1, 2.0}, ['end'] = {['$ref'] = 'a.png'} }";
    let json = r#"{
  "at": [1, 2.0],
  "end": { "$ref": "a.png" },
  "z": [
    {},
    {
      "n": null
    }
  ]
}
"#;
    let lua = r#"return {
  at = { 1, 2.0 },
  ["end"] = { ["$ref"] = "a.png" },
  z = {
    {},
    {
      n = null,
    },
  },
}
"#;
    assert_eq!(written(Json, value), json);
    assert_eq!(written(Lua, value), lua);
}

#[test]
fn long_lists_of_numbers_fill_their_lines() {
    let text = written(Json, &format!("{{{}}}", "10,".repeat(210)));
    assert_eq!(text.lines().count(), 12);
    assert!(text.lines().all(|line| line.len() <= 100));
}

#[test]
fn lua_text_needs_nothing_that_an_older_lua_lacks() {
    assert_eq!(
        written(Lua, r"{ math.mininteger, math.huge, 0/0, '\u{7F}1\xFF\u{202E}é' }"),
        "return { -0x8000000000000000, 1/0, 0/0, \"\\1271\\255\\226\\128\\174é\" }\n"
    );
    assert_eq!(written(Lua, "{ 1, goto = 2 }"), "return {\n  1,\n  [\"goto\"] = 2,\n}\n");
}

#[test]
fn data_that_looks_like_a_marker_is_escaped_and_a_schema_is_not() {
    assert_eq!(written(Json, "{['$$ref'] = 'a'}"), "{ \"$$ref\": \"a\" }\n");
    assert_eq!(written(Json, "{['$ref'] = '#/a'}"), "{\n  \"$ref\": \"#/a\"\n}\n");
}

#[test]
fn what_cannot_be_expressed_is_refused_with_its_path() {
    let cases = [
        ("{ a = { 1, 0/0 } }", "at a.2: JSON has no NaN"),
        ("{ a = { [5] = 1 } }", "at a.5: a JSON table is a list"),
        ("{ a = { 1, b = 1 } }", "at a.1: a JSON table is a list"),
        (r"{ ['a b'] = '\xFF' }", "at [\"a b\"]: a JSON string must be UTF-8"),
    ];
    for (value, message) in cases {
        assert!(written(Json, value).starts_with(message), "{}", written(Json, value));
    }
    let raw = read(Syntax::Raw, "x").unwrap();
    assert!(text_of(Lua, &raw).starts_with("at bytes: a blob cannot be written"));
    assert!(text_of(Syntax::Toml, &raw).starts_with("toml cannot be written"));
    let mut builder = Builder::new();
    let odd_name = Value::Ref(builder.intern(b"#1.json"));
    assert!(text_of(Json, &builder.finish(odd_name)).contains("would read back as a URL"));
}

#[test]
fn expansion_is_limited_by_name() {
    let mut builder = Builder::new();
    let doubled = (0..100).fold(Value::Null, |half, _| {
        let mark = builder.mark();
        builder.push(half);
        builder.push(half);
        builder.list(mark).unwrap()
    });
    assert!(text_of(Json, &builder.finish(doubled)).contains("expansion limit"));
}
