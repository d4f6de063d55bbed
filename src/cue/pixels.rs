//! Decoding, marking and encoding images on the CPU, so that a model's input never depends on a GPU.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, ImageDecoder, ImageReader, Rgb, RgbImage};

use super::{Mark, Triangle};
use crate::bundle::{ImageRef, Point};
use crate::hash::Sha256Hex;

/// The largest image that is opened: above 8K video and most phone photographs.
pub const MAX_PIXELS: u64 = 64_000_000;
/// With no chroma subsampling, this keeps a thin red line red.
const JPEG_QUALITY: u8 = 95;
/// An image whose channels each vary by no more than this shows nothing.
const BLANK_RANGE: u8 = 12;

#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    #[error("the image cannot be read ({0})")]
    Codec(#[from] image::ImageError),
    #[error("the image is {0} x {1}, over the limit of 64 megapixels")]
    TooLarge(u32, u32),
}

/// Decodes a JPEG, PNG or WebP the way it is meant to be seen, with any EXIF rotation applied.
pub fn decode_any(bytes: &[u8]) -> Result<DynamicImage, ImageError> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes)?).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ImageError::TooLarge(width, height));
    }
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// Decodes to 8-bit RGB. Transparent pixels are laid over black, as the viewer shows them.
pub fn decode(bytes: &[u8]) -> Result<RgbImage, ImageError> {
    let image = decode_any(bytes)?;
    if !image.color().has_alpha() {
        return Ok(image.into_rgb8());
    }
    let rgba = image.into_rgba8();
    Ok(RgbImage::from_fn(rgba.width(), rgba.height(), |x, y| {
        let [red, green, blue, alpha] = rgba.get_pixel(x, y).0;
        Rgb([red, green, blue].map(|channel| (u16::from(channel) * u16::from(alpha) / 255) as u8))
    }))
}

/// Checks that the bytes are a whole image, and describes it.
pub fn describe(bytes: &[u8]) -> Result<ImageRef, ImageError> {
    let image = decode(bytes)?;
    Ok(ImageRef { sha256: Sha256Hex::of(bytes), width: image.width(), height: image.height(), blank: is_blank(&image) })
}

fn is_blank(image: &RgbImage) -> bool {
    let mut pixels = image.pixels();
    let Some(first) = pixels.next() else { return true };
    pixels.all(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(first[channel]) <= BLANK_RANGE))
}

/// Paints every pixel whose centre is inside the mark, with no smoothing, as a GPU does.
pub fn draw(image: &mut RgbImage, mark: &Mark) {
    for triangle in mark.triangles(image.height()) {
        let span = |axis: fn(&Point) -> f32, limit: u32| {
            let low = triangle.iter().map(axis).fold(f32::MAX, f32::min);
            let high = triangle.iter().map(axis).fold(f32::MIN, f32::max);
            (low.floor() as u32)..(high.ceil() as u32).min(limit)
        };
        for y in span(|point| point.y, image.height()) {
            for x in span(|point| point.x, image.width()) {
                if covers(&triangle, f64::from(x) + 0.5, f64::from(y) + 0.5) {
                    image.put_pixel(x, y, Rgb(Mark::COLOUR));
                }
            }
        }
    }
}

fn covers([a, b, c]: &Triangle, x: f64, y: f64) -> bool {
    let side = |from: &Point, to: &Point| {
        f64::from(to.x - from.x) * (y - f64::from(from.y)) - f64::from(to.y - from.y) * (x - f64::from(from.x))
    };
    let sides = [side(a, b), side(b, c), side(c, a)];
    sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
}

/// Decodes a stored image and draws the mark, if any, on it.
pub fn render(bytes: &[u8], mark: Option<&Mark>) -> Result<RgbImage, ImageError> {
    let mut image = decode(bytes)?;
    if let Some(mark) = mark {
        draw(&mut image, mark);
    }
    Ok(image)
}

/// The bytes that are sent or exported. Encoding afresh also drops the source file's metadata.
pub fn encode_jpeg(image: &RgbImage) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(image)?;
    Ok(bytes)
}
