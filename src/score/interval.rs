//! 95% intervals by resampling whole videos, because the frames of one video are not independent.
//!
//! Plain percentiles are too narrow with few videos: the bootstrap's variance is low by (k - 1) / k, and it
//! acts as if that variance were known. Hesterberg's expanded percentiles undo both, by reading further out
//! in the tails, to where Student's t puts them. Videos differ in length, so k is Kish's effective number.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::hash::Dice;

pub const RESAMPLES: usize = 2_000;
/// With fewer videos than this an interval is shown with a caution, and supports no verdict.
pub const FEW_CLUSTERS: usize = 8;
const SEED: u64 = 2026;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The answers or pairs that it rests on.
    pub n: usize,
    /// The videos that they come from.
    pub clusters: usize,
    pub interval: Option<Interval>,
}

impl Estimate {
    /// A figure that has no interval, such as a count or a p-value.
    pub fn bare(value: f64, n: usize) -> Self {
        Self { value, n, clusters: 0, interval: None }
    }

    /// True for a difference whose trusted interval lies wholly on one side of zero.
    pub fn excludes_zero(&self) -> bool {
        self.trusted().is_some_and(|interval| interval.low > 0.0 || interval.high < 0.0)
    }

    /// The interval, when enough videos stand behind it.
    pub fn trusted(&self) -> Option<Interval> {
        self.interval.filter(|_| self.clusters >= FEW_CLUSTERS)
    }
}

/// Evaluates `statistic` on the data and on resamples of it. `sizes` holds each cluster's number of
/// observations, and `statistic` gets how many times each cluster is drawn.
pub fn estimate(sizes: &[usize], mut statistic: impl FnMut(&[u32]) -> Option<f64>) -> Option<Estimate> {
    let (clusters, n) = (sizes.len(), sizes.iter().sum());
    let mut draws = vec![1; clusters];
    let value = statistic(&draws)?;
    if clusters < 2 {
        return Some(Estimate { value, n, clusters, interval: None });
    }
    let mut dice = Dice::new(SEED);
    let mut values = Vec::with_capacity(RESAMPLES);
    for _ in 0..RESAMPLES {
        draws.fill(0);
        (0..clusters).for_each(|_| draws[dice.below(clusters)] += 1);
        values.extend(statistic(&draws));
    }
    values.sort_unstable_by(f64::total_cmp);
    // A statistic that most resamples leave undefined has no honest interval.
    let interval = tail(sizes).filter(|_| 2 * values.len() >= RESAMPLES).map(|tail| {
        let rank = (tail * values.len() as f64) as usize;
        Interval { low: values[rank], high: values[values.len() - 1 - rank] }
    });
    Some(Estimate { value, n, clusters, interval })
}

/// The share of resamples to leave out at each end.
fn tail(sizes: &[usize]) -> Option<f64> {
    let (sum, squares) =
        sizes.iter().fold((0.0, 0.0), |(sum, squares), &size| (sum + size as f64, squares + (size as f64).powi(2)));
    let effective: f64 = (sum * sum / squares).max(2.0);
    let reach =
        StudentsT::new(0.0, 1.0, effective - 1.0).ok()?.inverse_cdf(0.975) * (effective / (effective - 1.0)).sqrt();
    Some(Normal::standard().cdf(-reach))
}

/// The mean of observations, each given with its cluster. For a paired difference, pass the differences.
pub fn mean(observations: impl IntoIterator<Item = (u32, f64)>) -> Option<Estimate> {
    let mut clusters: BTreeMap<u32, (usize, f64)> = BTreeMap::new();
    for (cluster, value) in observations {
        let (size, sum) = clusters.entry(cluster).or_default();
        (*size, *sum) = (*size + 1, *sum + value);
    }
    let (sizes, sums): (Vec<usize>, Vec<f64>) = clusters.into_values().unzip();
    estimate(&sizes, |draws| {
        let (mut size, mut sum) = (0.0, 0.0);
        for (cluster, &times) in draws.iter().enumerate() {
            size += f64::from(times) * sizes[cluster] as f64;
            sum += f64::from(times) * sums[cluster];
        }
        (size > 0.0).then(|| sum / size)
    })
}

/// Numbers clusters in the order of their names, so that no interval depends on the order of rows.
pub fn number_clusters<T: Ord + Clone>(names: &[T]) -> Vec<u32> {
    let mut sorted = names.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    names.iter().map(|name| sorted.partition_point(|other| other < name) as u32).collect()
}
