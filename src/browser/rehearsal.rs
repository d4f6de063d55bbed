//! A dry run from files to figures, on answers that are made up for it and thrown away.
//!
//! The browser compiles each function when it is first called, and the page and its workers share what is compiled.
//! So an idle worker can spare the first real files that wait, which is a seventh of their time.

use std::sync::Arc;

use serde_json::json;

use super::files::Source;
use super::store::Store;
use super::{importing, pacer};
use crate::export::rows;
use crate::format;
use crate::library::{Library, sliced};
use crate::run::baselines::paced_wording_beside;
use crate::score::paired::headline::headlines;
use crate::score::paired::{Scope, Sheet, measurements_with};

const VIDEOS: usize = 12;

fn answers(name: &str, subject: &str) -> Source {
    let row = |at: usize| {
        let (frame, question) = (format!("{}_{at}.jpg", at % VIDEOS), format!("What is the {subject} doing?"));
        let [reference, reply] = [5, subject.len()].map(|step| if at.is_multiple_of(step) { "cut" } else { "retract" });
        format!("{}\n", json!({"image": frame, "question": question, "gt": reference, "pred": reply, "task": "Action"}))
    };
    Source::of_bytes(name, (0..2 * VIDEOS).map(row).collect::<String>().as_bytes())
}

pub async fn rehearse() -> Result<(), String> {
    let sources = vec![answers("dry.jsonl", "grasper"), answers("dry_less_biased.jsonl", "tool")];
    let (opened, pause) = (importing::open_here(Store::in_memory(), sources, Library::default()).await?, pacer());
    let stored = format::write_run(opened.library.runs.first().ok_or("The rehearsal's files gave no run.")?);
    let run = Arc::new(sliced::read_run(&stored, &pause).await.map_err(|error| error.to_string())?);
    paced_wording_beside(&run, None, &pause).await;
    let (_, sheets) = Sheet::paced_leading_rule(&run, &pause).await;
    if let [exact, others @ ..] = &sheets[..] {
        headlines(exact);
        rows::csv(&measurements_with(exact, others, &Scope::default(), &pause).await);
    }
    Ok(())
}
