//! What each run made of the questions that a person was asked.

use std::collections::HashMap;
use std::sync::Arc;

use super::pool::{choice_id, cvs_id, triplet_id};
use super::{Question, Task};
use crate::bundle::{Bundle, CheckAnswer, task};
use crate::library::Library;
use crate::protocol::choice::Mode;
use crate::protocol::cvs::criterion_key;
use crate::protocol::paired::{Condition, PairKey};
use crate::reading::yes_no;
use crate::run::{Plan, Run};
use crate::score::cvs::{Judgements, THRESHOLD};
use crate::score::paired::{Rule, Scope, Sheet};
use crate::score::{Outcome, choice};

/// One run's marks under one way of asking.
#[derive(Clone, Debug, PartialEq)]
pub struct Contender {
    pub run: String,
    pub name: String,
    /// `model`, `baseline` or `recorded`.
    pub kind: &'static str,
    /// Whether it was right, by question id. A question that it was not asked, or has no reply to, is absent.
    pub marks: HashMap<String, bool>,
}

type Marks = HashMap<String, bool>;
type Wanted<'a> = HashMap<&'a str, &'a Question>;

/// The runs of a bundle that answered any of these questions with the image, those that answered most first.
pub fn contenders<'a>(
    library: &Library,
    bundle: &str,
    questions: impl IntoIterator<Item = &'a Question>,
) -> Vec<Contender> {
    let wanted: Wanted = questions.into_iter().map(|question| (&*question.id, question)).collect();
    let mut contenders = Vec::new();
    for run in library.runs_of(bundle) {
        let ways = match &*run.plan {
            Plan::Choice(_) => of_choices(run),
            Plan::Cvs(_) => of_verdicts(run, &wanted),
            Plan::Paired(_) => library.bundle(bundle).map(|it| of_pairs(run, it, &wanted)).into_iter().collect(),
        };
        let is_alone = ways.len() == 1;
        for (way, mut marks) in ways {
            marks.retain(|id, _| wanted.contains_key(id.as_str()));
            let name = if is_alone { run.name.clone() } else { format!("{}, {way}", run.name) };
            contenders.push(Contender { run: run.id.clone(), name, kind: run.responder.kind(), marks });
        }
    }
    contenders.retain(|contender| !contender.marks.is_empty());
    contenders.sort_by_key(|contender| std::cmp::Reverse(contender.marks.len()));
    contenders
}

fn of_choices(run: &Arc<Run>) -> Vec<(String, Marks)> {
    let sheet = choice::Sheet::new(run);
    let marks = |mode: Mode| {
        let marks =
            sheet.lines.iter().filter_map(|line| Some((choice_id(&sheet.asked(line).item), line.credit(mode)?)));
        (mode.title().to_lowercase(), marks.collect())
    };
    [Mode::Original, Mode::Reasoned].into_iter().filter(|mode| sheet.modes.contains(mode)).map(marks).collect()
}

/// Marks a verdict against the majority that the learner was marked against.
fn mark_verdict(wanted: &Wanted, frame: &str, criterion: &str, achieved: Option<bool>) -> Option<(String, bool)> {
    let question = wanted.get(cvs_id(frame, criterion).as_str())?;
    let Task::Cvs { votes, .. } = &question.task else { return None };
    Some((question.id.clone(), achieved == Some(votes.majority())))
}

/// Each method's first repeat, since the learner too has one try.
fn of_verdicts(run: &Arc<Run>, wanted: &Wanted) -> Vec<(String, Marks)> {
    let Some(judgements) = Judgements::read(run) else { return Vec::new() };
    let plan = judgements.plan();
    let criteria: Vec<String> = plan.rubric.criteria.iter().map(|criterion| criterion_key(&criterion.id)).collect();
    let mut ways = Vec::new();
    for (method, repeats) in &judgements.methods {
        let judged = plan.frames.iter().zip(repeats.first().into_iter().flatten());
        let mut marks = Marks::new();
        for (frame, judgement) in judged.filter(|(_, it)| it.fault.is_none_or(|fault| fault.credit().is_some())) {
            marks.extend(criteria.iter().enumerate().filter_map(|(at, criterion)| {
                mark_verdict(wanted, &frame.name, criterion, judgement.score(at).map(|score| score > THRESHOLD))
            }));
        }
        ways.push((method.title().to_owned(), marks));
    }
    ways
}

/// Triplets in the less-biased wording that the learner read. SurgCheck keys a criterion yes when any rater said
/// so, so those replies are read again and marked against the majority.
fn of_pairs(run: &Arc<Run>, bundle: &Bundle, wanted: &Wanted) -> (String, Marks) {
    let frames: std::collections::HashSet<&str> = wanted.values().map(|question| &*question.frame).collect();
    let is_wanted = |frame: &str, name: &str| frames.contains(frame) && [task::TRIPLET, task::CVS].contains(&name);
    let Some(plan) = run.paired() else { return Default::default() };
    // Each pair is keyed alone, so that a repeat in one list and not in the other still joins.
    let items: HashMap<PairKey, _> = (bundle.pairs.iter().filter(|item| is_wanted(&item.frame, &item.task)))
        .map(|item| (PairKey::of_items(std::iter::once(item))[0], item))
        .collect();
    let others = plan.pairs.iter().zip(plan.keys()).filter(|(pair, _)| !is_wanted(&pair.frame, &pair.task));
    let scope = Scope { left_out: others.map(|(_, key)| key).collect(), ..Scope::default() };
    let sheet = Sheet::new(run, if run.is_judged() { Rule::Judge } else { Rule::Lenient }, &scope);

    let marks = sheet.lines.iter().filter_map(|line| {
        let (item, pair) = (items.get(&line.key)?, sheet.pair(line));
        if item.task == task::TRIPLET {
            return Some((triplet_id(item), line.credit(Condition::LessBiased)?));
        }
        let asked = pair.sides.get(&Condition::Original).or(pair.sides.get(&Condition::LessBiased))?;
        let reply = run.log.reply(&asked.call);
        let achieved = match Outcome::without_answer(reply) {
            Some(outcome) => outcome.credit().map(|_| None)?,
            None => yes_no::read(&reply?.text).map(|read| read.value).filter(|said| *said != CheckAnswer::Uncertain),
        };
        mark_verdict(wanted, &item.frame, item.criterion.as_ref()?, achieved.map(|said| said == CheckAnswer::Yes))
    });
    (String::new(), marks.collect())
}
