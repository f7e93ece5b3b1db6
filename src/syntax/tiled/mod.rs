//! Tiled's maps, tilesets, templates and worlds, from XML or JSON, in the shape of its JSON.

mod fill;
mod node;
mod parts;
mod paths;
mod tiles;
mod tmx;
mod xml;

use std::collections::{BTreeMap, VecDeque};

use super::limits::MAX_MAP_FILES;
use super::{Assembly, Findings, Markers, Part, Place, SheetOptions, Syntax, SyntaxError};
use super::{json, text};
use crate::format::{BuildError, Builder, Tree};
use node::{Node, Record};
use parts::Kind;

/// An outside tileset or template.
struct Link {
    name: String,
    /// From the folder of the file that is being read.
    path: String,
    kind: Kind,
    /// Where that file leads to it, and through which others, as the start of a cause.
    place: Place,
    through: String,
}

struct Draft {
    name: String,
    options: SheetOptions,
    markers: Markers,
    kind: Kind,
    root: Record,
    /// The kind of each file that has been asked for.
    kinds: BTreeMap<String, Kind>,
    wanted: VecDeque<Link>,
    files: BTreeMap<String, Record>,
    fault: Option<SyntaxError>,
}

/// Starts to read the file `name`.
pub fn begin(
    name: &str,
    bytes: &[u8],
    options: &SheetOptions,
    markers: Markers,
    findings: &mut Findings,
) -> Result<Box<dyn Assembly>, SyntaxError> {
    let (kind, mut root) = decode(parse(bytes, options, findings)?)?;
    let mut draft = Draft {
        name: name.to_owned(),
        options: options.clone(),
        markers,
        kind,
        root: Record::default(),
        kinds: BTreeMap::new(),
        wanted: VecDeque::new(),
        files: BTreeMap::new(),
        fault: None,
    };
    parts::visit(kind, &mut root, &mut |kind, record| draft.note_link(kind, record, None))?;
    Ok(Box::new(Draft { root, ..draft }))
}

fn parse(
    bytes: &[u8],
    options: &SheetOptions,
    findings: &mut Findings,
) -> Result<Node, SyntaxError> {
    let source = text::decode(bytes, Syntax::Tiled, options, findings)?;
    if source.trim_ascii().is_empty() {
        Err(SyntaxError::new(Place::Whole, "the file is empty"))
    } else if source.trim_ascii_start().starts_with('<') {
        tmx::parse(&source).map(Node::Record)
    } else {
        json::parse(&source, Markers::Off, findings).map(|tree| Node::of(&tree, tree.root()))
    }
}

/// Does all that needs no other file.
fn decode(root: Node) -> Result<(Kind, Record), SyntaxError> {
    let foreign =
        || SyntaxError::new(Place::Whole, "not a map, tileset, template or world of Tiled");
    let Node::Record(mut root) = root else { return Err(foreign()) };
    let kind = Kind::of_root(&root).ok_or_else(foreign)?;
    let is_infinite = matches!(root.entries.get("infinite"), Some(Node::Bool(true)));
    let mut decoder = tiles::Decoder::new(is_infinite);
    parts::visit(kind, &mut root, &mut |kind, record| {
        match (kind, record.text("type"), record.text("class")) {
            (Kind::Layer, Some("tilelayer"), _) => decoder.layer(record)?,
            // Only Tiled 1.9 calls it `class`.
            (Kind::Object | Kind::Tile, None, Some(class)) => record.set("type", class.into()),
            _ => {}
        }
        Ok(())
    })?;
    Ok((kind, root))
}

impl Draft {
    /// Asks for the file that fills `record` in, if there is one. `holder` leads to its own file.
    fn note_link(
        &mut self,
        kind: Kind,
        record: &Record,
        holder: Option<&Link>,
    ) -> Result<(), String> {
        let Some((key, wanted)) = kind.link() else { return Ok(()) };
        let Some(path) = record.text(key).filter(|path| !paths::is_builtin(path)) else {
            return Ok(());
        };
        let name = paths::name_of(path, &self.name)?;
        match self.kinds.insert(name.clone(), wanted) {
            Some(known) if known == wanted => return Ok(()),
            Some(_) => return Err(format!("{name} is named both as a tileset and as a template")),
            None if self.kinds.len() > MAX_MAP_FILES => {
                return Err(format!("tilesets and templates pass the limit of {MAX_MAP_FILES}"));
            }
            None => {}
        }
        let (place, through) = match holder {
            Some(holder) => (holder.place.clone(), format!("{}{}: ", holder.through, holder.name)),
            None => (kind.place(record), String::new()),
        };
        self.wanted.push_back(Link { name, path: path.to_owned(), kind: wanted, place, through });
        Ok(())
    }

    fn add(&mut self, link: &Link, part: Part) -> Result<(), SyntaxError> {
        let (kind, mut root) = decode(match part {
            Part::Packed(tree) => Node::of(&tree, tree.root()),
            Part::Source(bytes) => {
                let bytes = bytes.get().map_err(BuildError::Unreadable)?;
                parse(bytes, &self.options, &mut Findings::default())?
            }
        })?;
        if kind != link.kind {
            let cause = format!("it is a {}, not a {}", kind.name(), link.kind.name());
            return Err(SyntaxError::new(Place::Whole, cause));
        }
        parts::visit(kind, &mut root, &mut |kind, record| {
            paths::rebase(record, &link.path);
            self.note_link(kind, record, Some(link))
        })?;
        self.files.insert(link.name.clone(), root);
        Ok(())
    }
}

impl Assembly for Draft {
    fn wanted(&self) -> Option<&str> {
        self.wanted.front().map(|link| link.name.as_str())
    }

    fn supply(&mut self, part: Result<Part, String>) {
        let Some(link) = self.wanted.pop_front() else { return };
        let added =
            part.and_then(|part| self.add(&link, part).map_err(|it| it.in_file(&link.name)));
        if let Err(message) = added {
            self.fault = Some(SyntaxError::new(link.place, link.through + &message));
            self.wanted.clear();
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Tree, SyntaxError> {
        if let Some(name) = self.wanted() {
            self.supply(Err(format!(
                "{name}: only a file can have outside tilesets and templates"
            )));
        }
        let Self { name, markers, kind, mut root, files, fault, .. } = *self;
        fault.map_or(Ok(()), Err)?;
        fill::Filler::new(&name, &files, markers).fill(kind, &mut root)?;
        let mut builder = Builder::new();
        let root = Node::Record(root).build(&mut builder)?;
        Ok(builder.finish(root))
    }
}
