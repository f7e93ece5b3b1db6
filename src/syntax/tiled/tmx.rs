//! Tiled's XML, in the shape of its JSON. Elements that Tiled does not know are passed over.

use super::node::{Node, Record};
use super::xml::{self, Element};
use crate::syntax::report::quote;
use crate::syntax::{SyntaxError, text};

/// An offset in the text, and a cause.
type Read<T> = Result<T, (usize, String)>;

pub fn parse(source: &str) -> Result<Record, SyntaxError> {
    let root = xml::parse(source)?;
    let read = || {
        if !matches!(&*root.name, "map" | "tileset" | "template") {
            let cause = format!("<{}> is no map, tileset or template of Tiled", root.name);
            return Err((root.offset, cause));
        }
        let mut record = record(&root)?;
        record.set("type", root.name.as_str().into());
        Ok(record)
    };
    read().map_err(|(offset, cause)| text::error_at(source.as_bytes(), offset, cause))
}

fn record(element: &Element) -> Read<Record> {
    let mut own = Record { line: Some(element.line), ..Record::default() };
    for (name, value) in &element.attributes {
        own.set(name, convert(element, name, value, type_of_attribute(name))?);
    }
    for child in &element.children {
        add_child(&mut own, &element.name, child)?;
    }
    Ok(own)
}

fn add_child(own: &mut Record, parent: &str, child: &Element) -> Read<()> {
    let name = child.name.as_str();
    match (parent, name) {
        (_, "properties") => {
            let mut all = child.all("property").map(property).collect::<Read<Vec<_>>>()?;
            all.sort_by(|a, b| a.text("name").cmp(&b.text("name")));
            all.into_iter().for_each(|property| own.push("properties", property));
        }
        ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => {
            own.push("layers", layer(child)?);
        }
        ("tile", "objectgroup") => own.set(name, Node::Record(layer(child)?)),
        ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object") => {
            own.push(&format!("{name}s"), record(child)?);
        }
        ("wangset", "wangtile") => own.push("wangtiles", record(child)?),
        ("wangset", "wangcolor" | "wangedgecolor" | "wangcornercolor") => {
            own.push(&format!("{}s", &name["wang".len()..]), record(child)?);
        }
        ("tileset", "wangsets") => add_all(own, "wangsets", child.all("wangset"))?,
        ("tileset", "terraintypes") => add_all(own, "terrains", child.all("terrain"))?,
        ("tile", "animation") => add_all(own, "animation", child.all("frame"))?,
        ("tileset", "tileoffset" | "grid" | "transformations")
        | ("template", "tileset" | "object")
        | ("map" | "tileset", "editorsettings")
        | ("editorsettings", "chunksize" | "export") => own.set(name, Node::Record(record(child)?)),
        ("tileset" | "tile" | "imagelayer", "image") => add_image(own, child)?,
        ("layer", "data") => add_data(own, child)?,
        ("object", "ellipse" | "point" | "capsule") => own.set(name, Node::Bool(true)),
        ("object", "polygon" | "polyline") => own.set(name, points(child)?),
        ("object", "text") => {
            let mut text = record(child)?;
            text.set("text", child.text.as_str().into());
            own.set(name, Node::Record(text));
        }
        _ => {}
    }
    Ok(())
}

fn add_all<'a>(own: &mut Record, key: &str, all: impl Iterator<Item = &'a Element>) -> Read<()> {
    for element in all {
        own.push(key, record(element)?);
    }
    Ok(())
}

fn layer(element: &Element) -> Read<Record> {
    let mut layer = record(element)?;
    layer.set("type", if element.name == "layer" { "tilelayer" } else { &element.name }.into());
    Ok(layer)
}

fn add_image(own: &mut Record, element: &Element) -> Read<()> {
    let mut image = record(element)?;
    if let Some(data) = element.all("data").next() {
        let format = element.attribute("format").unwrap_or("png");
        let digits: String = data.text.split_ascii_whitespace().collect();
        image.set("source", Node::Text(format!("data:image/{format};base64,{digits}")));
    }
    let keys = [
        ("source", "image"),
        ("width", "imagewidth"),
        ("height", "imageheight"),
        ("trans", "transparentcolor"),
    ];
    for (attribute, key) in keys {
        if let Some(value) = image.take(attribute) {
            own.set(key, value);
        }
    }
    Ok(())
}

/// Text is left for `tiles` to decode, as it is in JSON.
fn add_data(layer: &mut Record, data: &Element) -> Read<()> {
    let tiles = |holder: &Element| {
        if data.attribute("encoding").is_some() {
            return Ok(holder.text.as_str().into());
        }
        let id = |tile: &Element| {
            let gid = tile.attribute("gid").unwrap_or("0");
            gid.parse().map_err(|_| (tile.offset, format!("{} is no tile id", quote(gid))))
        };
        holder.all("tile").map(id).collect::<Read<_>>().map(Node::Ids)
    };
    for key in ["encoding", "compression"] {
        if let Some(value) = data.attribute(key) {
            layer.set(key, value.into());
        }
    }
    for element in data.all("chunk") {
        let mut chunk = record(element)?;
        chunk.set("data", tiles(element)?);
        layer.push("chunks", chunk);
    }
    if !layer.has("chunks") {
        layer.set("data", tiles(data)?);
    }
    Ok(())
}

fn points(element: &Element) -> Read<Node> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
        let mut point = Record::default();
        for (key, text) in [("x", x), ("y", y)] {
            point.set(key, convert(element, "points", text, Type::Number)?);
        }
        Ok(Node::Record(point))
    };
    let pairs = element.attribute("points").unwrap_or_default().split_ascii_whitespace();
    pairs.map(point).collect::<Read<_>>().map(Node::List)
}

/// Also an item of a list, which has no name.
fn property(element: &Element) -> Read<Record> {
    let mut own = Record::default();
    for key in ["name", "propertytype"] {
        if let Some(value) = element.attribute(key) {
            own.set(key, value.into());
        }
    }
    own.set("type", element.attribute("type").unwrap_or("string").into());
    own.set("value", value_of(element)?);
    Ok(own)
}

fn value_of(element: &Element) -> Read<Node> {
    let text = element.attribute("value").unwrap_or(&element.text);
    let kind = match element.attribute("type").unwrap_or_default() {
        "int" | "object" => Type::Integer,
        "float" => Type::Number,
        "bool" => Type::Boolean,
        "file" => return Ok(Node::Path(text.to_owned())),
        "list" => {
            let items = element.all("item").map(|item| property(item).map(Node::Record));
            return items.collect::<Read<_>>().map(Node::List);
        }
        "class" => {
            let mut members = Record::default();
            for member in element.all("properties").flat_map(|all| all.all("property")) {
                members.set(member.attribute("name").unwrap_or_default(), value_of(member)?);
            }
            return Ok(Node::Record(members));
        }
        _ => Type::Text,
    };
    convert(element, element.attribute("name").unwrap_or("value"), text, kind)
}

#[derive(Clone, Copy)]
enum Type {
    Text,
    Integer,
    Number,
    Boolean,
    Color,
    /// A list, in which a gap is -1.
    Integers,
}

fn type_of_attribute(name: &str) -> Type {
    match name {
        "id" | "gid" | "firstgid" | "tileid" | "tile" | "tilewidth" | "tileheight"
        | "tilecount" | "columns" | "spacing" | "margin" | "duration" | "pixelsize"
        | "hexsidelength" | "nextlayerid" | "nextobjectid" | "compressionlevel" | "skewx"
        | "skewy" => Type::Integer,
        "x" | "y" | "width" | "height" | "rotation" | "opacity" | "probability" | "offsetx"
        | "offsety" | "parallaxx" | "parallaxy" | "parallaxoriginx" | "parallaxoriginy" => {
            Type::Number
        }
        "visible"
        | "locked"
        | "infinite"
        | "repeatx"
        | "repeaty"
        | "wrap"
        | "bold"
        | "italic"
        | "underline"
        | "strikeout"
        | "kerning"
        | "hflip"
        | "vflip"
        | "dflip"
        | "rotate"
        | "preferuntransformed" => Type::Boolean,
        "color" | "backgroundcolor" | "tintcolor" | "trans" => Type::Color,
        "wangid" | "terrain" => Type::Integers,
        _ => Type::Text,
    }
}

fn convert(element: &Element, name: &str, text: &str, kind: Type) -> Read<Node> {
    let bare = text.trim_ascii();
    let (node, expected) = match kind {
        Type::Text => return Ok(text.into()),
        Type::Color if bare.is_empty() => return Ok(bare.into()),
        Type::Color => {
            let digits = bare.trim_start_matches('#');
            let is_hexadecimal = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            let color = format!("#{}", digits.to_ascii_lowercase());
            return Ok(if is_hexadecimal { Node::Text(color) } else { text.into() });
        }
        Type::Integer => (number(bare).filter(|it| matches!(it, Node::Int(_))), "an integer"),
        Type::Number => (number(bare), "a number"),
        Type::Boolean => match &*bare.to_ascii_lowercase() {
            "1" | "true" => return Ok(Node::Bool(true)),
            "0" | "false" => return Ok(Node::Bool(false)),
            _ => (None, "true, false, 1 or 0"),
        },
        Type::Integers => (integers(bare), "a list of integers"),
    };
    node.ok_or_else(|| {
        let (tag, name, text) = (&element.name, quote(name), quote(text));
        (element.offset, format!("in <{tag}>, {name} must be {expected}, not {text}"))
    })
}

/// A whole number is an integer, as it is in Tiled's JSON.
fn number(text: &str) -> Option<Node> {
    text.parse().ok().map(Node::Int).or_else(|| {
        let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
        let is_whole = float.fract() == 0.0 && float.abs() < (1u64 << 53) as f64;
        Some(if is_whole { Node::Int(float as i64) } else { Node::Float(float) })
    })
}

fn integers(text: &str) -> Option<Node> {
    // Before Tiled 1.5, a Wang id is eight hexadecimal digits, the first of them last.
    if let Some(digits) = text.strip_prefix("0x") {
        let bits = u32::from_str_radix(digits, 16).ok()?;
        return Some(Node::Ids((0..8).map(|digit| bits >> (4 * digit) & 0xF).collect()));
    }
    let item = |own: &str| if own.is_empty() { Some(-1) } else { own.parse().ok() }.map(Node::Int);
    text.split(',').map(str::trim_ascii).map(item).collect::<Option<_>>().map(Node::List)
}
