//! The second tab: the paper's figures by task and by cue, and their tables.

use leptos::prelude::*;

use super::scored::{Board, Scored};
use super::table::{f1_choice, group_name, metric_table};
use crate::export::chart::{Bar, BarChart, ChartRow, Series};
use crate::protocol::paired::Condition;
use crate::score::classes::Average;
use crate::score::paired::{Group, Rule};
use crate::text::counted;
use crate::ui::app::Shared;
use crate::ui::widgets::{afresh, bar_chart};

pub const INTERVAL_NOTE: &str = "Whiskers are 95% intervals over videos.";
const WORDINGS: [Condition; 2] = [Condition::Original, Condition::LessBiased];

/// A condition has one colour in every chart.
pub fn series(conditions: &[Condition]) -> Vec<Series> {
    conditions.iter().map(|&side| Series { name: side.title().to_owned(), colour: side as usize }).collect()
}

pub fn tab(board: Shared<Board>) -> AnyView {
    let (average, switch) = f1_choice(board.rule);
    let content = move |average: Average| {
        let table = |scored: &Scored| {
            let rows = scored
                .sheet
                .groups(&Group::default())
                .into_iter()
                .map(|group| (group_name(&group), scored, group))
                .collect();
            view! { <section class="stack"><h2>{scored.name().to_owned()}</h2>{metric_table(format!("{} by task and cue", scored.name()), &board, average, rows)}</section> }
        };
        let figures: [fn(&Scored, Average) -> Option<BarChart>; 3] = [by_task, by_cue, ablation];
        let charts = figures
            .into_iter()
            .flat_map(|figure| board.runs.iter().filter_map(move |scored| figure(scored, average)))
            .map(bar_chart)
            .collect_view();
        view! { <div class="charts">{charts}</div>{board.runs.iter().map(table).collect_view()} }
    };
    view! { {switch.map(|switch| view! { <div class="row filters">{switch}</div> })}<div class="stack loose">{afresh(move || average.get(), content)}</div> }.into_any()
}

/// A judge names no class, so under one the figures show its accuracy in place of F1.
fn chart(
    scored: &Scored,
    average: Average,
    by: &str,
    note: &str,
    groups: Vec<Group>,
    conditions: &[Condition],
) -> Option<BarChart> {
    let is_judged = scored.sheet.rule == Rule::Judge;
    let conditions: Vec<Condition> = conditions.iter().copied().filter(|&side| scored.sheet.has(side)).collect();
    let wording = scored.wording.as_ref().filter(|_| !scored.is_wording_baseline());
    let row = |group: Group| {
        let (slice, beside) = (scored.sheet.slice(&group), wording.map(|wording| wording.sheet.slice(&group)));
        let bar = |&side: &Condition| {
            let estimate = if is_judged { slice.accuracy(side) } else { slice.f1(side, average) }?;
            let tick = beside.as_ref().and_then(|beside| {
                if is_judged {
                    beside.accuracy(side).map(|found| found.value)
                } else {
                    beside.class_counts(side).f1(average)
                }
            });
            Some(Bar { estimate, tick, link: Some(scored.side_link(&group, side)) })
        };
        (!slice.lines.is_empty()).then(|| ChartRow { label: group.title(), bars: conditions.iter().map(bar).collect() })
    };
    let rows: Vec<ChartRow> = groups.into_iter().filter_map(row).collect();
    let metric = match average {
        _ if is_judged => "Judge accuracy",
        Average::Macro => "Macro F1",
        Average::Weighted => "Weighted F1",
    };
    (!rows.is_empty() && !conditions.is_empty()).then(|| BarChart {
        title: format!("{metric} {by} (%): {}", scored.name()),
        caption: format!("{} {note}{INTERVAL_NOTE}", scored.provenance()),
        series: series(&conditions),
        rows,
        tick_name: wording.map(|_| "Wording baseline".to_owned()),
    })
}

fn task_groups(scored: &Scored) -> Vec<Group> {
    scored.sheet.tasks().into_iter().map(|task| Group::default().with_task(task)).collect()
}

fn by_task(scored: &Scored, average: Average) -> Option<BarChart> {
    chart(scored, average, "by task", "", task_groups(scored), &WORDINGS)
}

fn by_cue(scored: &Scored, average: Average) -> Option<BarChart> {
    let (base, note) = match scored.sheet.four_cue_group() {
        Some(aligned) => {
            let slots = scored.sheet.slice(&aligned).lines.len() / 4;
            (aligned, format!("Aligned: the same {} under each cue. ", counted(slots, "question")))
        }
        None => (
            Group::default(),
            "Not aligned: each cue has its own questions, so run the four-cue subset to compare cues. ".to_owned(),
        ),
    };
    let groups = scored.sheet.cues().into_iter().map(|cue| base.with_cue(cue)).collect();
    chart(scored, average, "by cue", &note, groups, &WORDINGS)
}

fn ablation(scored: &Scored, average: Average) -> Option<BarChart> {
    let order =
        [Condition::Original, Condition::TextOnly, Condition::OtherFrame, Condition::LessBiased, Condition::NoCue];
    let has_control = scored.sheet.conditions.iter().any(|side| !WORDINGS.contains(side));
    has_control.then(|| chart(scored, average, "with and without the image", "", task_groups(scored), &order))?
}
