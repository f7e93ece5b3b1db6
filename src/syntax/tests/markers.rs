use super::{read, reads_as, show};
use crate::syntax::{Markers, SheetOptions, Syntax, parse_with};

#[test]
fn markers_mean_the_same_in_every_syntax() {
    let samples = [
        (Syntax::Json, r#"{"a": {"$ref": ":b"}, "b": {"$blob": "./m"}, "c": {"$$ref": "x"}}"#),
        (Syntax::Lua, "return {a={['$ref']=':b'}, b={['$blob']='./m'}, c={['$$ref']='x'}}"),
        #[cfg(feature = "toml")]
        (Syntax::Toml, "a = { '$ref' = ':b' }\nb.'$blob' = './m'\n[c]\n'$$ref' = 'x'"),
        #[cfg(feature = "yaml")]
        (Syntax::Yaml, "a: { $ref: ':b' }\nb:\n  $blob: ./m\nc: { $$ref: x }"),
    ];
    for (syntax, source) in samples {
        reads_as(syntax, source, r#"{a=ref(:b) b=blob(./m) c={["$ref"]='x'}}"#);
        let bytes = Vec::from(source).into();
        let plain = parse_with(syntax, &bytes, &SheetOptions::default(), Markers::Off).unwrap();
        let expected = r#"{a={["$ref"]=':b'} b={["$blob"]='./m'} c={["$$ref"]='x'}}"#;
        assert_eq!(show(&plain, plain.root()), expected);
    }
}

#[test]
fn only_a_lone_key_with_a_string_is_a_marker_or_an_escape() {
    reads_as(Syntax::Json, r#"{"$ref": 1}"#, r#"{["$ref"]=1}"#);
    reads_as(Syntax::Json, r#"{"$$ref": 1}"#, r#"{["$$ref"]=1}"#);
    reads_as(Syntax::Json, r#"{"a": 1, "$$ref": "x"}"#, r#"{["$$ref"]='x' a=1}"#);
    reads_as(Syntax::Json, r#"{"$$$blob": "x"}"#, r#"{["$$blob"]='x'}"#);
    reads_as(Syntax::Json, r#"{"$ref": 1, "$ref": "x"}"#, "ref(x)");
}

#[test]
fn fragments_and_urls_stay_data() {
    let is_reference = |target: &str| {
        let tree = read(Syntax::Json, format!(r#"{{"$ref": {target:?}}}"#)).unwrap();
        show(&tree, tree.root()).starts_with("ref(")
    };
    let fragments = ["", "#", "#/a.b", "x.json#/a.b", "x.json#", "x.json#top", "x#/defs/a"];
    for target in fragments.into_iter().chain(["https://a.b/c", "file:/a", "urn:uuid:1"]) {
        assert!(!is_reference(target), "{target}");
    }
    for target in ["a.json:b", "piano_c#4.ogg", "C#/a.json", "a.json:[\"#/\"]", "a:[\"x://\"]"] {
        assert!(is_reference(target), "{target}");
    }
}
