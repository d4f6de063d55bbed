//! An image at ever smaller sizes, so that it shrinks without shimmer and fits any texture limit.

use std::borrow::Cow;

use image::{Rgb, RgbImage};

/// The image and its successive halves down to one pixel, leaving out those with a side over `max_side`.
pub fn levels(image: &RgbImage, max_side: u32) -> Vec<Cow<'_, RgbImage>> {
    let longest = |level: &RgbImage| level.width().max(level.height());
    let first = if image.is_empty() { Cow::Owned(RgbImage::new(1, 1)) } else { Cow::Borrowed(image) };
    std::iter::successors(Some(first), |level| (longest(level) > 1).then(|| Cow::Owned(halved(level))))
        .filter(|level| longest(level) <= max_side)
        .collect()
}

/// Opaque RGBA bytes, which textures and canvases need.
pub fn rgba(image: &RgbImage) -> Vec<u8> {
    let mut bytes = vec![255; image.len() / 3 * 4];
    for (to, from) in bytes.as_chunks_mut::<4>().0.iter_mut().zip(image.as_chunks::<3>().0) {
        [to[0], to[1], to[2]] = *from;
    }
    bytes
}

/// Averages blocks of two by two. An odd row or column joins the last block.
fn halved(image: &RgbImage) -> RgbImage {
    let (width, height) = ((image.width() / 2).max(1), (image.height() / 2).max(1));
    let block = |at: u32, blocks: u32, side: u32| 2 * at..if at + 1 == blocks { side } else { 2 * at + 2 };
    RgbImage::from_fn(width, height, |x, y| {
        let (mut sum, mut count) = ([0u32; 3], 0);
        for row in block(y, height, image.height()) {
            for column in block(x, width, image.width()) {
                let [red, green, blue] = image.get_pixel(column, row).0;
                sum = [sum[0] + u32::from(red), sum[1] + u32::from(green), sum[2] + u32::from(blue)];
                count += 1;
            }
        }
        Rgb(sum.map(|channel| ((channel + count / 2) / count) as u8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_start_within_the_limit_and_end_at_one_pixel() {
        let sizes = |image: RgbImage| levels(&image, 10).iter().map(|level| level.dimensions()).collect::<Vec<_>>();
        assert_eq!(sizes(RgbImage::new(43, 9)), [(10, 2), (5, 1), (2, 1), (1, 1)]);
        assert_eq!(sizes(RgbImage::new(0, 5)), [(1, 1)]);
    }

    #[test]
    fn a_chequerboard_shrinks_to_its_mean() {
        let board = RgbImage::from_fn(4, 2, |x, y| Rgb([((x + y) % 2 * 200) as u8, 10, 20]));
        assert_eq!(rgba(&levels(&board, 4)[1]), [100, 10, 20, 255, 100, 10, 20, 255]);
    }
}
