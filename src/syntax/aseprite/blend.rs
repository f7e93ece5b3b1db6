//! One pixel over another in each blend mode, rounded as Aseprite rounds it.

use std::array::from_fn;

use aseprite_loader::binary::blend_mode::BlendMode;

type Pixel = [i32; 4];
type Rgb = [f64; 3];

pub fn blend(mode: BlendMode, back: [u8; 4], front: [u8; 4], opacity: u8) -> [u8; 4] {
    let (back, front, opacity) = (back.map(i32::from), front.map(i32::from), i32::from(opacity));
    let mut result = over(back, front, opacity);
    // The mode counts only as far as there is something behind.
    if mode != BlendMode::Normal && back[3] != 0 {
        let [red, green, blue] = mix(mode, back, front);
        let mixed = over(back, [red, green, blue, front[3]], opacity);
        result = fade(result, mixed, back[3]);
        result = fade(result, mixed, times(back[3], times(front[3], opacity)));
    }
    result.map(|channel| channel as u8)
}

/// Of fractions of 255.
pub fn times(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    ((product >> 8) + product) >> 8
}

/// Of fractions of 255, and at most 1. Nothing divided by nothing is nothing.
fn ratio(a: i32, b: i32) -> i32 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => (a * 255 + b / 2) / b,
    }
}

fn over(back: Pixel, front: Pixel, opacity: i32) -> Pixel {
    let cover = times(front[3], opacity);
    if back[3] == 0 {
        return [front[0], front[1], front[2], cover];
    }
    let alpha = cover + back[3] - times(back[3], cover);
    from_fn(|at| if at == 3 { alpha } else { back[at] + (front[at] - back[at]) * cover / alpha })
}

fn fade(from: Pixel, to: Pixel, share: i32) -> Pixel {
    from_fn(|at| from[at] + times(to[at] - from[at], share))
}

fn mix(mode: BlendMode, back: Pixel, front: Pixel) -> [i32; 3] {
    let [below, above]: [Rgb; 2] =
        [back, front].map(|own| from_fn(|at| f64::from(own[at]) / 255.0));
    let (color, light) = match mode {
        BlendMode::Hue => (with_saturation(above, below), below),
        BlendMode::Saturation => (with_saturation(below, above), below),
        BlendMode::Color => (above, below),
        BlendMode::Luminosity => (below, above),
        _ => return from_fn(|at| mix_channel(mode, back[at], front[at])),
    };
    with_luminosity(color, light).map(|channel| ((channel * 255.0) as u8).into())
}

fn mix_channel(mode: BlendMode, back: i32, front: i32) -> i32 {
    let screen = |a, b| a + b - times(a, b);
    let light = |a, b| if b < 128 { times(a, 2 * b) } else { screen(a, 2 * b - 255) };
    match mode {
        BlendMode::Multiply => times(back, front),
        BlendMode::Screen => screen(back, front),
        BlendMode::Overlay => light(front, back),
        BlendMode::HardLight => light(back, front),
        BlendMode::SoftLight => soft_light(f64::from(back) / 255.0, f64::from(front) / 255.0),
        BlendMode::Darken => back.min(front),
        BlendMode::Lighten => back.max(front),
        BlendMode::ColorDodge => ratio(back, 255 - front),
        BlendMode::ColorBurn => 255 - ratio(255 - back, front),
        BlendMode::Difference => (back - front).abs(),
        BlendMode::Exclusion => back + front - 2 * times(back, front),
        BlendMode::Addition => (back + front).min(255),
        BlendMode::Subtract => (back - front).max(0),
        BlendMode::Divide => ratio(back, front),
        _ => front,
    }
}

fn soft_light(back: f64, front: f64) -> i32 {
    let lit = if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
    let reach = if front <= 0.5 { back * (1.0 - back) } else { lit - back };
    ((back + (2.0 * front - 1.0) * reach) * 255.0 + 0.5) as i32
}

fn extremes([red, green, blue]: Rgb) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn luminosity([red, green, blue]: Rgb) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn with_saturation(color: Rgb, model: Rgb) -> Rgb {
    let ((low, high), (model_low, model_high)) = (extremes(color), extremes(model));
    let wanted = model_high - model_low;
    color.map(|own| match own {
        _ if own == low => 0.0,
        _ if own == high => wanted,
        _ => (own - low) * wanted / (high - low),
    })
}

fn with_luminosity(color: Rgb, model: Rgb) -> Rgb {
    let shift = luminosity(model) - luminosity(color);
    let mut color = color.map(|own| own + shift);
    let (grey, (low, high)) = (luminosity(color), extremes(color));
    if low < 0.0 {
        color = color.map(|own| grey + (own - grey) * grey / (grey - low));
    }
    if high > 1.0 {
        color = color.map(|own| grey + (own - grey) * (1.0 - grey) / (high - grey));
    }
    color
}
