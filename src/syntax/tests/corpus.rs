use std::path::{Path, PathBuf};

use super::{read, show};
use crate::syntax::{Syntax, write};

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs RESOURCE_CORPUS"]
fn real_files_load_and_survive_being_written() {
    let corpus = std::env::var_os("RESOURCE_CORPUS").expect("RESOURCE_CORPUS is not set");
    for path in files_below(corpus.as_ref()) {
        let name = path.to_string_lossy();
        let syntax = Syntax::of_name(&name);
        let targets: &[Syntax] = match syntax {
            Syntax::Json => &[Syntax::Json, Syntax::Lua],
            Syntax::Lua => &[Syntax::Lua],
            Syntax::Toml if cfg!(feature = "toml") => &[Syntax::Lua],
            Syntax::Yaml if cfg!(feature = "yaml") => &[Syntax::Lua],
            _ => continue,
        };
        let tree = read(syntax, std::fs::read(&path).unwrap()).expect(&name);
        for &target in targets {
            let again = read(target, write(target, &tree).expect(&name)).expect(&name);
            assert!(show(&tree, tree.root()) == show(&again, again.root()), "{name} changed");
        }
    }
}
