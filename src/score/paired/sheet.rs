//! A run with every answer marked.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::marking::{Marked, Marker, Rule};
use super::{Group, Slice};
use crate::bundle::{CueKind, task};
use crate::pace::{at_once, no_pause};
use crate::protocol::paired::{AskedPair, Condition, PairKey};
use crate::run::Run;
use crate::score::interval::number_clusters;
use crate::text::fold;

/// Lenient matching leads when it credits this many more of the answers than exact matching does.
pub const FREE_FORM_GAIN: f64 = 0.02;

/// Which pairs and rulings a score takes in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    pub left_out: HashSet<PairKey>,
    pub ignores_overrides: bool,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// The index of the pair in the run's plan.
    pub pair: usize,
    pub key: PairKey,
    pub cluster: u32,
    /// The reference in its exact-match form.
    pub truth: String,
    /// True when the run asks the same thing under all four cues.
    pub aligned: bool,
    marks: [Option<Marked>; Condition::ALL.len()],
}

impl Line {
    pub fn marked(&self, condition: Condition) -> Option<&Marked> {
        self.marks[condition as usize].as_ref()
    }

    /// Whether the answer counts as right; `None` when it was not asked or is missing.
    pub fn credit(&self, condition: Condition) -> Option<bool> {
        self.marked(condition)?.outcome.credit()
    }
}

#[derive(Clone, Debug)]
pub struct Sheet {
    pub run: Arc<Run>,
    pub rule: Rule,
    pub conditions: Vec<Condition>,
    pub lines: Vec<Line>,
    /// How many of the run's pairs the scope left out.
    pub left_out: usize,
    /// False when frames stand in for videos that are not known.
    pub by_video: bool,
}

impl Sheet {
    /// Heads the column that counts its lines.
    pub fn heading(&self) -> &'static str {
        if self.run.paired().is_some_and(|plan| plan.noun() == "pair") { "Pairs" } else { "Questions" }
    }

    /// Marks a run. One of another kind gives an empty sheet.
    pub fn new(run: &Arc<Run>, rule: Rule, scope: &Scope) -> Self {
        at_once(Self::paced(run, rule, scope, &no_pause))
    }

    pub async fn paced(run: &Arc<Run>, rule: Rule, scope: &Scope, pause: &impl AsyncFn()) -> Self {
        let (pairs, keys, conditions) =
            run.paired().map(|plan| (&plan.pairs[..], plan.keys(), plan.conditions())).unwrap_or_default();
        pause().await;
        let marker = Marker::new(run, pairs, rule, !scope.ignores_overrides);
        let clusters =
            number_clusters(&pairs.iter().map(|pair| pair.video.as_ref().ok_or(&pair.frame)).collect::<Vec<_>>());
        let kept: Vec<usize> = (0..pairs.len()).filter(|&at| !scope.left_out.contains(&keys[at])).collect();
        let aligned = alignment(kept.iter().map(|&at| &pairs[at]));
        let line = |(at, aligned): (usize, bool)| {
            let pair = &pairs[at];
            let marks =
                Condition::ALL.map(|condition| pair.sides.get(&condition).map(|asked| marker.mark(pair, asked)));
            Line { pair: at, key: keys[at], cluster: clusters[at], truth: fold(&pair.reference), aligned, marks }
        };
        let mut lines = Vec::with_capacity(kept.len());
        for kept in kept.into_iter().zip(aligned) {
            pause().await;
            lines.push(line(kept));
        }
        let by_video = pairs.iter().all(|pair| pair.video.is_some());
        Self { run: run.clone(), rule, conditions, left_out: pairs.len() - lines.len(), lines, by_video }
    }

    pub fn pair(&self, line: &Line) -> &AskedPair {
        &self.run.paired().expect("a sheet with a line is of a paired run").pairs[line.pair]
    }

    /// The line of the plan's pair at this index, unless the scope left it out.
    pub fn line_of(&self, pair: usize) -> Option<&Line> {
        self.lines.binary_search_by_key(&pair, |line| line.pair).ok().map(|at| &self.lines[at])
    }

    pub fn slice(&self, group: &Group) -> Slice<'_> {
        Slice { lines: self.lines.iter().filter(|line| group.holds(self.pair(line), line)).collect() }
    }

    pub fn has(&self, condition: Condition) -> bool {
        self.conditions.contains(&condition)
    }

    pub fn tasks(&self) -> Vec<&str> {
        let mut tasks: Vec<&str> =
            self.lines.iter().map(|line| &*self.pair(line).task).collect::<HashSet<_>>().into_iter().collect();
        tasks.sort_by_key(|name| task::order(name));
        tasks
    }

    pub fn cues(&self) -> Vec<CueKind> {
        CueKind::ALL
            .into_iter()
            .filter(|&kind| self.lines.iter().any(|line| self.pair(line).cue.kind == kind))
            .collect()
    }

    /// The whole, each task and each cue, within `base`: one family of tests.
    pub fn groups(&self, base: &Group) -> Vec<Group> {
        let tasks = self.tasks().into_iter().filter(|task| !task.is_empty()).map(|task| base.with_task(task));
        let cues = self.cues().into_iter().map(|cue| base.with_cue(cue));
        let groups = std::iter::once(base.clone()).chain(tasks).chain(cues);
        groups.filter(|group| self.lines.iter().any(|line| group.holds(self.pair(line), line))).collect()
    }

    /// The aligned pairs, when they are a good part of the run. A stray slot that a mixed set happens to hold
    /// under all four cues is no subset worth reporting.
    pub fn four_cue_group(&self) -> Option<Group> {
        let aligned = self.lines.iter().filter(|line| line.aligned).count();
        (3 * aligned > self.lines.len()).then(|| Group { aligned: true, ..Group::default() })
    }

    /// How many answers a person has ruled on.
    pub fn overrides(&self) -> usize {
        self.lines
            .iter()
            .flat_map(|line| line.marks.iter().flatten())
            .filter(|marked| marked.overridden.is_some())
            .count()
    }

    fn credited_share(&self) -> f64 {
        let credits: Vec<bool> =
            self.lines.iter().flat_map(|line| Condition::ALL.map(|side| line.credit(side))).flatten().collect();
        credits.iter().filter(|&&credit| credit).count() as f64 / credits.len().max(1) as f64
    }

    /// The rule that a report opens with: the judge where there is one, lenient matching for
    /// free-form replies, and otherwise the paper's exact match.
    pub fn leading_rule(run: &Arc<Run>) -> Rule {
        at_once(Self::paced_leading_rule(run, &no_pause)).0
    }

    /// Also gives the sheets that it had to mark.
    pub(crate) async fn paced_leading_rule(run: &Arc<Run>, pause: &impl AsyncFn()) -> (Rule, Vec<Self>) {
        if run.is_judged() {
            return (Rule::Judge, Vec::new());
        }
        let exact = Self::paced(run, Rule::Exact, &Scope::default(), pause).await;
        let lenient = Self::paced(run, Rule::Lenient, &Scope::default(), pause).await;
        (Self::leading_matcher(exact.credited_share(), lenient.credited_share()), vec![exact, lenient])
    }

    /// The rule for a run with no judge, from the shares of its answers that each rule credits.
    pub(crate) fn leading_matcher(exact: f64, lenient: f64) -> Rule {
        if lenient > exact + FREE_FORM_GAIN { Rule::Lenient } else { Rule::Exact }
    }

    /// The rule for several runs, from the one that leads in each.
    pub fn shared_rule(leading: &[Rule]) -> Rule {
        match leading.first() {
            Some(&first) if leading.iter().all(|&rule| rule == first) => first,
            Some(_) => Rule::Lenient,
            None => Rule::Exact,
        }
    }
}

/// For each pair, whether its slot is there under all four cues. Prediction files name no slots;
/// there the n-th pair of a cue with one frame, task and answer is one slot.
pub fn alignment<'a>(pairs: impl Iterator<Item = &'a AskedPair>) -> Vec<bool> {
    const FOUR_CUES: u8 = 0b11110;
    let (mut occurrences, mut cues) = (HashMap::<_, usize>::new(), HashMap::<_, u8>::new());
    let slot = |pair: &'a AskedPair| {
        let subject = pair.slot.as_ref().ok_or((&pair.frame, &pair.task, &pair.reference));
        let occurrence = occurrences.entry((subject, pair.cue.kind)).or_default();
        *occurrence += 1;
        *cues.entry((subject, *occurrence)).or_default() |= 1 << pair.cue.kind as u8;
        (subject, *occurrence)
    };
    let slots: Vec<_> = pairs.map(slot).collect();
    slots.iter().map(|slot| cues[slot] == FOUR_CUES).collect()
}
