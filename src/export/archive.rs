//! Zip files: a bundle with its images and runs, or any other set of files.

use std::collections::BTreeSet;
use std::io::{Cursor, Seek, Write};

use zip::ZipWriter;
use zip::result::ZipError;
use zip::write::StreamWriter;

use crate::bundle::Bundle;
use crate::format;
use crate::hash::Sha256Hex;
use crate::library::backup::add_entry;
use crate::run::Run;

pub struct Archive<W: Write + Seek = Cursor<Vec<u8>>>(ZipWriter<W>);

impl Default for Archive {
    fn default() -> Self {
        Self(ZipWriter::new(Cursor::new(Vec::new())))
    }
}

impl Archive {
    pub fn finish(self) -> Result<Vec<u8>, ZipError> {
        Ok(self.0.finish()?.into_inner())
    }

    /// Starts a bundle's zip. The caller then passes each of the returned images to `add_image`.
    pub fn of_bundle(bundle: &Bundle, runs: &[&Run]) -> Result<(Self, BTreeSet<Sha256Hex>), ZipError> {
        let mut archive = Self::default();
        let images = archive.add_bundle(bundle, runs)?;
        Ok((archive, images))
    }
}

impl<W: Write> Archive<StreamWriter<W>> {
    /// A zip that is written straight on, and never held.
    pub fn streaming(out: W) -> Self {
        Self(ZipWriter::new_stream(out))
    }

    pub fn close(self) -> Result<W, ZipError> {
        Ok(self.0.finish()?.into_inner())
    }
}

impl<W: Write + Seek> Archive<W> {
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<(), ZipError> {
        add_entry(&mut self.0, path, bytes)
    }

    /// Adds the manifest and the runs, and returns the images that they need.
    pub fn add_bundle(&mut self, bundle: &Bundle, runs: &[&Run]) -> Result<BTreeSet<Sha256Hex>, ZipError> {
        let mut images: BTreeSet<Sha256Hex> = bundle.images().map(|image| image.sha256.clone()).collect();
        self.add(format::MANIFEST_NAME, format::write_bundle(bundle).as_bytes())?;
        for run in runs {
            self.add(&format!("runs/{}.json", run.id), format::write_run(run).as_bytes())?;
            images.extend(run.images().into_iter().map(|image| image.sha256.clone()));
        }
        Ok(images)
    }

    pub fn add_image(&mut self, hash: &Sha256Hex, bytes: &[u8]) -> Result<(), ZipError> {
        let extension =
            image::guess_format(bytes).ok().and_then(|format| format.extensions_str().first()).unwrap_or(&"jpg");
        self.add(&format!("images/{hash}.{extension}"), bytes)
    }
}

/// The frames that the runs ask about, with no questions, so that opening it over the whole bundle replaces none.
pub fn frames_of(bundle: &Bundle, runs: &[&Run]) -> Bundle {
    let paired = runs.iter().filter_map(|run| run.paired()).flat_map(|plan| &plan.pairs).map(|pair| &pair.frame);
    let judged = runs.iter().filter_map(|run| run.cvs()).flat_map(|plan| &plan.frames).map(|frame| &frame.name);
    let chosen = runs.iter().filter_map(|run| run.choice()).flat_map(|plan| &plan.questions).map(|it| &it.item.frame);
    let names: BTreeSet<&String> = paired.chain(judged).chain(chosen).collect();
    let mut part = Bundle { pairs: Vec::new(), choices: Vec::new(), cvs: Vec::new(), ..bundle.clone() };
    part.frames.retain(|name, _| names.contains(name));
    part
}
