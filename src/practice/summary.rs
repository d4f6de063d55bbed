//! What a learner's answers add up to.

use std::collections::BTreeMap;

use super::{Answer, Confidence, Question, Sitting};
use crate::score::interval::{self, number_clusters};
use crate::score::{Estimate, Interval};

/// Right answers out of those counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub right: usize,
    pub of: usize,
}

impl Count {
    pub fn add(&mut self, right: bool) {
        (self.right, self.of) = (self.right + usize::from(right), self.of + 1);
    }

    pub fn share(self) -> Option<f64> {
        (self.of > 0).then(|| self.right as f64 / self.of as f64)
    }

    /// Wilson's 95% interval, which treats the answers as independent.
    fn wilson(self) -> Option<Interval> {
        const Z: f64 = 1.959_963_984_540_054;
        Some(interval::wilson(self.share()?, self.of as f64, Z))
    }
}

impl FromIterator<bool> for Count {
    fn from_iter<I: IntoIterator<Item = bool>>(marks: I) -> Self {
        let mut count = Self::default();
        marks.into_iter().for_each(|right| count.add(right));
        count
    }
}

/// The share right. Its interval spans both the bootstrap over videos and Wilson's, since a bootstrap of ten
/// right answers would claim certainty.
pub fn score<'a>(marks: impl IntoIterator<Item = (&'a Question, bool)>) -> Option<Estimate> {
    let (sources, rights): (Vec<_>, Vec<bool>) =
        marks.into_iter().map(|(question, right)| (question.video.as_ref().ok_or(&question.frame), right)).unzip();
    let wilson = rights.iter().copied().collect::<Count>().wilson()?;
    let values = rights.into_iter().map(|right| f64::from(u8::from(right)));
    let estimate = interval::mean(number_clusters(&sources).into_iter().zip(values))?;
    let resampled = estimate.interval.unwrap_or(wilson);
    let interval = Interval { low: wilson.low.min(resampled.low), high: wilson.high.max(resampled.high) };
    Some(Estimate { interval: Some(interval), ..estimate })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub count: Count,
    pub score: Option<Estimate>,
    /// Weakest first.
    pub topics: Vec<(String, Count)>,
    /// In the order of [`Confidence::ALL`].
    pub by_confidence: [Count; Confidence::ALL.len()],
    /// Single CVS checks that have a label. They do not enter the score.
    pub checks: Count,
}

impl Summary {
    pub fn of<'a>(sittings: impl IntoIterator<Item = &'a Sitting>) -> Self {
        let marked: Vec<_> = sittings.into_iter().flat_map(Sitting::marked).collect();
        let (mut summary, mut topics) = (Self::default(), BTreeMap::<String, Count>::new());
        for &(question, answer, right) in &marked {
            summary.count.add(right);
            topics.entry(question.topic()).or_default().add(right);
            if let Some(Answer { response, confidence, .. }) = answer {
                summary.by_confidence[*confidence as usize].add(right);
                question.graded_checks(response).into_values().for_each(|right| summary.checks.add(right));
            }
        }
        summary.topics = topics.into_iter().collect();
        summary.topics.sort_by(|(_, a), (_, b)| (a.right * b.of).cmp(&(b.right * a.of)).then(b.of.cmp(&a.of)));
        summary.score = score(marked.iter().map(|&(question, _, right)| (question, right)));
        summary
    }
}
