//! The chunks of a file that its sheet needs. The others are passed over unread.

use std::collections::BTreeMap;
use std::rc::Rc;

use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::old_palette::parse_old_palette_chunk;
use aseprite_loader::binary::chunks::palette::parse_palette_entry;
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::{TilesetChunk, parse_tileset_chunk};
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::errors::ParseResult;
use aseprite_loader::binary::header::{Header, parse_header};
use aseprite_loader::binary::scalars::{dword, word};

use crate::syntax::{Place, SyntaxError};

const FILE_MAGIC: [u8; 2] = [0xE0, 0xA5];
const FRAME_MAGIC: [u8; 2] = [0xFA, 0xF1];

const OLD_PALETTE: u16 = 0x0004;
const OLD_PALETTE_OF_6_BITS: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

pub type Palette = [[u8; 4]; 256];

pub struct Sprite<'a> {
    pub header: Header,
    /// From the bottom up, each group before what is in it.
    pub layers: Vec<LayerChunk<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
    pub tilesets: BTreeMap<u32, TilesetChunk<'a>>,
    /// Then the old ones, which have no alpha, are only there for old readers.
    has_new_palette: bool,
}

pub struct Frame<'a> {
    pub duration: u16,
    /// By layer.
    pub cels: BTreeMap<usize, CelChunk<'a>>,
    pub palette: Rc<Palette>,
}

pub fn in_frame(index: usize, cause: String) -> SyntaxError {
    SyntaxError::new(Place::Named(format!("frame {}", index + 1)), cause)
}

impl<'a> Sprite<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, SyntaxError> {
        let refuse = |cause: &str| SyntaxError::new(Place::Whole, cause);
        if bytes.get(4..6) != Some(&FILE_MAGIC) {
            return Err(refuse("not a sprite of Aseprite"));
        }
        let (mut rest, header) =
            parse_header(bytes).map_err(|_| refuse("its header is damaged"))?;
        if header.frames == 0 || header.width == 0 || header.height == 0 {
            return Err(refuse("its header is damaged: it has no frames, or no size"));
        } else if let ColorDepth::Unknown(bits) = header.color_depth {
            return Err(refuse(&format!("a colour depth of {bits} bits is unknown")));
        }
        let (layers, frames, tags, slices, tilesets) = Default::default();
        let mut sprite =
            Self { header, layers, frames, tags, slices, tilesets, has_new_palette: false };
        for index in 0..header.frames.into() {
            let frame = take_block(&mut rest).ok_or_else(|| "the file is cut short".to_owned());
            frame.and_then(|own| sprite.add_frame(own)).map_err(|cause| in_frame(index, cause))?;
        }
        Ok(sprite)
    }

    fn add_frame(&mut self, bytes: &'a [u8]) -> Result<(), String> {
        let start = bytes.split_first_chunk::<12>().filter(|(own, _)| own[..2] == FRAME_MAGIC);
        let (start, mut rest) = start.ok_or("its header is damaged")?;
        let count = match whole("header", dword(&start[8..]))? {
            0 => whole("header", word(&start[2..]))?.into(),
            count => count,
        };
        #[allow(deprecated, reason = "old files have one speed for all frames")]
        let duration = match whole("header", word(&start[4..]))? {
            0 => self.header.speed,
            duration => duration,
        };
        let palette =
            self.frames.last().map_or_else(|| [[0; 4]; _].into(), |it| it.palette.clone());
        let mut frame = Frame { duration, cels: BTreeMap::new(), palette };
        for _ in 0..count {
            let chunk = take_block(&mut rest).and_then(|chunk| word(chunk).ok());
            let (chunk, kind) = chunk.ok_or("a chunk is cut short")?;
            self.add_chunk(&mut frame, kind, chunk)?;
        }
        self.frames.push(frame);
        Ok(())
    }

    fn add_chunk(
        &mut self,
        frame: &mut Frame<'a>,
        kind: u16,
        chunk: &'a [u8],
    ) -> Result<(), String> {
        match kind {
            LAYER => self.layers.push(whole("layer", parse_layer_chunk(chunk))?),
            TAGS => self.tags.extend(whole("list of tags", parse_tags_chunk(chunk))?.tags),
            SLICE => self.slices.push(whole("slice", parse_slice_chunk(chunk))?),
            TILESET => {
                let tileset = whole("tileset", parse_tileset_chunk(chunk))?;
                self.tilesets.insert(tileset.id, tileset);
            }
            CEL => {
                let cel = whole("cel", parse_cel_chunk(chunk))?;
                if usize::from(cel.layer_index) >= self.layers.len() {
                    return Err("a cel is on a layer that the file lacks".to_owned());
                }
                frame.cels.insert(cel.layer_index.into(), cel);
            }
            PALETTE => {
                self.has_new_palette = true;
                set_colors(Rc::make_mut(&mut frame.palette), chunk)
                    .ok_or("a palette is damaged")?;
            }
            OLD_PALETTE | OLD_PALETTE_OF_6_BITS if !self.has_new_palette => {
                let widen = |own: u8| if kind == OLD_PALETTE { own } else { own << 2 | own >> 4 };
                let mut slots = Rc::make_mut(&mut frame.palette).iter_mut();
                for packet in whole("palette", parse_old_palette_chunk(chunk))?.packets {
                    let slots = slots.by_ref().skip(packet.entries_to_skip.into());
                    for (color, slot) in packet.colors.iter().zip(slots) {
                        *slot = [widen(color.red), widen(color.green), widen(color.blue), 255];
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A frame or a chunk, without the size that it starts with.
fn take_block<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (_, size) = dword(rest).ok()?;
    rest.split_off(..size as usize)?.get(4..)
}

fn whole<T>(name: &str, parsed: ParseResult<'_, T>) -> Result<T, String> {
    parsed.map(|(_, value)| value).map_err(|_| format!("a {name} is damaged"))
}

/// The chunk may change a part of the palette, and may have more colours than an index can name.
fn set_colors(palette: &mut Palette, chunk: &[u8]) -> Option<()> {
    let [first, last] = [4, 8].map(|at| Some(dword(chunk.get(at..)?).ok()?.1 as usize));
    let mut rest = chunk.get(20..)?;
    for slot in palette.iter_mut().take(last?.saturating_add(1)).skip(first?) {
        let (after, entry) = parse_palette_entry(rest).ok()?;
        let color = entry.color;
        (rest, *slot) = (after, [color.red, color.green, color.blue, color.alpha]);
    }
    Some(())
}
