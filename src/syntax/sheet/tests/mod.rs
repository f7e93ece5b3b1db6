mod corpus;
mod headers;
mod other;
mod properties;
mod rules;
mod text;
mod types;
mod workbook;
mod xlsx;

use super::{ColumnType, SheetOptions};
use crate::format::Tree;
use crate::syntax::{self, Syntax, SyntaxError};

type Parsed = Result<Tree, SyntaxError>;

fn parse_text(bytes: &[u8], is_tsv: bool, options: &SheetOptions) -> Parsed {
    syntax::parse(if is_tsv { Syntax::Tsv } else { Syntax::Csv }, &bytes.to_vec().into(), options)
}

fn parse_workbook(bytes: &[u8], options: &SheetOptions) -> Parsed {
    syntax::parse(Syntax::Xlsx, &bytes.to_vec().into(), options)
}

fn csv(bytes: impl AsRef<[u8]>) -> Parsed {
    csv_with(bytes, |_| {})
}

fn csv_with(bytes: impl AsRef<[u8]>, change: impl FnOnce(&mut SheetOptions)) -> Parsed {
    parse_text(bytes.as_ref(), false, &options(change))
}

fn options(change: impl FnOnce(&mut SheetOptions)) -> SheetOptions {
    let mut options = SheetOptions::default();
    change(&mut options);
    options
}

fn typed(column: &str, kind: ColumnType) -> impl FnOnce(&mut SheetOptions) {
    move |options| options.types.push((column.to_owned(), kind))
}

fn keyed(columns: &[&str]) -> impl FnOnce(&mut SheetOptions) {
    |options| options.key = columns.iter().map(|&column| column.to_owned()).collect()
}

fn as_lua(tree: &Tree) -> String {
    String::from_utf8(syntax::write(Syntax::Lua, tree).unwrap()).unwrap()
}

/// `expected` is a Lua table.
#[track_caller]
fn reads(parsed: Parsed, expected: &str) {
    let source = format!("return {expected}").into_bytes().into();
    let expected = syntax::parse(Syntax::Lua, &source, &SheetOptions::default()).unwrap();
    assert_eq!(as_lua(&parsed.unwrap()), as_lua(&expected));
}

#[track_caller]
fn fails(parsed: Parsed, parts: &[&str]) {
    let message = parsed.map(|tree| as_lua(&tree)).unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
