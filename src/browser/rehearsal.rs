//! A dry run from files to figures, on answers that are made up for it and thrown away.
//!
//! The browser compiles each function when it is first called, and the page and its workers share what is compiled.
//! So an idle worker can spare the first real files that wait. It relays the run, for the page to do the same.

use serde_json::json;

use super::files::Source;
use super::store::Store;
use super::worker::Desk;
use super::{importing, pacer};
use crate::export::rows;
use crate::library::Library;
use crate::score::paired::{Scope, paced_measurements};

const VIDEOS: usize = 12;

fn answers(name: &str, subject: &str) -> Source {
    let row = |at: usize| {
        let (frame, question) = (format!("{}_{at}.jpg", at % VIDEOS), format!("What is the {subject} doing?"));
        let [reference, reply] = [5, subject.len()].map(|step| if at.is_multiple_of(step) { "cut" } else { "retract" });
        format!("{}\n", json!({"image": frame, "question": question, "gt": reference, "pred": reply, "task": "Action"}))
    };
    Source::of_bytes(name, (0..2 * VIDEOS).map(row).collect::<String>().as_bytes())
}

pub async fn rehearse(desk: &Desk) -> Result<(), String> {
    let sources = vec![answers("dry.jsonl", "grasper"), answers("dry_less_biased.jsonl", "tool")];
    let (opened, pause) = (importing::open_here(Store::in_memory(), sources, Library::default()).await?, pacer());
    let run = opened.library.runs.first().ok_or("The rehearsal's files gave no run.")?;
    rows::csv(&paced_measurements(run, &Scope::default(), &pause).await);
    desk.relay(run);
    Ok(())
}
