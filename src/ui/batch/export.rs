//! Writes a round's files. A file's calls count as exported once it is saved.

use std::mem::take;

use gloo::file::{Blob, ObjectUrl};
use js_sys::Array;
use leptos::prelude::*;

use crate::batch::{Limits, Packer, Service, Standing};
use crate::browser::pictures::Studio;
use crate::browser::{Watcher, describe};
use crate::export::file_stem;
use crate::model::{Call, CallKey, Endpoint};
use crate::protocol::sending;
use crate::run::{Entry, Work};
use crate::text::{byte_size, counted, grouped};
use crate::ui::app::{App, Shared};
use crate::ui::widgets::number_field;

/// Text moves out of the module's memory in pieces of about this many bytes.
const PIECE_BYTES: usize = 4_000_000;

#[derive(Clone)]
pub struct Subject {
    pub run: String,
    pub work: Work,
    pub endpoint: Endpoint,
    pub service: Service,
}

/// A file that is ready to be saved.
#[derive(Clone)]
struct Prepared {
    name: String,
    round: u32,
    calls: Vec<CallKey>,
    bytes: u64,
    url: ObjectUrl,
}

/// A file that is being written.
#[derive(Default)]
struct Open {
    calls: Vec<CallKey>,
    pieces: Vec<Blob>,
    text: String,
}

impl Open {
    fn flush(&mut self) {
        self.pieces.push(Blob::new(take(&mut self.text).as_str()));
    }

    fn close(mut self, ending: &str, name: String, round: u32) -> Result<Prepared, String> {
        self.text += ending;
        self.flush();
        let pieces: Array = self.pieces.into_iter().map(web_sys::Blob::from).collect();
        let whole = Blob::from(web_sys::Blob::new_with_blob_sequence(&pieces).map_err(describe)?);
        Ok(Prepared { name, round, calls: self.calls, bytes: whole.size(), url: whole.into() })
    }
}

async fn prepare(
    app: App,
    subject: &Subject,
    calls: &[Call],
    (round, limits): (u32, Limits),
    watcher: &impl Watcher,
) -> Result<Vec<Prepared>, String> {
    let (mut packer, studio) = (Packer::new(&subject.run, &subject.endpoint, limits)?, Studio::new(&app.store()));
    let mut files: Vec<Open> = Vec::new();
    for (done, call) in calls.iter().enumerate() {
        watcher.step(done, calls.len(), "Drawing the pictures").await?;
        let piece =
            packer.add(&call.key, &sending::outgoing(&subject.endpoint, &studio.request(&call.prompt).await?))?;
        if piece.file == files.len() {
            files.last_mut().map(Open::flush);
            files.push(Open::default());
        }
        let file = &mut files[piece.file];
        file.calls.push(call.key.clone());
        file.text += &piece.text;
        if file.text.len() >= PIECE_BYTES {
            file.flush();
        }
    }
    let name = app.library.with_untracked(|library| library.run(&subject.run).map(|run| file_stem(&run.name)));
    let stem = format!("{}{}", name.unwrap_or_default(), if subject.work == Work::Verdicts { "-verdicts" } else { "" });
    let close = |(file, number): (Open, usize)| {
        file.close(packer.ending(), format!("{stem}-round{round}-{number}.{}", packer.extension()), round)
    };
    files.into_iter().zip(1..).map(close).collect()
}

pub fn step(app: App, subject: Subject, standing: Memo<Shared<Standing>>) -> AnyView {
    let (limits, subject) = (subject.service.limits(), StoredValue::new(subject));
    let (most, prepared) = (RwSignal::new(None), RwSignal::new_local(Vec::<Prepared>::new()));
    let export = move |calls: Vec<Call>| {
        let requests = most.get().map_or(limits.requests, |most: u64| most as usize);
        let (subject, round) = (subject.get_value(), standing.read().round + 1);
        app.work("Writing batch files", async move |task| {
            prepared.try_set(prepare(app, &subject, &calls, (round, Limits { requests, ..limits }), task).await?);
            Ok(())
        });
    };
    let link = move |Prepared { name, round, calls, bytes, url }: Prepared| {
        let (size, is_saved) =
            (format!("{}, {}", counted(calls.len(), "request"), byte_size(bytes)), RwSignal::new(false));
        let entry = Entry::Exported { round, file: name.clone(), calls };
        let save = move |_| {
            if !is_saved.get() {
                is_saved.set(true);
                app.append(subject.read_value().run.clone(), entry.clone());
            }
        };
        view! {
            <li class="row">
                <a class="button" class:primary=move || !is_saved.get() href=url.to_string() download=name.clone() on:click=save>
                    <span class="clip">"Save " {name.clone()}</span>
                </a>
                <span class="soft small">{size} {move || is_saved.get().then_some(", saved")}</span>
            </li>
        }
    };
    let state = move || match &*standing.get() {
        standing if !standing.fresh.is_empty() => {
            format!("Round {} has {} to export.", standing.round + 1, counted(standing.fresh.len(), "call"))
        }
        standing if standing.is_complete() => "Every call has its result.".to_owned(),
        _ => "Every call so far is exported. In a method of several steps, the results bring up the next round."
            .to_owned(),
    };
    let awaited = move || standing.read().awaited.iter().map(|(_, call)| call.clone()).collect();
    view! {
        <p class="small">{state}</p>
        <div class="row end" hidden=move || standing.read().is_complete()>
            {number_field("Requests a file", "The limit", 1..=limits.requests as u64, most)}
            <button type="button" class:primary=move || prepared.read().is_empty() hidden=move || standing.read().fresh.is_empty() on:click=move |_| export(standing.get().fresh.clone())>
                "Write the files"
            </button>
            <button type="button" hidden=move || standing.read().awaited.is_empty() on:click=move |_| export(awaited())>"Write the awaited calls again"</button>
        </div>
        <ul class="plain batch-files" hidden=move || prepared.read().is_empty()>{move || prepared.get().into_iter().map(link).collect_view()}</ul>
        <p class="soft small" hidden=move || standing.read().is_complete()>
            {format!("A file holds at most {} requests and {} MB. It holds the prompts and their frames, and no key.", grouped(limits.requests), limits.bytes / 1_000_000)}
        </p>
    }
    .into_any()
}
