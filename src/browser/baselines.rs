//! Fits a built-in baseline on a bundle's train split, and has it answer a run.

use super::Watcher;
use super::pictures::Easel;
use super::store::Store;
use crate::bundle::Bundle;
use crate::model::Reply;
use crate::model::baseline::{BaselineKind, Trainer};
use crate::run::baselines::lessons;
use crate::run::{Entry, Run, Work};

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
