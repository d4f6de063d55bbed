//! What the built-in baselines learn from, and the wording baseline that stands beside every model.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::sync::Arc;

use super::{Entry, Log, Plan, Run};
use crate::bundle::{Bundle, PairedItem, set};
use crate::cue;
use crate::hash::Dice;
use crate::model::baseline::{Baseline, BaselineKind, Trainer};
use crate::model::{Prompt, Reply, Request, Responder};
use crate::protocol::paired::{self, Asked, AskedPair, Condition, PairedPlan};

/// More pictures than this make the pixel baseline slow to fit and no better.
const MAX_PICTURED_PAIRS: usize = 3_000;
const FOLDS: usize = 5;

/// One training example.
#[derive(Debug)]
pub struct Lesson<'a> {
    pub prompt: Prompt,
    pub item: &'a PairedItem,
}

fn train_pairs(bundle: &Bundle) -> impl Iterator<Item = &PairedItem> {
    bundle.pairs.iter().filter(|item| item.set == set::TRAIN && item.is_sound())
}

/// Both wordings of the train pairs, with those of one frame together. A baseline that looks learns from
/// the pairs that have a picture.
pub fn lessons(bundle: &Bundle, kind: BaselineKind) -> Vec<Lesson<'_>> {
    let mut pairs: Vec<_> = train_pairs(bundle).map(|item| (item, None)).collect();
    if kind.looks() {
        pairs.retain(|(item, _)| cue::picture_for_pair(bundle, item).is_ok());
        Dice::new(0).shuffle(&mut pairs);
        pairs.truncate(MAX_PICTURED_PAIRS);
        pairs.iter_mut().for_each(|(item, picture)| *picture = cue::picture_for_pair(bundle, item).ok());
        pairs.sort_by_key(|(item, _)| (&item.frame, &item.id));
    }
    let mut lessons = Vec::new();
    for (item, picture) in pairs {
        for question in [&item.original, item.plainest()] {
            lessons.push(Lesson { prompt: paired::prompt(&item.instruction, question, picture.as_ref()), item });
        }
    }
    lessons
}

/// What the wording baseline beside a run was fitted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fitted {
    TrainSplit,
    /// With no separate train split at hand, each video is answered from the other videos of the run.
    OtherVideos,
}

impl Fitted {
    pub fn description(self) -> &'static str {
        match self {
            Self::TrainSplit => "fitted on the train split",
            Self::OtherVideos => "fitted on the run's other videos",
        }
    }
}

/// The wording baseline's answers to exactly the questions of `run`, as a run of its own.
pub fn wording_beside(run: &Run, bundle: Option<&Bundle>) -> Option<(Run, Fitted)> {
    let plan = run.paired()?;
    let asked: BTreeSet<&str> = plan.pairs.iter().map(|pair| &*pair.frame).collect();
    // A train split that holds the run's own frames would let the baseline see the answers.
    let train = bundle.filter(|bundle| {
        train_pairs(bundle).next().is_some() && train_pairs(bundle).all(|item| !asked.contains(&*item.frame))
    });

    let video = |pair: &AskedPair| pair.video.clone().unwrap_or_else(|| pair.frame.clone());
    let videos: BTreeSet<String> = plan.pairs.iter().map(video).collect();
    let folds: HashMap<String, usize> =
        videos.into_iter().enumerate().map(|(index, video)| (video, index % FOLDS)).collect();
    let (baselines, fitted): (Vec<Baseline>, Fitted) = match train {
        Some(bundle) => {
            let lessons = lessons(bundle, BaselineKind::Wording);
            (
                vec![fit(lessons.into_iter().map(|lesson| (lesson.prompt, &*lesson.item.task, &*lesson.item.answer)))],
                Fitted::TrainSplit,
            )
        }
        None if folds.len() < 2 => return None,
        None => {
            let without = |fold: usize| {
                let others = plan.pairs.iter().filter(|pair| folds[&video(pair)] != fold);
                fit(others.flat_map(|pair| {
                    let wordings = [Condition::Original, Condition::LessBiased]
                        .into_iter()
                        .filter_map(|side| pair.sides.get(&side));
                    wordings.map(|asked| (blind(asked), &*pair.task, &*pair.reference))
                }))
            };
            ((0..FOLDS.min(folds.len())).map(without).collect(), Fitted::OtherVideos)
        }
    };

    let mut log = Log::default();
    let mut pairs = plan.pairs.clone();
    for pair in &mut pairs {
        let fold = folds[&video(pair)] % baselines.len();
        for asked in pair.sides.values_mut() {
            let prompt = blind(asked);
            (asked.call, asked.picture, asked.verdict) = (prompt.key("wording", fold as u32), None, None);
            if log.reply(&asked.call).is_none() {
                log.push(Entry::Reply {
                    call: asked.call.clone(),
                    reply: Reply::finished(baselines[fold].answer(&text_request(&prompt))),
                });
            }
        }
    }
    let beside = Run {
        id: format!("{}{BESIDE_SUFFIX}", run.id),
        name: BaselineKind::Wording.title().to_owned(),
        started: None,
        bundle: run.bundle.clone(),
        synthetic: run.synthetic,
        synonyms: run.synonyms.clone(),
        responder: Responder::Baseline(BaselineKind::Wording),
        plan: Arc::new(Plan::Paired(PairedPlan { set: plan.set.clone(), pairs, unaskable: plan.unaskable.clone() })),
        log,
    };
    Some((beside, fitted))
}

/// Ends the id of the baseline beside a run. No stored run's id holds a tilde.
pub const BESIDE_SUFFIX: &str = "~wording";

fn blind(asked: &Asked) -> Prompt {
    paired::prompt(&asked.instruction, &asked.question, None)
}

fn text_request(prompt: &Prompt) -> Request {
    let Ok(request) = prompt.to_request::<_, Infallible>(|_| Ok(Default::default()));
    request
}

fn fit<'a>(lessons: impl Iterator<Item = (Prompt, &'a str, &'a str)>) -> Baseline {
    let mut trainer = Trainer::new(BaselineKind::Wording);
    lessons.for_each(|(prompt, task, answer)| trainer.learn(&text_request(&prompt), task, answer));
    trainer.finish()
}
