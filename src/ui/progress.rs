//! A run at work: how far it is, and the buttons that pause, cancel and resume it.

use leptos::prelude::*;

use super::app::{Shared, use_app};
use super::endpoint_form::KeyField;
use super::jobs::{Job, JobState, Obstacle};
use super::results;
use super::widgets::{PageHead, afresh, not_here, run_badges};
use crate::browser::driver::{Command, End};
use crate::browser::now;
use crate::model::Ending;
use crate::run::{Entry, Run, Work};
use crate::text::{counted, grouped};

pub fn page() -> AnyView {
    let app = use_app();
    let runs = app.runs_in("runs");
    let ids = Memo::new(move |_| runs.get().iter().map(|run| run.id.clone()).collect::<Vec<_>>());
    let results = move || results::route_for(runs.get().iter().map(|run| &run.0)).href();
    let is_complete = Memo::new(move |_| runs.get().iter().all(|run| run.pending(Work::Answers).is_empty()));
    afresh(
        move || ids.get(),
        move |ids| {
            if ids.is_empty() {
                return not_here("run");
            }
            view! {
                <div class="column">
                    <PageHead title=if ids.len() == 1 { "Run" } else { "Runs" } back=("Library".to_owned(), "#/".to_owned()) />
                    {ids.into_iter().map(|id| view! { <JobPanel id=id work=Work::Answers /> }).collect_view()}
                    <div class="row">
                        // The log grows without redrawing, so the results are brought up to date on the way.
                        <a class="button" class:primary=move || is_complete.get() href=results on:click=move |_| app.library.notify()>
                            {move || if is_complete.get() { "See the results" } else { "See the results so far" }}
                        </a>
                    </div>
                </div>
            }
            .into_any()
        },
    )
}

fn time_left(job: &Job) -> Option<String> {
    let made = job.progress.done.checked_sub(job.since.1).filter(|&made| made >= 3)?;
    let seconds = now().saturating_sub(job.since.0) as f64 / 1000.0 / made as f64
        * job.progress.total.saturating_sub(job.progress.done) as f64;
    Some(match seconds as usize {
        0..60 => "under a minute left".to_owned(),
        seconds @ 60..7200 => format!("about {} left", counted(seconds.div_ceil(60), "minute")),
        seconds => format!("about {} left", counted((seconds + 1800) / 3600, "hour")),
    })
}

/// Why the last call that gave nothing gave nothing.
fn last_failure(run: &Run, work: Work) -> Option<String> {
    let reply = run.log.reply(run.missing(work).last()?)?;
    Some(match reply.ending {
        Ending::Failed => reply.text.clone(),
        Ending::CutShort => {
            "The token cap cut the reply short. If that recurs, start again with a higher cap.".to_owned()
        }
        Ending::Refused | Ending::Finished => "The judge's reply held no score from 1 to 5.".to_owned(),
    })
}

#[component]
pub fn JobPanel(id: String, work: Work) -> impl IntoView {
    let app = use_app();
    let id = StoredValue::new(id);
    let run = Memo::new(move |_| app.library.with(|library| library.run(&id.read_value()).cloned().map(Shared)));
    let job = move || app.jobs.with(|jobs| jobs.get(&(id.get_value(), work)).cloned());
    let state = Memo::new(move |_| job().map(|job| job.state));
    let is_live = Memo::new(move |_| job().is_some_and(|job| job.is_live()));
    let stored = Memo::new(move |_| run.get().map(|run| run.progress(work)).unwrap_or_default());
    let progress = Memo::new(move |_| job().filter(Job::is_live).map_or_else(|| stored.get(), |job| job.progress));
    let endpoint = Memo::new(move |_| run.get().and_then(|run| run.endpoint(work).cloned()));
    let obstacle = Memo::new(move |_| run.get().and_then(|run| app.access(&run, work).err()));
    let can_go_on =
        move || !is_live.get() && progress.with(|progress| progress.done < progress.total || progress.missing > 0);
    let is_foreign = move || obstacle.get() == Some(Obstacle::UnknownAddress);

    let status = move || match state.get() {
        Some(JobState::Queued) => "Waiting for another run on this server".to_owned(),
        Some(JobState::Running) => {
            job().and_then(|job| time_left(&job)).map_or("Running".to_owned(), |left| format!("Running, {left}"))
        }
        Some(JobState::Pausing) => "Waiting for the calls in flight".to_owned(),
        _ if progress.with(|progress| progress.done >= progress.total) => "Finished".to_owned(),
        _ => "Paused".to_owned(),
    };
    let trouble = move || match state.get() {
        Some(JobState::Ended(End::Halted(reason))) => Some(reason),
        _ if is_live.get() => job()?.trouble.map(|cause| format!("Trying again. {cause}")),
        _ => last_failure(&*run.get()?, work)
            .map(|cause| format!("{} gave nothing to score. {cause}", counted(progress.get().missing, "request"))),
    };
    let retry = move |_| {
        let calls = run.get().map(|run| run.missing(work)).unwrap_or_default();
        app.start_after(id.get_value(), work, vec![Entry::Retry { calls }]);
    };
    let command = move |command: Command| move |_| app.command(&id.read_value(), work, command);
    view! {
        <section class="card stack job">
            <div class="row">
                <h2>{move || run.get().map(|run| run.log.judge().filter(|_| work == Work::Verdicts).map_or(run.name.clone(), |judge| judge.title()))}</h2>
                {move || run.get().filter(|_| work == Work::Answers).map(|run| run_badges(&run))}
                <span class="soft small">{move || endpoint.get().map(|endpoint| endpoint.url.host().to_owned())}</span>
            </div>
            <progress aria-label="Requests answered" max=move || progress.get().total.max(1) value=move || progress.get().done></progress>
            <div class="row spread">
                <p class="job-count">{move || progress.with(|progress| format!("{} of {}", grouped(progress.done), counted(progress.total, "request")))}</p>
                <p class="soft job-status">{status}</p>
            </div>
            {move || trouble().map(|text| view! { <p class="notice caution" role="status">{text}</p> })}
            <Show when=move || can_go_on() && is_foreign()>
                <p class="notice">"This run was made elsewhere. Trocar calls only addresses that you have entered yourself."</p>
            </Show>
            <Show when=move || can_go_on() && !is_foreign()>
                <KeyField url=Signal::derive(move || endpoint.get().map(|endpoint| endpoint.url)) app=app />
                <div class="row">
                    <Show when=move || progress.with(|progress| progress.done < progress.total)>
                        <button class="primary" disabled=move || obstacle.get().is_some() on:click=move |_| app.start(&id.read_value(), work)>"Resume"</button>
                    </Show>
                    <Show when=move || { progress.get().missing > 0 }>
                        <button disabled=move || obstacle.get().is_some() on:click=retry>"Retry failed"</button>
                    </Show>
                    <Show when=move || obstacle.get().is_some()><span class="soft small">"Enter the key to go on. Stored replies are not asked again."</span></Show>
                </div>
            </Show>
            <Show when=move || is_live.get()>
                <div class="row">
                    <button disabled=move || state.get() == Some(JobState::Pausing) on:click=command(Command::Pause)>"Pause"</button>
                    <button on:click=command(Command::Cancel)>"Cancel"</button>
                    <span class="soft small">"Pause waits for the calls in flight, and Cancel drops them. Both keep every stored reply."</span>
                </div>
            </Show>
        </section>
    }
}
