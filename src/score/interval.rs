//! 95% intervals by resampling whole videos, because the frames of one video are not independent.
//!
//! Plain percentiles are too narrow with few videos: the bootstrap's variance is low by (k - 1) / k, and it
//! acts as if that variance were known. Hesterberg's expanded percentiles undo both, by reading further out
//! in the tails, to where Student's t puts them. Videos differ in length, so k is Kish's effective number.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::resample::{self, LANES, Lanes};

pub const RESAMPLES: usize = 2_000;
/// With fewer videos than this an interval is shown with a caution, and supports no verdict.
pub const FEW_CLUSTERS: usize = 8;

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
    let once_each = vec![1; sizes.len()];
    let value = statistic(&once_each)?;
    let resampled = || {
        let mut values = Vec::with_capacity(RESAMPLES);
        resample::each(&once_each, |draws| values.extend(statistic(draws)));
        values
    };
    Some(around(value, sizes.iter().map(|&size| (size, 1)), resampled))
}

/// A value with the interval that its `resampled` values give. `sizes` pairs a cluster's size with how many have it.
pub(super) fn around(
    value: f64,
    sizes: impl Iterator<Item = (usize, usize)>,
    resampled: impl FnOnce() -> Vec<f64>,
) -> Estimate {
    let (clusters, n, squares) = sizes.fold((0, 0, 0.0), |(clusters, n, squares), (size, count)| {
        (clusters + count, n + size * count, squares + (size as f64).powi(2) * count as f64)
    });
    if clusters < 2 {
        return Estimate { value, n, clusters, interval: None };
    }
    let mut values = resampled();
    // A statistic that most resamples leave undefined has no honest interval.
    let interval = tail((n as f64).powi(2) / squares).filter(|_| 2 * values.len() >= RESAMPLES).map(|tail| {
        let rank = (tail * values.len() as f64) as usize;
        let [low, high] =
            [rank, values.len() - 1 - rank].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
        Interval { low, high }
    });
    Estimate { value, n, clusters, interval }
}

/// The share of resamples to leave out at each end.
fn tail(effective_clusters: f64) -> Option<f64> {
    let effective = effective_clusters.max(2.0);
    let reach =
        StudentsT::new(0.0, 1.0, effective - 1.0).ok()?.inverse_cdf(0.975) * (effective / (effective - 1.0)).sqrt();
    Some(Normal::standard().cdf(-reach))
}

/// The mean of observations, each given with its cluster. For a paired difference, pass the differences.
pub fn mean(observations: impl IntoIterator<Item = (u32, f64)>) -> Option<Estimate> {
    let (mut clusters, mut observations) = (BTreeMap::<u32, (usize, f64)>::new(), observations.into_iter().peekable());
    while let Some(&(cluster, _)) = observations.peek() {
        let (size, sum) = clusters.entry(cluster).or_default();
        while let Some((_, value)) = observations.next_if(|&(next, _)| next == cluster) {
            (*size, *sum) = (*size + 1, *sum + value);
        }
    }
    mean_of_clusters(clusters)
}

/// Apart from `mean`, so that the browser optimises one copy of it and not one for each caller.
#[inline(never)]
fn mean_of_clusters(clusters: BTreeMap<u32, (usize, f64)>) -> Option<Estimate> {
    let (kinds, copies) = resample::kinds(clusters.into_values().map(|(size, sum)| (size, sum.to_bits())).collect());
    let totals: Vec<[f64; 2]> = kinds.iter().map(|&(size, sum)| [size as f64, f64::from_bits(sum)]).collect();
    let value = means(&totals, &Vec::from_iter(copies.iter().map(|&count| [count; LANES])))[0];
    let resampled = || {
        let mut values = Vec::with_capacity(RESAMPLES);
        resample::each_block(&copies, |block| values.extend(means(&totals, block)));
        values
    };
    let sizes = kinds.iter().zip(&copies).map(|(&(size, _), &count)| (size, count as usize));
    (!kinds.is_empty()).then(|| around(value, sizes, resampled))
}

/// The means of several resamples, from each cluster's size and sum.
#[inline(never)]
fn means(totals: &[[f64; 2]], draws: &[Lanes]) -> [f64; LANES] {
    let (mut sizes, mut sums) = ([0.0; LANES], [0.0; LANES]);
    for (times, &[size, sum]) in draws.iter().zip(totals) {
        for lane in 0..LANES {
            sizes[lane] += f64::from(times[lane]) * size;
            sums[lane] += f64::from(times[lane]) * sum;
        }
    }
    std::array::from_fn(|lane| sums[lane] / sizes[lane])
}

/// Wilson's interval for a share of `n` independent observations, reaching `z` standard errors each way.
pub fn wilson(share: f64, n: f64, z: f64) -> Interval {
    let centre = share + z * z / (2.0 * n);
    let reach = z * (share * (1.0 - share) / n + z * z / (4.0 * n * n)).sqrt();
    let bound = |sum: f64| (sum / (1.0 + z * z / n)).clamp(0.0, 1.0);
    Interval { low: bound(centre - reach), high: bound(centre + reach) }
}

/// Numbers clusters in the order of their names, so that no interval depends on the order of rows.
pub fn number_clusters<T: Ord + Clone>(names: &[T]) -> Vec<u32> {
    // The rows of one video mostly come together.
    let stretches: Vec<&[T]> = names.chunk_by(|a, b| a == b).collect();
    let mut sorted: Vec<&T> = stretches.iter().map(|stretch| &stretch[0]).collect();
    sorted.sort_unstable();
    sorted.dedup();
    let number = |name: &T| sorted.partition_point(|&other| other < name) as u32;
    stretches.iter().flat_map(|stretch| std::iter::repeat_n(number(&stretch[0]), stretch.len())).collect()
}
