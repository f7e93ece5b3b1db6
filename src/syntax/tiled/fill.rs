//! Fills a file in from its outside tilesets and templates.

use std::collections::BTreeMap;

use super::node::{Node, Record};
use super::parts::{self, Kind};
use super::paths;
use crate::path;
use crate::syntax::limits::MAX_FILLED_BYTES;
use crate::syntax::{Markers, SyntaxError};

/// The bits of a tile's id that flip and turn it.
const FLAGS: i64 = 0xF000_0000;

/// An object with one of these takes none of them from its template.
const SHAPES: [&str; 6] = ["ellipse", "point", "capsule", "polygon", "polyline", "text"];

pub struct Filler<'a> {
    name: &'a str,
    /// By name, with their paths starting in the folder of the file that is filled in.
    files: &'a BTreeMap<String, Record>,
    markers: Markers,
    /// How many more bytes may be copied from those.
    room: usize,
    /// The first id of each outside tileset, by its name.
    first_ids: BTreeMap<String, i64>,
    next_id: i64,
    /// Tilesets that only templates name.
    added: Vec<Record>,
}

impl<'a> Filler<'a> {
    pub fn new(name: &'a str, files: &'a BTreeMap<String, Record>, markers: Markers) -> Self {
        let (first_ids, added) = Default::default();
        Self { name, files, markers, room: MAX_FILLED_BYTES, first_ids, next_id: 1, added }
    }

    pub fn fill(mut self, kind: Kind, root: &mut Record) -> Result<(), SyntaxError> {
        parts::visit(kind, root, &mut |kind, record| self.record(kind, record))?;
        for mut tileset in std::mem::take(&mut self.added) {
            parts::visit(Kind::Tileset, &mut tileset, &mut |kind, own| self.record(kind, own))?;
            root.push("tilesets", tileset);
        }
        Ok(())
    }

    fn record(&mut self, kind: Kind, record: &mut Record) -> Result<(), String> {
        match kind {
            Kind::Map => parts::add_ids(record),
            Kind::Tileset => self.tileset(record)?,
            Kind::Object => self.object(record)?,
            _ => {}
        }
        parts::add_defaults(kind, record);
        if kind == Kind::Tileset {
            self.reserve_ids(record.int("firstgid").unwrap_or(1), record);
        }
        let (from, to) =
            if kind == Kind::Placement { ("fileName", "map") } else { ("image", "texture") };
        let path = record.text(from).filter(|path| !paths::is_builtin(path));
        if let Some(path) = path.filter(|_| self.markers == Markers::On) {
            record.set(to, Node::Ref(path::as_relative(path)));
        }
        Ok(())
    }

    /// The file that the path at `key` leads to, and its name.
    fn linked(&self, record: &Record, key: &str) -> Option<(&'a String, &'a Record)> {
        self.files.get_key_value(&paths::name_of(record.text(key)?, self.name).ok()?)
    }

    fn copy(&mut self, record: &Record) -> Result<Record, String> {
        self.room = self.room.checked_sub(record.size()).ok_or_else(|| {
            format!("tilesets and templates expand beyond the limit of {MAX_FILLED_BYTES} bytes")
        })?;
        Ok(record.clone())
    }

    fn reserve_ids(&mut self, first: i64, tileset: &Record) {
        let last = tileset.records("tiles").filter_map(|tile| tile.int("id")).max().unwrap_or(0);
        let count = tileset.int("tilecount").unwrap_or(0).max(last.saturating_add(1));
        self.next_id = self.next_id.max(first.saturating_add(count));
    }

    fn tileset(&mut self, tileset: &mut Record) -> Result<(), String> {
        let Some((name, file)) = self.linked(tileset, "source") else { return Ok(()) };
        self.first_ids.entry(name.clone()).or_insert(tileset.int("firstgid").unwrap_or(1));
        let mut entries = self.copy(file)?.entries;
        for key in ["type", "version", "tiledversion", "editorsettings", "firstgid", "source"] {
            entries.remove(key);
        }
        tileset.entries.extend(entries);
        Ok(())
    }

    fn object(&mut self, object: &mut Record) -> Result<(), String> {
        let Some((_, template)) = self.linked(object, "template") else { return Ok(()) };
        let base = template.records("object").next().ok_or("its template holds no object")?;
        let mut base = self.copy(base)?;
        if let Some(gid) = base.int("gid").filter(|_| !object.has("gid")) {
            base.set("gid", Node::Int(self.id_in_map(gid, template)?));
        }
        let has_shape = SHAPES.iter().any(|key| object.has(key));
        for key in ["id", "x", "y"].iter().chain(SHAPES.iter().filter(|_| has_shape)) {
            base.take(key);
        }
        for key in ["name", "type"] {
            if object.text(key).is_none() {
                object.take(key);
            }
        }
        let properties = base.records("properties").chain(object.records("properties"));
        let by_name: BTreeMap<_, _> = properties.map(|own| (own.text("name"), own)).collect();
        let properties: Vec<_> = by_name.into_values().cloned().map(Node::Record).collect();
        if !properties.is_empty() {
            object.set("properties", Node::List(properties));
        }
        base.entries.into_iter().for_each(|(key, value)| object.set_default(&key, value));
        Ok(())
    }

    /// A template numbers the tiles of its tileset for itself.
    fn id_in_map(&mut self, gid: i64, template: &Record) -> Result<i64, String> {
        let no_tileset = "its template has a tile, but no outside tileset";
        let tileset = template.records("tileset").next().ok_or(no_tileset)?;
        let (name, file) = self.linked(tileset, "source").ok_or(no_tileset)?;
        if !self.first_ids.contains_key(name) {
            let mut added = Record::default();
            added.set("source", tileset.text("source").unwrap_or_default().into());
            added.set("firstgid", Node::Int(self.next_id));
            self.added.push(added);
            self.first_ids.insert(name.clone(), self.next_id);
            self.reserve_ids(self.next_id, file);
        }
        let own = (gid & !FLAGS).checked_sub(tileset.int("firstgid").unwrap_or(1));
        let id = own.filter(|own| *own >= 0).and_then(|own| own.checked_add(self.first_ids[name]));
        let id = id.filter(|id| (1..1 << 28).contains(id));
        id.map(|id| id | gid & FLAGS).ok_or_else(|| format!("its template's tile {gid} has no id"))
    }
}
