//! A frame with its cue, as a file for a slide or a paper.

use std::io::Cursor;

use image::ImageFormat;

use crate::cue::Mark;
use crate::cue::pixels::{self, ImageError};

/// The pixels that a model is shown, at the frame's own size and without loss.
pub fn png(stored: &[u8], mark: Option<&Mark>) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Cursor::new(Vec::new());
    pixels::render(stored, mark)?.write_to(&mut bytes, ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
