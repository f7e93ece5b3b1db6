//! LDtk's projects and levels: their JSON, with a reference beside each path to another file.

use ahash::AHashMap;

use super::{Findings, Markers, Place, SyntaxError, json};
use crate::format::{BuildError, Builder, Key, Table, Tree, Value};
use crate::path;

/// The key of a path, that of its reference, and one that only the tables with such a path have.
const LINKS: [(&str, &str, &str); 4] = [
    ("externalRelPath", "level", "identifier"),
    ("relPath", "texture", "tileGridSize"),
    ("__tilesetRelPath", "texture", "__type"),
    ("bgRelPath", "texture", "identifier"),
];

pub fn parse(source: &str, markers: Markers, findings: &mut Findings) -> Result<Tree, SyntaxError> {
    let tree = json::parse(source, Markers::Off, findings)?;
    let has = |key| matches!(tree.root(), Value::Table(id) if get(tree.table(id), key).is_some());
    let is_level = has("layerInstances");
    if !(is_level || has("levels") || has("worlds") || has("defs")) {
        return Err(SyntaxError::new(Place::Whole, "not a project or a level of LDtk"));
    } else if markers == Markers::Off {
        return Ok(tree);
    }
    // A level's file lies in a folder beside its project, from where all paths start.
    let start = if is_level { "../" } else { "" };
    let mut linker = Linker { tree: &tree, start, builder: Builder::new(), done: AHashMap::new() };
    let root = linker.copy(tree.root())?;
    Ok(linker.builder.finish(root))
}

fn get(table: Table<'_>, key: &str) -> Option<Value> {
    table.get(Key::Str(key.as_bytes()))
}

struct Linker<'a> {
    tree: &'a Tree,
    start: &'static str,
    builder: Builder,
    done: AHashMap<usize, Value>,
}

impl Linker<'_> {
    fn copy(&mut self, value: Value) -> Result<Value, BuildError> {
        let id = match value {
            Value::Str(id) => return Ok(self.builder.string(self.tree.string(id))),
            Value::Table(id) => id,
            _ => return Ok(value),
        };
        if let Some(&copy) = self.done.get(&id.index()) {
            return Ok(copy);
        }
        let (table, mark) = (self.tree.table(id), self.builder.mark());
        for pair in table.pairs() {
            for &own in &pair[usize::from(table.is_list())..] {
                let copy = self.copy(own)?;
                self.builder.push(copy);
            }
        }
        let copy = if table.is_list() {
            self.builder.list(mark)?
        } else {
            self.push_references(table);
            self.builder.table(mark)?
        };
        self.done.insert(id.index(), copy);
        Ok(copy)
    }

    fn push_references(&mut self, table: Table<'_>) {
        for (from, to, mark) in LINKS {
            let Some(Value::Str(written)) = get(table, from) else { continue };
            let written = String::from_utf8_lossy(self.tree.string(written));
            if written.is_empty() || get(table, mark).is_none() {
                continue;
            }
            let start = if path::is_absolute(&written) { "" } else { self.start };
            let target = path::as_relative(&format!("{start}{written}"));
            let key = self.builder.string(to.as_bytes());
            let target = self.builder.intern(target.as_bytes());
            self.builder.push(key);
            self.builder.push(Value::Ref(target));
        }
    }
}
