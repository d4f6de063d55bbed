//! The results of one or more choice runs: the paper's Table II, and the tabs that break it down.

use leptos::prelude::*;

use super::{answers, breakdown};
use crate::browser::files;
use crate::export::chart::{Bar, BarChart, ChartRow, Series};
use crate::export::choice::COLUMNS;
use crate::export::{file_stem, rows};
use crate::import::choice::NEUROABENCH;
use crate::protocol::choice::Mode;
use crate::run::Work;
use crate::score::choice::{self, Sheet, headlines, published};
use crate::score::{Outcome, percent};
use crate::text::{counted, grouped};
use crate::ui::app::{App, Shared, use_app};
use crate::ui::route::Route;
use crate::ui::widgets::{
    Empty, PageHead, Segments, Table, Tabs, Unit, afresh, badge, bar_chart, caution, count_cell, estimate_cell,
    not_here, param_options, run_badges, select,
};

const TABS: [(&str, &str); 4] =
    [("overview", "Overview"), ("structures", "Structures"), ("confusions", "Confusions"), ("letters", "Letters")];

pub fn page() -> AnyView {
    let app = use_app();
    let runs = app.runs_in("runs");
    afresh(
        move || runs.get(),
        move |runs| {
            let sheets: Vec<Sheet> =
                runs.iter().map(|run| Sheet::new(&run.0)).filter(|sheet| !sheet.modes.is_empty()).collect();
            if sheets.is_empty() { not_here("run") } else { report(app, Shared::new(sheets)) }
        },
    )
}

fn report(app: App, sheets: Shared<Vec<Sheet>>) -> AnyView {
    let title = if sheets.len() == 1 { sheets[0].run.name.clone() } else { counted(sheets.len(), "run") };
    let back = app.library.with_untracked(|library| library.bundle_of(&sheets[0].run).cloned()).map_or(
        ("Library".to_owned(), "#/".to_owned()),
        |bundle| {
            (bundle.title.clone(), Route::to("benchmark").with("bundle", &bundle.id).with("tab", "choices").href())
        },
    );
    let (badges, stem) = ((sheets.len() == 1).then(|| run_badges(&sheets[0].run)), StoredValue::new(file_stem(&title)));
    let lead = headline(&sheets[0], sheets.len() > 1);
    let notices = sheets.iter().map(|sheet| (incomplete(sheet), overrides(sheet))).collect_view();
    let sheets = StoredValue::new(sheets);
    let save_figures = move |_| {
        let figures: Vec<_> = sheets.read_value().iter().flat_map(|sheet| choice::measurements(&sheet.run)).collect();
        files::save(&format!("{}.csv", stem.read_value()), rows::csv(&figures).as_bytes());
    };
    let save_answers = move |_| {
        let records: Vec<_> = sheets.read_value().iter().flat_map(|sheet| choice::answer_records(&sheet.run)).collect();
        files::save(&format!("{}-answers.jsonl", stem.read_value()), rows::json_lines(&records).as_bytes());
    };
    let ((tabs, tab), focus, mode) = (param_options("tab", &TABS), app.param("run"), app.param("mode"));
    let content = move |(tab, focus, mode): (String, Option<String>, Option<String>)| {
        let sheets = sheets.get_value();
        if tab == "overview" {
            return overview(&sheets);
        }
        let sheet = sheets.iter().find(|sheet| Some(&sheet.run.id) == focus.as_ref()).unwrap_or(&sheets[0]);
        let mode = mode
            .and_then(|slug| Mode::from_slug(&slug))
            .filter(|mode| sheet.modes.contains(mode))
            .unwrap_or(sheet.modes[0]);
        let runs = sheets.iter().map(|sheet| (sheet.run.id.clone(), sheet.run.name.clone())).collect();
        let modes = sheet.modes.iter().map(|mode| (mode.slug().to_owned(), mode.title().to_owned())).collect();
        view! {
            {(sheets.len() > 1).then(|| view! { <div class="row">{select("Run", runs, sheet.run.id.clone(), move |id| app.go(app.here().with("run", id)))}</div> })}
            {(sheet.modes.len() > 1).then(|| view! { <Segments label="Mode" param="mode" options=modes current=mode.slug().to_owned() /> })}
            {match tab.as_str() {
                _ if sheet.scored(mode).next().is_none() => view! { <Empty title="Nothing to score yet">"No question has a usable reply in this mode."</Empty> }.into_any(),
                "structures" => breakdown::structures(sheet, mode),
                "confusions" => breakdown::confusions(sheet, mode),
                _ => breakdown::letters(sheet, mode),
            }}
        }
        .into_any()
    };
    view! {
        <PageHead title=title back=back>{badges}<button on:click=save_figures>"Save CSV"</button><button on:click=save_answers>"Save answers"</button>{crate::ui::share::ways_in(app)}</PageHead>
        <div class="stack">
            {lead}
            {notices}
            <Tabs options=tabs current=tab />
            {afresh(move || (tab.get(), focus.get(), mode.get()), content)}
        </div>
    }
    .into_any()
}

fn headline(sheet: &Sheet, is_named: bool) -> AnyView {
    let mut headlines = headlines(sheet).into_iter();
    let name = if is_named { format!("{}: ", sheet.run.name) } else { String::new() };
    let first = headlines
        .next()
        .map(|first| view! { <h2>{format!("{name}{}.", first.claim)}</h2><p class="soft">{first.evidence}</p> });
    let rest = headlines.map(|it| view! { <p class="small"><a href=answers(sheet, it.mode).href()>{it.claim}</a> ". " <span class="soft">{it.evidence}</span></p> });
    view! { <section class="choice-headline stack tight">{first}{rest.collect_view()}</section> }.into_any()
}

fn overrides(sheet: &Sheet) -> Option<AnyView> {
    let count = counted(Some(sheet.overrides()).filter(|&count| count > 0)?, "answer");
    let href = Route::to("inspect").with("runs", &sheet.run.id).with("only", "overridden").href();
    let text = format!("{}: a person overrode {count}, and the figures follow those rulings. ", sheet.run.name);
    Some(view! { <p class="notice">{text}<a href=href>"See them"</a></p> }.into_any())
}

fn incomplete(sheet: &Sheet) -> Option<AnyView> {
    let sentences = sheet.modes.iter().filter_map(|&mode| {
        let tally = sheet.tally(mode);
        let (floor, missing, total) = (percent(tally.floor()?, 2), grouped(tally.missing()), grouped(tally.total()));
        Some(format!("{}: {missing} of {total} answers are missing and left out; were they all wrong, accuracy would be {floor}%. ", mode.title()))
    });
    let text = Some(sentences.collect::<String>()).filter(|text| !text.is_empty())?;
    let retry = sheet
        .run
        .endpoint(Work::Answers)
        .map(|_| view! { <a href=Route::to("run").with("runs", &sheet.run.id).href()>"Resume or retry"</a> });
    Some(
        view! { <p class="notice caution"><b>{format!("{} is incomplete. ", sheet.run.name)}</b>{text}{retry}</p> }
            .into_any(),
    )
}

fn table_head(first: &'static str) -> impl IntoView {
    let level = || COLUMNS[1..4].iter().map(|title| view! { <th scope="col">{*title}</th> }).collect_view();
    view! {
        <thead>
            <tr><td></td><th class="span" scope="colgroup" colspan="4">"Instance level"</th><th class="span" scope="colgroup" colspan="3">"Anatomy level"</th></tr>
            <tr><th class="text" scope="col">{first}</th><th scope="col">{COLUMNS[0]}</th>{level()}{level()}</tr>
        </thead>
    }
}

fn overview(sheets: &[Sheet]) -> AnyView {
    let entries = || sheets.iter().flat_map(|sheet| sheet.modes.iter().map(move |&mode| (sheet, mode)));
    let name = |sheet: &Sheet, mode: Mode| {
        if sheets.len() > 1 { format!("{} · {}", sheet.run.name, mode.title()) } else { mode.title().to_owned() }
    };
    let bars = entries().map(|(sheet, mode)| {
        let bar = sheet.accuracy(mode).map(|estimate| Bar {
            estimate,
            tick: sheet.chance(mode),
            link: Some(answers(sheet, mode).href()),
        });
        ChartRow { label: name(sheet, mode), bars: vec![bar] }
    });
    let chart = BarChart {
        title: "Accuracy".to_owned(),
        caption: breakdown::caption(sheets, "A reply that chooses no option counts as wrong."),
        series: vec![Series { name: "Percent right".to_owned(), colour: 0 }],
        rows: bars.collect(),
        tick_name: Some("Guessing".to_owned()),
    };
    let scores = entries().map(|(sheet, mode)| {
        let cells = sheet.scores(mode).map(|score| estimate_cell(score, Unit::Percent, answers(sheet, mode).href()));
        view! { <tr><th scope="row">{name(sheet, mode)} " " {(sheets.len() > 1).then(|| run_badges(&sheet.run))}</th>{cells.into_iter().collect_view()}</tr> }
    });
    let random = sheets[0]
        .random_scores(sheets[0].modes[0])
        .map(|score| view! { <td>{score.map_or("–".to_owned(), |score| percent(score.value, 2))}</td> });
    let outcomes: Vec<Outcome> = Outcome::ALL
        .into_iter()
        .filter(|&outcome| entries().any(|(sheet, mode)| sheet.tally(mode).of(outcome) > 0))
        .collect();
    let tallies = entries().map(|(sheet, mode)| {
        let cell = |outcome: &Outcome| {
            count_cell(sheet.tally(mode).of(*outcome), answers(sheet, mode).with("outcome", outcome.slug()).href())
        };
        view! { <tr><th scope="row">{name(sheet, mode)}</th>{outcomes.iter().map(cell).collect_view()}</tr> }
    });
    let (scores, tallies) = (scores.collect_view(), tallies.collect_view());
    let differ = sheets.iter().any(|sheet| !sheet.asks_the_same_as(&sheets[0]));
    view! {
        {differ.then(|| caution("These runs were not asked the same questions, so their scores cannot be compared directly. The random row is for the first.".to_owned()))}
        {bar_chart(chart)}
        <Table label="Scores at the instance and anatomy level">
            {table_head("Asked")}
            <tbody>{scores}<tr><th scope="row">"Random " {badge("Baseline", "")}</th>{random.into_iter().collect_view()}</tr></tbody>
        </Table>
        <p class="soft small">"As in the paper's Table II. Instance level averages over the option letters, and anatomy level over every option text that is right or was chosen. The paper gives no usable formula, so these readings are Trocar's. A star marks an interval from too few videos."</p>
        <Table label="What became of the answers">
            <thead><tr><th scope="col">"Answers"</th>{outcomes.iter().map(|outcome| view! { <th scope="col">{outcome.title()}</th> }).collect_view()}</tr></thead>
            <tbody>{tallies}</tbody>
        </Table>
        {sheets.iter().any(|sheet| sheet.run.bundle.as_deref() == Some(NEUROABENCH)).then(paper)}
    }
    .into_any()
}

fn paper() -> impl IntoView {
    let row = |(name, scores): (&'static str, [f64; 7])| view! { <tr><th scope="row">{name}</th>{scores.map(|score| view! { <td>{format!("{score:.2}")}</td> }).into_iter().collect_view()}</tr> };
    view! {
        <details class="card">
            <summary>"Published results, for context"</summary>
            <div class="stack">
                <p class="soft small">"Song et al.'s figures on all 1,079 questions, with their own prompt, reading of replies and formulas. Trocar did not compute them."</p>
                <Table label="Published results">{table_head("Model")}<tbody>{published::MODELS.map(row).into_iter().collect_view()}</tbody></Table>
            </div>
        </details>
    }
}
