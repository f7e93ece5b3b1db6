//! PNG and JPEG, known by content, as `{ width, height, pixels }` in RGBA8.

use std::io::Cursor;

use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder, ImageError, Limits};

use super::limits::{MAX_IMAGE_METADATA_BYTES, MAX_IMAGE_PIXELS};
use super::{Place, SyntaxError, blob_record};
use crate::format::Tree;

/// Deflate packs at best 1,032 bytes into one, and a byte holds at most 8 pixels.
const PNG_PIXELS_PER_BYTE: u64 = 1032 * 8;
/// A block of 64 pixels takes at least a bit; this is twice that, for subsampled channels.
const JPEG_PIXELS_PER_BYTE: u64 = 64 * 8 * 2;

pub fn parse(bytes: &[u8]) -> Result<Tree, SyntaxError> {
    let image = read(bytes).map_err(|cause| SyntaxError::new(Place::Whole, cause))?;
    blob_record(&[("width", image.width), ("height", image.height)], "pixels", image.pixels.into())
}

struct Image {
    width: u32,
    height: u32,
    pixels: Vec<u8>,
}

fn read(bytes: &[u8]) -> Result<Image, String> {
    let file = Cursor::new(bytes);
    if bytes.starts_with(b"\x89PNG") {
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(MAX_IMAGE_METADATA_BYTES);
        let decoder = PngDecoder::with_limits(file, limits).map_err(explain)?;
        decode(decoder, bytes.len() as u64 * PNG_PIXELS_PER_BYTE)
    } else if bytes.starts_with(b"\xFF\xD8\xFF") {
        if !reaches_end_of_jpeg(bytes) {
            return Err("the image is cut short: the JPEG has no end marker".to_owned());
        }
        decode(JpegDecoder::new(file).map_err(explain)?, bytes.len() as u64 * JPEG_PIXELS_PER_BYTE)
    } else {
        Err("not a PNG or JPEG image".to_owned())
    }
}

fn explain(error: ImageError) -> String {
    match error {
        ImageError::IoError(_) => "the image is cut short".to_owned(),
        ImageError::Limits(_) => format!(
            "the image's size or metadata passes the limit ({MAX_IMAGE_PIXELS} pixels, {} MiB \
             of metadata)",
            MAX_IMAGE_METADATA_BYTES >> 20
        ),
        other => format!("the image is damaged or of an unsupported kind: {other}").trim().into(),
    }
}

/// The decoder would fill the rest of a half-written JPEG with grey, and say nothing.
fn reaches_end_of_jpeg(mut rest: &[u8]) -> bool {
    while let Some(marker) = memchr::memchr(0xFF, rest) {
        rest = &rest[marker + 1..];
        match *rest {
            [0xD9, ..] => return true,
            // A segment is skipped whole, since it may hold a thumbnail with an end of its own.
            [0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                let len = usize::from(u16::from_be_bytes([high, low]));
                rest = rest.get(1 + len..).unwrap_or_default();
            }
            _ => {}
        }
    }
    false
}

/// `capacity` is the most pixels that a file of this length could describe.
fn decode(decoder: impl ImageDecoder, capacity: u64) -> Result<Image, String> {
    let (width, height) = decoder.dimensions();
    let count = u64::from(width) * u64::from(height);
    let size = || format!("an image of {width} by {height} pixels");
    if count > MAX_IMAGE_PIXELS {
        return Err(format!("{} passes the limit of {MAX_IMAGE_PIXELS} pixels", size()));
    } else if count > capacity {
        return Err(format!("the file is too short to hold {}", size()));
    }
    let (count, color) = (count as usize, decoder.color_type());
    let stored = count * usize::from(color.bytes_per_pixel());
    let mut pixels = Vec::new();
    let room = stored.max(count * 4);
    pixels.try_reserve_exact(room).map_err(|_| format!("not enough memory for {}", size()))?;
    pixels.resize(room, 0);
    decoder.read_image(&mut pixels[..stored]).map_err(explain)?;
    if matches!(color, ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16) {
        narrow_samples(&mut pixels[..stored]);
    }
    match color.channel_count() {
        1 => widen_pixels(&mut pixels, count, |[grey]| [grey, grey, grey, 255]),
        2 => widen_pixels(&mut pixels, count, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => widen_pixels(&mut pixels, count, |[red, green, blue]| [red, green, blue, 255]),
        _ => {}
    }
    pixels.truncate(count * 4);
    pixels.shrink_to_fit();
    Ok(Image { width, height, pixels })
}

/// Rounds 16-bit samples to 8 bits, into the first half of `samples`.
fn narrow_samples(samples: &mut [u8]) {
    for index in 0..samples.len() / 2 {
        let wide = u16::from_ne_bytes([samples[index * 2], samples[index * 2 + 1]]);
        samples[index] = ((u32::from(wide) + 128) / 257) as u8;
    }
}

/// Spreads `count` pixels of `N` bytes to four each, in place, from the last to the first.
fn widen_pixels<const N: usize>(
    pixels: &mut [u8],
    count: usize,
    rgba: impl Fn([u8; N]) -> [u8; 4],
) {
    for index in (0..count).rev() {
        let pixel = rgba(pixels.as_chunks().0[index]);
        pixels.as_chunks_mut().0[index] = pixel;
    }
}
