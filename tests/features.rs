//! A build with none of the optional syntaxes.
#![cfg(not(any(
    feature = "csv",
    feature = "xlsx",
    feature = "toml",
    feature = "yaml",
    feature = "image",
    feature = "tiled",
    feature = "ldtk",
    feature = "aseprite"
)))]

use resource::syntax::{SheetOptions, Syntax, parse};

#[test]
fn a_syntax_that_is_left_out_names_its_feature() {
    for (syntax, feature) in [
        (Syntax::Csv, "csv"),
        (Syntax::Tsv, "csv"),
        (Syntax::Xlsx, "xlsx"),
        (Syntax::Toml, "toml"),
        (Syntax::Yaml, "yaml"),
        (Syntax::Image, "image"),
        (Syntax::Tiled, "tiled"),
        (Syntax::Ldtk, "ldtk"),
        (Syntax::Aseprite, "aseprite"),
    ] {
        let Err(error) = parse(syntax, &b"a".to_vec().into(), &SheetOptions::default()) else {
            panic!("read without the feature {feature}");
        };
        assert!(error.to_string().contains(&format!("the Cargo feature '{feature}'")), "{error}");
    }
}
