//! Aseprite's files, as a sheet of their frames with its tags and slices.
//!
//! The crate parses the chunks. It does not draw the frames, because it ignores hidden groups, a
//! cel's opacity and z-index, and tilemaps, and gets five blend modes wrong.

mod blend;
mod draw;
mod sprite;

use ahash::AHashSet;
use aseprite_loader::binary::chunks::slice::{SliceChunk, SliceKey};
use aseprite_loader::binary::chunks::tags::{AnimationDirection, Tag};

use super::limits::MAX_IMAGE_PIXELS;
use super::report::quote;
use super::{Findings, Place, SyntaxError};
use crate::format::{BuildError, Builder, Tree, Value};
use sprite::Sprite;

/// Frames lie in one row, as Aseprite exports them, up to a width that any GPU takes.
const MAX_ROW_PIXELS: usize = 4096;

type Entries<'a> = Vec<(&'a str, Value)>;

pub fn parse(bytes: &[u8], findings: &mut Findings) -> Result<Tree, SyntaxError> {
    let sprite = Sprite::read(bytes)?;
    let (width, height) = (usize::from(sprite.header.width), usize::from(sprite.header.height));
    let count = sprite.frames.len();
    let columns = (MAX_ROW_PIXELS / width).clamp(1, count);
    let (sheet_width, sheet_height) = (columns * width, count.div_ceil(columns) * height);
    let size = format!("a sheet of {sheet_width} by {sheet_height} pixels");
    let refuse = |cause| SyntaxError::new(Place::Whole, cause);
    if sheet_width as u64 * sheet_height as u64 > MAX_IMAGE_PIXELS {
        return Err(refuse(format!("{size} passes the limit of {MAX_IMAGE_PIXELS} pixels")));
    }
    let mut pixels = draw::blank(sheet_width * sheet_height).map_err(refuse)?;
    let (mut builder, mut frames) = (Builder::new(), Vec::new());
    let mut painter = draw::Painter::new(&sprite);
    for (index, frame) in sprite.frames.iter().enumerate() {
        let (x, y) = (index % columns * width, index / columns * height);
        let image = painter.frame(frame).map_err(|cause| sprite::in_frame(index, cause))?;
        for (row, line) in image.chunks(width * 4).enumerate() {
            pixels[((y + row) * sheet_width + x) * 4..][..line.len()].copy_from_slice(line);
        }
        let mut entries = rectangle(x as i64, y as i64, width as u32, height as u32);
        entries.push(("duration", int(frame.duration)));
        frames.push(record(&mut builder, entries)?);
    }
    let (mut tags, mut slices) = (Vec::new(), Vec::new());
    for own in &sprite.tags {
        tags.push((own.name, tag(&mut builder, own, count)?));
    }
    for own in &sprite.slices {
        slices.push((own.name, slice(&mut builder, own)?));
    }
    let root = vec![
        ("width", int(sheet_width as i64)),
        ("height", int(sheet_height as i64)),
        ("frames", list(&mut builder, frames)?),
        ("tags", record(&mut builder, first_of_each("tag", tags, findings))?),
        ("slices", record(&mut builder, first_of_each("slice", slices, findings))?),
        ("pixels", builder.sole_blob(pixels.into())),
    ];
    let root = record(&mut builder, root)?;
    Ok(builder.finish(root))
}

/// Aseprite allows a name twice, and finds the first by it.
fn first_of_each<'a>(kind: &str, mut all: Entries<'a>, findings: &mut Findings) -> Entries<'a> {
    let mut names = AHashSet::new();
    all.retain(|&(name, _)| {
        let is_first = names.insert(name);
        if let Some(report) = findings.report().filter(|_| !is_first) {
            let place = Place::Named(format!("{kind} {}", quote(name)));
            report
                .warnings
                .add(SyntaxError::new(place, "an earlier one has its name, so it is lost"));
        }
        is_first
    });
    all
}

fn tag(builder: &mut Builder, tag: &Tag<'_>, frames: usize) -> Result<Value, SyntaxError> {
    let direction = match tag.animation_direction {
        AnimationDirection::Forward => "forward",
        AnimationDirection::Reverse => "reverse",
        AnimationDirection::PingPong => "pingpong",
        AnimationDirection::PingPongReverse => "pingpong_reverse",
        AnimationDirection::Unknown(number) => {
            let place = Place::Named(format!("tag {}", quote(tag.name)));
            return Err(SyntaxError::new(place, format!("the direction {number} is unknown")));
        }
    };
    // Some versions leave a tag as it was when its last frames are deleted.
    let position = |frame: &u16| int((i64::from(*frame) + 1).min(frames as i64));
    let mut entries = vec![
        ("from", position(tag.frames.start())),
        ("to", position(tag.frames.end())),
        ("direction", builder.string(direction.as_bytes())),
    ];
    entries.extend((tag.animation_repeat > 0).then(|| ("repeats", int(tag.animation_repeat))));
    Ok(record(builder, entries)?)
}

fn slice(builder: &mut Builder, slice: &SliceChunk<'_>) -> Result<Value, BuildError> {
    let (mut first, mut keys) = (None, Vec::new());
    for key in &slice.slice_keys {
        let mut entries = bounds(builder, key)?;
        first.get_or_insert_with(|| entries.clone());
        entries.push(("frame", int(i64::from(key.frame_number) + 1)));
        keys.push(record(builder, entries)?);
    }
    let mut entries = first.unwrap_or_default();
    entries.push(("keys", list(builder, keys)?));
    record(builder, entries)
}

fn bounds(builder: &mut Builder, key: &SliceKey) -> Result<Entries<'static>, BuildError> {
    let mut entries = rectangle(key.x.into(), key.y.into(), key.width, key.height);
    if let Some(own) = key.nine_patch {
        let center = rectangle(own.x.into(), own.y.into(), own.width, own.height);
        entries.push(("center", record(builder, center)?));
    }
    if let Some(own) = key.pivot {
        entries.push(("pivot", record(builder, vec![("x", int(own.x)), ("y", int(own.y))])?));
    }
    Ok(entries)
}

fn rectangle(x: i64, y: i64, width: u32, height: u32) -> Entries<'static> {
    vec![("x", int(x)), ("y", int(y)), ("w", int(width)), ("h", int(height))]
}

fn int(number: impl Into<i64>) -> Value {
    Value::Int(number.into())
}

fn record(builder: &mut Builder, entries: Entries<'_>) -> Result<Value, BuildError> {
    let mark = builder.mark();
    for (key, value) in entries {
        let key = builder.string(key.as_bytes());
        builder.push(key);
        builder.push(value);
    }
    builder.table(mark)
}

fn list(builder: &mut Builder, items: Vec<Value>) -> Result<Value, BuildError> {
    let mark = builder.mark();
    items.into_iter().for_each(|item| builder.push(item));
    builder.array(mark)
}
