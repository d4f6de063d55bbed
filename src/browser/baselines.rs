//! Fits a built-in baseline on a bundle's train split, and has it answer a run.

use serde::{Deserialize, Serialize};

use super::pictures::Easel;
use super::store::Store;
use super::worker::{Desk, Errand};
use super::{Watcher, fresh_id, now};
use crate::bundle::Bundle;
use crate::model::baseline::{BaselineKind, Trainer};
use crate::model::{Reply, Responder};
use crate::protocol::paired::{Asking, Condition, PairedPlan};
use crate::protocol::subset::Subset;
use crate::run::baselines::lessons;
use crate::run::{Entry, Plan, Run, Work};

/// The wording baseline first, since a report leads with its first run.
const BASELINES: [BaselineKind; 4] =
    [BaselineKind::Wording, BaselineKind::Pixel, BaselineKind::Majority, BaselineKind::Random];

/// Stores a run of each baseline that a stored bundle can train, unless its twin is there. Gives the runs' ids.
#[derive(Serialize, Deserialize)]
pub struct RunAll {
    pub bundle: String,
    pub subset: Subset,
    pub conditions: Vec<Condition>,
}

impl Errand for RunAll {
    type Output = Vec<String>;

    async fn run(self, desk: &Desk) -> Result<Vec<String>, String> {
        let (before, _) = desk.store.load().await?;
        let bundle = before.bundle(&self.bundle).ok_or("The benchmark is no longer in this browser.")?;
        let (mut after, mut ids) = (before.clone(), Vec::new());
        for kind in BASELINES {
            let responder = Responder::Baseline(kind);
            // Random draws from the pixels. Without them one wording would get one answer on every frame.
            let looks = kind.looks() || kind == BaselineKind::Random;
            let asking = Asking {
                responder: &responder.identity(),
                looks,
                conditions: &self.conditions,
                seed: self.subset.seed,
            };
            let plan = Plan::Paired(PairedPlan::new(bundle, &self.subset, asking));
            let name = after.unused_run_name(kind.title());
            let mut run = Run { started: Some(now()), ..Run::new(fresh_id(), name, bundle, responder, plan) };
            if !answer(&desk.store, bundle, kind, &mut run, desk).await? {
                continue;
            }
            let twin = before.runs_of(&bundle.id).find(|old| old.plan == run.plan && old.log == run.log);
            ids.push(twin.map_or(&run.id, |twin| &twin.id).clone());
            if twin.is_none() {
                after.put_run(run);
            }
        }
        if ids.is_empty() {
            return Err("Baselines are fitted on a benchmark's train split, and this one has none.".to_owned());
        }
        desk.store.save(&before, &after).await?;
        Ok(ids)
    }
}

/// Fills the run's log. Returns false, with the log empty, when there is nothing to learn from or to answer.
pub async fn answer(
    store: &Store,
    bundle: &Bundle,
    kind: BaselineKind,
    run: &mut Run,
    watcher: &impl Watcher,
) -> Result<bool, String> {
    let (lessons, calls) = (lessons(bundle, kind), run.pending(Work::Answers));
    if lessons.is_empty() || calls.is_empty() {
        return Ok(false);
    }
    let (total, name) = (lessons.len() + calls.len(), kind.title().to_lowercase());
    let (fitting, asking) = (format!("Fitting the {name} on the train split"), format!("Asking the {name}"));
    let mut easel = Easel::pixels(store);
    let mut trainer = Trainer::new(kind);
    for (done, lesson) in lessons.iter().enumerate() {
        watcher.step(done, total, &fitting).await?;
        trainer.learn(&easel.request(&lesson.prompt).await?, &lesson.item.task, &lesson.item.answer);
    }
    let baseline = trainer.finish();
    for (done, call) in calls.into_iter().enumerate() {
        watcher.step(lessons.len() + done, total, &asking).await?;
        let reply = Reply::finished(baseline.answer(&easel.request(&call.prompt).await?));
        run.log.push(Entry::Reply { call: call.key, reply });
    }
    Ok(true)
}
