//! Two runs on the pairs that they share.

use std::collections::{HashMap, HashSet};

use super::{Group, Line, Sheet, Tested};
use crate::protocol::paired::{Condition, PairKey};
use crate::run::Run;
use crate::score::significance::Difference;

pub struct Comparison<'a> {
    first: &'a Sheet,
    /// Each common pair's line in the first sheet and in the second.
    pub common: Vec<(&'a Line, &'a Line)>,
}

impl<'a> Comparison<'a> {
    pub fn new(first: &'a Sheet, second: &'a Sheet) -> Self {
        let others: foldhash::HashMap<PairKey, &Line> = second.lines.iter().map(|line| (line.key, line)).collect();
        Self { first, common: first.lines.iter().filter_map(|line| Some((line, *others.get(&line.key)?))).collect() }
    }

    /// The first run's accuracy minus the second's.
    pub fn difference(&self, group: &Group, condition: Condition) -> Option<Difference> {
        let held = self.common.iter().filter(|(line, _)| group.holds(self.first.pair(line), line));
        Difference::of(
            held.filter_map(|(own, other)| Some((own.cluster, own.credit(condition)?, other.credit(condition)?))),
        )
    }

    pub fn tests(&self, base: &Group, condition: Condition) -> Vec<Tested> {
        Tested::family(
            self.first.groups(base).into_iter().map(|group| (group.clone(), self.difference(&group, condition))),
        )
    }
}

/// The pairs that some of the runs have and others lack.
pub fn uncommon<'a>(runs: impl IntoIterator<Item = &'a Run>) -> HashSet<PairKey> {
    let (mut holders, mut count) = (HashMap::<PairKey, usize>::new(), 0);
    for plan in runs.into_iter().filter_map(Run::paired) {
        count += 1;
        plan.keys().into_iter().for_each(|key| *holders.entry(key).or_default() += 1);
    }
    holders.into_iter().filter(|&(_, holders)| holders < count).map(|(key, _)| key).collect()
}
