//! Tiled and LDtk. A map's outside files follow it in the input, each after a line of `====`.

#![no_main]

use libfuzzer_sys::fuzz_target;
use resource::format::Tree;
use resource::syntax::{self, Findings, Markers, Part, SheetOptions, Syntax, SyntaxError};
use resource_fuzz::{assert_printable, canonical};

fn read_tiled(files: &[&str]) -> Result<Tree, SyntaxError> {
    let (map, options) = (files[0].as_bytes().to_vec().into(), SheetOptions::default());
    let findings = &mut Findings::default();
    let draft = syntax::assemble(Syntax::Tiled, "a/b.tmx", &map, &options, Markers::On, findings)?;
    let (mut draft, mut outside) = (draft.expect("a map takes in files"), files[1..].iter());
    while draft.wanted().is_some() {
        let part = outside.next().map(|text| Part::Source(text.as_bytes().to_vec().into()));
        draft.supply(part.ok_or_else(|| "no such file".to_owned()));
    }
    draft.finish()
}

fuzz_target!(|source: &[u8]| {
    let text = String::from_utf8_lossy(source);
    let ldtk = syntax::parse(Syntax::Ldtk, &source.to_vec().into(), &SheetOptions::default());
    for result in [read_tiled(&text.split("====\n").collect::<Vec<_>>()), ldtk] {
        match result {
            Ok(tree) => drop(canonical(tree)),
            Err(error) => assert_printable(&error.to_string()),
        }
    }
});
