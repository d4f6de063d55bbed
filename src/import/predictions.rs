//! Files of a model's answers to paired questions. They are paired by content, never by line.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde_json::Value;

use super::question::{IMAGE, Question, condition_of, family_of};
use super::table::{Row, Table};
use super::{Problem, endoscapes};
use crate::bundle::{Cue, CueKind};
use crate::hash::Sha256Hex;
use crate::model::{RecordedFile, Reply};
use crate::protocol::paired::{Asked, AskedPair, Condition, PairedPlan};
use crate::reading::verdict::{self, Verdict};
use crate::run::{Entry, Log};
use crate::text::{fold, words};

const QUESTION: &[&str] = &["question"];
const REPLY: &[&str] = &["pred", "prediction"];
const REFERENCE: &[&str] = &["gt", "answer", "reference"];
/// How tables say that the video is not known. Taken as a name, it would join unrelated frames in one cluster.
const NO_VIDEO: [&str; 6] = ["", "na", "nan", "none", "null", "unknown"];
/// Rows that share an image, task and answer are compared with one another, up to this many.
const MAX_RIVALS: usize = 64;

#[derive(Clone, Debug)]
pub struct Prediction {
    id: Option<String>,
    question: Question,
    video: Option<String>,
    reply: Reply,
    verdict: Option<Verdict>,
}

#[derive(Clone, Debug)]
pub struct PredictionFile {
    pub file: RecordedFile,
    pub rows: Vec<Prediction>,
}

/// The columns that a prediction file needs and this table lacks.
pub fn missing_columns(table: &Table) -> Vec<&'static str> {
    [IMAGE, QUESTION, REPLY, REFERENCE].into_iter().filter(|names| !table.has(names)).map(|names| names[0]).collect()
}

pub fn read(table: &Table) -> Result<Vec<Prediction>, Problem> {
    let mut first_use: HashMap<String, usize> = HashMap::new();
    let mut rows = Vec::new();
    for row in &table.rows {
        let id = row.text(&["id"]);
        if let Some(earlier) = id.clone().and_then(|id| first_use.insert(id, row.number)) {
            return Err(row.problem(format!("its id is that of row {earlier}")));
        }
        let question = Question::read(row, &row.required(QUESTION)?, row.required(REFERENCE)?)?;
        let video = row
            .text(&["video", "video_id"])
            .filter(|video| !NO_VIDEO.contains(&words(video).concat().as_str()))
            .or_else(|| video_in_name(&question.frame));
        let reply =
            row.raw(REPLY).map_or_else(|| Reply::failed("The file holds no reply for this row."), Reply::finished);
        rows.push(Prediction { id, question, video, reply, verdict: read_verdict(row) });
    }
    unify_tasks(&mut rows);
    Ok(rows)
}

/// Tags that differ only in case or punctuation are one task, under its commonest spelling.
fn unify_tasks(rows: &mut [Prediction]) {
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    rows.iter().for_each(|row| *uses.entry(&row.question.task).or_default() += 1);
    let mut spellings: Vec<(&str, usize)> = uses.into_iter().collect();
    spellings.sort_by_key(|&(task, uses)| (uses, std::cmp::Reverse(task)));
    let commonest: HashMap<Vec<String>, String> =
        spellings.into_iter().map(|(task, _)| (words(task), task.to_owned())).collect();
    for row in rows {
        row.question.task = commonest[&words(&row.question.task)].clone();
    }
}

/// A verdict that is absent or off the scale is missing, and not an error in the file.
fn read_verdict(row: &Row) -> Option<Verdict> {
    match row.value(&["judge"]) {
        Some(Value::String(text)) => verdict::read(text),
        Some(judge) => verdict::read(
            &serde_json::json!({"score": judge["score"], "reason": judge["reason"].as_str().unwrap_or_default()})
                .to_string(),
        ),
        None => {
            let score = row
                .number(&["judge_score"])
                .ok()
                .flatten()
                .filter(|score| score.fract() == 0.0 && (1.0..=5.0).contains(score))?;
            Some(Verdict { score: score as u8, reason: row.text(&["judge_reason"]).unwrap_or_default() })
        }
    }
}

impl PredictionFile {
    pub fn condition(&self) -> Condition {
        condition_of(&self.file.path)
    }

    /// The kind of cue, when the file has only one.
    pub fn only_cue(&self) -> Option<CueKind> {
        let first = self.rows.first()?.question.cue.kind;
        self.rows.iter().all(|row| row.question.cue.kind == first).then_some(first)
    }

    pub fn frames(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|row| &*row.question.frame)
    }
}

/// What the names of one run's files have in common. The four cues' files are one run.
pub fn run_family(path: &str) -> Vec<String> {
    let mut family = family_of(path);
    family.retain(|word| !["box", "arrow", "position", "periphrasis"].contains(&word.as_str()));
    family
}

/// The pairs and replies of one run's files.
pub fn assemble(files: &[PredictionFile]) -> (PairedPlan, Log) {
    let mut ordered: Vec<&PredictionFile> = files.iter().collect();
    ordered.sort_by_key(|file| (file.condition(), file.only_cue()));
    let several_per_side = ordered.windows(2).any(|two| two[0].condition() == two[1].condition());

    let (mut pairs, mut log) = (Vec::<AskedPair>::new(), Log::default());
    for file in ordered {
        let condition = file.condition();
        let partners = find_partners(&pairs, file);
        for (index, (row, partner)) in file.rows.iter().zip(partners).enumerate() {
            let call = Sha256Hex::of_fields([file.file.sha256.as_str(), &index.to_string()]);
            log.push(Entry::Reply { call: call.clone(), reply: row.reply.clone() });
            let Question { frame, task, cue, instruction, wording, answer, .. } = row.question.clone();
            let at = partner.unwrap_or_else(|| {
                let own = row.id.clone().unwrap_or_else(|| (index + 1).to_string());
                // Numbers repeat between files, so all but the first file's are qualified.
                let id = match (several_per_side, pairs.len() > index) {
                    (true, _) => format!("{}-{}-{own}", condition.slug(), cue.kind.tag()),
                    (false, true) => format!("{}-{own}", condition.slug()),
                    (false, false) => own,
                };
                let video = row.video.clone();
                pairs.push(AskedPair {
                    id,
                    frame,
                    video,
                    task,
                    cue,
                    reference: answer,
                    slot: None,
                    reworded: false,
                    sides: BTreeMap::new(),
                });
                pairs.len() - 1
            });
            pairs[at].sides.insert(
                condition,
                Asked { instruction, question: wording, picture: None, call, verdict: row.verdict.clone() },
            );
        }
    }
    for pair in &mut pairs {
        let wording = |side: Condition| pair.sides.get(&side).map(|asked| words(&asked.question));
        pair.reworded = wording(Condition::Original).zip(wording(Condition::LessBiased)).is_some_and(|(a, b)| a != b);
    }
    (PairedPlan { pairs, ..PairedPlan::default() }, log)
}

/// For each row, the pair that it completes. Partners share an image, task, cue and answer. Among several
/// such, equal wording decides first, then the closest rewording, then the order of appearance.
fn find_partners(pairs: &[AskedPair], file: &PredictionFile) -> Vec<Option<usize>> {
    type Subject<'a> = (&'a str, &'a str, &'a Cue, String);
    let mut subjects: HashMap<Subject<'_>, (Vec<usize>, Vec<usize>)> = HashMap::new();
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| !pair.sides.contains_key(&file.condition())) {
        subjects.entry((&pair.frame, &pair.task, &pair.cue, fold(&pair.reference))).or_default().0.push(index);
    }
    for (index, Prediction { question, .. }) in file.rows.iter().enumerate() {
        subjects
            .entry((&question.frame, &question.task, &question.cue, fold(&question.answer)))
            .or_default()
            .1
            .push(index);
    }

    let mut partners = vec![None; file.rows.len()];
    for (open, rows) in subjects.into_values().filter(|(open, rows)| !open.is_empty() && !rows.is_empty()) {
        let mut by_wording: HashMap<Vec<String>, VecDeque<usize>> = HashMap::new();
        open.into_iter().for_each(|pair| by_wording.entry(words(pairs[pair].question())).or_default().push_back(pair));
        let mut left = Vec::new();
        for row in rows {
            let wording = words(&file.rows[row].question.wording);
            partners[row] = by_wording.get_mut(&wording).and_then(VecDeque::pop_front);
            left.extend(partners[row].is_none().then_some((row, wording)));
        }
        // A text-only file asks the original wording, so a differing one is another question.
        if file.condition() != Condition::LessBiased {
            continue;
        }
        let mut candidates = Vec::new();
        by_wording.retain(|_, pairs| !pairs.is_empty());
        if by_wording.len() <= MAX_RIVALS {
            for (row, wording) in &left {
                let rivals = by_wording.iter().filter_map(|(original, pairs)| {
                    Some((words_dropped(original, wording)?, *row, pairs[0], original.clone()))
                });
                candidates.extend(rivals);
            }
        }
        candidates.sort();
        for (_, row, _, original) in candidates {
            partners[row] = partners[row].or_else(|| by_wording.get_mut(&original)?.pop_front());
        }
    }
    partners
}

/// How many words a rewording drops, or `None` when it adds a word that changes what is asked.
/// Without this, two different questions with one answer would pair up when each file lacks one.
fn words_dropped(original: &[String], reworded: &[String]) -> Option<usize> {
    const NEUTRAL: [&str; 14] = [
        "the",
        "a",
        "an",
        "is",
        "it",
        "this",
        "that",
        "which",
        "what",
        "tool",
        "instrument",
        "structure",
        "object",
        "there",
    ];
    const PLACES: [&str; 6] = ["top", "bottom", "center", "centre", "above", "below"];
    if original.len().max(reworded.len()) > 500 {
        return None;
    }
    let adds_meaning = reworded.iter().any(|word| !original.contains(word) && !NEUTRAL.contains(&word.as_str()));
    // "top-left" reworded never becomes "left". A hand's side may go, so "left" and "right" may.
    let loses_place = PLACES
        .iter()
        .any(|place| original.iter().any(|word| word == place) && reworded.iter().all(|word| word != place));
    (!adds_meaning && !loses_place).then(|| original.len().saturating_sub(reworded.len()))
}

/// The video of `<video>_<frame>.jpg`. Under a folder the numbers may mean anything, so they are not trusted.
fn video_in_name(frame: &str) -> Option<String> {
    endoscapes::numbers(frame).filter(|_| !frame.contains(['/', '\\'])).map(|(video, _)| video.to_string())
}
