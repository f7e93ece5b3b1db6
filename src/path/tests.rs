use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn canonical(text: &str) -> Result<String, String> {
    parse(text.as_bytes(), Some("maps/town/inn.json")).map(|path| path.to_string())
}

#[test]
fn a_name_has_one_spelling() {
    for spelling in ["a", "./a", "x/../a", "x\\..\\a", "x//.././a"] {
        assert_eq!(normalize(spelling, None).as_deref(), Ok("a"));
    }
    assert_eq!(normalize_folder("./").as_deref(), Ok(""));
    assert_eq!(normalize_folder("a\\b/").as_deref(), Ok("a/b"));
}

#[test]
fn only_dotted_names_and_bare_keys_are_relative() {
    for (text, expected) in [
        ("./bed.json", "maps/town/bed.json"),
        ("..\\cave.json:a", "maps/cave.json:a"),
        ("bed.json", "bed.json"),
        (".hidden", ".hidden"),
        (":rooms.1", "maps/town/inn.json:rooms.1"),
        (":", "maps/town/inn.json"),
    ] {
        assert_eq!(canonical(text).as_deref(), Ok(expected));
    }
}

#[test]
fn keys_keep_their_kind() {
    let keys = parse_keys(br#"1001["1001"].true[true][0.5]["a.b"].-3"#).unwrap();
    let expected = [
        Key::Int(1001),
        Key::Str(b"1001"),
        Key::Str(b"true"),
        Key::Bool(true),
        Key::Float(0.5),
        Key::Str(b"a.b"),
        Key::Int(-3),
    ];
    assert_eq!(keys.iter().map(OwnedKey::as_key).collect::<Vec<_>>(), expected);
}

#[test]
fn other_spellings_print_canonically() {
    for (text, expected) in [
        ("t:['a'][2.0].[ 3 ]", "t:a.2.3"),
        ("t:max-hp.$ref", r#"t:["max-hp"]["$ref"]"#),
        ("t:名前", r#"t:["名前"]"#),
        (r#"t:["\27\255\n"]"#, r#"t:["\027\255\n"]"#),
        ("t:[-1e999]", "t:[-inf]"),
    ] {
        assert_eq!(canonical(text).as_deref(), Ok(expected));
    }
}

#[test]
fn bad_paths_say_why() {
    for (text, cause) in [
        ("", "empty"),
        ("/etc/a", "absolute"),
        ("\\\\server\\a", "absolute"),
        ("C:\\game\\a.json", "absolute"),
        ("../../../a", "leaves the mount"),
        ("x/../../a", "leaves the mount"),
        ("x/..", "not a file's"),
        ("a\0b", "control character"),
        ("a\x1b[2J", "control character"),
        ("t:a..b", "missing"),
        ("t:a.", "missing"),
        ("t:007", "[\"007\"]"),
        ("t:99999999999999999999", "64 bits"),
        ("t:[name]", "quotes"),
        ("t:[nan]", "not a number"),
        ("t:[1", "no ']'"),
        ("t:[\"a", "closing quote"),
        ("t:[\"\\256\"]", "escape"),
        ("t:[1]x", "expected '.'"),
        ("t: a", "[\" a\"]"),
    ] {
        let message = canonical(text).unwrap_err();
        assert!(message.contains(cause), "{text:?} gave {message:?}");
    }
    assert!(parse(b":a", None).unwrap_err().contains("names no file"));
    assert!(parse(b"\xFF.json", None).unwrap_err().starts_with("\\255.json: "));
    assert!(normalize("c:a", None).is_err() && normalize("dir/a:b", None).is_err());
}

fn any_key() -> impl Strategy<Value = OwnedKey> {
    prop_oneof![
        any::<i64>().prop_map(OwnedKey::Int),
        any::<bool>().prop_map(OwnedKey::Bool),
        prop::num::f64::ANY.prop_filter_map("NaN", |f| Key::from_float(f).map(OwnedKey::from)),
        any::<Vec<u8>>().prop_map(OwnedKey::Str),
        r#"[-a0-2_.\[\]"\\:é]{0,5}"#.prop_map(|text| OwnedKey::Str(text.into_bytes())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn paths_print_as_text_and_parse_back(
        name in "[a-z]{1,2}(/[a-z]\\.[a-z]){0,2}",
        keys in prop::collection::vec(any_key(), 0..5),
    ) {
        let path = Path { name, keys };
        let text = path.to_string();
        prop_assert!(!text.contains(char::is_control));
        prop_assert_eq!(parse(text.as_bytes(), None), Ok(path));
    }

    #[test]
    fn whatever_parses_stays_inside_and_parses_back(text in r#"[-a01./\\:\[\]"']{0,12}"#) {
        if let Ok(path) = parse(text.as_bytes(), Some("d/f")) {
            prop_assert!(path.name.split('/').all(|part| !matches!(part, "" | "." | "..")));
            prop_assert_eq!(parse(path.to_string().as_bytes(), None), Ok(path));
        }
    }
}
