//! F1 over answer classes, from counts kept per video so that resampling is quick.

use std::collections::BTreeMap;

use super::interval::{self, Estimate};
use super::resample;

/// One answer. `predicted` is `None` when the reply names no class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labelled {
    pub cluster: u32,
    pub truth: u32,
    pub predicted: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    /// Every class in the ground truth counts the same.
    Macro,
    /// Classes count by their support.
    Weighted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Counts {
    hits: u32,
    support: u32,
    predictions: u32,
}

/// Counts for the classes of the ground truth. A class that is only ever predicted is in no average.
#[derive(Clone, Debug)]
pub struct ClassCounts {
    sizes: Vec<usize>,
    classes: usize,
    by_cluster: Vec<Vec<(usize, Counts)>>,
}

impl ClassCounts {
    pub fn new(answers: &[Labelled]) -> Self {
        let mut truths: Vec<u32> = answers.iter().map(|answer| answer.truth).collect();
        truths.sort_unstable();
        truths.dedup();
        let mut clusters: BTreeMap<u32, (usize, BTreeMap<usize, Counts>)> = BTreeMap::new();
        for answer in answers {
            let (size, counts) = clusters.entry(answer.cluster).or_default();
            *size += 1;
            counts.entry(truths.partition_point(|&class| class < answer.truth)).or_default().support += 1;
            if let Some(class) = answer.predicted.and_then(|class| truths.binary_search(&class).ok()) {
                let counts = counts.entry(class).or_default();
                counts.predictions += 1;
                counts.hits += u32::from(answer.predicted == Some(answer.truth));
            }
        }
        let (sizes, by_cluster) =
            clusters.into_values().map(|(size, counts)| (size, counts.into_iter().collect())).unzip();
        Self { sizes, classes: truths.len(), by_cluster }
    }

    pub fn f1(&self, average: Average) -> Option<f64> {
        self.f1_of_draws(self.by_cluster.iter().map(|counts| (1, &counts[..])), average, &mut Vec::new())
    }

    pub fn f1_with_interval(&self, average: Average) -> Option<Estimate> {
        Self::resampled([self], average, |[f1]| f1)
    }

    /// This F1 minus the other's, on the same resamples. Both must come from the same pairs.
    pub fn f1_minus(&self, other: &Self, average: Average) -> Option<Estimate> {
        Self::resampled([self, other], average, |[first, second]| first - second)
    }

    fn resampled<const N: usize>(sides: [&Self; N], average: Average, of: fn([f64; N]) -> f64) -> Option<Estimate> {
        let counts_at = |at: usize| sides.map(|side| side.by_cluster.get(at).map_or(&[][..], Vec::as_slice));
        let clusters = sides.first()?.sizes.iter().enumerate().map(|(at, &size)| (size, counts_at(at)));
        let (kinds, copies) = resample::kinds(clusters.collect());
        let (sizes, mut totals) = (kinds.iter().map(|(size, _)| *size).collect::<Vec<_>>(), Vec::new());
        interval::estimate_by_kind(&sizes, &copies, |draws| {
            let mut scores = [0.0; N];
            for (at, side) in sides.iter().enumerate() {
                let drawn = draws.iter().zip(&kinds).map(|(&times, (_, counts))| (times, counts[at]));
                scores[at] = side.f1_of_draws(drawn, average, &mut totals)?;
            }
            Some(of(scores))
        })
    }

    /// `totals` is scratch space.
    fn f1_of_draws<'a>(
        &self,
        drawn: impl Iterator<Item = (u32, &'a [(usize, Counts)])>,
        average: Average,
        totals: &mut Vec<Counts>,
    ) -> Option<f64> {
        totals.clear();
        totals.resize(self.classes, Counts::default());
        for (times, counts) in drawn.filter(|(times, _)| *times > 0) {
            for (class, counts) in counts {
                let total = &mut totals[*class];
                total.hits += times * counts.hits;
                total.support += times * counts.support;
                total.predictions += times * counts.predictions;
            }
        }
        let (mut sum, mut weights) = (0.0, 0.0);
        for total in totals.iter().filter(|total| total.support > 0) {
            let weight = if average == Average::Macro { 1.0 } else { f64::from(total.support) };
            sum += weight * 2.0 * f64::from(total.hits) / f64::from(total.support + total.predictions);
            weights += weight;
        }
        (weights > 0.0).then(|| sum / weights)
    }
}
