//! The paper's table: two metrics, each under every condition and with its gap.

use leptos::prelude::*;

use super::scored::{Board, Scored};
use crate::protocol::paired::Condition;
use crate::score::classes::Average;
use crate::score::paired::{Contrast, Group, Rule, Slice};
use crate::ui::results::link::Filter;
use crate::ui::widgets::{Segments, Table, Unit, count_cell, estimate_cell, param_options};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Metric {
    Accuracy,
    F1(Average),
    JudgeScore,
}

impl Metric {
    fn title(self, rule: Rule) -> &'static str {
        match self {
            Self::Accuracy if rule == Rule::Judge => "Judge accuracy (%)",
            Self::Accuracy => "Accuracy (%)",
            Self::F1(Average::Macro) => "Macro F1 (%)",
            Self::F1(Average::Weighted) => "Weighted F1 (%)",
            Self::JudgeScore => "Judge score (1 to 5)",
        }
    }

    fn cells(self, scored: &Scored, slice: &Slice<'_>, group: &Group, conditions: &[Condition]) -> AnyView {
        let (level, change) =
            if self == Self::JudgeScore { (Unit::Plain, Unit::PlainChange) } else { (Unit::Percent, Unit::Points) };
        let side = |&side: &Condition| {
            let estimate = match self {
                Self::Accuracy => slice.accuracy(side),
                Self::F1(average) => slice.f1(side, average),
                Self::JudgeScore => slice.judge_score(side),
            };
            estimate_cell(estimate, level, scored.side_link(group, side))
        };
        let gap = match self {
            Self::Accuracy => slice.difference(Contrast::Gap).map(|gap| gap.estimate),
            Self::F1(average) => slice.f1_difference(Contrast::Gap, average),
            Self::JudgeScore => slice.judge_score_difference(Contrast::Gap),
        };
        (
            conditions.iter().map(side).collect_view(),
            estimate_cell(gap, change, scored.contrast_link(group, Contrast::Gap, None)),
        )
            .into_any()
    }
}

/// The paper's Table 1 under a judge, and its Table 2 otherwise. A row is a name, a run and a group.
pub fn metric_table(label: String, board: &Board, average: Average, rows: Vec<(AnyView, &Scored, Group)>) -> AnyView {
    let (conditions, rule) = (board.conditions(), board.rule);
    let metrics = if rule == Rule::Judge {
        [Metric::JudgeScore, Metric::Accuracy]
    } else {
        [Metric::Accuracy, Metric::F1(average)]
    };
    let row = |(name, scored, group): (AnyView, &Scored, Group)| {
        let slice = scored.sheet.slice(&group);
        let cells = metrics.map(|metric| metric.cells(scored, &slice, &group, &conditions));
        view! { <tr><th scope="row">{name}</th>{count_cell(slice.lines.len(), scored.link(&Filter { group, ..Filter::default() }))}{cells}</tr> }
    };
    let heading = rows.iter().map(|(_, scored, _)| scored.sheet.heading()).min().unwrap_or_default();
    let body = rows.into_iter().map(row).collect_view();
    let span = conditions.len() + 1;
    let spans =
        metrics.map(|metric| view! { <th class="span" colspan=span scope="colgroup">{metric.title(rule)}</th> });
    let sides = metrics.map(|_| {
        conditions
            .iter()
            .map(|side| side.title())
            .chain(["Gap"])
            .map(|title| view! { <th scope="col">{title}</th> })
            .collect_view()
    });
    view! {
        <Table label=label>
            <thead>
                <tr><td rowspan="2"></td><th rowspan="2" scope="col">{heading}</th>{spans}</tr>
                <tr>{sides}</tr>
            </thead>
            <tbody>{body}</tbody>
        </Table>
    }
    .into_any()
}

/// A group's name as a row's heading.
pub fn group_name(group: &Group) -> AnyView {
    let kind = group.cue.map(|_| "cue").or(group.task.as_ref().map(|_| "task"));
    view! { {group.title()}<small>{kind}</small> }.into_any()
}

/// The kind of F1 that the URL asks for, and the control that switches it.
pub fn f1_choice(rule: Rule) -> (Memo<Average>, Option<AnyView>) {
    let (options, current) = param_options("f1", &[("macro", "Macro F1"), ("weighted", "Weighted F1")]);
    let average = Memo::new(move |_| if current.get() == "weighted" { Average::Weighted } else { Average::Macro });
    (
        average,
        (rule != Rule::Judge)
            .then(|| view! { <Segments label="Kind of F1" param="f1" options=options current=current /> }.into_any()),
    )
}
