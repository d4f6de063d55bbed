//! The ways that things get into the library: files, downloads and the phantom.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;

use super::app::App;
use super::results;
use super::route::Route;
use super::task::Task;
use crate::browser::files::{self, PageHost, Source};
use crate::browser::{Watcher, baselines};
use crate::bundle::{Bundle, set};
use crate::catalogue::Listing;
use crate::generate::pairs::{self, Recipe};
use crate::generate::phantom::{self, Phantom};
use crate::hash::Sha256Hex;
use crate::import::{self, Level, Opened};
use crate::model::Responder;
use crate::model::baseline::BaselineKind;
use crate::protocol::paired::{Asking, Condition, PairedPlan};
use crate::protocol::subset::Subset;
use crate::run::Plan;

/// The wording baseline first, since a report leads with its first run.
const BASELINES: [BaselineKind; 4] =
    [BaselineKind::Wording, BaselineKind::Pixel, BaselineKind::Majority, BaselineKind::Random];

impl App {
    /// Imports files, and goes to what they held.
    pub fn open_files(self, sources: impl Future<Output = Result<Vec<Source>, String>> + 'static) {
        self.work("Opening files", async move |task| {
            let opened = self.import(sources.await?, task).await?;
            self.show_opened(opened, task).await;
            Ok(())
        });
    }

    /// Downloads a catalogue entry, and goes to what it held.
    pub fn open_listing(self, listing: Listing) {
        self.work(&format!("Opening {}", listing.title), async move |task| {
            let opened = self.import_listing(listing, task).await?;
            self.show_opened(opened, task).await;
            Ok(())
        });
    }

    pub async fn import_listing(self, listing: Listing, task: &Task) -> Result<Opened, String> {
        self.import(files::fetch(&self.store(), listing.files, task).await?, task).await
    }

    pub async fn import(self, sources: Vec<Source>, task: &Task) -> Result<Opened, String> {
        let before = self.library.get_untracked();
        let opened = import::open(&mut PageHost { sources, store: self.store(), watcher: task }, &before).await?;
        task.stage("Saving").await;
        self.commit(&before, &opened.library).await?;
        Ok(opened)
    }

    async fn show_opened(self, opened: Opened, task: &Task) {
        let runs: Vec<_> = opened.runs.iter().filter_map(|id| opened.library.run(id)).collect();
        // Frames that are added while looking at a result belong to that result, so the view stays.
        let may_leave = ["", "catalogue"].contains(&self.here().page.as_str());
        match (&runs[..], &opened.bundles[..]) {
            _ if opened.report.at(Level::Error).next().is_some() => {}
            ([_, ..], _) => {
                task.stage("Scoring").await;
                self.go(results::route_for(runs));
            }
            ([], [bundle]) if may_leave => self.go(Route::to("benchmark").with("bundle", bundle)),
            _ => {}
        }
        self.report.set(Some(opened.report));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    /// The phantom benchmark, painted now if it is not in the library.
    pub async fn phantom(self, task: &Task) -> Result<Arc<Bundle>, String> {
        let stored = || self.library.with_untracked(|library| library.bundle(phantom::ID).cloned());
        if stored().is_none() {
            let (phantom, mut frames) = (Phantom::new(phantom::DEFAULT_SEED), BTreeMap::new());
            for index in 0..phantom.frame_count() {
                task.step(index, phantom.frame_count(), "Painting synthetic scenes. This happens once.").await?;
                let painted = phantom.paint(index).map_err(|error| error.to_string())?;
                self.store().put_file(&Sha256Hex::of(&painted.jpeg), &painted.jpeg).await?;
                if index % 4 == 3 || index == 0 {
                    task.show(&painted.jpeg);
                }
                frames.insert(painted.name, painted.frame);
            }
            task.stage("Writing questions").await;
            let mut bundle = phantom.bundle(frames);
            bundle.pairs = pairs::generate(&bundle, &Recipe::default()).items;
            self.save(|library| library.put_bundle(bundle)).await?;
        }
        stored().ok_or_else(|| "The phantom could not be stored.".to_owned())
    }

    /// The demonstration: the phantom, its baselines, and their results.
    pub fn demonstrate(self) {
        self.work("Running the baselines on the phantom", async move |task| {
            let bundle = self.phantom(task).await?;
            self.run_baselines(&bundle, &Subset::whole(set::TEST), &Condition::USUAL, task).await
        });
    }

    /// Runs each baseline that the bundle can train, and shows them side by side.
    pub async fn run_baselines(
        self,
        bundle: &Bundle,
        subset: &Subset,
        conditions: &[Condition],
        task: &Task,
    ) -> Result<(), String> {
        let mut ids = Vec::new();
        for kind in BASELINES {
            let responder = Responder::Baseline(kind);
            // Random draws from the pixels. Without them one wording would get one answer on every frame.
            let looks = kind.looks() || kind == BaselineKind::Random;
            let plan = Plan::Paired(PairedPlan::new(
                bundle,
                subset,
                Asking { responder: &responder.identity(), looks, conditions, seed: subset.seed },
            ));
            let mut run = self.new_run(kind.title(), bundle, responder, plan);
            if !baselines::answer(&self.store(), bundle, kind, &mut run, task).await? {
                continue;
            }
            let twin = self.library.with_untracked(|library| {
                library.runs_of(&bundle.id).find(|old| old.plan == run.plan && old.log == run.log).cloned()
            });
            ids.push(twin.as_ref().map_or(&run.id, |twin| &twin.id).clone());
            if twin.is_none() {
                self.save(|library| library.put_run(run)).await?;
            }
        }
        if ids.is_empty() {
            return Err("Baselines are fitted on a benchmark's train split, and this one has none.".to_owned());
        }
        task.stage("Scoring").await;
        self.go(Route::to("results").with_list("runs", &ids));
        Ok(())
    }
}
