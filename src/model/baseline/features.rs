//! Colour and texture of parts of an image, from a fixed number of samples whatever its size.

use image::{Rgb, RgbImage};

use super::marks::is_cue_red;
use super::patches::patches;
use crate::bundle::Rect;

/// Three greys, then hues by two saturations by two brightnesses.
const COLOUR_BINS: usize = 3 + (HUE_EDGES.len() + 1) * 4;
/// In degrees, from 300 round through red. Tissue is red to yellow, so that range is cut finest.
const HUE_EDGES: [f32; 6] = [-12.0, 6.0, 22.0, 45.0, 80.0, 170.0];

/// The length of what [`window`] returns.
pub const WINDOW_FEATURES: usize = COLOUR_BINS + 7;

pub fn whole(image: &RgbImage) -> Rect {
    Rect::new(0.0, 0.0, image.width() as f32, image.height() as f32)
}

/// One part of an area that is cut into `parts` by `parts`.
pub fn part(area: Rect, parts: u8, column: u8, row: u8) -> Rect {
    let (width, height) = (area.width / f32::from(parts), area.height / f32::from(parts));
    Rect::new(area.x + f32::from(column) * width, area.y + f32::from(row) * height, width, height)
}

/// Describes an area from `side` by `side` samples. A cue's red and whatever lies off the image are left out.
pub fn window(image: &RgbImage, area: Rect, side: u32) -> [f32; WINDOW_FEATURES] {
    let mut features = [0.0; WINDOW_FEATURES];
    let (bins, moments) = features.split_at_mut(COLOUR_BINS);
    let reach = (image.height() / 160).max(1);
    let look = |x: u32, y: u32| image.get_pixel_checked(x, y).copied().filter(|&pixel| !is_cue_red(pixel));
    let mut count = 0.0f32;
    for (column, row) in (0..side).flat_map(|row| (0..side).map(move |column| (column, row))) {
        let x = area.x + area.width * (column as f32 + 0.5) / side as f32;
        let y = area.y + area.height * (row as f32 + 0.5) / side as f32;
        let Some(pixel) = look(x as u32, y as u32).filter(|_| x >= 0.0 && y >= 0.0) else { continue };
        let (x, y, light) = (x as u32, y as u32, brightness(pixel));
        let change = |other: Option<Rgb<u8>>| other.map_or(0.0, |other| (brightness(other) - light).abs());
        let [red, green, blue] = pixel.0.map(|channel| f32::from(channel) / (3.0 * 255.0 * light + 1.0));
        let sample = [red, green, blue, light, light * light, change(look(x + reach, y)), change(look(x, y + reach))];
        moments.iter_mut().zip(sample).for_each(|(sum, value)| *sum += value);
        bins[colour_bin(pixel)] += 1.0;
        count += 1.0;
    }
    features.iter_mut().for_each(|sum| *sum /= count.max(1.0));
    // The mean square becomes the variance.
    features[COLOUR_BINS + 4] -= features[COLOUR_BINS + 3] * features[COLOUR_BINS + 3];
    features
}

/// Describes the whole frame, each cell of a three by three grid, and the patches that look like instruments.
pub fn frame(image: &RgbImage) -> Vec<f32> {
    let mut features = window(image, whole(image), 48).to_vec();
    for cell in 0..9 {
        features.extend(window(image, part(whole(image), 3, cell % 3, cell / 3), 20));
    }
    features.extend(instrument_patches(image));
    features
}

/// The sizes of the largest dull, cool patches, and how many there are above each of several sizes.
///
/// Tissue is warm or bright and the scope's rim is black, so these are mostly shafts.
fn instrument_patches(image: &RgbImage) -> Vec<f32> {
    const COLUMNS: usize = 96;
    const ROWS: usize = 54;
    let is_shaft = |at: usize| {
        let (x, y) = (at % COLUMNS * image.width() as usize / COLUMNS, at / COLUMNS * image.height() as usize / ROWS);
        image.get_pixel_checked(x as u32, y as u32).is_some_and(|&Rgb([red, green, blue])| {
            (20..120).contains(&red) && red <= blue.saturating_add(6) && green <= blue.saturating_add(6)
        })
    };
    let patches = patches((0..COLUMNS * ROWS).map(is_shaft).collect(), COLUMNS, 1);
    let mut sizes: Vec<usize> = patches.iter().map(Vec::len).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let largest = (0..4).map(|rank| sizes.get(rank).copied().unwrap_or(0));
    let counts = [6, 9, 12, 16, 20, 26, 32, 40].map(|least| sizes.partition_point(|&size| size >= least));
    largest.chain(counts).map(|number| number as f32).collect()
}

fn brightness(pixel: Rgb<u8>) -> f32 {
    pixel.0.map(f32::from).iter().sum::<f32>() / (3.0 * 255.0)
}

fn colour_bin(pixel: Rgb<u8>) -> usize {
    let [red, green, blue] = pixel.0.map(f32::from);
    let value = red.max(green).max(blue);
    let chroma = value - red.min(green).min(blue);
    if chroma <= (0.15 * value).max(10.0) {
        return usize::from(value > 70.0) + usize::from(value > 170.0);
    }
    let sector = if value == red {
        (green - blue) / chroma
    } else if value == green {
        2.0 + (blue - red) / chroma
    } else {
        4.0 + (red - green) / chroma
    };
    let hue = HUE_EDGES.iter().filter(|&&edge| 60.0 * sector > edge).count();
    3 + hue * 4 + usize::from(chroma > 0.45 * value) * 2 + usize::from(value > 150.0)
}
