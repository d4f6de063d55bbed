//! F1 over answer classes, from counts kept per video so that resampling is quick.

use std::collections::BTreeMap;

use super::interval::{self, Estimate};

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

#[derive(Clone, Copy, Debug, Default)]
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
        self.f1_of_draws(&vec![1; self.sizes.len()], average)
    }

    pub fn f1_with_interval(&self, average: Average) -> Option<Estimate> {
        interval::estimate(&self.sizes, |draws| self.f1_of_draws(draws, average))
    }

    /// This F1 minus the other's, on the same resamples. Both must come from the same pairs.
    pub fn f1_minus(&self, other: &Self, average: Average) -> Option<Estimate> {
        interval::estimate(&self.sizes, |draws| {
            Some(self.f1_of_draws(draws, average)? - other.f1_of_draws(draws, average)?)
        })
    }

    fn f1_of_draws(&self, draws: &[u32], average: Average) -> Option<f64> {
        let mut totals = vec![Counts::default(); self.classes];
        for (&times, counts) in draws.iter().zip(&self.by_cluster).filter(|(times, _)| **times > 0) {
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
