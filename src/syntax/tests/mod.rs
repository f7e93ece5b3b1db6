mod corpus;
#[cfg(feature = "image")]
mod image;
mod json;
mod lua;
mod markers;
mod properties;
#[cfg(feature = "toml")]
mod toml;
mod writers;
#[cfg(feature = "yaml")]
mod yaml;

use super::{SheetOptions, Syntax, SyntaxError, parse};
use crate::bytes::Bytes;
use crate::format::{Blob, Key, Tree, Value};
use crate::path::format_keys;

fn read(syntax: Syntax, source: impl AsRef<[u8]>) -> Result<Tree, SyntaxError> {
    parse(syntax, &source.as_ref().to_vec().into(), &SheetOptions::default())
}

/// A tree on one line, with its types in view, without the help of the writers under test.
fn show(tree: &Tree, value: Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(int) => int.to_string(),
        Value::Float(float) => format!("{float:?}"),
        Value::Str(id) => format!("'{}'", tree.string(id).escape_ascii()),
        Value::Ref(id) => format!("ref({})", tree.string(id).escape_ascii()),
        Value::Blob(id) => match tree.blob(id) {
            Blob::File(name) => format!("blob({name})"),
            Blob::Bytes(bytes) => format!("{:?}", bytes.get().unwrap()),
        },
        Value::Table(id) => {
            let table = tree.table(id);
            let entry = |(position, (key, value))| match position < table.len {
                true => show(tree, value),
                false => format!("{}={}", format_keys([key]), show(tree, value)),
            };
            format!("{{{}}}", table.entries().enumerate().map(entry).collect::<Vec<_>>().join(" "))
        }
    }
}

#[track_caller]
fn reads_as(syntax: Syntax, source: impl AsRef<[u8]>, expected: &str) {
    let tree = read(syntax, &source).unwrap();
    assert_eq!(show(&tree, tree.root()), expected, "{}", source.as_ref().escape_ascii());
}

#[track_caller]
fn refuses(syntax: Syntax, source: impl AsRef<[u8]>, expected: &str) {
    let message = read(syntax, source).expect_err(expected).to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

/// Runs `test` with the stack of a pool thread, whatever `RUST_MIN_STACK` says.
fn on_pool_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn names_and_extensions_pick_the_syntax() {
    for name in Syntax::NAMES {
        assert_eq!(Syntax::named(name).unwrap().name(), name);
    }
    assert_eq!(Syntax::named("xml"), None);
    assert_eq!(Syntax::of_name("a/wall.material.JSON"), Syntax::Json);
    assert_eq!(Syntax::of_name("orc.prefab"), Syntax::Json);
    assert_eq!(Syntax::of_name("items.res"), Syntax::Binary);
    for name in ["orc.png", "json", "a.json/readme"] {
        assert_eq!(Syntax::of_name(name), Syntax::Raw);
    }
}

#[test]
fn raw_shares_its_bytes_and_none_reads_nothing() {
    let bytes = Bytes::from(vec![1, 2, 3]);
    let tree = parse(Syntax::Raw, &bytes, &SheetOptions::default()).unwrap();
    let Value::Table(root) = tree.root() else { panic!("no table") };
    let Some(Value::Blob(id)) = tree.table(root).get(Key::Str(b"bytes")) else { panic!("no blob") };
    assert!(
        matches!(tree.blob(id), Blob::Bytes(own) if std::ptr::eq(own.get().unwrap(), bytes.get().unwrap()))
    );
    reads_as(Syntax::None, "anything", "{}");
    refuses(Syntax::Binary, "{}", "lacks the binary magic");
}

#[test]
fn every_text_syntax_reads_every_unicode_encoding() {
    let samples = [
        (Syntax::Json, "{\r\n\"a\": \"é😀\"}"),
        (Syntax::Lua, "return {\r\na = 'é😀' }"),
        #[cfg(feature = "toml")]
        (Syntax::Toml, "a = 'é😀'\r\n"),
        #[cfg(feature = "yaml")]
        (Syntax::Yaml, "a: é😀\r\n"),
    ];
    for (syntax, sample) in samples {
        for text in [sample.to_owned(), format!("\u{FEFF}{sample}")] {
            let encodings: [Vec<u8>; 5] = [
                text.bytes().collect(),
                text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
                text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
            ];
            for bytes in encodings {
                reads_as(syntax, bytes, r"{a='\xc3\xa9\xf0\x9f\x98\x80'}");
            }
        }
        refuses(syntax, b"\xFF\xFE\n\0x\0\0\xD8", "line 2, column 2: the text begins as UTF-16");
        refuses(syntax, b"\xFF\xFE1\x002", "not valid UTF-16");
    }
}
