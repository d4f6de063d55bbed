//! Zip files: a bundle with its images and runs, or any other set of files.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::bundle::Bundle;
use crate::format;
use crate::hash::Sha256Hex;
use crate::run::{Run, Work};

pub struct Archive(ZipWriter<Cursor<Vec<u8>>>);

impl Default for Archive {
    fn default() -> Self {
        Self(ZipWriter::new(Cursor::new(Vec::new())))
    }
}

impl Archive {
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<(), ZipError> {
        let method =
            if image::guess_format(bytes).is_ok() { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        self.0.start_file(path, SimpleFileOptions::DEFAULT.compression_method(method))?;
        Ok(self.0.write_all(bytes)?)
    }

    pub fn finish(self) -> Result<Vec<u8>, ZipError> {
        Ok(self.0.finish()?.into_inner())
    }

    /// Starts a bundle's zip. The caller then passes each of the returned images to `add_image`.
    pub fn of_bundle(bundle: &Bundle, runs: &[&Run]) -> Result<(Self, BTreeSet<Sha256Hex>), ZipError> {
        let mut archive = Self::default();
        let mut images: BTreeSet<Sha256Hex> = bundle.images().map(|image| image.sha256.clone()).collect();
        archive.add(format::MANIFEST_NAME, format::write_bundle(bundle).as_bytes())?;
        for run in runs {
            archive.add(&format!("runs/{}.json", run.id), format::write_run(run).as_bytes())?;
            for call in run.calls(Work::Answers) {
                images.extend(call.prompt.pictures().map(|picture| picture.image.sha256.clone()));
            }
        }
        Ok((archive, images))
    }

    pub fn add_image(&mut self, hash: &Sha256Hex, bytes: &[u8]) -> Result<(), ZipError> {
        let extension =
            image::guess_format(bytes).ok().and_then(|format| format.extensions_str().first()).unwrap_or(&"jpg");
        self.add(&format!("images/{hash}.{extension}"), bytes)
    }
}
