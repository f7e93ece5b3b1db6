use super::{nested, on_pool_stack, read, reads_as, refuses};
use crate::format::Value;
use crate::syntax::Syntax::Yaml;

#[test]
fn scalars_follow_the_core_schema() {
    reads_as(Yaml, "[no, on, y, True, false, ~, null]", "{'no' 'on' 'y' true false null null}");
    reads_as(
        Yaml,
        "[+1, -0x10, 0o17, 1., .5, 1e3, -.inf, .nan]",
        "{1 -16 15 1.0 0.5 1000.0 -inf NaN}",
    );
    reads_as(Yaml, "[007, 1_0, 1:30, 1.2.3, inf, '1']", "{'007' '1_0' '1:30' '1.2.3' 'inf' '1'}");
    reads_as(
        Yaml,
        "[!!str 1, !!float 1, !!int '2', ! 3, 2001-01-02]",
        "{'1' 1.0 2 '3' '2001-01-02'}",
    );
    reads_as(Yaml, "a:\nb: |\r\n  x\r\n  y\r\nc: ''", r"{a=null b='x\ny\n' c=''}");
    refuses(Yaml, "a: 18446744073709551615", "line 1, column 4: the integer");
    refuses(Yaml, "a: 0xFFFFFFFFFFFFFFFF", "does not fit");
    refuses(Yaml, "a: 123e4567", "out of range");
    refuses(Yaml, "a: !!int x", "'x' is not a !!int");
    refuses(Yaml, "a: !Color [1]", "the tag !Color has no meaning");
}

#[test]
fn keys_keep_their_types_and_are_unique() {
    reads_as(
        Yaml,
        "{1: a, 1001: b, '1001': c, true: d}",
        r#"{'a' 1001='b' ["1001"]='c' [true]='d'}"#,
    );
    refuses(Yaml, "a: 1\nb: 2\na: 3", "line 3, column 1: the key a is given twice");
    refuses(Yaml, "a: 1\n[1]: 2", "line 2, column 1: a key must be");
}

#[test]
fn aliases_share_and_merge_keys_fill_in() {
    let anchors = "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n";
    let third = |item: &str, expected: &str| {
        reads_as(
            Yaml,
            format!("{anchors}- {item}"),
            &format!("{{{{x=1 y=1}} {{y=2 z=2}} {expected}}}"),
        );
    };
    third("*b", "{y=2 z=2}");
    third("{x: 0, <<: *a}", "{x=0 y=1}");
    third("{<<: [*a, *b]}", "{x=1 y=1 z=2}");
    third("{<<: {1: *a}}", "{{x=1 y=1}}");
    third("{'<<': 1}", r#"{["<<"]=1}"#);
    third("{<<: {$$ref: a}}", r#"{["$ref"]='a'}"#);
    refuses(Yaml, "<<: [1]", "takes a mapping or a list of mappings");
    refuses(Yaml, "<<: {$ref: a.yaml}", "cannot merge a $ref");
    refuses(Yaml, "&a [*a]", "line 1, column 5: this alias is inside its own anchor");
    refuses(Yaml, "a: *nowhere", "line 1, column 4: ");
}

#[test]
fn a_file_holds_one_document() {
    reads_as(Yaml, "%YAML 1.2\n---\na: 1\n...\n---\n", "{a=1}");
    reads_as(Yaml, "# nothing yet\n", "{}");
    refuses(Yaml, "a: 1\n---\nb: 2", "line 3, column 1: a second document");
    refuses(Yaml, "", "the text is empty");
    refuses(Yaml, "a: 1\n\0\0\0", "line 2, column 1: ");
}

#[test]
fn a_large_file_with_many_aliases_and_comments_loads() {
    let rows: String = (0..60_000).map(|id| format!("- &r{id} {{<<: *a, id: {id}}}\n")).collect();
    let tree = read(Yaml, format!("-\n{}  &a {{x: 1}}\n{rows}", "# note\n".repeat(5000))).unwrap();
    assert!(matches!(tree.root(), Value::Table(id) if tree.table(id).len == 60_001));
}

#[test]
fn nesting_and_expansion_are_limited_by_name() {
    on_pool_stack(|| {
        assert!(read(Yaml, nested("[", "", "]", 200)).is_ok());
        for opener in ["[", "{a: ", "- ", "? "] {
            refuses(Yaml, opener.repeat(100_000), "deeper than the limit of 200");
        }
        let doubling: String =
            (0..100).map(|n| format!("- &a{} [*a{n}, *a{n}]\n", n + 1)).collect();
        refuses(Yaml, format!("- &a0 x\n{doubling}"), "the aliases expand beyond the expansion");
        let repeating = format!("- &s {}\n{}", "x".repeat(1 << 20), "- *s\n".repeat(2000));
        refuses(Yaml, repeating, "column 3: the aliases expand beyond the expansion");
        let wide: String = (0..3000).map(|key| format!("k{key}: 1, ")).collect();
        refuses(Yaml, format!("- &a {{{wide}}}\n{}", "- <<: *a\n".repeat(3000)), "merge limit");
    });
}

#[test]
fn hexadecimal_and_octal_integers_may_have_a_sign() {
    reads_as(Yaml, "[-0x10, +0x10, -0o10]", "{-16 16 -8}");
}
