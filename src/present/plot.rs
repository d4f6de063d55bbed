//! Figures as data, to be drawn large on a stage or as SVG in a report.

use serde::{Deserialize, Serialize};

use crate::export::chart::{Bar, BarChart, ChartRow, Series};
use crate::export::table::Cell;
use crate::score::interval::FEW_CLUSTERS;
use crate::score::{Estimate, Interval, percent};

/// A sentence that a run supports, and what it rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub claim: String,
    pub evidence: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub finding: Finding,
    /// What the bars measure, in percent.
    pub title: String,
    /// Each with its colour.
    pub series: Vec<(String, usize)>,
    pub rows: Vec<PlotRow>,
    /// What the tick on each row stands for.
    pub tick_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlotRow {
    pub label: String,
    /// One per series.
    pub bars: Vec<Option<Figure>>,
    pub tick: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    pub value: f64,
    pub n: usize,
    /// Left out when too few videos stand behind it: nobody reads a footnote from the back of a room.
    pub interval: Option<[f64; 2]>,
}

impl Finding {
    /// Above a chart of several runs, a sentence must say which of them it is about.
    pub(super) fn about(self, name: &str, runs: usize) -> Self {
        if runs > 1 { Self { claim: format!("{name}: {}", self.claim), ..self } } else { self }
    }
}

impl PlotRow {
    pub(super) fn new(label: impl Into<String>, bars: impl IntoIterator<Item = Option<Estimate>>) -> Self {
        let figure = |estimate: Estimate| Figure {
            value: estimate.value,
            n: estimate.n,
            interval: estimate.trusted().map(|range| [range.low, range.high]),
        };
        Self { label: label.into(), bars: bars.into_iter().map(|bar| bar.map(figure)).collect(), tick: None }
    }
}

impl Plot {
    pub fn has_bars(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.bars).any(Option::is_some)
    }

    pub fn whiskers(&self) -> Option<&'static str> {
        let mut bars = self.rows.iter().flat_map(|row| &row.bars).flatten();
        bars.any(|bar| bar.interval.is_some()).then_some("Whiskers are 95% intervals.")
    }

    /// `provenance` says whose figures these are.
    pub fn chart(&self, provenance: &str) -> BarChart {
        let row = |row: &PlotRow| {
            let bar = |Figure { value, n, interval }| {
                let interval = interval.map(|[low, high]| Interval { low, high });
                Bar { estimate: Estimate { interval, ..Estimate::bare(value, n) }, tick: row.tick, link: None }
            };
            ChartRow { label: row.label.clone(), bars: row.bars.iter().map(|figure| figure.map(bar)).collect() }
        };
        BarChart {
            title: format!("{} (%)", self.title),
            caption: format!("{provenance} {}", self.whiskers().unwrap_or_default()).trim_end().to_owned(),
            series: self.series.iter().map(|(name, colour)| Series { name: name.clone(), colour: *colour }).collect(),
            rows: self.rows.iter().map(row).collect(),
            tick_name: self.tick_name.clone(),
        }
    }
}

/// A figure and its interval, with two decimals. `show` is `percent` or `signed_points`.
pub(super) fn cell(estimate: Option<Estimate>, show: fn(f64, usize) -> String) -> Cell {
    let Some(estimate) = estimate else { return "–".into() };
    let star = if estimate.clusters < FEW_CLUSTERS { "*" } else { "" };
    let range = estimate.interval.map(|range| format!("{} to {}{star}", percent(range.low, 2), percent(range.high, 2)));
    Cell { text: show(estimate.value, 2), range }
}

pub(super) fn titles<T: Into<String>>(titles: impl IntoIterator<Item = T>) -> Vec<String> {
    titles.into_iter().map(Into::into).collect()
}
