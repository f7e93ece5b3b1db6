use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType as Color, ImageEncoder};

use super::{read, reads_as, refuses};
use crate::syntax::Syntax::Image;

fn png(samples: &[u8], color: Color) -> Vec<u8> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(samples, 2, 1, color).unwrap();
    file
}

fn grey_jpeg() -> Vec<u8> {
    let mut file = Vec::new();
    JpegEncoder::new(&mut file).write_image(&[128; 6], 1, 2, Color::Rgb8).unwrap();
    file
}

#[test]
fn every_colour_type_and_depth_becomes_rgba8() {
    let cases: [(&[u8], _, _, _); 4] = [
        (&[1, 2], Color::L8, Color::L16, [1, 1, 1, 255, 2, 2, 2, 255]),
        (&[1, 2, 3, 4], Color::La8, Color::La16, [1, 1, 1, 2, 3, 3, 3, 4]),
        (&[1, 2, 3, 4, 5, 6], Color::Rgb8, Color::Rgb16, [1, 2, 3, 255, 4, 5, 6, 255]),
        (&[1, 2, 3, 4, 5, 6, 7, 255], Color::Rgba8, Color::Rgba16, [1, 2, 3, 4, 5, 6, 7, 255]),
    ];
    for (samples, narrow, wide, pixels) in cases {
        let expected = format!("{{height=1 pixels={pixels:?} width=2}}");
        reads_as(Image, png(samples, narrow), &expected);
        let just_below = |&sample| (u16::from(sample) * 257 - 100).to_ne_bytes();
        let samples: Vec<u8> = samples.iter().flat_map(just_below).collect();
        reads_as(Image, png(&samples, wide), &expected);
    }
    let pixels = [128, 128, 128, 255].repeat(2);
    reads_as(Image, grey_jpeg(), &format!("{{height=2 pixels={pixels:?} width=1}}"));
}

#[test]
fn a_file_cut_anywhere_in_its_pixels_is_refused() {
    let (png, jpeg) = (png(&[1, 2], Color::L8), grey_jpeg());
    let png_trailer = 20;
    for file in [&png[..png.len() - png_trailer], &jpeg] {
        for len in 0..file.len() {
            assert!(read(Image, &file[..len]).is_err(), "{len} of {}", file.len());
        }
    }
    refuses(Image, &jpeg[..jpeg.len() - 3], "cut short");
    refuses(Image, "GIF89a", "not a PNG or JPEG");
}

#[test]
fn a_header_that_claims_too_much_is_refused_by_name() {
    let claiming = |side: u16| {
        let mut file = grey_jpeg();
        let frame = file.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
        file[frame + 5..frame + 9].copy_from_slice(&side.to_be_bytes().repeat(2));
        file
    };
    refuses(Image, claiming(60_000), "60000 by 60000 pixels passes the limit of 268435456");
    refuses(Image, claiming(16_000), "too short to hold an image of 16000 by 16000");
}
