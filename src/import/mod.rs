//! Opens other people's files, and Trocar's own, into a library. One format lives in one file.
//!
//! Every file is read whole before any changes the library, so a bad file changes nothing,
//! and the kinds are applied in a fixed order, so the order of arrival does not matter.

mod box_table;
pub mod choice;
mod class_mask;
mod coco;
pub mod cvs;
mod detect;
#[cfg(not(target_arch = "wasm32"))]
mod disk;
pub mod endoscapes;
mod files;
mod halves;
mod images;
mod labels;
mod own;
mod predictions;
mod problem;
mod question;
mod recorded;
pub mod surgcheck;
mod table;
mod votes;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use detect::Found;
#[cfg(not(target_arch = "wasm32"))]
pub use disk::{Disk, open_paths};
pub use files::Listed;
use files::{File, Files, extension, stem};
use labels::Labels;
use predictions::PredictionFile;
pub use problem::{Level, Note, Problem, Report};

use crate::bundle::{Bundle, ImageRef};
use crate::hash::Sha256Hex;
use crate::library::Library;
use crate::model::RecordedFile;
use crate::run::Run;
use crate::text::counted;

/// Of more images than this, only those that a label or question names are kept.
/// All of Endoscapes is 58,813 frames, and its benchmarks use a fifth of them.
const MAX_UNNAMED_IMAGES: usize = 5_000;

/// Where an import's files come from and where their bytes are kept: the page, or the disk.
#[expect(async_fn_in_trait, reason = "imports run on one thread")]
pub trait Host {
    fn files(&self) -> Vec<Listed>;
    /// The bytes of the file at this index of `files`.
    async fn read(&mut self, index: usize) -> Result<Vec<u8>, String>;
    async fn keep(&mut self, hash: &Sha256Hex, bytes: Vec<u8>) -> Result<(), String>;
    async fn kept(&mut self, hash: &Sha256Hex) -> Option<Vec<u8>>;
    /// Called before each file. An error ends the import.
    async fn progress(&mut self, done: usize, total: usize, path: &str) -> Result<(), String>;
}

#[derive(Clone, Debug)]
pub struct Opened {
    /// The library with the files in it.
    pub library: Library,
    pub report: Report,
    /// The ids of the runs that the files held.
    pub runs: Vec<String>,
    /// The ids of the bundles that changed.
    pub bundles: Vec<String>,
}

/// What the files held, by kind.
#[derive(Default)]
struct Findings {
    bundles: Vec<(String, Bundle)>,
    runs: Vec<(String, Run)>,
    notes: Vec<(String, crate::inspect::Notes)>,
    halves: Vec<halves::Half>,
    predictions: Vec<PredictionFile>,
    cvs: Vec<(RecordedFile, cvs::Found)>,
    choice: Vec<(RecordedFile, choice::Found)>,
    labels: Vec<(String, Vec<Labels>, &'static str)>,
}

/// Opens the host's files on top of `before`. Fails only when the host stops it or cannot store a file.
pub async fn open(host: &mut impl Host, before: &Library) -> Result<Opened, String> {
    let mut report = Report::default();
    let mut files = Files::gather(host, &mut report).await;
    let (pictures, texts): (Vec<File>, Vec<File>) = std::mem::take(&mut files.list)
        .into_iter()
        .partition(|file| images::EXTENSIONS.contains(&extension(&file.path).as_str()));
    let total = pictures.len() + texts.len();

    let mut found = Findings::default();
    for (done, file) in texts.iter().enumerate() {
        host.progress(done, total, &file.path).await?;
        if !detect::EXTENSIONS.contains(&extension(&file.path).as_str()) {
            report.add(Level::Unused, &file.path, "Trocar does not read this kind of file");
            continue;
        }
        match files.read(host, file).await.and_then(|bytes| Ok((detect::read(&file.path, &bytes)?, bytes))) {
            Ok((content, bytes)) => found.add(host, &file.path, content, bytes, &mut report).await?,
            Err(problem) => report.problem(Level::Error, &file.path, problem),
        }
    }

    let mut library = before.clone();
    let manifests: Vec<(String, String)> =
        found.bundles.iter().map(|(path, bundle)| (path.clone(), bundle.id.clone())).collect();
    for (path, bundle) in found.bundles {
        report.add(Level::Opened, &path, format!("the bundle “{}”", bundle.title));
        own::add_bundle(&mut library, bundle);
    }
    halves::add(host, &mut library, found.halves, &mut report).await;
    for (path, labels, what) in found.labels {
        add_labels(&mut library, &path, labels, what, &mut report);
    }
    for (path, notes) in found.notes {
        let opened = format!("tags and notes on {}", counted(notes.len(), "item"));
        match notes.add_to(&mut library) {
            Ok(()) => report.add(Level::Opened, &path, opened),
            Err(cause) => report.add(Level::Error, &path, cause),
        }
    }
    let mut runs = Vec::new();
    for (path, run) in found.runs {
        report.add(Level::Opened, &path, format!("the run “{}”", run.name));
        runs.push(own::add_run(&mut library, run));
    }
    runs.extend(cvs::add(&mut library, found.cvs, &mut report));
    runs.extend(choice::add(&mut library, found.choice, &mut report));
    runs.extend(recorded::add(host, &mut library, found.predictions, &mut report).await);

    let images = read_images(host, &mut files, pictures, total, &mut library, &mut report).await?;
    let known = before.bundles.iter().flat_map(|bundle| bundle.images()).chain(before.waiting.images.values());
    let at_hand: HashMap<Sha256Hex, ImageRef> =
        known.chain(images.values()).map(|image| (image.sha256.clone(), image.clone())).collect();
    for (path, id) in manifests {
        let absent = own::settle_images(library.bundle_or(&id, Bundle::default), &at_hand);
        if absent > 0 {
            report.add(
                Level::Warning,
                &path,
                format!("{} missing; open the bundle's whole folder or zip", counted(absent, "image")),
            );
        }
    }
    images::place(&mut library, images, &mut report);

    let is_changed = |bundle: &&Arc<Bundle>| !before.bundle(&bundle.id).is_some_and(|old| Arc::ptr_eq(old, bundle));
    let bundles = library.bundles.iter().filter(is_changed).map(|bundle| bundle.id.clone()).collect();
    report.notes.sort_by_key(|note| note.level);
    Ok(Opened { library, report, runs, bundles })
}

impl Findings {
    async fn add(
        &mut self,
        host: &mut impl Host,
        path: &str,
        content: Found,
        bytes: Vec<u8>,
        report: &mut Report,
    ) -> Result<(), String> {
        // A file that may get a partner later is kept, to be read again then.
        let keep = async || {
            let file = RecordedFile { path: path.to_owned(), sha256: Sha256Hex::of(&bytes) };
            host.keep(&file.sha256, bytes).await.map(|()| file)
        };
        match content {
            Found::Bundle(bundle) => self.bundles.push((path.to_owned(), *bundle)),
            Found::Run(run) => self.runs.push((path.to_owned(), *run)),
            Found::Notes(notes) => self.notes.push((path.to_owned(), notes)),
            Found::Questions(questions) => self.halves.push((keep().await?, questions)),
            Found::Predictions(rows) => self.predictions.push(PredictionFile { file: keep().await?, rows }),
            Found::Labels(labels, what) => self.labels.push((path.to_owned(), labels, what)),
            Found::Cvs(found) => self.cvs.push((keep().await?, *found)),
            Found::Choice(found) => self.choice.push((keep().await?, *found)),
            Found::Unknown(why) => report.add(Level::Unused, path, why),
        }
        Ok(())
    }
}

fn add_labels(library: &mut Library, path: &str, labels: Vec<Labels>, what: &str, report: &mut Report) {
    let bundle = endoscapes::bundle(library);
    let count = labels.len();
    let refused: Vec<String> = labels
        .into_iter()
        .filter_map(|labels| labels.clone().apply(endoscapes::frame(bundle, &labels.frame)).err())
        .collect();
    endoscapes::list_cvs_items(bundle);
    report.add(Level::Opened, path, format!("{what} for {}", counted(count - refused.len(), "Endoscapes frame")));
    if let Some(first) = refused.first() {
        report.add(
            Level::Warning,
            path,
            format!("the labels of {} were not used: {first}", counted(refused.len(), "frame")),
        );
    }
}

/// Stores the pictures and returns them by path. Class masks become regions.
async fn read_images(
    host: &mut impl Host,
    files: &mut Files,
    mut pictures: Vec<File>,
    total: usize,
    library: &mut Library,
    report: &mut Report,
) -> Result<BTreeMap<String, ImageRef>, String> {
    if pictures.len() > MAX_UNNAMED_IMAGES {
        let wanted = images::wanted_stems(library);
        let is_wanted = |path: &str| {
            wanted.contains(&stem(path).to_lowercase())
                || class_mask::may_be_mask(path)
                || Sha256Hex::try_from(stem(path).to_owned()).is_ok()
        };
        let unnamed: Vec<String> =
            pictures.extract_if(.., |file| !is_wanted(&file.path)).map(|file| file.path).collect();
        if !unnamed.is_empty() {
            let why = "no open label or question names them, and over 5,000 images came at once";
            report.add(
                Level::Warning,
                &images::shared_name(&unnamed),
                format!("{} passed over: {why}", counted(unnamed.len(), "image")),
            );
        }
    }
    let (mut images, mut masks, mut links) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (index, file) in pictures.iter().enumerate() {
        host.progress(total - pictures.len() + index, total, &file.path).await?;
        match files.read(host, file).await.and_then(|bytes| images::read(&file.path, bytes)) {
            Ok(images::Content::Picture(image, bytes)) => {
                host.keep(&image.sha256, bytes).await?;
                images.insert(file.path.clone(), image);
            }
            Ok(images::Content::Mask(labels)) => masks.push(labels),
            Ok(images::Content::Link) => links.push(&file.path),
            Err(problem) => report.problem(Level::Error, &file.path, problem),
        }
    }
    if !links.is_empty() {
        report.add(Level::Unused, &images::shared_name(&links), "links to images, not images");
    }
    if !masks.is_empty() {
        let name = images::shared_name(&masks.iter().map(|labels| &labels.frame).collect::<Vec<_>>());
        add_labels(library, &name, masks, "class masks", report);
    }
    Ok(images)
}
