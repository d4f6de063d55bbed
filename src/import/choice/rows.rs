//! Rows in NeuroABench's layout: an image, a question, lettered options, the answer and perhaps a reply.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::bundle::{ChoiceItem, set};
use crate::import::Problem;
use crate::import::table::{Row, Table};
use crate::protocol::choice::{MAX_OPTIONS, is_catch_all, letter};
use crate::text::{clipped, fold};

pub const IMAGE: [&str; 3] = ["image", "image_path", "frame"];
const QUESTION: [&str; 1] = ["question"];
const OPTIONS: [&str; 3] = ["choice", "choices", "options"];
const ANSWER: [&str; 3] = ["answer", "gt", "reference"];
const REPLY: [&str; 7] = ["prediction", "pred", "response", "reply", "output", "model_answer", "model_output"];
pub const STRUCTURE: [&str; 2] = ["structure", "anatomy"];
pub const VIDEO: [&str; 1] = ["video"];

#[derive(Debug, Default)]
pub struct Rows {
    pub items: Vec<ChoiceItem>,
    /// By frame, where known.
    pub videos: BTreeMap<String, String>,
    /// One per item, in a file of predictions. A null reply is `None`.
    pub replies: Option<Vec<Option<String>>>,
    /// True when the images are filed as NeuroABench's are, under `<video>/<structure>/`.
    pub is_filed_by_answer: bool,
}

pub fn recognises(table: &Table) -> bool {
    table.has(&IMAGE) && table.has(&QUESTION) && table.has(&OPTIONS) && table.has(&ANSWER)
}

pub fn read(table: &Table) -> Result<Rows, Problem> {
    let mut rows = Rows::default();
    for (number, row) in (1..).zip(&table.rows) {
        let options = options(row)?;
        let frame = row.required(&IMAGE)?.replace('\\', "/");
        rows.videos.extend(row.text(&VIDEO).map(|video| (frame.clone(), video)));
        rows.items.push(ChoiceItem {
            id: row.text(&["id", "question_id"]).unwrap_or_else(|| format!("{number}")),
            set: set::TEST.to_owned(),
            frame,
            question: row.required(&QUESTION)?,
            answer: answer(row, &options)?,
            options,
            structure: row.text(&STRUCTURE),
            ..ChoiceItem::default()
        });
    }
    if table.has(&REPLY) {
        rows.replies = Some(table.rows.iter().map(|row| row.raw(&REPLY).map(Into::into)).collect());
    } else {
        let mut ids = HashSet::new();
        if let Some((row, item)) = table.rows.iter().zip(&rows.items).find(|(_, item)| !ids.insert(&item.id)) {
            return Err(row.problem(format!("the id “{}” is used twice", clipped(&item.id, 40))));
        }
    }
    rows.label_by_folder();
    Ok(rows)
}

impl Rows {
    /// A folder is taken for a label only when it is the right option in most rows that name one.
    fn label_by_folder(&mut self) {
        let folder = |item: &ChoiceItem, up: usize| {
            item.frame.rsplit('/').nth(up).filter(|name| !name.is_empty()).map(str::to_owned)
        };
        let named = || self.items.iter().filter(|item| !is_catch_all(&item.options[item.answer]));
        let filed =
            named().filter(|item| folder(item, 1).is_some_and(|it| fold(&it) == fold(&item.options[item.answer])));
        self.is_filed_by_answer = 2 * filed.count() > named().count();
        for item in &mut self.items {
            let keyed = Some(item.options[item.answer].clone()).filter(|option| !is_catch_all(option));
            let label = if self.is_filed_by_answer { folder(item, 1) } else { keyed };
            item.structure = item.structure.take().or(label);
            if let Some(video) = folder(item, 2).filter(|_| self.is_filed_by_answer) {
                self.videos.entry(item.frame.clone()).or_insert(video);
            }
        }
    }
}

/// The text after a label such as `B:`, `B.` or `(B)`.
fn after_letter(text: &str, index: usize) -> Option<&str> {
    let rest = text.trim().trim_start_matches('(').strip_prefix(letter(index))?;
    Some(rest.strip_prefix([':', '.', ')'])?.trim())
}

fn options(row: &Row) -> Result<Vec<String>, Problem> {
    let listed: Vec<String> = match row.value(&OPTIONS) {
        Some(Value::Array(list)) => {
            list.iter().map(|it| it.as_str().map_or_else(|| it.to_string(), Into::into)).collect()
        }
        _ => row.required(&OPTIONS)?.split(['\t', '\n']).filter(|it| !it.trim().is_empty()).map(Into::into).collect(),
    };
    if !(2..=MAX_OPTIONS).contains(&listed.len()) {
        return Err(row.problem("it needs 2 to 26 options, as a list or separated by tabs"));
    }
    let lettered: Vec<&str> = listed.iter().enumerate().filter_map(|(at, text)| after_letter(text, at)).collect();
    let options = match lettered.len() {
        all if all == listed.len() => lettered,
        _ if after_letter(&listed[0], 0).is_some() => return Err(row.problem("its options are not lettered in order")),
        _ => listed.iter().map(|text| text.trim()).collect(),
    };
    match options.iter().position(|option| option.is_empty()) {
        Some(at) => Err(row.problem(format!("option {} is empty", letter(at)))),
        None => Ok(options.into_iter().map(str::to_owned).collect()),
    }
}

/// A letter, an option's text, or both. A letter with another option's text is an error.
fn answer(row: &Row, options: &[String]) -> Result<usize, Problem> {
    let text = row.required(&ANSWER)?;
    let by_letter = (0..options.len()).find(|&at| {
        text.eq_ignore_ascii_case(&letter(at).to_string())
            || after_letter(&text, at).is_some_and(|rest| rest.is_empty() || fold(rest) == fold(&options[at]))
    });
    let by_text: Vec<usize> = (0..options.len()).filter(|&at| fold(&options[at]) == fold(&text)).collect();
    by_letter
        .or(by_text.first().copied().filter(|_| by_text.len() == 1))
        .ok_or_else(|| row.problem(format!("the answer “{}” does not name exactly one option", clipped(&text, 60))))
}
