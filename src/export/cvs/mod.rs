//! CVS results as text and as figures.

pub mod figures;

use std::fmt::Write;
use std::sync::Arc;

use super::terminal::{columns, heading};
use crate::bundle::{Bundle, set};
use crate::protocol::cvs::LabelRule;
use crate::run::Run;
use crate::score::cvs::headline::{cautions, headline};
use crate::score::cvs::{Board, Judgements, Precision, THRESHOLD, Target};
use crate::score::{Estimate, percent};
use crate::text::{counted, grouped};

/// The mean and its deviation over repeats, as `31.01 ± 1.72`.
pub fn with_deviation(precision: Precision, decimals: usize) -> String {
    let deviation = precision.deviation.map(|deviation| format!(" ± {}", percent(deviation, decimals)));
    percent(precision.estimate.value, decimals) + &deviation.unwrap_or_default()
}

pub fn range_text(estimate: Estimate) -> Option<String> {
    estimate.interval.map(|range| format!("{} to {}", percent(range.low, 2), percent(range.high, 2)))
}

pub fn run_report(run: &Arc<Run>) -> String {
    let board = Board::new(Judgements::read(run).as_slice(), LabelRule::default());
    let mut text = heading(run, &format!("labels: {}", board.rule.title().to_lowercase()));
    if let Some(headline) = board.leading().map(|at| headline(&board, &board.entrants[at])) {
        let _ = writeln!(text, "{}. {}", headline.claim, headline.evidence);
    }
    cautions(&board).iter().for_each(|caution| _ = writeln!(text, "{caution}"));

    let header = |first: &str, last: &[&str]| -> Vec<String> {
        let criteria = board.criteria.iter().map(|criterion| criterion.id.as_str());
        std::iter::once(first).chain(criteria).chain(last.iter().copied()).map(str::to_owned).collect()
    };
    let row = |name: &str, cells: Vec<Option<String>>| -> Vec<String> {
        std::iter::once(name.to_owned())
            .chain(cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".to_owned())))
            .collect()
    };
    let mut precision = vec![header("Average precision", &["Mean", "95% interval"])];
    let mut false_safe = vec![header(&format!("False “safe” above {THRESHOLD}"), &["All"])];
    for entrant in &board.entrants {
        let scores = board.scores(entrant);
        let cells = board.targets().map(|target| Some(with_deviation(scores.precision(target)?, 2)));
        let range = scores.precision(Target::All).and_then(|all| range_text(all.estimate));
        precision.push(row(entrant.method.title(), cells.chain([range]).collect()));
        let rates = board.targets().map(|target| Some(percent(scores.false_safe_rate(target, THRESHOLD)?.value, 2)));
        false_safe.push(row(entrant.method.title(), rates.collect()));
    }
    precision
        .push(row("Chance", board.targets().map(|target| Some(percent(board.chance().value(target)?, 2))).collect()));
    format!("{text}\n{}\n{}", columns(&precision), columns(&false_safe))
}

/// For each set, its frames and how often each criterion is achieved under each rule.
pub fn bundle_report(bundle: &Bundle) -> String {
    let mut text = String::new();
    for name in bundle.cvs.iter().map(|item| &item.set).collect::<std::collections::BTreeSet<_>>() {
        let items = bundle.cvs.iter().filter(|item| item.set == *name);
        let frames: Vec<_> = items.filter_map(|item| bundle.frames.get(&item.frame)).collect();
        let count = |is_one: &dyn Fn(&crate::bundle::Frame) -> bool| {
            grouped(frames.iter().filter(|frame| is_one(frame)).count())
        };
        let _ = writeln!(
            text,
            "\n{}: {}, of which {} have an image ({} blank) and {} have check labels",
            set::title(name),
            counted(frames.len(), "CVS frame"),
            count(&|frame| frame.image.is_some()),
            count(&|frame| frame.is_blank()),
            count(&|frame| !frame.checks.is_empty())
        );
        let criteria: std::collections::BTreeSet<&String> =
            frames.iter().flat_map(|frame| frame.votes.keys()).collect();
        let mut rows =
            vec![["Achieved by"].into_iter().chain(LabelRule::ALL.map(LabelRule::title)).map(str::to_owned).collect()];
        for criterion in criteria {
            let achieved = LabelRule::ALL
                .map(|rule| count(&|frame| frame.votes.get(criterion).is_some_and(|votes| rule.label(votes))));
            rows.push(std::iter::once(criterion.clone()).chain(achieved).collect());
        }
        columns(&rows).lines().for_each(|line| _ = writeln!(text, "  {line}"));
    }
    text
}
