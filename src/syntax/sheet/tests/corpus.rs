//! Real sheets, from the folder that `RESOURCE_CORPUS` names.

use std::path::Path;

use super::*;
use crate::format::{Key, Value};

/// The text of the cell at `path`, whose steps are separated by `/`.
fn cell(tree: &Tree, path: &str) -> String {
    let step = |value, step: &str| {
        let Value::Table(id) = value else { panic!("no table before {step} in {path}") };
        let key = step.parse().map_or(Key::Str(step.as_bytes()), Key::Int);
        tree.table(id).get(key).unwrap_or_else(|| panic!("no {step} in {path}"))
    };
    match path.split('/').fold(tree.root(), step) {
        Value::Str(id) => String::from_utf8_lossy(tree.string(id)).into_owned(),
        other => format!("{other:?}"),
    }
}

#[test]
#[ignore = "needs RESOURCE_CORPUS"]
fn real_sheets_load_without_options() {
    let corpus = std::env::var_os("RESOURCE_CORPUS").expect("RESOURCE_CORPUS is not set");
    for (name, path, expected) in [
        ("csv/luban/detect_csv_encoding_gb2312.csv", "1/name", "测试编码"),
        ("csv/luban/detect_csv_encoding_utf8.csv", "3/id", "Int(23)"),
        ("csv/pokeapi/moves.csv", "2/power", "Int(50)"),
        (
            "csv/pokeapi/ability_flavor_text.csv",
            "8/flavor_text",
            "The stench helps keep\nwild Pokémon away.",
        ),
        ("xlsx/luban_drop.xlsx", "Sheet2/1/bonus/2", "Int(1021490001)"),
        ("xlsx/luban_global_constants.xlsx", "Sheet1/1/x2", "Int(150)"),
        ("xlsx/luban_item.xlsx", "通用道具表/1/show_in_bag", "Bool(true)"),
        (
            "xlsx/luban_role_level.xlsx",
            "等级奖励系数表/1/distinct_bonus_infos/2/bonus_info/2",
            "Float(1.5)",
        ),
        ("xlsx/luban_typed_item.xlsx", "Sheet1/2/count", "Int(100)"),
    ] {
        let bytes = std::fs::read(Path::new(&corpus).join(name)).unwrap().into();
        let tree = syntax::parse(Syntax::of_name(name), &bytes, &SheetOptions::default());
        assert_eq!(cell(&tree.unwrap(), path), expected, "{name}");
    }
}
