//! One step of a story, put to a model on the spot. Its answer enters no run and no figure.

use super::{Answer, Body, Case, Judged, Take, Way, Weighing, choice, paired};
use crate::model::{Prompt, Reply};
use crate::protocol::choice::turns;
use crate::protocol::cvs::{Script, Step, reading};
use crate::protocol::paired::prompt as paired_prompt;
use crate::reading::lenient::{Lenient, Matcher};
use crate::run::Run;
use crate::score::Outcome;
use crate::score::paired::Marked;
use crate::text::fold;

/// What a live model made of a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Heard {
    Answer(Answer),
    Weighing(Weighing),
}

/// The words and the picture of one take. A criterion has one take, in a single call.
pub fn prompt(run: &Run, case: &Case, take: usize) -> Option<Prompt> {
    match &case.body {
        Body::Judged(judged) => {
            let plan = run.cvs()?;
            let exemplars = if judged.method.shows_exemplars() { &plan.exemplars[..] } else { &[] };
            Some(Script::new(&plan.rubric, exemplars).prompt(step(judged), exemplars, Some(&case.picture.image), None))
        }
        Body::Asked(takes) => {
            let Take { way, question, .. } = takes.get(take)?;
            let picture = Some(&case.picture).filter(|_| way.shows_image());
            match *way {
                Way::Paired(side) => {
                    let asked = run.paired()?.pairs.get(case.item)?.sides.get(&side)?;
                    Some(paired_prompt(&asked.instruction, question, picture))
                }
                Way::Choice(mode, turn) => {
                    let item = &run.choice()?.questions.get(case.item)?.item;
                    let turn = turns(item, picture, mode, "").into_iter().nth(turn)?;
                    // A recorded file may have lettered the options in an order of its own.
                    (turn.options(item) == takes.get(take)?.options).then(|| Prompt::ask(picture, turn.text))
                }
            }
        }
    }
}

fn step(judged: &Judged) -> Step {
    if judged.method.answers_checks() { Step::Checks } else { Step::Scores }
}

/// `None` when the reply holds nothing to show, so that the recorded answer takes its place.
pub fn read(run: &Run, case: &Case, take: usize, reply: &Reply) -> Option<Heard> {
    let text = Some(&reply.text).filter(|text| reply.ending.is_finished() && !text.trim().is_empty())?;
    match &case.body {
        Body::Judged(judged) => weigh(run, judged, text).map(Heard::Weighing),
        Body::Asked(takes) => answer(run, case, takes.get(take)?, text).map(Heard::Answer),
    }
}

fn weigh(run: &Run, judged: &Judged, reply: &str) -> Option<Weighing> {
    let rubric = &run.cvs()?.rubric;
    let criterion = rubric.criteria.get(judged.criterion)?;
    if step(judged) == Step::Scores {
        return Some(Weighing::new(
            criterion,
            &[],
            reading::scores(rubric, reply)?.get(judged.criterion)?.score?,
            false,
        ));
    }
    let answers: Vec<_> = reading::checks(rubric, reply)?.get(judged.criterion)?.iter().map(|it| it.answer).collect();
    answers.iter().any(Option::is_some).then(|| Weighing::new(criterion, &answers, criterion.score(&answers), true))
}

/// A live reply is free text and has no judge, so pairs are marked by the lenient rule.
fn answer(run: &Run, case: &Case, take: &Take, reply: &str) -> Option<Answer> {
    let outcome = |is_right: Option<bool>| match is_right {
        Some(true) => Outcome::Correct,
        Some(false) => Outcome::Wrong,
        None => Outcome::Unreadable,
    };
    let Some(plan) = run.paired() else {
        let chosen = crate::reading::choice::read(reply, &take.options).map(|read| read.value);
        return choice::answer(reply, &take.options, chosen, outcome(chosen.map(|at| Some(at) == take.key)));
    };
    let pair = plan.pairs.get(case.item)?;
    let references = plan.pairs.iter().filter(|other| other.task == pair.task).map(|other| &*other.reference);
    let references: std::collections::BTreeSet<&str> = references.collect();
    let (read, span, is_right) = match Matcher::new(references, &run.synonyms).read(reply, &take.question) {
        Lenient::Answer(it) => (Some(fold(&it.value)), Some(it.span), Some(fold(&it.value) == fold(&pair.reference))),
        Lenient::Other => (None, None, Some(false)),
        Lenient::Unreadable(_) => (None, None, None),
    };
    let outcome = outcome(is_right);
    paired::answer(reply, &Marked { outcome, read, span, doubt: None, judge_score: None, overridden: None })
}
