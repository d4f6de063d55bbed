//! Fits the pixel baseline on the videos that are not evaluated, and has it answer a run.

use leptos::prelude::*;

use super::RESULTS;
use crate::browser::Watcher;
use crate::browser::pictures::{self, Easel};
use crate::bundle::Bundle;
use crate::model::baseline::BaselineKind;
use crate::model::baseline::checks::CheckTrainer;
use crate::model::{Reply, Responder};
use crate::protocol::cvs::CvsPlan;
use crate::run::{Entry, Plan, Work};
use crate::ui::app::App;
use crate::ui::route::Route;
use crate::ui::task::Task;

pub async fn run(app: App, bundle: &Bundle, plan: CvsPlan, task: &Task) -> Result<(), String> {
    let (store, lessons, mut trainer) = (app.store(), plan.lessons(bundle), CheckTrainer::new(&plan.rubric));
    let kind = BaselineKind::Pixel;
    let mut run = app.new_run(kind.title(), bundle, Responder::Baseline(kind), Plan::Cvs(plan));
    let calls = run.pending(Work::Answers);
    let total = lessons.len() + calls.len();
    for (done, (frame, image)) in lessons.iter().filter_map(|frame| Some((frame, frame.image.as_ref()?))).enumerate() {
        task.step(done, total, "Fitting one classifier per check on the other videos").await?;
        trainer.learn(&pictures::plain(&store, image).await?, frame);
    }
    let (baseline, mut easel) = (trainer.finish(), Easel::pixels(&store));
    for (done, call) in calls.into_iter().enumerate() {
        task.step(lessons.len() + done, total, "Answering from the pixels").await?;
        let reply = Reply::finished(baseline.answer(&easel.request(&call.prompt).await?));
        run.log.push(Entry::Reply { call: call.key, reply });
    }
    let twin = app.library.with_untracked(|library| {
        library.runs_of(&bundle.id).find(|old| old.plan == run.plan && old.log == run.log).cloned()
    });
    let id = twin.as_ref().map_or(&run.id, |twin| &twin.id).clone();
    if twin.is_none() {
        app.save(|library| library.put_run(run)).await?;
    }
    app.go(Route::to(RESULTS).with("runs", id));
    Ok(())
}
