//! Turns a prompt's pictures into pixels or data addresses, keeping only the latest few.

use std::collections::VecDeque;
use std::rc::Rc;

use image::RgbImage;

use super::store::Store;
use crate::bundle::ImageRef;
use crate::cue::{Picture, pixels};
use crate::hash::Sha256Hex;
use crate::model::chat::{self, DataUrl};
use crate::model::{Prompt, Request};

/// Enough for a prompt's exemplars and the frame in hand.
const KEPT_PICTURES: usize = 12;
pub const MISSING_IMAGE: &str =
    "A frame's image is no longer stored in this browser. Open the benchmark's images again.";

pub async fn plain(store: &Store, image: &ImageRef) -> Result<RgbImage, String> {
    pixels::decode(&store.file(&image.sha256).await.ok_or(MISSING_IMAGE)?).map_err(|error| error.to_string())
}

/// Draws pictures as `I`. Calls come sorted by picture, so each image is decoded once and each picture drawn once.
pub struct Easel<I> {
    store: Store,
    finish: fn(RgbImage) -> Result<I, String>,
    decoded: Option<(Sha256Hex, RgbImage)>,
    drawn: VecDeque<(Picture, I)>,
}

impl Easel<Rc<RgbImage>> {
    /// For a baseline.
    pub fn pixels(store: &Store) -> Self {
        Self::new(store, |image| Ok(Rc::new(image)))
    }
}

impl Easel<Rc<[u8]>> {
    /// For an export.
    pub fn jpeg(store: &Store) -> Self {
        Self::new(store, |image| Ok(encode(&image)?.into()))
    }
}

impl Easel<DataUrl> {
    /// For an endpoint.
    pub fn data_urls(store: &Store) -> Self {
        Self::new(store, |image| Ok(chat::data_url(&encode(&image)?)))
    }
}

fn encode(image: &RgbImage) -> Result<Vec<u8>, String> {
    pixels::encode_jpeg(image).map_err(|error| error.to_string())
}

impl<I: Clone> Easel<I> {
    fn new(store: &Store, finish: fn(RgbImage) -> Result<I, String>) -> Self {
        Self { store: store.clone(), finish, decoded: None, drawn: VecDeque::new() }
    }

    pub async fn draw(&mut self, picture: &Picture) -> Result<I, String> {
        let known = self.drawn.iter().position(|(known, _)| known == picture).and_then(|at| self.drawn.remove(at));
        let drawn = match known {
            Some((_, drawn)) => drawn,
            None => {
                let decoded = match self.decoded.take().filter(|(hash, _)| *hash == picture.image.sha256) {
                    Some((_, decoded)) => decoded,
                    None => plain(&self.store, &picture.image).await?,
                };
                let mut image = decoded.clone();
                self.decoded = Some((picture.image.sha256.clone(), decoded));
                picture.mark.iter().for_each(|mark| pixels::draw(&mut image, mark));
                (self.finish)(image)?
            }
        };
        self.drawn.push_front((picture.clone(), drawn.clone()));
        self.drawn.truncate(KEPT_PICTURES);
        Ok(drawn)
    }

    pub async fn request(&mut self, prompt: &Prompt) -> Result<Request<I>, String> {
        let mut images = VecDeque::new();
        for picture in prompt.pictures() {
            images.push_back(self.draw(picture).await?);
        }
        prompt.to_request(|_| images.pop_front().ok_or_else(|| MISSING_IMAGE.to_owned()))
    }
}
