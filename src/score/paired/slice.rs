//! The figures for one group of pairs.

use foldhash::HashSet;

use super::{Contrast, Group, Line, Sheet};
use crate::protocol::paired::Condition;
use crate::score::classes::{Average, ClassCounts};
use crate::score::significance::{Difference, holm, mcnemar_p};
use crate::score::{Estimate, Tally, interval};

#[derive(Clone, Debug)]
pub struct Slice<'a> {
    pub lines: Vec<&'a Line>,
}

impl<'a> Slice<'a> {
    pub fn tally(&self, condition: Condition) -> Tally {
        self.lines.iter().filter_map(|line| Some(line.marked(condition)?.outcome)).collect()
    }

    pub fn clusters(&self) -> usize {
        self.lines.iter().map(|line| line.cluster).collect::<HashSet<_>>().len()
    }

    pub fn accuracy(&self, condition: Condition) -> Option<Estimate> {
        interval::mean(
            self.lines.iter().filter_map(|line| Some((line.cluster, f64::from(u8::from(line.credit(condition)?))))),
        )
    }

    pub fn judge_score(&self, condition: Condition) -> Option<Estimate> {
        interval::mean(
            self.lines.iter().filter_map(|line| Some((line.cluster, f64::from(line.marked(condition)?.judge_score?)))),
        )
    }

    pub fn judge_score_difference(&self, contrast: Contrast) -> Option<Estimate> {
        interval::mean(self.lines.iter().filter_map(|line| {
            let [first, second] = contrast.sides().map(|side| line.marked(side)?.judge_score);
            Some((line.cluster, f64::from(first?) - f64::from(second?)))
        }))
    }

    pub fn class_counts(&self, condition: Condition) -> ClassCounts {
        let answers = self.lines.iter().filter_map(|line| line.labelled(condition));
        ClassCounts::new(&answers.collect::<Vec<_>>())
    }

    pub fn f1(&self, condition: Condition, average: Average) -> Option<Estimate> {
        self.class_counts(condition).f1_with_interval(average)
    }

    pub fn f1_difference(&self, contrast: Contrast, average: Average) -> Option<Estimate> {
        let [first, second] = self.paired_class_counts(contrast);
        first.f1_minus(&second, average)
    }

    /// Each side's counts, on the pairs that have both.
    pub(super) fn paired_class_counts(&self, contrast: Contrast) -> [ClassCounts; 2] {
        let both = self.with_both(contrast);
        contrast.sides().map(|side| both.class_counts(side))
    }

    pub fn difference(&self, contrast: Contrast) -> Option<Difference> {
        let [first, second] = contrast.sides();
        Difference::of(
            self.lines.iter().filter_map(|line| Some((line.cluster, line.credit(first)?, line.credit(second)?))),
        )
    }

    pub(super) fn mcnemar_p(&self, contrast: Contrast) -> Option<f64> {
        let ([first, second], both) = (contrast.sides(), self.with_both(contrast).lines);
        let only = |right, wrong| both.iter().filter(|line| line.credit(right) > line.credit(wrong)).count();
        (!both.is_empty()).then(|| mcnemar_p(only(first, second), only(second, first)))
    }

    /// Whether any pair is right on the first side and wrong on the second.
    pub fn has_flips(&self, contrast: Contrast) -> bool {
        self.lines.iter().any(|line| contrast.sides().map(|side| line.credit(side)) == [Some(true), Some(false)])
    }

    fn with_both(&self, contrast: Contrast) -> Slice<'a> {
        let has_both = |line: &&Line| contrast.sides().iter().all(|&side| line.credit(side).is_some());
        Slice { lines: self.lines.iter().copied().filter(has_both).collect() }
    }
}

/// A group's difference, tested as one of a family.
#[derive(Clone, Debug, PartialEq)]
pub struct Tested {
    pub group: Group,
    pub difference: Difference,
    pub holm_p: f64,
}

impl Tested {
    /// Adjusts McNemar's test across the groups that have a difference.
    pub fn family(differences: impl IntoIterator<Item = (Group, Option<Difference>)>) -> Vec<Self> {
        let found: Vec<(Group, Difference)> =
            differences.into_iter().filter_map(|(group, difference)| Some((group, difference?))).collect();
        let adjusted = holm(&found.iter().map(|(_, difference)| difference.mcnemar_p()).collect::<Vec<_>>());
        found
            .into_iter()
            .zip(adjusted)
            .map(|((group, difference), holm_p)| Self { group, difference, holm_p })
            .collect()
    }
}

impl Sheet {
    /// A contrast for the whole of `base`, each task and each cue.
    pub fn tests(&self, base: &Group, contrast: Contrast) -> Vec<Tested> {
        Tested::family(
            self.groups(base).into_iter().map(|group| (group.clone(), self.slice(&group).difference(contrast))),
        )
    }

    /// The contrasts whose two conditions the run has.
    pub fn contrasts(&self) -> Vec<Contrast> {
        Contrast::ALL.into_iter().filter(|contrast| contrast.sides().iter().all(|&side| self.has(side))).collect()
    }
}
