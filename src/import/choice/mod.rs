//! Choice questions, replies to them, frames labelled with a structure, and learners' results.

mod rows;
pub(super) mod suffix;

use std::sync::Arc;

use serde_json::Value;

use super::files::stem;
use super::table::Table;
use super::{Level, Problem, Report};
use crate::bundle::{Bundle, ChoiceItem, Credit, Synonyms};
use crate::export::file_stem;
use crate::generate::choices::{self, names};
use crate::hash::Sha256Hex;
use crate::library::Library;
use crate::model::{RecordedFile, Reply, Responder};
use crate::practice::store::{self, Results};
use crate::protocol::choice::{AskedChoice, ChoicePlan, Mode, Turn};
use crate::run::{Entry, Plan, Run};
use crate::text::{counted, words};
use rows::Rows;

/// The id of NeuroABench's bundle.
pub const NEUROABENCH: &str = "neuroabench";
pub const HOW_TO_GET_IMAGES: &str = "NeuroABench's images are not public: they are frames of Neurosurgical Atlas \
    videos. Ask the paper's authors for them, then open their folder with its <video>/<structure>/ subfolders intact.";

#[derive(Debug)]
pub struct Found(Content);

#[derive(Debug)]
enum Content {
    Questions(Rows),
    /// Items that hold only a frame and its structure.
    Labels(Rows),
    Results(Results),
}

/// Reads a file that is one JSON object; `None` when it is of another kind.
pub fn read_document(_path: &str, document: &Value) -> Option<Result<Found, Problem>> {
    let read = || Ok(Found(Content::Results(Results::read(&document.to_string()).map_err(Problem::new)?)));
    (document["format"] == store::RESULTS.name).then(read)
}

/// Reads a table; `None` when it is of another kind.
pub fn read_table(_path: &str, table: &Table) -> Option<Result<Found, Problem>> {
    if rows::recognises(table) {
        return Some(rows::read(table).map(|rows| Found(Content::Questions(rows))));
    }
    let is_known =
        |column: &str| rows::IMAGE.iter().chain(&rows::STRUCTURE).chain(&rows::VIDEO).any(|it| *it == column);
    let is_labels = table.has(&rows::IMAGE) && table.has(&rows::STRUCTURE) && table.rows[0].columns().all(is_known);
    is_labels.then(|| read_labels(table).map(|rows| Found(Content::Labels(rows))))
}

fn read_labels(table: &Table) -> Result<Rows, Problem> {
    let mut labels = Rows::default();
    for row in &table.rows {
        let (frame, structure) = (row.required(&rows::IMAGE)?.replace('\\', "/"), row.required(&rows::STRUCTURE)?);
        labels.videos.extend(row.text(&rows::VIDEO).map(|video| (frame.clone(), video)));
        let id = format!("{}{}", choices::ID_PREFIX, row.number);
        labels.items.push(ChoiceItem { id, frame, structure: Some(structure), ..ChoiceItem::default() });
    }
    Ok(labels)
}

/// Adds what the files held, and returns the ids of their runs.
pub fn add(library: &mut Library, mut found: Vec<(RecordedFile, Found)>, report: &mut Report) -> Vec<String> {
    // Questions come before the replies that may belong to them.
    found.sort_by_key(|(_, found)| matches!(&found.0, Content::Questions(rows) if rows.replies.is_some()));
    let mut runs = Vec::new();
    for (file, Found(content)) in found {
        let path = file.path.clone();
        match content {
            Content::Results(results) => {
                let (sittings, name) = (counted(results.sittings.len(), "practice result"), &results.learner.name);
                report.add(Level::Opened, &path, format!("{sittings} of {name}, for the class table in Practice"));
                store::add_to_class(library, &results);
            }
            Content::Labels(rows) => add_labels(library, &path, rows, report),
            Content::Questions(rows) if rows.replies.is_some() => runs.push(add_run(library, file, rows, report)),
            Content::Questions(rows) => {
                let mut bundle = home(library, &path, &rows);
                report.add(Level::Opened, &path, counted(rows.items.len(), "choice question"));
                bundle.choices = rows.items;
                library.put_bundle(bundle);
            }
        }
    }
    runs
}

fn neuroabench() -> Bundle {
    Bundle {
        id: NEUROABENCH.to_owned(),
        title: "NeuroABench".to_owned(),
        description: "Choice questions on the anatomy in frames of neurosurgical operations.".to_owned(),
        credits: vec![Credit {
            title: "NeuroABench".to_owned(),
            authors: "Song et al.; videos from the Neurosurgical Atlas".to_owned(),
            licence: "the authors' terms".to_owned(),
            reference: None,
        }],
        synonyms: names::neurosurgery(),
        ..Bundle::default()
    }
}

/// The bundle that a file's questions belong in, with their frames listed. Images and edited synonyms stay.
fn home(library: &Library, path: &str, rows: &Rows) -> Bundle {
    // A browser numbers a second download. A file of any other name may be a part or a variant, and stays apart.
    let is_named = words(stem(path)).concat().trim_end_matches(|c: char| c.is_ascii_digit()) == NEUROABENCH;
    let fresh = if rows.is_filed_by_answer && is_named {
        neuroabench()
    } else {
        let id = format!("choices-{}", Sha256Hex::of(file_stem(stem(path))).short());
        let synonyms = Synonyms(names::neurosurgery().0.into_iter().chain(Synonyms::cholecystectomy().0).collect());
        Bundle { id, title: stem(path).to_owned(), synonyms, ..Bundle::default() }
    };
    let mut bundle = library.bundle(&fresh.id).map_or(fresh, |known| Bundle::clone(known));
    for item in &rows.items {
        bundle.frames.entry(item.frame.clone()).or_default().video = rows.videos.get(&item.frame).cloned();
    }
    bundle
}

fn add_labels(library: &mut Library, path: &str, rows: Rows, report: &mut Report) {
    let mut bundle = home(library, path, &rows);
    bundle.choices = rows.items;
    let made = choices::generate(&bundle, 0);
    if made.items.is_empty() {
        return report.add(Level::Error, path, "choice questions need frames of at least four different structures");
    }
    report.add(Level::Opened, path, format!("labels, made into {}", counted(made.items.len(), "choice question")));
    for (reason, count) in made.skipped {
        report.add(Level::Warning, path, format!("{} got no question: {reason}", counted(count, "label")));
    }
    bundle.choices = made.items;
    library.put_bundle(bundle);
}

fn add_run(library: &mut Library, file: RecordedFile, rows: Rows, report: &mut Report) -> String {
    let name = words(stem(&file.path)).concat();
    let mode = if name.contains("textonly") { Mode::TextOnly } else { Mode::Original };
    let id = Sha256Hex::of_fields([mode.slug(), file.sha256.as_str()]).short().to_owned();
    if let Some(run) = library.run(&id) {
        report.add(Level::Opened, &file.path, format!("already open as the run “{}”", run.name));
        return id;
    }
    let holds_frames = |bundle: &&Arc<Bundle>| rows.items.iter().all(|item| bundle.frames.contains_key(&item.frame));
    let open = library.bundles.iter().find(holds_frames).cloned();
    let bundle = open.or_else(|| rows.is_filed_by_answer.then(|| neuroabench().into()));

    let (mut plan, mut entries) = (ChoicePlan::default(), Vec::new());
    for (number, (item, reply)) in rows.items.into_iter().zip(rows.replies.into_iter().flatten()).enumerate() {
        let call = Sha256Hex::of_fields([id.clone(), number.to_string()]);
        let reply = reply.map_or_else(|| Reply::failed("the row has no reply"), Reply::finished);
        entries.push(Entry::Reply { call: call.clone(), reply });
        let turn = Turn { order: (0..item.options.len()).collect(), text: String::new(), picture: None, call };
        let known = || Some(bundle.as_ref()?.video_of(&item.frame)?.to_owned());
        let video = rows.videos.get(&item.frame).cloned().or_else(known);
        plan.questions.push(AskedChoice { item, video, modes: [(mode, vec![turn])].into() });
    }
    let name = library.unused_run_name(stem(&file.path));
    let answers = counted(entries.len(), "recorded answer");
    report.add(Level::Opened, &file.path, format!("{answers} to choice questions, for the run “{name}”"));
    let (responder, owner) = (Responder::Recorded(vec![file]), bundle.clone().unwrap_or_default());
    let run = Run::new(id.clone(), name, &owner, responder, Plan::Choice(plan));
    library.put_run(Run { bundle: bundle.map(|bundle| bundle.id.clone()), log: entries.into_iter().collect(), ..run });
    id
}
