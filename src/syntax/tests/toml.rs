use super::{nested, on_pool_stack, read, reads_as, refuses};
use crate::syntax::Syntax::Toml;

#[test]
fn values_keep_their_types() {
    reads_as(Toml, "a = [1_000, 0xff, -0.0, 1e2, -inf, nan]", "{a={1000 255 -0.0 100.0 -inf NaN}}");
    reads_as(Toml, "1 = true\n[[a]]\nb.c = 'x'\n[[a]]", r#"{["1"]=true a={{b={c='x'}} {}}}"#);
    reads_as(Toml, "# nothing\n", "{}");
}

#[test]
fn line_ends_do_not_change_a_string() {
    reads_as(Toml, "a = '''\r\nx\r\ny'''\r\nb = \"\\r\\n\"", r"{a='x\ny' b='\r\n'}");
}

#[test]
fn dates_are_iso_8601_text() {
    reads_as(
        Toml,
        "a = [1979-05-27 07:32:00z, 1979-05-27T07:32:00.25-07:00, 1979-05-27, 07:32]",
        "{a={'1979-05-27T07:32:00Z' '1979-05-27T07:32:00.25-07:00' '1979-05-27' '07:32:00'}}",
    );
}

#[test]
fn errors_give_line_column_and_cause() {
    refuses(Toml, "a = 1\na = 2", "line 2, column 1: duplicate key");
    refuses(Toml, "a = 9223372036854775808", "line 1, column 5: the integer 9223372036854775808");
    refuses(Toml, "a = 1e999", "line 1, column 5: ");
}

#[test]
fn depth_is_limited_by_name() {
    on_pool_stack(|| {
        assert!(read(Toml, format!("a = {}", nested("[", "", "]", 80))).is_ok());
        refuses(Toml, format!("a = {}", "[".repeat(100_000)), "limit of 200");
        refuses(Toml, format!("a = {}", nested("[", "", "]", 81)), "limit of 80");
        assert!(read(Toml, "[[a.b]]\nc.d = [1.5, { e.f = [2.5] }]\n".repeat(300)).is_ok());
        refuses(Toml, format!("[{}a]", "a.".repeat(100_000)), "limit of 80");
        let dotted = format!("{{ {}a = ", "a.".repeat(78));
        refuses(Toml, format!("a = {}", nested(&dotted, "1", "}", 80)), "limit of 200");
    });
}
