//! The tiles of a layer, from any encoding and compression to a list of ids.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::node::{Node, Record};
use crate::syntax::limits::MAX_MAP_TILES;
use crate::syntax::report::quote;

/// Tiled rounds the bounds of an infinite layer to blocks of this many tiles each way.
const BLOCK: i64 = 16;

/// Decodes the layers of one file.
pub struct Decoder {
    /// How many more tiles the file may have.
    room: usize,
    is_infinite: bool,
}

impl Decoder {
    pub fn new(is_infinite: bool) -> Self {
        Self { room: MAX_MAP_TILES, is_infinite }
    }

    pub fn layer(&mut self, layer: &mut Record) -> Result<(), String> {
        let [encoding, compression] = ["encoding", "compression"].map(|key| {
            let name = layer.text(key).unwrap_or_default().to_owned();
            layer.take(key);
            name
        });
        let is_blank = match layer.entries.get("data") {
            Some(Node::Text(text)) => text.trim_ascii().is_empty(),
            Some(Node::Ids(ids)) => ids.is_empty(),
            other => other.is_none(),
        };
        if is_blank && (self.is_infinite || layer.has("chunks")) {
            layer.take("data");
            layer.set_default("chunks", Node::List(Vec::new()));
        } else {
            self.decode(layer, &encoding, &compression)?;
        }
        for chunk in layer.records_mut("chunks") {
            self.decode(chunk, &encoding, &compression).map_err(|cause| {
                let [x, y] = ["x", "y"].map(|key| chunk.int(key).unwrap_or(0));
                format!("the chunk at {x}, {y}: {cause}")
            })?;
        }
        if layer.has("chunks") && !layer.has("startx") {
            set_bounds(layer);
        }
        Ok(())
    }

    fn decode(
        &mut self,
        own: &mut Record,
        encoding: &str,
        compression: &str,
    ) -> Result<(), String> {
        let too_many = || format!("the map passes the limit of {MAX_MAP_TILES} tiles");
        let size = own.int("width").zip(own.int("height"));
        let count = size.map(|(width, height)| width.max(0).saturating_mul(height.max(0)) as u64);
        if count.is_some_and(|count| count > self.room as u64) {
            return Err(too_many());
        }
        let most = count.map_or(self.room, |count| count as usize);
        let ids = match (own.take("data"), encoding) {
            (Some(Node::Ids(ids)), _) => ids,
            (Some(Node::List(items)), _) => items.iter().map(id_of).collect::<Result<_, _>>()?,
            (Some(Node::Text(text)), "csv") => from_csv(&text)?,
            (Some(Node::Text(text)), "base64") => from_base64(&text, compression, most)?,
            (Some(Node::Text(_)), _) => {
                return Err(format!("the encoding {} is not csv or base64", quote(encoding)));
            }
            _ => return Err("it has no data".to_owned()),
        };
        if let Some((width, height)) = size.filter(|_| ids.len() != most) {
            let found = if ids.len() > most { "more".to_owned() } else { ids.len().to_string() };
            return Err(format!("{width} by {height} tiles are {most}, but its data has {found}"));
        }
        self.room = self.room.checked_sub(ids.len()).ok_or_else(too_many)?;
        own.set("data", Node::Ids(ids));
        Ok(())
    }
}

fn id_of(item: &Node) -> Result<u32, String> {
    let number = match *item {
        Node::Int(int) => int as f64,
        Node::Float(float) => float,
        _ => return Err("its data holds something that is no number".to_owned()),
    };
    let id = number as u32;
    if f64::from(id) == number { Ok(id) } else { Err(format!("{number} is no tile id")) }
}

fn from_csv(text: &str) -> Result<Vec<u32>, String> {
    let id = |(position, cell): (usize, &str)| {
        let cell = cell.trim_ascii();
        cell.parse().map_err(|_| format!("tile {}: {} is no tile id", position + 1, quote(cell)))
    };
    text.trim_ascii().split_terminator(',').enumerate().map(id).collect()
}

/// Stops unpacking after one id more than `most`.
fn from_base64(text: &str, compression: &str, most: usize) -> Result<Vec<u32>, String> {
    let digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let packed = STANDARD.decode(digits).map_err(|error| format!("bad base64: {error}"))?;
    let damaged = |error: &dyn std::fmt::Display| format!("bad {compression} data: {error}");
    let unpack = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        let read = reader.take(4 * (most as u64 + 1)).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| damaged(&error))
    };
    let bytes = match compression {
        "" => packed,
        "zlib" => unpack(&mut ZlibDecoder::new(&packed[..]))?,
        "gzip" => unpack(&mut GzDecoder::new(&packed[..]))?,
        "zstd" => unpack(&mut StreamingDecoder::new(&packed[..]).map_err(|it| damaged(&it))?)?,
        _ => {
            return Err(format!(
                "the compression {} is not zlib, gzip or zstd",
                quote(compression)
            ));
        }
    };
    match bytes.as_chunks() {
        (ids, []) => Ok(ids.iter().copied().map(u32::from_le_bytes).collect()),
        _ => Err("its data ends in the middle of a tile".to_owned()),
    }
}

/// XML gives an infinite layer the size of the map, and JSON that of its own tiles.
fn set_bounds(layer: &mut Record) {
    let mut bounds = None;
    for chunk in layer.records("chunks") {
        let int = |key| chunk.int(key).unwrap_or(0).clamp(i32::MIN.into(), i32::MAX.into());
        let (left, top, width) = (int("x"), int("y"), int("width").max(1));
        let Some(Node::Ids(ids)) = chunk.entries.get("data") else { continue };
        for (at, _) in (0..).zip(ids).filter(|(_, id)| **id != 0) {
            let [x, y] = [left + at % width, top + at / width].map(|it| it.div_euclid(BLOCK));
            let [x0, y0, x1, y1] = bounds.unwrap_or([x, y, x, y]);
            bounds = Some([x0.min(x), y0.min(y), x1.max(x), y1.max(y)]);
        }
    }
    let [x0, y0, x1, y1] = bounds.unwrap_or([0, 0, -1, -1]);
    let blocks = [("startx", x0), ("starty", y0), ("width", x1 + 1 - x0), ("height", y1 + 1 - y0)];
    blocks.into_iter().for_each(|(key, count)| layer.set(key, Node::Int(count * BLOCK)));
}
