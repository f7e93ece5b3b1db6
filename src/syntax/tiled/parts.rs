//! What a file of Tiled is made of: the kinds of its records, their places and their defaults.

use super::node::{Node, Record};
use crate::syntax::report::quote;
use crate::syntax::{Place, SyntaxError};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Map,
    Tileset,
    Template,
    World,
    Layer,
    Object,
    Tile,
    WangSet,
    /// A Wang colour or a terrain.
    Terrain,
    /// A map in a world.
    Placement,
}

impl Kind {
    /// Old JSON files, and those of other tools, do not say their type.
    pub fn of_root(root: &Record) -> Option<Self> {
        let marks = [
            (Self::Map, "layers"),
            (Self::Template, "object"),
            (Self::World, "maps"),
            (Self::World, "patterns"),
            (Self::Tileset, "tilewidth"),
        ];
        let named = marks.iter().find(|(kind, _)| root.text("type") == Some(kind.name()));
        named.or_else(|| marks.iter().find(|(_, key)| root.has(key))).map(|mark| mark.0)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Map | Self::Placement => "map",
            Self::Tileset => "tileset",
            Self::Template => "template",
            Self::World => "world",
            Self::Layer => "layer",
            Self::Object => "object",
            Self::Tile => "tile",
            Self::WangSet => "Wang set",
            Self::Terrain => "terrain",
        }
    }

    /// The key of the path to a file that fills such a record in, and the kind of that file.
    pub fn link(self) -> Option<(&'static str, Self)> {
        match self {
            Self::Tileset => Some(("source", Self::Tileset)),
            Self::Object => Some(("template", Self::Template)),
            _ => None,
        }
    }

    /// Tilesets come first, as objects need them.
    fn children(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Map => &[("tilesets", Self::Tileset), ("layers", Self::Layer)],
            Self::Tileset => {
                &[("tiles", Self::Tile), ("wangsets", Self::WangSet), ("terrains", Self::Terrain)]
            }
            Self::Template => &[("tileset", Self::Tileset), ("object", Self::Object)],
            Self::World => &[("maps", Self::Placement)],
            Self::Layer => &[("layers", Self::Layer), ("objects", Self::Object)],
            Self::Tile => &[("objectgroup", Self::Layer)],
            Self::WangSet => &[("colors", Self::Terrain)],
            Self::Object | Self::Terrain | Self::Placement => &[],
        }
    }

    /// Such as `line 12, object 5`, or `layer "Ground"`.
    pub fn place(self, record: &Record) -> Place {
        let id = record.int("id").map(|id| id.to_string());
        let name = record.text("name").or(record.text("source")).map(quote);
        let label = if self == Self::Layer { name.or(id) } else { id.or(name) };
        let line = record.line.map(|line| format!("line {line}, ")).unwrap_or_default();
        let label = label.map(|label| format!(" {label}")).unwrap_or_default();
        Place::Named(format!("{line}{}{label}", self.name()))
    }
}

/// Calls `work` for a record, and then for those in it.
pub fn visit(
    kind: Kind,
    record: &mut Record,
    work: &mut dyn FnMut(Kind, &mut Record) -> Result<(), String>,
) -> Result<(), SyntaxError> {
    work(kind, record).map_err(|cause| SyntaxError::new(kind.place(record), cause))?;
    for &(key, inner) in kind.children() {
        record.records_mut(key).try_for_each(|child| visit(inner, child, work))?;
    }
    Ok(())
}

/// Numbers the layers and objects of an old map, as Tiled does when it opens one.
pub fn add_ids(map: &mut Record) {
    for (kind, counter) in [(Kind::Layer, "nextlayerid"), (Kind::Object, "nextobjectid")] {
        let mut next = map.int(counter).unwrap_or(1).max(1);
        let mut each = |work: &mut dyn FnMut(&mut Record)| {
            for layer in map.records_mut("layers") {
                let _ = visit(Kind::Layer, layer, &mut |own, record| {
                    if own == kind {
                        work(record);
                    }
                    Ok(())
                });
            }
        };
        each(&mut |own| next = next.max(own.int("id").unwrap_or(0).saturating_add(1)));
        each(&mut |own| {
            if own.int("id").unwrap_or(0) == 0 {
                own.set("id", Node::Int(next));
                next = next.saturating_add(1);
            }
        });
        map.set(counter, Node::Int(next));
    }
}

/// Adds what Tiled's JSON always has, and its XML leaves out.
pub fn add_defaults(kind: Kind, record: &mut Record) {
    use Node::{Bool, Int};
    let list = || Node::List(Vec::new());
    let mut defaults = match kind {
        Kind::Map => vec![
            ("compressionlevel", Int(-1)),
            ("infinite", Bool(false)),
            ("renderorder", "right-down".into()),
            ("layers", list()),
            ("tilesets", list()),
        ],
        Kind::Tileset => vec![("name", "".into()), ("margin", Int(0)), ("spacing", Int(0))],
        Kind::Layer => match record.text("type") {
            Some("objectgroup") => vec![("draworder", "topdown".into()), ("objects", list())],
            Some("imagelayer") => vec![("image", "".into())],
            Some("group") => vec![("layers", list())],
            _ => vec![],
        },
        Kind::Object => {
            vec![("type", "".into()), ("width", Int(0)), ("height", Int(0)), ("rotation", Int(0))]
        }
        Kind::WangSet => vec![("colors", list()), ("wangtiles", list())],
        _ => vec![],
    };
    if matches!(kind, Kind::Layer | Kind::Object) {
        defaults.extend([
            ("name", "".into()),
            ("visible", Bool(true)),
            ("x", Int(0)),
            ("y", Int(0)),
        ]);
    }
    if kind == Kind::Layer {
        defaults.push(("opacity", Int(1)));
    } else if let Some((columns, rows)) = grid_of(record).filter(|_| kind == Kind::Tileset) {
        defaults.extend([("columns", Int(columns)), ("tilecount", Int(columns * rows))]);
    }
    defaults.into_iter().for_each(|(key, value)| record.set_default(key, value));
}

/// The columns and rows of a tileset's image, which old files do not give.
fn grid_of(tileset: &Record) -> Option<(i64, i64)> {
    let int = |key| tileset.int(key).filter(|int| (0..1 << 30).contains(int));
    let (margin, spacing) = (int("margin").unwrap_or(0), int("spacing").unwrap_or(0));
    let count = |image, tile| (int(image)? - margin + spacing).checked_div(int(tile)? + spacing);
    count("imagewidth", "tilewidth").zip(count("imageheight", "tileheight"))
}
