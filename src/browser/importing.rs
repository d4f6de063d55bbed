//! The import as errands. A worker reads the files by range, and loads and saves the library itself.

use std::io;

use futures::future::{FutureExt, LocalBoxFuture};
use js_sys::{Array, Promise, Uint8Array};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileReaderSync};

use super::files::{PageHost, Source};
use super::store::Store;
use super::worker::{Desk, Errand};
use super::{Watcher, breathe, describe, now};
use crate::catalogue::Download;
use crate::format::to_json;
use crate::hash::Sha256Hex;
use crate::import::{self, Host, Input, Listed, Opened, Options, Pictures, Ranged, Report};
use crate::library::Library;

/// Files are stored in transactions of about this size. One each would cost more than the files themselves.
const BATCH_BYTES: usize = 8_000_000;
const BATCH_FILES: usize = 500;
/// How long images are stored before the library shows them. Each time, the whole benchmark is written and read.
const SPELL_MS: u64 = 12_000;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["crypto", "subtle"])]
    fn digest(algorithm: &str, bytes: &Uint8Array) -> Result<Promise, JsValue>;
}

/// A source without its `File`, which travels as the attachment of the same index.
#[derive(Serialize, Deserialize)]
pub enum Given {
    Picked(String),
    Downloaded(Download),
}

impl Given {
    pub fn all(sources: &[Source]) -> (Vec<Self>, Array) {
        let part = |source: &Source| match source {
            Source::Picked { path, file } => (Self::Picked(path.clone()), JsValue::from(file)),
            Source::Downloaded(file) => (Self::Downloaded(file.clone()), JsValue::NULL),
        };
        sources.iter().map(part).unzip()
    }
}

/// Opens files into the stored library.
#[derive(Serialize, Deserialize)]
pub struct Open {
    pub sources: Vec<Given>,
    /// The ids of the runs that the page is working on.
    pub busy: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub report: Report,
    pub runs: Vec<String>,
    pub bundles: Vec<String>,
    /// The paths of the images that are left for `ReadLater`, and the indices of the sources that hold them.
    pub later: (Vec<String>, Vec<usize>),
}

impl Errand for Open {
    type Output = Summary;

    async fn run(self, desk: &Desk) -> Result<Summary, String> {
        let before = desk.library().await?;
        let progress = Progress(Some(desk));
        let (mut host, mut options) = (Batching::at(desk, &progress, self.sources), Options::default());
        options.defers_images = true;
        let outcome = import::open_with(&mut host, &before, &options).await?;
        desk.step(1, 1, "Saving").await?;
        let latest = desk.library().await?;
        if let Some(run) = outcome.endangered(&before, &latest, &self.busy) {
            return Err(format!(
                "These files would rewrite “{}”, which is running. Pause it and open them again.",
                run.name
            ));
        }
        desk.save(&before, &outcome.opened.library).await?;
        let sources = outcome.sources_of_later(&host.files());
        let Opened { report, runs, bundles, .. } = outcome.opened;
        Ok(Summary { report, runs, bundles, later: (outcome.later, sources) })
    }
}

/// Changes nothing, but has the worker load the readers and run them once.
#[derive(Serialize, Deserialize)]
pub struct Wake;

impl Errand for Wake {
    type Output = ();

    async fn run(self, _: &Desk) -> Result<(), String> {
        super::rehearsal::rehearse().await
    }
}

/// Stores images from the first for a spell, and gives how many it dealt with. No benchmark shows them until what it
/// hands back is attached to `Place`. Class masks make that too long for the page to parse.
#[derive(Serialize, Deserialize)]
pub struct ReadLater {
    pub sources: Vec<Given>,
    pub paths: Vec<String>,
}

impl Errand for ReadLater {
    type Output = usize;

    async fn run(self, desk: &Desk) -> Result<usize, String> {
        let pictures = self.pictures(desk).await?;
        desk.hand_back(to_json(&pictures).into());
        Ok(pictures.count)
    }
}

impl ReadLater {
    async fn pictures(self, desk: &Desk) -> Result<Pictures, String> {
        let progress = Progress(Some(desk));
        let (mut host, end) = (Batching::at(desk, &progress, self.sources), now() + SPELL_MS);
        import::read_later(&mut host, &self.paths, || now() > end).await
    }
}

/// Gives stored images to their frames. Returns the ids of the bundles that it wrote, and what there is to say.
/// What is written to those bundles while it saves is lost, so the sender must see to that.
#[derive(Serialize, Deserialize)]
pub struct Place;

impl Errand for Place {
    type Output = (Vec<String>, Report);

    async fn run(self, desk: &Desk) -> Result<Self::Output, String> {
        let json = desk.attachments.get(0).as_string().unwrap_or_default();
        place(&serde_json::from_str(&json).map_err(|error| error.to_string())?, desk).await
    }
}

async fn place(pictures: &Pictures, desk: &Desk) -> Result<(Vec<String>, Report), String> {
    // Another tab may be at work, so the images go into what is stored at the last moment.
    let mut before = desk.library().await?;
    loop {
        let (mut after, mut report) = (before.clone(), Report::default());
        pictures.add(&mut after, &mut report);
        let latest = desk.library().await?;
        if latest.bundles == before.bundles && latest.waiting == before.waiting {
            desk.save(&before, &after).await?;
            return Ok((after.bundles_changed_since(&before).map(|bundle| bundle.id.clone()).collect(), report));
        }
        before = latest;
    }
}

/// `ReadLater` and then `Place`, for a sender that changes nothing meanwhile. Gives how many images it dealt with.
#[derive(Serialize, Deserialize)]
pub struct StoreLater {
    pub sources: Vec<Given>,
    pub paths: Vec<String>,
}

impl Errand for StoreLater {
    type Output = (usize, Report);

    async fn run(self, desk: &Desk) -> Result<Self::Output, String> {
        let pictures = ReadLater { sources: self.sources, paths: self.paths }.pictures(desk).await?;
        Ok((pictures.count, place(&pictures, desk).await?.1))
    }
}

pub type OpenHere = fn(Store, Vec<Source>, Library) -> LocalBoxFuture<'static, Result<Opened, String>>;

/// The import for a store that no worker can see. The caller commits the result.
pub fn open_here(
    store: Store,
    sources: Vec<Source>,
    before: Library,
) -> LocalBoxFuture<'static, Result<Opened, String>> {
    let opening = async move {
        let host = PageHost { sources, store, watcher: &Progress(None) };
        import::open(&mut Batching { host, batch: Vec::new(), fault: None }, &before).await
    };
    opening.boxed_local()
}

/// One type for the worker and the page, so that the readers are compiled once.
struct Progress<'a>(Option<&'a Desk>);

impl Watcher for Progress<'_> {
    async fn step(&self, done: usize, total: usize, doing: &str) -> Result<(), String> {
        match self.0 {
            Some(desk) => desk.step(done, total, doing).await,
            None => breathe().map(Ok).await,
        }
    }
}

struct Batching<'a> {
    host: PageHost<'a, Progress<'a>>,
    batch: Vec<(Sha256Hex, Vec<u8>)>,
    /// Why a kept file could not be read. It would pass for one that is gone, so the import fails at its next flush.
    fault: Option<String>,
}

impl<'a> Batching<'a> {
    fn at(desk: &'a Desk, watcher: &'a Progress<'a>, given: Vec<Given>) -> Self {
        let source = |(given, file): (Given, JsValue)| match given {
            Given::Picked(path) => Source::Picked { path, file: file.unchecked_into() },
            Given::Downloaded(file) => Source::Downloaded(file),
        };
        let sources = given.into_iter().zip(desk.attachments.iter()).map(source).collect();
        Self { host: PageHost { sources, store: desk.store.clone(), watcher }, batch: Vec::new(), fault: None }
    }
}

impl Host for Batching<'_> {
    fn files(&self) -> Vec<Listed> {
        self.host.files()
    }

    async fn read(&mut self, index: usize) -> Result<Vec<u8>, String> {
        self.host.read(index).await
    }

    async fn keep(&mut self, hash: &Sha256Hex, bytes: Vec<u8>) -> Result<(), String> {
        self.batch.push((hash.clone(), bytes));
        if self.batch.len() >= BATCH_FILES
            || self.batch.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() >= BATCH_BYTES
        {
            self.flush().await?;
        }
        Ok(())
    }

    async fn kept(&mut self, hash: &Sha256Hex) -> Option<Vec<u8>> {
        let read = async {
            self.flush().await?;
            Ok::<_, String>(self.host.store.read_file(hash).await?)
        };
        read.await.map_err(|cause| self.fault = Some(cause)).ok()?
    }

    async fn progress(&mut self, done: usize, total: usize, path: &str) -> Result<(), String> {
        self.host.progress(done, total, path).await
    }

    /// Only a worker may wait for a file without yielding.
    fn ranged(&mut self, index: usize) -> Option<Input> {
        let Source::Picked { file, .. } = self.host.sources.get(index)? else { return None };
        Some(Input::new(Slices(file.clone(), FileReaderSync::new().ok()?), file.size() as u64))
    }

    /// The browser's own SHA-256 is many times quicker, but only a page that is served securely has it.
    async fn hash(&self, bytes: &[u8]) -> Sha256Hex {
        let own = async {
            let made = JsFuture::from(digest("SHA-256", &bytes.into()).ok()?).await.ok()?;
            hex::encode(Uint8Array::new(&made).to_vec()).try_into().ok()
        };
        own.await.unwrap_or_else(|| Sha256Hex::of(bytes))
    }

    async fn flush(&mut self) -> Result<(), String> {
        self.fault.clone().map_or(Ok(()), Err)?;
        if !self.batch.is_empty() {
            self.host.store.put_files(&self.batch).await?;
            self.batch.clear();
        }
        Ok(())
    }
}

struct Slices(File, FileReaderSync);

impl Ranged for Slices {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let slice = self.0.slice_with_f64_and_f64(offset as f64, (offset + buffer.len() as u64) as f64);
        let read = slice.and_then(|slice| self.1.read_as_array_buffer(&slice));
        let bytes = Uint8Array::new(&read.map_err(|error| io::Error::other(describe(error)))?.into());
        if bytes.length() as usize != buffer.len() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}
