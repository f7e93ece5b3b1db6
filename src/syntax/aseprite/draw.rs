//! One frame's pixels, as Aseprite shows them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Read;
use std::ops::Range;

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::image::Image;
use flate2::read::ZlibDecoder;

use super::blend::{blend, times};
use super::sprite::{Frame, Sprite};
use crate::format::limits::MAX_DEPTH;
use crate::syntax::limits::{MAX_DRAWN_PIXELS, MAX_IMAGE_PIXELS};
use crate::syntax::report::quote;

// Flags of the header.
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_ARE_BLENDED: u32 = 2;

// Flags of a layer.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

/// RGBA8.
struct Picture {
    size: (u16, u16),
    pixels: Vec<u8>,
}

pub struct Painter<'a> {
    sprite: &'a Sprite<'a>,
    /// The unpacked tiles of each tileset, one below the other.
    tiles: BTreeMap<u32, Vec<u8>>,
    /// How many more pixels may be made. A linked cel costs the file a few bytes at any size.
    room: u64,
}

pub fn blank(count: usize) -> Result<Vec<u8>, String> {
    let mut pixels = Vec::new();
    let no_memory = |_| format!("not enough memory for {count} pixels");
    pixels.try_reserve_exact(count * 4).map_err(no_memory)?;
    pixels.resize(count * 4, 0);
    Ok(pixels)
}

impl<'a> Painter<'a> {
    pub fn new(sprite: &'a Sprite<'a>) -> Self {
        Self { sprite, tiles: BTreeMap::new(), room: MAX_DRAWN_PIXELS }
    }

    pub fn frame(&mut self, frame: &Frame<'_>) -> Result<Vec<u8>, String> {
        Ok(self.group(frame, 0..self.sprite.layers.len(), 0)?.pixels)
    }

    fn spend(&mut self, count: u64) -> Result<usize, String> {
        let room = self.room.checked_sub(count).filter(|_| count <= MAX_IMAGE_PIXELS);
        self.room = room.ok_or_else(|| {
            format!("it passes the limit of {MAX_IMAGE_PIXELS} pixels a cel, or {MAX_DRAWN_PIXELS} in all")
        })?;
        Ok(count as usize)
    }

    fn group(
        &mut self,
        frame: &Frame<'_>,
        range: Range<usize>,
        depth: usize,
    ) -> Result<Picture, String> {
        let Sprite { header, layers, .. } = self.sprite;
        if depth > MAX_DEPTH {
            return Err(format!("groups nest deeper than the limit of {MAX_DEPTH}"));
        }
        let size = (header.width, header.height);
        self.spend(range.len() as u64)?;
        let mut canvas = Picture { size, pixels: blank(self.spend(area(size))?)? };
        for (index, inner) in self.drawing_order(frame, range) {
            let layer = &layers[index];
            let has_style = header.flags & LAYERS_HAVE_OPACITY != 0 && !has(layer, BACKGROUND);
            let opacity = if has_style { layer.opacity } else { 255 };
            let mode = if has(layer, BACKGROUND) { BlendMode::Normal } else { layer.blend_mode };
            let in_layer = |cause| format!("layer {}: {cause}", quote(layer.name));
            let (picture, origin, opacity) = match frame.cels.get(&index) {
                Some(cel) if layer.layer_type != LayerType::Group => {
                    let (picture, origin) = self.cel(frame, layer, cel).map_err(in_layer)?;
                    (picture, origin, times(opacity.into(), cel.opacity.into()) as u8)
                }
                _ => (self.group(frame, inner, depth + 1)?, (0, 0), opacity),
            };
            if let BlendMode::Unknown(number) = mode {
                return Err(in_layer(format!("the blend mode {number} is unknown")));
            }
            draw(&mut canvas, &picture, origin, mode, opacity);
        }
        Ok(canvas)
    }

    /// The layers that have a cel to show and the groups that are blended whole, each with the
    /// layers in it.
    fn drawing_order(
        &self,
        frame: &Frame<'_>,
        mut rest: Range<usize>,
    ) -> Vec<(usize, Range<usize>)> {
        let Sprite { header, layers, .. } = self.sprite;
        let mut order = Vec::new();
        while let Some(index) = rest.next() {
            let layer = &layers[index];
            let is_shown = has(layer, VISIBLE) && !has(layer, REFERENCE);
            let is_group = layer.layer_type == LayerType::Group;
            if is_shown && is_group && header.flags & GROUPS_ARE_BLENDED == 0 {
                continue;
            }
            let start = rest.start;
            let is_outside = |other: &usize| layers[*other].child_level <= layer.child_level;
            rest.start = rest.clone().find(is_outside).unwrap_or(rest.end);
            if is_shown && (is_group || frame.cels.contains_key(&index)) {
                order.push((index, start..rest.start));
            }
        }
        order.sort_by_key(|(index, _)| {
            let lift = frame.cels.get(index).map_or(0, |cel| cel.z_index);
            (*index as i64 + i64::from(lift), lift)
        });
        order
    }

    /// Its picture, and where that starts on the canvas.
    fn cel(
        &mut self,
        frame: &Frame<'_>,
        layer: &LayerChunk<'_>,
        cel: &CelChunk<'_>,
    ) -> Result<(Picture, (i16, i16)), String> {
        let (mut content, mut origin) = (&cel.content, (cel.x, cel.y));
        if let CelContent::LinkedCel { frame_position } = *content {
            let other = self.sprite.frames.get(usize::from(frame_position));
            let linked = other.and_then(|other| other.cels.get(&cel.layer_index.into()));
            content = &linked.ok_or("its cel is linked to one that the file lacks")?.content;
        }
        let header = &self.sprite.header;
        let depth = header.color_depth.pixel_size().unwrap_or(4);
        let (size, stored) = match *content {
            CelContent::Image(Image { width, height, data, compressed }) => {
                let len = self.spend(area((width, height)))? * depth;
                let stored = match compressed {
                    true => Cow::Owned(unpack(data, len)?),
                    false => data.get(..len).ok_or("its pixels are cut short")?.into(),
                };
                ((width, height), stored)
            }
            CelContent::CompressedTilemap { .. } => {
                let (size, stored) = self.tilemap(layer, content, origin, depth)?;
                origin = (origin.0.max(0), origin.1.max(0));
                (size, stored.into())
            }
            _ => return Err("its cel is of an unknown kind".to_owned()),
        };
        let mut pixels = blank(stored.len() / depth)?;
        for (pixel, own) in pixels.as_chunks_mut().0.iter_mut().zip(stored.chunks(depth)) {
            *pixel = match (header.color_depth, own[0]) {
                (ColorDepth::Grayscale, grey) => [grey, grey, grey, own[1]],
                (ColorDepth::Indexed, index) => {
                    let is_clear = index == header.transparent_index && !has(layer, BACKGROUND);
                    if is_clear { [0; 4] } else { frame.palette[usize::from(index)] }
                }
                (_, red) => [red, own[1], own[2], own[3]],
            };
        }
        Ok((Picture { size, pixels }, origin))
    }

    /// The size of the part that lies on the canvas, and its pixels of `depth` bytes each. The
    /// whole may be thousands of times as large as its file.
    fn tilemap(
        &mut self,
        layer: &LayerChunk<'_>,
        content: &CelContent<'_>,
        origin: (i16, i16),
        depth: usize,
    ) -> Result<((u16, u16), Vec<u8>), String> {
        // The crate has the names of these two masks the wrong way round.
        let CelContent::CompressedTilemap {
            width,
            height,
            bits_per_tile: 32,
            bitmask_tile_id: id_mask,
            bitmask_y_flip: x_flip,
            bitmask_x_flip: y_flip,
            bitmask_diagonal_flip: diagonal_flip,
            data,
        } = *content
        else {
            return Err("its tiles do not have 32 bits".to_owned());
        };
        let sprite = self.sprite;
        let tileset = layer.tileset_index.and_then(|id| sprite.tilesets.get(&id));
        let tileset = tileset.ok_or("the file lacks its tileset")?;
        let shown = |tiles: u16, tile: u16, origin: i16, canvas: u16| {
            let first = -i64::from(origin.min(0));
            let room = i64::from(canvas) - i64::from(origin.max(0));
            (first as usize, (i64::from(tiles) * i64::from(tile) - first).min(room).max(0) as u16)
        };
        let (left, shown_width) = shown(width, tileset.width, origin.0, sprite.header.width);
        let (top, shown_height) = shown(height, tileset.height, origin.1, sprite.header.height);
        let size = (shown_width, shown_height);
        let (across, down) = (usize::from(tileset.width), usize::from(tileset.height));
        let ids = unpack(data, self.spend(area((width, height)))? * 4)?;
        let mut stored = blank(self.spend(area(size))?)?;
        stored.truncate(stored.len() / 4 * depth);
        if sprite.header.color_depth == ColorDepth::Indexed {
            stored.fill(sprite.header.transparent_index);
        }
        let count = u64::from(tileset.number_of_tiles) * area((tileset.width, tileset.height));
        let count = if self.tiles.contains_key(&tileset.id) { 0 } else { self.spend(count)? };
        let tiles = match self.tiles.entry(tileset.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let packed = tileset.tiles.as_ref().ok_or("its tileset is in another file")?;
                slot.insert(unpack(packed.data, count * depth)?)
            }
        };
        for (at, pixel) in stored.chunks_mut(depth).enumerate() {
            let (column, row) = (left + at % usize::from(size.0), top + at / usize::from(size.0));
            let tile = row / down * usize::from(width) + column / across;
            let tile = u32::from_le_bytes(ids.as_chunks().0[tile]);
            let flip = |at, len, mask| if tile & mask != 0 { len - 1 - at % len } else { at % len };
            let (x, y) = (flip(column, across, x_flip), flip(row, down, y_flip));
            let (x, y) = if tile & diagonal_flip != 0 { (y, x) } else { (x, y) };
            // Aseprite draws nothing for a tile that has been deleted.
            if tile & id_mask < tileset.number_of_tiles && x < across && y < down {
                let start = (((tile & id_mask) as usize * down + y) * across + x) * depth;
                pixel.copy_from_slice(&tiles[start..start + depth]);
            }
        }
        Ok((size, stored))
    }
}

fn has(layer: &LayerChunk<'_>, flag: u16) -> bool {
    layer.flags.bits() & flag != 0
}

fn area((width, height): (u16, u16)) -> u64 {
    u64::from(width) * u64::from(height)
}

fn unpack(packed: &[u8], len: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = ZlibDecoder::new(packed).take(len as u64 + 1).read_to_end(&mut bytes);
    match read.map_err(|error| format!("its pixels are damaged: {error}"))? {
        count if count == len => Ok(bytes),
        _ => Err("its pixels do not fit its size".to_owned()),
    }
}

fn draw(target: &mut Picture, picture: &Picture, origin: (i16, i16), mode: BlendMode, opacity: u8) {
    let inside = |at: usize, origin: i16, len: u16| {
        at.checked_add_signed(origin.into()).filter(|at| *at < len.into())
    };
    let (width, height) = target.size;
    let rows = picture.pixels.as_chunks().0.chunks(picture.size.0.max(1).into());
    for (y, row) in rows.enumerate() {
        let Some(y) = inside(y, origin.1, height) else { continue };
        for (x, front) in row.iter().enumerate().filter(|(_, front)| **front != [0; 4]) {
            let Some(x) = inside(x, origin.0, width) else { continue };
            let back = &mut target.pixels.as_chunks_mut().0[y * usize::from(width) + x];
            *back = blend(mode, *back, *front, opacity);
        }
    }
}
