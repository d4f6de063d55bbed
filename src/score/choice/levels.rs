//! The paper's Table II: precision, recall and F1 over option letters, and over option texts.

use std::collections::{BTreeMap, HashMap};

use super::Sheet;
use crate::hash::Dice;
use crate::protocol::choice::Mode;
use crate::score::classes::Labelled;
use crate::score::{Estimate, interval};
use crate::text::fold;

/// The export names of the table's columns, in its order.
pub const METRICS: [&str; 7] =
    ["accuracy", "macro_precision", "macro_recall", "macro_f1", "anatomy_precision", "anatomy_recall", "anatomy_f1"];
const GUESSERS: usize = 200;

/// One value for each of [`METRICS`].
pub type Scores = [Option<Estimate>; 7];

/// Hits, support and predictions of each class, kept per video so that resampling is quick.
struct Counts {
    sizes: Vec<usize>,
    classes: usize,
    by_cluster: Vec<Vec<(usize, [u32; 3])>>,
}

impl Counts {
    fn new(answers: impl Iterator<Item = Labelled>) -> Self {
        let mut clusters: BTreeMap<u32, (usize, BTreeMap<usize, [u32; 3]>)> = BTreeMap::new();
        let mut classes = 0;
        for Labelled { cluster, truth, predicted } in answers {
            let (size, counts) = clusters.entry(cluster).or_default();
            *size += 1;
            counts.entry(truth as usize).or_default()[1] += 1;
            if let Some(class) = predicted {
                let counts = counts.entry(class as usize).or_default();
                counts[0] += u32::from(class == truth);
                counts[2] += 1;
            }
            classes = classes.max(truth.max(predicted.unwrap_or(0)) as usize + 1);
        }
        let (sizes, by_cluster) =
            clusters.into_values().map(|(size, counts)| (size, counts.into_iter().collect())).unzip();
        Self { sizes, classes, by_cluster }
    }

    /// Mean precision, recall and F1 over the classes that are right or chosen. As in scikit-learn, a class
    /// that is never chosen has precision 0, and one that is never right has recall 0.
    fn means(&self, draws: &[u32]) -> Option<[f64; 3]> {
        let mut totals = vec![[0.0; 3]; self.classes];
        for (&times, counts) in draws.iter().zip(&self.by_cluster).filter(|(times, _)| **times > 0) {
            for (class, counts) in counts {
                (0..3).for_each(|at| totals[*class][at] += f64::from(times) * f64::from(counts[at]));
            }
        }
        totals.retain(|[_, support, chosen]| support + chosen > 0.0);
        let mean = |score: fn(&[f64; 3]) -> f64| totals.iter().map(score).sum::<f64>() / totals.len() as f64;
        (!totals.is_empty()).then(|| {
            [
                mean(|[hits, _, chosen]| hits / chosen.max(1.0)),
                mean(|[hits, support, _]| hits / support.max(1.0)),
                mean(|[hits, support, chosen]| 2.0 * hits / (support + chosen)),
            ]
        })
    }

    fn whole(&self) -> Option<[f64; 3]> {
        self.means(&vec![1; self.sizes.len()])
    }
}

/// A scored question, with each option's text as a class.
struct Case {
    cluster: u32,
    texts: Vec<u32>,
    answer: usize,
    chosen: Option<usize>,
}

fn by_letter(cases: &[Case]) -> Counts {
    Counts::new(cases.iter().map(|case| Labelled {
        cluster: case.cluster,
        truth: case.answer as u32,
        predicted: case.chosen.map(|at| at as u32),
    }))
}

fn by_text(cases: &[Case]) -> Counts {
    Counts::new(cases.iter().map(|case| Labelled {
        cluster: case.cluster,
        truth: case.texts[case.answer],
        predicted: case.chosen.map(|at| case.texts[at]),
    }))
}

impl Sheet {
    /// No cases for rotated options, where a question has no single choice.
    fn cases(&self, mode: Mode) -> Vec<Case> {
        let mut classes: HashMap<String, u32> = HashMap::new();
        let mut class = |option: &String| {
            let next = classes.len() as u32;
            *classes.entry(fold(option)).or_insert(next)
        };
        let scored = self.scored(mode).filter(|_| mode != Mode::Rotated);
        let cases = scored.map(|(line, marked)| {
            let item = &self.asked(line).item;
            let texts = item.options.iter().map(&mut class).collect();
            Case { cluster: line.cluster, texts, answer: item.answer, chosen: marked.deciding().option }
        });
        cases.collect()
    }

    /// A mode's row of the table. The anatomy level has no interval: a resample loses the structures of the
    /// videos that it leaves out, so it would describe a mean over other classes.
    pub fn scores(&self, mode: Mode) -> Scores {
        let cases = self.cases(mode);
        let (letters, texts) = (by_letter(&cases), by_text(&cases).whole());
        std::array::from_fn(|column| match column {
            0 => self.accuracy(mode),
            1..=3 => interval::estimate(&letters.sizes, |draws| Some(letters.means(draws)?[column - 1])),
            _ => texts.map(|means| Estimate::bare(means[column - 4], cases.len())),
        })
    }

    /// What uniform guessing scores on the same questions: exactly for accuracy, and otherwise the mean of
    /// 200 seeded guessers.
    pub fn random_scores(&self, mode: Mode) -> Scores {
        let (mut cases, mut dice) = (self.cases(mode), Dice::for_purpose(0, "guessers"));
        cases.iter_mut().for_each(|case| case.cluster = 0);
        let mut means = [0.0; 6];
        for _ in 0..GUESSERS {
            cases.iter_mut().for_each(|case| case.chosen = Some(dice.below(case.texts.len())));
            let scores = by_letter(&cases).whole().into_iter().chain(by_text(&cases).whole()).flatten();
            means.iter_mut().zip(scores).for_each(|(mean, score)| *mean += score / GUESSERS as f64);
        }
        let n = self.scored(mode).count();
        std::array::from_fn(|column| match column {
            0 => self.chance(mode).map(|chance| Estimate::bare(chance, n)),
            _ => (!cases.is_empty()).then(|| Estimate::bare(means[column - 1], n)),
        })
    }
}
